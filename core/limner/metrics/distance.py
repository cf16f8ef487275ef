"""Errors of a distance map against a reference, in the maps' own units."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, require_shape


def absolute_error(distance: ArrayLike, reference: ArrayLike) -> Array:
    """The error of a distance map at each pixel.

    Parameters
    ----------
    distance, reference : array
        Distance maps of one shape, in one unit. They may hold infinity, but not NaN.

    Returns
    -------
    ndarray of float
        Two infinite distances, from two empty sets, agree: their error is 0.

    Examples
    --------
    >>> absolute_error([1, 2, np.inf], [1, 5, np.inf]).tolist()
    [0.0, 3.0, 0.0]
    """
    distance, reference = np.asarray(distance, float), np.asarray(reference, float)
    require_shape(reference, distance.shape, "reference", "distance map")
    if not distance.size or np.isnan(distance).any() or np.isnan(reference).any():
        raise InputError("Distance maps must not be empty or hold NaN.")
    return abs(np.subtract(distance, reference, out=np.zeros(distance.shape), where=distance != reference))


def mean_absolute_error(distance: ArrayLike, reference: ArrayLike) -> float:
    """The mean error of a distance map (MAE).

    Parameters
    ----------
    distance, reference : array
        Distance maps of one shape, in one unit. They may hold infinity, but not NaN.

    Returns
    -------
    float
        The mean of `absolute_error`.

    Examples
    --------
    >>> mean_absolute_error([1, 2], [1, 5])
    1.5
    """
    return float(absolute_error(distance, reference).mean())


def maximum_error(distance: ArrayLike, reference: ArrayLike) -> float:
    """The largest error of a distance map.

    Parameters
    ----------
    distance, reference : array
        Distance maps of one shape, in one unit. They may hold infinity, but not NaN.

    Returns
    -------
    float
        The maximum of `absolute_error`.

    Examples
    --------
    >>> maximum_error([1, 2], [1, 5])
    3.0
    """
    return float(absolute_error(distance, reference).max())
