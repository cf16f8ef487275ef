"""Errors of a distance map against a reference, in the maps' own units."""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, require_shape


def absolute_error(distance: ArrayLike, reference: ArrayLike) -> Array:
    """The error at each pixel. Two infinite distances, from two empty sets, agree."""
    distance, reference = np.asarray(distance, float), np.asarray(reference, float)
    require_shape(reference, distance.shape, "reference", "distance map")
    if not distance.size or np.isnan(distance).any() or np.isnan(reference).any():
        raise InputError("Distance maps must not be empty or hold NaN.")
    return abs(np.subtract(distance, reference, out=np.zeros(distance.shape), where=distance != reference))


def mean_absolute_error(distance: ArrayLike, reference: ArrayLike) -> float:
    """The mean of `absolute_error` (MAE)."""
    return float(absolute_error(distance, reference).mean())


def maximum_error(distance: ArrayLike, reference: ArrayLike) -> float:
    """The largest `absolute_error`."""
    return float(absolute_error(distance, reference).max())
