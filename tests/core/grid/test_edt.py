import numpy as np
import pytest

from limner.grid.edt import distance_to, nearest_index
from peers import ndi

GRIDS = [
    ((1, 1), None),
    ((1, 40), None),
    ((40, 1), (2, 1)),
    ((57, 43), None),
    ((43, 57), (1, 3)),
    ((300, 280), (0.7, 0.11)),
    ((9, 14, 11), None),
    ((15, 8, 11), (2.5, 1, 0.4)),
]


@pytest.mark.parametrize(("shape", "spacing"), GRIDS)
@pytest.mark.parametrize("share", [0, 0.003, 0.05, 0.7, 1])
def test_distances_and_indices_equal_scipy(shape, spacing, share, rng, reference):
    mask = rng.random(shape) < share
    mask.flat[rng.integers(mask.size)] = True
    mask.flags.writeable = False
    expected = reference(lambda: ndi.distance_transform_edt(~mask, spacing))
    np.testing.assert_allclose(distance_to(mask, spacing=spacing), expected, atol=1e-9)
    index = nearest_index(mask, spacing=spacing)
    offsets = np.moveaxis(np.unravel_index(index, shape) - np.indices(shape), 0, -1) * (spacing or 1)
    assert mask.ravel()[index].all()
    np.testing.assert_allclose(np.linalg.norm(offsets, axis=-1), expected, atol=1e-9)


def test_a_ring_beside_a_point(reference):
    mask = abs(np.hypot(*(np.indices((120, 130)) - 60)) - 50) < 0.6
    mask[70, 64] = True
    np.testing.assert_allclose(distance_to(mask), reference(lambda: ndi.distance_transform_edt(~mask)))


def test_an_empty_mask_is_infinitely_far():
    assert np.isinf(distance_to(np.zeros((4, 5)))).all()
    assert (nearest_index(np.zeros((4, 5))) == -1).all()
