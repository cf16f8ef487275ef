from itertools import product

import numpy as np
import pytest

from limner.networks import convolve, dense


def layer(rng, *shape):
    return {"a": rng.normal(size=shape).astype(np.float32), "a_bias": rng.normal(size=shape[0]).astype(np.float32)}


def test_a_dense_layer_acts_along_the_first_axis():
    rng = np.random.default_rng(0)
    weights, features = layer(rng, 3, 5), rng.normal(size=(5, 4, 2)).astype(np.float32)
    expected = [[weights["a"] @ features[:, r, c] + weights["a_bias"] for c in range(2)] for r in range(4)]
    np.testing.assert_allclose(np.moveaxis(dense(weights, "a", features), 0, -1), expected, atol=1e-5)


@pytest.mark.parametrize(("size", "stride"), [(1, 1), (3, 1), (2, 2), (4, 2)])
@pytest.mark.parametrize("shape", [(1, 1), (6, 7), (101, 130)])
def test_a_convolution_equals_the_sum_of_its_shifted_taps(size, stride, shape):
    rng = np.random.default_rng(0)
    weights, features = layer(rng, 3, size, size, 5), rng.normal(size=(2, *shape, 5)).astype(np.float32)
    rows, cols = (-(-side // stride) for side in shape)
    before = (size - stride) // 2
    padded = np.pad(features, [(0, 0), (before, 9), (before, 9), (0, 0)])
    expected = weights["a_bias"] + sum(
        padded[:, r::stride, c::stride][:, :rows, :cols] @ weights["a"][:, r, c].T
        for r, c in product(range(size), repeat=2)
    )
    found = convolve(weights, "a", np.moveaxis(features, -1, 0), stride)
    np.testing.assert_allclose(np.moveaxis(found, 0, -1), expected, atol=1e-4)
