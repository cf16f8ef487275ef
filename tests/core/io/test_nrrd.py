"""NRRD, Slicer's segmentations, Analyze and MGH."""

import gzip
import io

import nibabel
import nrrd
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import instruments
from limner import InputError, read_image, read_labels
from limner.io import read_label_image, write_labels
from limner.objects import Classes, ObjectClass

LPS = np.array([[0.5, 0, 0, 10], [0, -0.75, 0, 20], [0, 0, 2, -30], [0, 0, 0, 1]])
RAS = np.diag([-1, -1, 1, 1]) @ LPS


@pytest.fixture
def voxels(rng):
    return rng.integers(-1000, 1000, (4, 5, 6), np.int16)


def scan(array, corner=(0, 0, 0), kind=None, **fields):
    """An NRRD file on the grid of `LPS`, from `corner` on. A last axis of this `kind` is not in space."""
    directions = [[np.nan] * 3] * bool(kind) + LPS[:3, :3].T.tolist()
    place = {"space_directions": np.array(directions), "space_origin": (LPS @ [*corner, 1])[:3]}
    kinds = [kind] * bool(kind) + ["domain"] * 3
    return instruments.nrrd(array, space="left-posterior-superior", kinds=kinds, **place, **fields)


def assert_like_nifti(image, voxels):
    same = read_image(nibabel.Nifti1Image(voxels.T, RAS).to_bytes())
    assert_array_equal(image.data, same.data)
    assert_allclose(image.geometry["affine"], same.geometry["affine"], atol=1e-5)
    assert (image.spacing, image.unit, image.geometry["placed"]) == ((2, 0.75, 0.5), "mm", True)
    exported = nibabel.Nifti1Image.from_bytes(
        gzip.decompress(write_labels(image.data > 0, format="nifti", geometry=image.geometry))
    )
    assert_array_equal(exported.dataobj, voxels.T > 0)
    assert_allclose(exported.affine, RAS, atol=1e-5)


@pytest.mark.parametrize("encoding", ["raw", "gzip", "bzip2", "ascii"])
def test_nrrd_is_placed_as_nifti_is(voxels, encoding):
    data = scan(voxels.astype(">i2"), encoding=encoding)
    head, body = instruments.detached(data, "scan.raw")
    for source in (data, [head, body], [body, head], [head.replace(b"\n", b"\r\n"), body]):
        assert_like_nifti(read_image(source), voxels)


def test_a_header_finds_its_voxels_only_beside_it(voxels, tmp_path):
    head, body = instruments.detached(scan(voxels, encoding="raw"), "../scan.raw")
    (folder := tmp_path / "inner").mkdir()
    (folder / "scan.nhdr").write_bytes(head + b"byte skip: -1\n")
    (tmp_path / "scan.raw").write_bytes(body)
    with pytest.raises(InputError, match="only a header"):
        read_image(folder / "scan.nhdr")
    (folder / "scan.raw").write_bytes(b"\x89PNG, or any other preamble" + body)
    assert_like_nifti(read_image(folder / "scan.nhdr"), voxels)


def test_the_kinds_of_nrrd_axes(voxels):
    both = np.stack([voxels, -voxels], -1)
    assert read_image(scan(both, kind="vector")).data.shape == both.shape
    assert_like_nifti(read_image(scan(both, kind="time"), time=1), -voxels)
    image = read_image(scan(both, kind="list"), series=1)
    assert_like_nifti(image, -voxels)
    assert "“list”" in image.notices[0]
    image = read_image(instruments.nrrd(voxels[..., :3], kinds=["RGB-color", "space", "space"]))
    assert image.rgb and image.shape == (4, 5) and image.spacing is None
    image = read_image(instruments.nrrd(voxels, spacings=[0.1, 0.2, 3], units=["microns"] * 3))
    assert_array_equal(image.data, voxels)
    assert (image.spacing, image.unit, image.geometry) == ((3, 0.2, 0.1), "µm", None)


def test_a_segmentation_goes_to_slicer_and_back(voxels):
    image = read_image(scan(voxels))
    labels, classes = (
        (image.data > 0) * 3 + (image.data > 500) * 252,
        Classes([ObjectClass(3, "Leber \\n ö:=", "#dd8265")]),
    )
    data = write_labels(
        labels, format="nrrd", spacing=image.spacing, unit="mm", geometry=image.geometry, classes=classes
    )
    header = nrrd.read_header(stream := io.BytesIO(data))
    assert_array_equal(nrrd.read_data(header, stream, index_order="C"), (voxels > 0) * 3 + (voxels > 500) * 252)
    assert_allclose(np.column_stack([*header["space directions"], header["space origin"]]), LPS[:3])
    assert [header[f"Segment{n}_LabelValue"] for n in range(2)] == ["3", "255"]
    back = read_label_image(data, like=image)
    assert_array_equal(back.data, labels)
    assert back.classes[3] == classes[3] and back.classes[255] == classes[255] and not back.notices
    assert_array_equal(read_labels(write_labels(labels[0], format="nrrd")), labels[0])


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize("reference", [False, True])
def test_layers_that_overlap_in_a_cropped_extent(voxels, old, reference):
    layers, whole = np.zeros((2, 3, 4, 2), np.uint8), np.zeros(voxels.shape, int)
    layers[:, :2, :, 0] = layers[:, 1:, 2:, 1] = 1
    whole[1:3, 2:4, 1:5], whole[1:3, 3:5, 3:5] = 1, 2
    fields = {"Segment0_Name": "liver", "Segment0_Color": "1 0 0", "Segment1_Name": "cyst", "Segment1_Color": "0 0.2 1"}
    if not old:
        fields |= {"Segment0_Layer": 0, "Segment0_LabelValue": 1, "Segment1_Layer": 1, "Segment1_LabelValue": 1}
    if reference:
        grid = "".join(f"{number:g};" for number in (*RAS.ravel(), 0, 5, 0, 4, 0, 3))
        fields["Segmentation_ConversionParameters"] = f"Smoothing factor|0.5|&Reference image geometry|{grid}|Text&"
    data = scan(layers, (1, 2, 1), "list", **fields)
    mask = read_label_image(data, like=None if reference else read_image(scan(voxels)))
    assert_array_equal(mask.data, whole[:, ::-1])
    assert mask.classes.named == (ObjectClass(1, "liver", "#ff0000"), ObjectClass(2, "cyst", "#0033ff"))
    assert "overlap" in mask.notices[0]


def test_mgh_and_mgz(voxels):
    data = nibabel.MGHImage(np.stack([-voxels.T, voxels.T], -1), RAS).to_bytes()
    for source in (data, gzip.compress(data)):
        assert_like_nifti(read_image(source, time=1), voxels)


def test_analyze_and_nifti_pairs(voxels, tmp_path):
    nibabel.Nifti1Pair(voxels.T, RAS).to_filename(tmp_path / "pair.img.gz")
    assert_like_nifti(read_image(tmp_path / "pair.hdr.gz"), voxels)
    nibabel.AnalyzeImage(voxels.T, RAS).to_filename(tmp_path / "old.img")
    files = [tmp_path / "old.img", tmp_path / "old.hdr"]
    for source in (*files, [file.read_bytes() for file in files]):
        image = read_image(source)
        assert_array_equal(image.data, voxels)
        assert image.spacing == (2, 0.75, 0.5) and not image.geometry["placed"] and "left" in image.notices[0]
    with pytest.raises(InputError, match="only a header"):
        read_image(files[1].read_bytes())


def test_a_sheared_nrrd_outside_a_patient_keeps_its_volume():
    vectors = np.array([[1, 0, 0], [0, 2, 0], [0, 4, 3]])
    image = read_image(instruments.nrrd(np.ones((3, 4, 5), np.uint8), space_dimension=3, space_directions=vectors))
    assert (image.spacing, image.voxel_edges) == ((3, 2, 1), ((3, 4, 0), (0, 2, 0), (0, 0, 1)))
