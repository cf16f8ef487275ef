import numpy as np
import pytest

from limner.grid.resample import block_maxima, enlarge, shrink
from peers import ndi, skimage

CASES = [((12, 8), (2, 4)), ((13, 7), (3, 2)), ((1, 9), (4, 4)), ((5, 6, 7), (1, 4, 3)), ((1, 1), (2, 2))]


@pytest.mark.parametrize(("shape", "factors"), CASES)
def test_shrink_is_the_mean_of_each_block(shape, factors, rng):
    array = rng.integers(0, 256, shape).astype(np.uint8)
    small = shrink(array, factors)
    assert small.shape == tuple(-(-n // f) for n, f in zip(shape, factors, strict=True))
    for index in np.ndindex(small.shape):
        block = array[tuple(slice(i * f, (i + 1) * f) for i, f in zip(index, factors, strict=True))]
        assert small[index] == pytest.approx(block.mean(), rel=1e-6)


@pytest.mark.parametrize("order", [0, 1])
@pytest.mark.parametrize(("shape", "factors"), CASES)
def test_enlarge_equals_scipy(shape, factors, order, rng, reference):
    small = shrink(rng.random(shape), factors)
    whole = reference(lambda: ndi.zoom(small, factors, order=order, mode="nearest", grid_mode=True))
    np.testing.assert_allclose(enlarge(small, shape, factors, order), whole[tuple(map(slice, shape))], atol=1e-12)


def test_results_never_share_memory_with_the_input(rng):
    array = rng.random((4, 5))
    assert not np.shares_memory(shrink(array, 1), array)
    assert not np.shares_memory(enlarge(array, array.shape, 1), array)


def test_repeating_keeps_the_dtype():
    assert enlarge(np.eye(2, dtype=bool), (3, 4), 2).dtype == bool


def test_block_maxima_equal_scikit_images(rng, reference):
    array = rng.integers(0, 200, (7, 10, 5)).astype(np.uint8)
    expected = reference(lambda: skimage.measure.block_reduce(array, (2, 3, 1), np.max))
    np.testing.assert_array_equal(block_maxima(array, (2, 3, 1)), expected)
