"""Dense and convolutional layers. Channels come first, which gives long loops where there is no BLAS."""

import sys
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from limner.arrays import Array
from limner.networks.storage import Weights

_HAS_BLAS = sys.platform != "emscripten"  # Without it, einsum is two to five times as fast as @.
_IN_FLIGHT = 4096  # The columns of one matrix product, or a quarter of them for squares: they stay in the cache.


def _powers(count: int) -> Array:
    """What evaluates a polynomial of `count` coefficients at five points and at infinity."""
    return np.vstack([np.vander([0, 1, -1, 2, -0.5], count, True), np.eye(count)[-1]])


# Winograd's F(4, 3): 4 outputs of a filter with 3 taps are Aᵀ((G taps) · (Bᵀ 6 inputs)). Along both axes, a square of
# 4 × 4 takes 36 products in place of 144.
_AT, _G, _BT = (
    np.ascontiguousarray(each, np.float32) for each in (_powers(4).T, _powers(3), np.linalg.inv(_powers(6)).T)
)


def transform(matrix: Array, vectors: Array) -> Array:
    """`matrix` times each of `vectors`, whose entries lie along the first axis."""
    result = _products(np.ascontiguousarray(matrix), vectors.reshape(len(vectors), -1))
    return result.reshape(len(matrix), *vectors.shape[1:])


def dense(weights: Weights, name: str, features: Array) -> Array:
    """The fully connected layer `name`, with no activation, of `features` that lie along the first axis."""
    result = transform(weights[name], features)
    result += weights[f"{name}_bias"].reshape(-1, *(1,) * (features.ndim - 1))
    return result


def convolve(weights: Weights, name: str, features: Array, stride: int = 1) -> Array:
    """The convolutional layer `name`, with no activation, of `features` shaped (channels, images, rows, cols).

    The kernel is shaped (outputs, size, size, channels). Beyond the frame the features are 0, and each side of the
    result is that of `features` divided by `stride` and rounded up.
    """
    kernel, (channels, images, height, width) = weights[name], features.shape
    size, rows, cols = kernel.shape[1], -(-height // stride), -(-width // stride)
    side = len(_AT) if (size, stride) == (3, 1) else 1  # Of the squares of the result that are found together.
    down, across, before, step = -(-rows // side), -(-cols // side), (size - stride) // 2, side * stride
    padded = np.zeros((channels, images, down * step + 2 * before, across * step + 2 * before), np.float32)
    padded[..., before : before + height, before : before + width] = features
    patches = sliding_window_view(padded, (side + size - 1,) * 2, (2, 3))[:, :, ::step, ::step]
    kernel = kernel if side == 1 else _both_ways(_G, kernel.transpose(1, 2, 0, 3))
    result, bias = np.empty((len(weights[name]), images, down, side, across, side), np.float32), weights[f"{name}_bias"]
    count = _IN_FLIGHT // side
    bands, together = max(count // across, 1), max(count // (down * across), 1)
    for first, top in product(range(0, images, together), range(0, down, bands)):
        window = np.s_[:, first : first + together, top : top + bands]
        some, target = patches[window].transpose(4, 5, 0, 1, 2, 3), result[window].transpose(3, 5, 0, 1, 2, 4)
        if side == 1:
            found = transform(kernel.reshape(len(kernel), -1), some.reshape(kernel[0].size, -1)) + bias[:, None]
        else:
            found = _products(kernel, _both_ways(_BT, some).reshape(*some.shape[:3], -1))
            found[1, 1] += bias[:, None]  # Aᵀ passes the value at 1 to every output.
            found = _both_ways(_AT, found)
        target[...] = found.reshape(target.shape)
    return result.reshape(len(result), images, down * side, -1)[..., :rows, :cols]


def _both_ways(matrix: Array, squares: Array) -> Array:
    """`matrix` applied along each of the first two axes of `squares`."""
    half = transform(matrix, np.ascontiguousarray(squares))
    return _products(matrix, half.reshape(*half.shape[:2], -1)).reshape(len(matrix), len(matrix), *squares.shape[2:])


def _products(matrices: Array, columns: Array) -> Array:
    return matrices @ columns if _HAS_BLAS else np.einsum("...ij,...jn->...in", matrices, columns)
