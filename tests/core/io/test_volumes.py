import gzip
import io
import itertools
import json

import imagecodecs
import nibabel
import numpy as np
import pydicom
import pytest
from pydicom import encaps, uid

from limner import InputError, read_image, read_labels
from limner.io import identify, write_labels

OBLIQUE = np.array([[0, -0.6, 2.4, 10], [0.5, 0, 0, -20], [0, -0.8, -1.8, 30], [0, 0, 0, 1]])


@pytest.fixture
def voxels(rng):
    return rng.integers(0, 1000, (5, 6, 7), np.int16)


def load(data):
    return nibabel.Nifti1Image.from_bytes(gzip.decompress(data))


def dicom(pixels, height=0.0, syntax=None, encoded=None, **tags):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID, dataset.SeriesInstanceUID = uid.CTImageStorage, "1.2.3"
    dataset.set_pixel_data(pixels, tags.pop("PhotometricInterpretation", "MONOCHROME2"), 12)
    dataset.update({"PixelSpacing": [0.5, 0.25], "SliceThickness": 9, "ImagePositionPatient": [4, 5, height]})
    dataset.update({"ImageOrientationPatient": [1, 0, 0, 0, 1, 0]} | tags)
    if syntax:
        dataset.file_meta.TransferSyntaxUID, dataset.PixelData = syntax, encaps.encapsulate([bytes(encoded)])
        dataset["PixelData"].VR, dataset["PixelData"].is_undefined_length = "OB", True
    dataset.save_as(stream := io.BytesIO(), enforce_file_format=True)
    return stream.getvalue()


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("affine", [OBLIQUE, np.diag([1, 2, 3, 1])])
def test_nifti_labels_overlay_their_input(voxels, kind, affine):
    image = read_image(kind(voxels, affine).to_bytes())
    assert image.shape == (7, 6, 5)
    np.testing.assert_allclose(image.spacing[::-1], np.linalg.norm(affine[:3, :3], axis=0), rtol=1e-6)
    geometry = json.loads(json.dumps(image.geometry, allow_nan=False))
    saved = load(write_labels(image.data, format="nifti", spacing=image.spacing, unit=image.unit, geometry=geometry))
    np.testing.assert_array_equal(saved.dataobj, voxels)
    np.testing.assert_allclose(saved.affine, affine, atol=1e-5)
    with pytest.raises(InputError, match="another size"):
        write_labels(image.data[0], format="nifti", geometry=geometry)


def test_a_typed_spacing_rescales_the_geometry(voxels):
    image = read_image(nibabel.Nifti1Image(voxels, OBLIQUE).to_bytes())
    saved = load(write_labels(image.data, format="nifti", spacing=(3, 2, 1), unit="mm", geometry=image.geometry))
    np.testing.assert_allclose(
        [saved.header.get_zooms(), np.linalg.norm(saved.affine[:3, :3], axis=0)], [[1, 2, 3]] * 2, rtol=1e-6
    )


def test_a_mask_in_any_axis_order_matches_its_image(voxels):
    volume = nibabel.Nifti1Image(voxels, OBLIQUE)
    image = read_image(volume.to_bytes())
    for order, signs in itertools.product(itertools.permutations(range(3)), [(1, 1, 1), (-1, 1, -1)]):
        mask = volume.as_reoriented(np.column_stack([order, signs]))
        np.testing.assert_array_equal(read_labels(mask.to_bytes(), like=image), image.data)


def test_nifti_slope_time_and_truncation(voxels):
    volume = nibabel.Nifti1Image(np.stack([voxels, voxels + 1], -1), np.diag([-1, -1, 1, 1]))
    volume.header.set_slope_inter(0.5, -3)
    image = read_image(gzip.compress(volume.to_bytes()), time=1)
    np.testing.assert_array_equal(image.data, (voxels.T + 1) * np.float32(0.5) - 3, strict=True)
    assert image.times == 2
    for data in (volume.to_bytes()[:-9], gzip.compress(volume.to_bytes())[:-30]):
        with pytest.raises(InputError, match="truncated"):
            read_image(data, time=1)


def test_a_dicom_series_is_ordered_by_position(voxels, rng, tmp_path):
    for name, at in enumerate(rng.permutation(5)):
        tags = {"InstanceNumber": name, "RescaleSlope": at + 1, "RescaleIntercept": -1024}
        (tmp_path / f"IM{name}").write_bytes(dicom(voxels[at], 2.0 * at - 4, **tags))
    (tmp_path / "IM0 copy").write_bytes((tmp_path / "IM0").read_bytes())
    (tmp_path / "scout").write_bytes(dicom(voxels[0], ImageOrientationPatient=[1, 0, 0, 0, 0, -1]))
    (tmp_path / "README").write_text("exported")
    image = read_image(tmp_path)
    np.testing.assert_array_equal(image.data, voxels * np.arange(1, 6)[:, None, None] - 1024)
    assert (image.spacing, image.unit, image.series_count, image.data.dtype) == ((2, 0.5, 0.25), "mm", 2, np.int16)
    assert read_image(tmp_path, series=1).shape == (6, 7)
    saved = write_labels(voxels, format="nifti", spacing=image.spacing, unit="mm", geometry=image.geometry)
    np.testing.assert_allclose(load(saved).affine @ [4, 2, 1, 1], [-5, -6, -2, 1])
    np.testing.assert_array_equal(read_labels(saved, like=image), voxels)


def test_slices_at_one_place_are_time_points(voxels):
    files = [dicom(voxels[at], at % 2, InstanceNumber=at) for at in (3, 0, 2, 1)]
    np.testing.assert_array_equal(read_image(files, time=1).data, voxels[2:4])
    with pytest.raises(InputError, match="missing"):
        read_image(files[1:])


def test_a_missing_slice_gives_no_false_spacing(voxels):
    image = read_image([dicom(voxels[at], at) for at in (0, 1, 2, 4)])
    assert image.spacing is None and "unevenly" in image.notices[0]


def test_multi_frame_dicom(voxels):
    def item(**tags):
        (dataset := pydicom.Dataset()).update(tags)
        return dataset

    groups = [item(PlanePositionSequence=[item(ImagePositionPatient=[0, 0, -3 * at])]) for at in range(5)]
    shared = [item(PixelValueTransformationSequence=[item(RescaleSlope=2, RescaleIntercept=0)])]
    image = read_image(dicom(voxels, PerFrameFunctionalGroupsSequence=groups, SharedFunctionalGroupsSequence=shared))
    np.testing.assert_array_equal(image.data, 2 * voxels[::-1])
    assert image.spacing == (3, 0.5, 0.25)


def test_monochrome1_is_inverted(voxels):
    pixels = voxels[0].astype(np.uint16)
    np.testing.assert_array_equal(
        read_image(dicom(pixels, PhotometricInterpretation="MONOCHROME1")).data, 4095 - pixels
    )
    scaled = read_image(dicom(pixels, PhotometricInterpretation="MONOCHROME1", RescaleSlope=2, RescaleIntercept=5))
    np.testing.assert_array_equal(scaled.data, 2 * (4095 - pixels) + 5)


@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.JPEGLosslessSV1, lambda a: imagecodecs.jpeg8_encode(a, lossless=True, bitspersample=12)),
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        (uid.JPEG2000Lossless, lambda a: imagecodecs.jpeg2k_encode(a, codecformat="j2k", reversible=True)),
    ],
)
def test_compressed_signed_dicom(voxels, syntax, encode):
    pixels = voxels[0] - 500
    data = dicom(pixels, syntax=syntax, encoded=encode(pixels.view(np.uint16) & 0xFFF))
    assert "imagecodecs" in identify(data).packages
    np.testing.assert_array_equal(read_image(data).data, pixels, strict=True)


def test_a_truncated_slice_is_refused(voxels):
    whole = dicom(voxels[0])
    for kept in (len(whole) - 10, len(whole) - 150):
        with pytest.raises(InputError, match="truncated"):
            read_image([dicom(voxels[1], 1), whole[:kept]])
