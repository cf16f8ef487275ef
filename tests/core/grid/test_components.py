import numpy as np
import pytest

from limner import InputError
from limner.grid.components import label_components
from peers import ndi, skimage


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (30, 1), (40, 53), (7, 9, 11)])
@pytest.mark.parametrize("share", [0, 0.3, 0.6, 1])
def test_masks_equal_scipy(shape, share, rng, reference):
    mask = rng.random(shape) < share
    for c in range(1, len(shape) + 1):
        labels, count = label_components(mask, connectivity=c)
        expected = reference(lambda c=c: ndi.label(mask, ndi.generate_binary_structure(len(shape), c))[0])
        np.testing.assert_array_equal(labels, expected)
        assert (count, labels.dtype) == (expected.max(), np.int32)


@pytest.mark.parametrize(("shape", "connectivity"), [((30, 41), 1), ((30, 41), 2), ((8, 9, 10), 2)])
def test_only_equal_values_join(shape, connectivity, rng, reference):
    values = rng.integers(0, 3, shape).T
    expected = reference(lambda: skimage.measure.label(values, connectivity=connectivity))
    np.testing.assert_array_equal(label_components(values, connectivity=connectivity)[0], expected)


def test_a_winding_path_is_one_part():
    path = np.zeros((101, 101), bool)
    path[:, ::2] = path[0, 1::4] = path[-1, 3::4] = True
    assert label_components(path)[1] == 1


def test_impossible_connectivity_is_refused():
    with pytest.raises(InputError, match="connectivity"):
        label_components(np.ones((3, 3)), connectivity=3)
