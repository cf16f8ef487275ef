"""Separable linear filters."""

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
