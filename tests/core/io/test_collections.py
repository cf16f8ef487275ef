"""Public collections of awkward files, against Pillow, nibabel and pydicom, and against each other."""

import imagecodecs
import nibabel
import numpy as np
import pydicom
import pytest

from limner import read_image, read_labels
from limner.io import read_localisations


def seen_by_pillow(path):
    """Every third pixel as upright RGB over white, from 0 to 255; or nothing, if Pillow cannot read the file."""
    from PIL import Image, ImageOps

    try:
        picture = ImageOps.exif_transpose(Image.open(path))
    except OSError:
        return np.zeros(0)
    if picture.mode == "La":  # Pillow drops a planar alpha, so libtiff's premultiplied RGBA stands in.
        rgba = imagecodecs.tiff_decode(path.read_bytes(), asrgb=True)[::3, ::3].astype(int)
        return np.minimum(rgba[..., :3] + 255 - rgba[..., 3:], 255)
    if picture.mode.startswith("I;16"):
        values = np.array(picture)
        return np.dstack([np.where(values == picture.info.get("transparency"), 255, values >> 8)] * 3)[::3, ::3]
    if picture.mode == "L" and picture.info.get("transparency") == 15:  # Pillow does not scale a 4-bit key.
        picture.info["transparency"] = 255
    white = Image.new("RGBA", picture.size, "white")
    return np.array(Image.alpha_composite(white, picture.convert("RGBA")))[::3, ::3, :3]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("pattern", "count"), [("pngsuite/*.png", 161), ("jpeg/*.jpg", 8), ("exif/*.jpg", 18), ("tiff-libtiff/*.tiff", 13)]
)
def test_pictures_match_pillow(shared_data, reference, pattern, count):
    compared = 0
    for path in sorted((shared_data / "formats").glob(pattern)):
        data, expected = np.atleast_3d(read_image(path).data)[::3, ::3], reference(lambda p=path: seen_by_pillow(p))
        if expected.size:
            peak = 1 if data.dtype == bool else np.iinfo(data.dtype).max
            assert np.abs(data * np.float32(255 / peak) - expected).max() <= 3, path.name
            compared += 1
    assert compared >= count


def test_one_picture_in_many_encodings(shared_data):
    folder = shared_data / "formats" / "tiff-examples"
    plain = read_image(folder / "shapes_uncompressed.tif").data / 255
    for path in sorted(set(folder.glob("shapes_*")) - {folder / "shapes_uncompressed_half.tif"}):
        for series in range(read_image(path).series_count):
            data = read_image(path, series=series).data[..., :3]
            inexact = series or any(word in path.name for word in ("jpg", "palette", "bps"))
            assert np.abs(data / data.max() - plain).mean() < (0.02 if inexact else 1e-6), path.name


@pytest.mark.parametrize(
    ("name", "shape", "times", "spacing"),
    [
        ("formats/tiff-examples/4D-series.ome.tif", (5, 167, 439), 7, None),
        ("formats/tiff-examples/poppies.tif", (1008, 756, 3), 1, None),
        ("formats/tiff-imagej/bat-cochlea_sub25.tif", (29, 39, 30), 1, None),
        ("formats/tiff-imagej/micromanager-16bit-stack.ome.tif", (256, 256), 10, (5.2304, 5.2304)),
        ("volumes/mri.tif", (27, 128, 128), 1, None),
    ],
)
def test_stacks(shared_data, name, shape, times, spacing):
    image = read_image(shared_data / name, time=times - 1)
    assert (image.data.shape, image.times, image.spacing) == (shape, times, spacing)


@pytest.mark.parametrize(
    ("name", "shape", "width", "unit"),
    [
        ("FEI-Helios-Ebeam-8bits.tif", (471, 512), 3.3724, "µm"),
        ("test_tiff_Zeiss_SEM_512pix.tif", (384, 512), 5965 / 512, "nm"),
        ("olympus_SIS.tif", (101, 112, 3), 0.023928, "nm"),
        ("test_loading_image_saved_with_DM.tif", (68, 68), 0.168675, "µm"),
    ],
)
def test_electron_microscopes(shared_data, name, shape, width, unit):
    image = read_image(shared_data / "instruments" / name)
    assert (image.data.shape, image.spacing, image.unit) == (shape, pytest.approx((width, width), rel=1e-4), unit)


def test_every_other_tiff_opens(shared_data):
    for path in (shared_data / "formats").glob("tiff-*/*.tif"):
        data = read_image(path).data
        assert data.min() < data.max(), path.name


def test_imagej_labels(shared_data):
    for name, highest in (("blobs-lbl32.tif", 64), ("grains-med-WTH-lbl.tif", 96)):
        assert read_labels(shared_data / "formats" / "tiff-imagej" / name).max() == highest


def test_scans(shared_data):
    for path in (shared_data / "volumes").glob("*.nii.gz"):
        image, volume = read_image(path), nibabel.load(path)
        assert np.abs(image.data - volume.get_fdata(dtype=np.float32).T[:, ::-1, ::-1]).max() < 1e-3
        np.testing.assert_allclose(image.spacing, volume.header.get_zooms()[::-1], rtol=1e-6)
    for path in (shared_data / "dicom").glob("*.dcm"):
        image, dataset = read_image(path), pydicom.dcmread(path)
        np.testing.assert_array_equal(image.data, pydicom.pixels.apply_modality_lut(dataset.pixel_array, dataset))
        assert image.spacing == tuple(dataset.PixelSpacing)


def test_labelled_sets_keep_their_labels(shared_data, reference):
    def stored(path):
        from PIL import Image

        return np.array(Image.open(path))

    for folder in ("grabcut/masks", "grabcut/sparse", "nuclei/masks", "lesions/masks"):
        for path in sorted((shared_data / folder).iterdir())[:4]:
            expected = reference(lambda p=path: stored(p))
            np.testing.assert_array_equal(
                read_labels(path), expected > 0 if np.isin(expected, (0, 255)).all() else expected
            )


def test_localisation_tables(shared_data):
    for path in (shared_data / "storm").glob("*.csv"):
        names, *rows = (line.split(",") for line in path.read_text().splitlines() if line[:1] not in "#")
        x = names.index("x" if "x" in names else '"x [nm]"')
        np.testing.assert_array_equal(read_localisations(path), np.array(rows, float)[:, [x + 1, x, x + 2]])
