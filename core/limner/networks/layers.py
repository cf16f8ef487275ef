"""Dense and convolutional layers, each in the memory layout that is fastest without BLAS."""

import sys

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from limner.arrays import Array
from limner.networks.storage import Weights

_HAS_BLAS = sys.platform != "emscripten"  # Without it, einsum is two to five times as fast as @.
_PATCH_VALUES = 2**17  # Values of unrolled patches in flight at once: they stay in the cache.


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
    """The convolutional layer `name`, with no activation, of `features` shaped (images, rows, cols, channels).

    The kernel is shaped (outputs, size, size, channels). Beyond the frame the features are 0, and each side of the
    result is that of `features` divided by `stride` and rounded up.
    """
    kernel = weights[name]
    matrix, size = kernel.reshape(len(kernel), -1), kernel.shape[1]
    before = (size - stride) // 2
    padded = np.pad(features, [(0, 0), *((before, before + -side % stride) for side in features.shape[1:3]), (0, 0)])
    windows = sliding_window_view(padded, kernel.shape[1:], (1, 2, 3))[:, ::stride, ::stride]
    result = np.empty((*windows.shape[:3], len(matrix)), np.float32)
    rows = max(_PATCH_VALUES // windows[0, 0].size, 1)
    for image, target in zip(windows, result, strict=True):
        for top in range(0, len(image), rows):
            patches = np.ascontiguousarray(image[top : top + rows]).reshape(-1, matrix.shape[1])
            out = target[top : top + rows].reshape(-1, len(matrix))
            if _HAS_BLAS:
                np.matmul(patches, matrix.T, out=out)
            else:
                np.einsum("nj,ij->ni", patches, matrix, out=out)
    result += weights[f"{name}_bias"]
    return result
