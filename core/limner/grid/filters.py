"""Separable linear filters."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from limner.arrays import Array


def correlate_symmetric(array: Array, half: Sequence[float], axis: int) -> Array:
    """Filter floats along `axis` with the even kernel whose centre and right half are `half`; borders are mirrored."""
    reach, length = len(half) - 1, array.shape[axis]
    widths = [(0, 0)] * array.ndim
    widths[axis] = (reach, reach)
    padded = np.moveaxis(np.pad(array, widths, "symmetric"), axis, 0)
    result = padded[reach : reach + length] * float(half[0])
    pair = np.empty_like(result)
    for offset in range(1, reach + 1):
        np.add(padded[reach - offset :][:length], padded[reach + offset :][:length], out=pair)
        pair *= float(half[offset])
        result += pair
    return np.moveaxis(result, 0, axis)


def gaussian(array: Array, sigma: float | Sequence[float], truncate: float = 4.0) -> Array:
    """Gaussian blur with mirrored borders. `sigma` is in pixels: one number, or one an axis (0 skips that axis).

    float64 stays float64, and every other dtype gives float32.
    """
    result = np.array(array, np.float64 if array.dtype == np.float64 else np.float32)
    for axis, width in enumerate(np.broadcast_to(sigma, array.ndim).tolist()):
        if width > 0:
            half = np.exp(-0.5 * (np.arange(int(truncate * width + 0.5) + 1) / width) ** 2)
            result = correlate_symmetric(result, (half / (2 * half.sum() - 1)).tolist(), axis)
    return result


def box_mean(array: Array, size: int | Sequence[int]) -> Array:
    """The mean over a window of `size` pixels, with mirrored borders: one number, or one an axis (1 skips that axis).

    An even window reaches one pixel further back than forward. float64 stays float64; other dtypes give float32.
    """
    result = np.array(array, np.float64 if array.dtype == np.float64 else np.float32)
    sizes = np.broadcast_to(size, array.ndim).tolist()
    for axis, width in enumerate(sizes):
        if width > 1:
            widths = [(0, 0)] * array.ndim
            widths[axis] = (width // 2, (width - 1) // 2)
            result = window_sum(np.pad(result, widths, "symmetric"), width, axis)
    result /= math.prod(sizes)
    return result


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
