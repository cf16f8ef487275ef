"""The slope and intercept with which scanners turn stored integers into physical values."""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array


def rescale(values: Array, slope: ArrayLike, intercept: ArrayLike) -> Array:
    """``values * slope + intercept``, as integers where both are whole (CT numbers) and otherwise as floats."""
    slope, intercept = np.asarray(slope, float), np.asarray(intercept, float)
    if (slope == 1).all() and (intercept == 0).all():
        return values
    dtype = np.result_type(values.dtype, np.float32)
    if values.dtype.kind in "iu" and not (slope % 1).any() and not (intercept % 1).any():
        ends = np.array([end * slope + intercept for end in (float(values.min()), float(values.max()))])
        reach = max(ends.max(), -1 - ends.min())
        dtype = np.dtype(np.int16 if reach < 2**15 else np.int32 if reach < 2**31 else np.float64)
        if dtype.kind == "i":  # The steps below may wrap around, but the result fits, so it is exact.
            slope, intercept = slope.astype(np.int64), intercept.astype(np.int64)
    scaled = values.astype(dtype)
    scaled *= slope.astype(dtype)
    scaled += intercept.astype(dtype)
    return scaled
