import gzip
import io
import itertools
import json

import nibabel
import numpy as np
import pytest
import tifffile

from limner import InputError, read_image, read_labels
from limner.io import read_label_image, write_labels, write_map
from peers import ndi

OBLIQUE = np.array([[0, -0.6, 2.4, 10], [0.5, 0, 0, -20], [0, -0.8, -1.8, 30], [0, 0, 0, 1]])


@pytest.fixture
def voxels(rng):
    return rng.integers(0, 1000, (5, 6, 7), np.int16)


def load(data):
    return nibabel.Nifti1Image.from_bytes(gzip.decompress(data))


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
    data = write_labels(image.data, format="nifti", spacing=(3, 2, 1), unit="mm", geometry=image.geometry)
    np.testing.assert_array_equal(read_labels(data, like=image), image.data)
    saved = load(data)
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


def test_the_sform_outranks_pixdim(voxels):
    volume = nibabel.Nifti1Image(voxels, np.diag([2.0, 3, 4, 1]))
    volume.header["pixdim"][1:4] = 1
    image = read_image(volume.to_bytes())
    assert image.spacing == (4, 3, 2) and "sform" in image.notices[0]
    saved = write_labels(image.data, format="nifti", spacing=image.spacing, unit="mm", geometry=image.geometry)
    np.testing.assert_array_equal(load(saved).affine, volume.affine)


def test_a_sheared_sform_keeps_its_volume_and_its_place(voxels):
    affine = np.array([[1, 0, 0, 5], [0, 2, 1.5, 6], [0, 0, 3, 7], [0, 0, 0, 1]])
    image = read_image(nibabel.Nifti1Image(voxels, affine).to_bytes())
    assert (image.spacing, image.voxel_edges) == ((3, 2, 1), ((3, -1.5, 0), (0, 2, 0), (0, 0, 1)))
    saved = write_labels(image.data, format="nifti", spacing=image.spacing, unit="mm", geometry=image.geometry)
    np.testing.assert_array_equal(load(saved).affine, affine)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16])
@pytest.mark.parametrize("highest", [1, 7, 100])
def test_labels_that_a_writer_rescaled_are_whole(voxels, dtype, highest):
    labels = voxels % (highest + 1)
    data = nibabel.Nifti1Image(labels * 1.0, np.diag([-1, -1, 1, 1]), dtype=dtype).to_bytes()
    assert nibabel.Nifti1Image.from_bytes(data).dataobj.slope < 1
    np.testing.assert_array_equal(read_labels(data), labels.T)


def test_tiff_exports_lie_as_the_input_did(voxels):
    image = read_image(nibabel.Nifti1Image(voxels, np.eye(4)).to_bytes())
    assert not np.array_equal(image.data, voxels.T)
    for data in (
        write_labels(image.data, format="tiff", geometry=image.geometry),
        write_map(image.data, geometry=image.geometry),
    ):
        np.testing.assert_array_equal(tifffile.imread(io.BytesIO(data)), voxels.T)
        np.testing.assert_array_equal(read_labels(data, like=image), image.data)
    as_shown = read_label_image(write_labels(image.data, format="tiff"), like=image)
    np.testing.assert_array_equal(as_shown.data, image.data)
    assert "as shown" in as_shown.notices[0]


def test_without_a_position_two_files_match_voxel_for_voxel(voxels):
    placed, unplaced = (nibabel.Nifti1Image(voxels, affine).to_bytes() for affine in (np.eye(4), None))
    for image, mask in ((read_image(placed), unplaced), (read_image(unplaced), placed)):
        np.testing.assert_array_equal(read_labels(mask, like=image), image.data)


@pytest.mark.parametrize("change", [np.diag([1, 1, 2, 1]), np.eye(4) + np.eye(4, k=3)], ids=["voxel size", "origin"])
def test_a_mask_of_the_same_shape_on_another_grid_is_refused(voxels, change):
    image = read_image(nibabel.Nifti1Image(voxels, OBLIQUE).to_bytes())
    with pytest.raises(InputError, match="another grid"):
        read_labels(nibabel.Nifti1Image(voxels, OBLIQUE @ change).to_bytes(), like=image)


def test_a_mask_of_another_shape_is_resampled_by_position(voxels, reference):
    image = read_image(nibabel.Nifti1Image(np.zeros((9, 8, 11), np.int16), OBLIQUE).to_bytes())
    to_mask = np.array([[0.613, 0.2, 0, -1.03], [-0.2, 0.717, 0, 1.01], [0, 0, -0.53, 5.07], [0, 0, 0, 1]])
    mask = nibabel.Nifti1Image(voxels, np.diag([1e3, 1e3, 1e3, 1]) @ OBLIQUE @ np.linalg.inv(to_mask))
    mask.header.set_xyzt_units("micron")
    labels = read_label_image(mask.to_bytes(), like=image)
    expected = reference(lambda: ndi.affine_transform(voxels, to_mask, 0, (9, 8, 11), order=0, mode="grid-constant"))
    saved = load(write_labels(labels.data, format="nifti", geometry=image.geometry))
    np.testing.assert_array_equal(saved.dataobj, expected)
    assert expected.any() and "resampled" in labels.notices[-1]
    with pytest.raises(InputError, match="another scan"):
        read_labels(nibabel.Nifti1Image(voxels, np.eye(4) + 900 * np.eye(4, k=3)).to_bytes(), like=image)
