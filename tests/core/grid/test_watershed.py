import numpy as np
import pytest

from limner.grid.filters import gaussian
from limner.grid.watershed import basins, watershed
from peers import ndi, skimage


@pytest.mark.parametrize(("shape", "connectivity"), [((1, 30), 1), ((40, 50), 1), ((40, 50), 2), ((9, 10, 11), 1)])
def test_every_minimum_marked_equals_scikit_image(shape, connectivity, rng, reference):
    height = gaussian(rng.random(shape), 1)
    markers = reference(lambda: ndi.label(skimage.morphology.local_minima(height, connectivity=connectivity))[0])
    expected = reference(lambda: skimage.segmentation.watershed(height, markers, connectivity))
    np.testing.assert_array_equal(watershed(height, markers, connectivity=connectivity), expected)
    assert basins(height, connectivity=connectivity)[1] == markers.max()


@pytest.mark.parametrize("levels", [3, 10**6])
def test_each_pixel_goes_to_a_marker_with_the_lowest_pass(levels, rng, reference):
    height, markers = rng.integers(0, levels, (30, 35)), np.zeros((30, 35), np.uint8)
    markers.flat[rng.choice(markers.size, 4, replace=False)] = 1, 2, 3, 4

    def flood(label):
        start = np.where(markers == label, height, levels)
        return skimage.morphology.reconstruction(start, height, "erosion", ndi.generate_binary_structure(2, 1))

    passes = reference(lambda: [flood(label) for label in (1, 2, 3, 4)])
    chosen = np.take_along_axis(passes, watershed(height, markers)[None].astype(np.intp) - 1, 0)[0]
    np.testing.assert_array_equal(chosen, passes.min(0))


def test_a_flat_strip_is_split_midway():
    markers = np.zeros((5, 40), int)
    markers[:, 0], markers[:, -1] = 3, 7
    np.testing.assert_array_equal(watershed(np.zeros((5, 40)), markers), np.tile(np.repeat([3, 7], 20), (5, 1)))


def test_a_maze_is_filled_and_what_is_cut_off_stays_empty():
    mask = np.zeros((41, 44), bool)
    mask[:, :41:2] = mask[0, 1:41:4] = mask[-1, 3:41:4] = mask[:, -1] = True
    markers = np.zeros(mask.shape, int)
    markers[-1, 0] = 5
    np.testing.assert_array_equal(watershed(np.ones(mask.shape), markers, mask=mask), 5 * mask * (np.arange(44) < 41))
