"""Thresholds and ranges chosen from the distribution of values."""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array


def otsu(values: ArrayLike, *, bins: int = 256) -> float:
    """The threshold that best parts `values` into two classes, ``values > threshold`` and the rest (Otsu's method).

    It lies midway across any empty stretch of the histogram. For constant values it is that value.
    """
    values = np.asarray(values).ravel()
    low, high = float(values.min()), float(values.max())
    if low == high:
        return high
    width = (high - low) / bins
    counts = np.bincount(np.minimum(((values - low) / width).astype(np.intp), bins - 1), minlength=bins).astype(float)
    below, moment = np.cumsum(counts), np.cumsum(counts * np.arange(bins))
    between = (moment[-1] * below - moment * below[-1])[:-1] ** 2 / (below * (below[-1] - below))[:-1]
    best = np.flatnonzero(below == below[between.argmax()])
    return low + width * (float(best[0] + best[-1]) / 2 + 1)


def inner_range(values: Array, skipped: int) -> Array:
    """The lowest and highest value along the last axis, on a new first axis, without `skipped` at each end."""
    ends = [skipped, -1 - skipped]
    return np.moveaxis(np.partition(values, ends)[..., ends], -1, 0)
