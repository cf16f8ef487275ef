"""Separable linear filters."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from limner.arrays import Array
from limner.grid.resample import enlarge, shrink

_CHUNK = 2**17  # Values in flight at once: they stay in the cache.


def correlate_symmetric(array: Array, half: Sequence[float], axis: int) -> Array:
    """Filter floats along `axis` with the even kernel whose centre and right half are `half`; borders are mirrored.

    Opposite neighbours are added first, so a mirrored input gives exactly the mirrored result.
    """
    reach, axis = len(half) - 1, axis % array.ndim
    padded = _mirror(array, axis, reach, reach)
    # With the rows laid end to end, a neighbour is a fixed distance away, and every loop is long and contiguous.
    flat, stride = padded.ravel(), math.prod(array.shape[axis + 1 :])
    count, width = flat.size - 2 * reach * stride, max(_CHUNK // len(half), 2048)
    strides = stride * flat.itemsize, flat.itemsize
    weights = np.array([half[0] / 2, *half[1:]], array.dtype)
    result, pairs = np.empty(flat.size, array.dtype), np.empty((len(half), min(width, count)), array.dtype)
    for start in range(0, count, width):
        # One view of every pixel's taps would have a nominal size that overflows 32 bits on a large image.
        block = np.ndarray((2 * reach + 1, min(width, count - start)), flat.dtype, flat, start * flat.itemsize, strides)
        summed = np.add(block[reach::-1], block[reach:], out=pairs[:, : block.shape[1]])
        np.einsum("k,kn->n", weights, summed, out=result[start : start + block.shape[1]])
    return result.reshape(padded.shape)[(slice(None),) * axis + (slice(array.shape[axis]),)]


def gaussian(array: Array, sigma: float | Sequence[float], truncate: float = 4.0) -> Array:
    """Gaussian blur with mirrored borders. `sigma` is in pixels: one number, or one an axis (0 skips that axis).

    float64 stays float64, and every other dtype gives float32.
    """
    result = _as_floats(array)
    for axis, width in enumerate(np.broadcast_to(sigma, array.ndim).tolist()):
        if width > 0:
            half = np.exp(-0.5 * (np.arange(int(truncate * width + 0.5) + 1) / width) ** 2)
            result = correlate_symmetric(result, (half / (2 * half.sum() - 1)).tolist(), axis)
    return result.copy() if result is array else np.ascontiguousarray(result)


def quick_blur(array: Array, sigmas: Array) -> Array:
    """Nearly a Gaussian blur, with one sigma an axis. A wide one is made on a reduced copy."""
    sigmas = np.minimum(sigmas, 2 * np.array(array.shape))
    factors = np.maximum(sigmas / 1.4, 1).astype(int)
    if (factors == 1).all():
        return gaussian(array, sigmas.tolist(), 3)
    left = np.sqrt((sigmas / factors) ** 2 - (factors > 1) / 4)  # Shrinking and enlarging do some of the blurring.
    return enlarge(gaussian(shrink(array, factors.tolist()), left.tolist(), 3), array.shape, factors.tolist(), order=1)


def box_mean(array: Array, size: int | Sequence[int]) -> Array:
    """The mean over a window of `size` pixels, with mirrored borders: one number, or one an axis (1 skips that axis).

    An even window reaches one pixel further back than forward. float64 stays float64; other dtypes give float32.
    """
    result = _as_floats(array)
    sizes = np.broadcast_to(size, array.ndim).tolist()
    for axis, width in enumerate(sizes):
        if width > 1:
            result = window_sum(_mirror(result, axis, width // 2, (width - 1) // 2), width, axis)
    return result / math.prod(sizes)


def window_sum(array: Array, width: int, axis: int) -> Array:
    """The sum of every run of `width` entries along `axis`, which comes out ``width - 1`` shorter.

    Runs of 1, 2, 4... entries are built by doubling, so the cost is logarithmic and rounding does not build up.
    """
    runs, length = np.moveaxis(array, axis, 0), array.shape[axis] - width + 1
    pieces, start = [], 0
    for bit in range(width.bit_length()):
        if bit:
            runs = runs[: -(1 << bit - 1)] + runs[1 << bit - 1 :]
        if width >> bit & 1:
            pieces.append(runs[start : start + length])
            start += 1 << bit
    return np.moveaxis(functools.reduce(np.add, pieces), 0, axis)


def _as_floats(array: Array) -> Array:
    return np.asarray(array, np.float64 if array.dtype == np.float64 else np.float32)


def _mirror(array: Array, axis: int, before: int, after: int) -> Array:
    return np.pad(array, [(before, after) if each == axis else (0, 0) for each in range(array.ndim)], "symmetric")
