"""Dense and convolutional layers. Channels come first, which gives long loops where there is no BLAS."""

import sys
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from limner.arrays import Array
from limner.networks.storage import Weights

_HAS_BLAS = sys.platform != "emscripten"  # Without it, einsum is two to five times as fast as @.
_IN_FLIGHT = 4096  # Patches that are multiplied at once: they stay in the cache.


def _powers(count: int) -> Array:
    """What evaluates a polynomial of `count` coefficients at seven points and at infinity."""
    return np.vstack([np.vander([0, 1, -1, 2, -2, 0.5, -0.5], count, True), np.eye(count)[-1]])


# Winograd's F(6, 3): 6 rows of a filter with 3 taps are Aᵀ((G taps) · (Bᵀ 8 rows)), from 8 products in place of 18.
_AT, _G, _BT = (each.astype(np.float32) for each in (_powers(6).T, _powers(3), np.linalg.inv(_powers(8)).T))


def transform(matrix: Array, vectors: Array) -> Array:
    """`matrix` times each of `vectors`, whose entries lie along the first axis."""
    columns = vectors.reshape(len(vectors), -1)
    result = matrix @ columns if _HAS_BLAS else np.einsum("ij,jn->in", np.ascontiguousarray(matrix), columns)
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
    block = len(_AT) if (size, stride) == (3, 1) else 1  # The rows of the result that are found together.
    blocks, before = -(-rows // block), (size - stride) // 2
    padded = np.zeros((channels, images, blocks * block * stride + 2 * before, cols * stride + 2 * before), np.float32)
    padded[..., before : before + height, before : before + width] = features
    bands = np.moveaxis(sliding_window_view(padded, block + size - 1, 2)[:, :, :: block * stride], -1, 0)
    matrices = kernel.reshape(1, len(kernel), -1) if block == 1 else transform(_G, kernel.swapaxes(0, 1))
    matrices = matrices.reshape(len(matrices), len(kernel), -1)
    result, bias = np.empty((len(kernel), images, blocks, block, cols), np.float32), weights[f"{name}_bias"][:, None]
    down, together = max(_IN_FLIGHT // cols, 1), max(_IN_FLIGHT // (blocks * cols), 1)
    for first, top in product(range(0, images, together), range(0, blocks, down)):
        window = np.s_[first : first + together, top : top + down]
        some = bands[:, :, *window] if block == 1 else transform(_BT, bands[:, :, *window])
        patches = np.moveaxis(sliding_window_view(some, size, -1)[..., ::stride, :], -1, 1)
        found = [transform(*pair) for pair in zip(matrices, patches.reshape(*matrices.shape[::2], -1), strict=True)]
        found[block > 1] += bias  # Aᵀ passes its second input, the value at 1, to every row.
        target = np.moveaxis(result[:, *window], 3, 0)
        target[...] = (found[0] if block == 1 else transform(_AT, np.array(found))).reshape(target.shape)
    return result.reshape(len(kernel), images, -1, cols)[:, :, :rows]
