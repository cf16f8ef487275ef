import numpy as np
import pytest

from limner.grid.morphology import boundary, closing, dilate, erode, fill_holes, local_maximum, opening
from peers import ndi, skimage


@pytest.mark.parametrize(("shape", "spacing"), [((40, 33), None), ((1, 30), None), ((20, 25, 22), (2, 1, 0.5))])
@pytest.mark.parametrize("radius", [0, 1, 1.5, 5, 30])
def test_dilation_is_a_threshold_of_the_distance(shape, spacing, radius, rng, reference):
    mask = rng.random(shape) < 0.003
    mask.flat[7] = True
    expected = reference(lambda: ndi.distance_transform_edt(~mask, spacing) <= radius)
    np.testing.assert_array_equal(dilate(mask, radius, spacing=spacing), expected)
    np.testing.assert_array_equal(erode(~mask, radius, spacing=spacing), ~expected)


def test_opening_and_closing_equal_scipy(rng, reference):
    mask = rng.random((40, 50)) < 0.7
    expected = reference(lambda: ndi.binary_dilation(ndi.binary_erosion(mask, border_value=1)))
    np.testing.assert_array_equal(opening(mask), expected)
    np.testing.assert_array_equal(closing(~mask), ~expected)


@pytest.mark.parametrize("shape", [(1, 1), (40, 50), (9, 10, 11)])
def test_holes_equal_scipy(shape, rng, reference):
    mask = rng.random(shape) < 0.7
    np.testing.assert_array_equal(fill_holes(mask), reference(lambda: ndi.binary_fill_holes(mask)))


def test_large_holes_can_be_kept():
    mask = np.ones((10, 10), bool)
    mask[2, 2] = mask[5:8, 5:8] = False
    assert (~fill_holes(mask, max_size=8)).sum() == 9


def test_boundary_equals_scikit_image(rng, reference):
    labels = rng.integers(0, 3, (8, 9)).repeat(4, 0).repeat(4, 1)
    expected = reference(lambda: skimage.segmentation.find_boundaries(labels, mode="inner"))
    np.testing.assert_array_equal(boundary(labels), expected)
    np.testing.assert_array_equal(boundary(labels, frame=True), boundary(np.pad(labels, 1))[1:-1, 1:-1])


@pytest.mark.parametrize(("shape", "reach"), [((30, 41), (3, 12)), ((2, 50), (5, 1)), ((8, 9, 10), (0, 1, 2))])
def test_local_maximum_equals_scipy(shape, reach, rng, reference):
    image = rng.random(shape)
    expected = reference(lambda: ndi.maximum_filter(image, 2 * np.array(reach) + 1))
    np.testing.assert_array_equal(local_maximum(image, reach), expected)
