"""Dropping objects by their size and place."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_mask, as_real, require_shape
from limner.grid.labels import as_labels
from limner.grid.morphology import dilate, on_frame
from limner.options import optional_number


def filter_objects(
    labels: ArrayLike,
    *,
    min_size: float | None = None,
    max_size: float | None = None,
    keep_border: bool = True,
    within: ArrayLike | None = None,
) -> Array:
    """Drop objects by their size and place, and number the rest from 1 again.

    Parameters
    ----------
    labels : 2-D or 3-D array
        Whole numbers, with 0 for the background.
    min_size, max_size : float, optional
        The fewest and most pixels that an object may have. By default only specks are dropped; see `speck_size`.
    keep_border : bool
        Whether to keep objects that touch the frame, and so may be cut off.
    within : array of bool, optional
        Objects are first cut to this mask, whose edge then counts as frame too.

    Returns
    -------
    int32 array

    Examples
    --------
    >>> filter_objects([[4, 0, 7, 7]], min_size=2).tolist()
    [[0, 0, 1, 1]]
    """
    optional_number(min_size, "min_size")
    optional_number(max_size, "max_size")
    if within is not None:
        require_shape(within := as_mask(within), np.shape(labels), "mask", "label image")
        labels = as_real(labels, "label image") * within
    labels, sizes = _counted(labels)
    kept = sizes >= max(_speck_size(sizes) if min_size is None else min_size, 1)
    if max_size is not None:
        kept &= sizes <= max_size
    if not keep_border:
        kept[on_frame(labels.squeeze() if labels.size > 1 else labels)] = False
        if within is not None:
            kept[labels[dilate(~within)]] = False
    return (np.cumsum(kept, dtype=np.int32) * kept)[labels]


def speck_size(labels: ArrayLike) -> int:
    """The default `min_size` of `filter_objects`.

    Parameters
    ----------
    labels : 2-D or 3-D array
        Whole numbers, with 0 for the background.

    Returns
    -------
    int
        In pixels: a fifth of the typical object, but no more than 16.

    Examples
    --------
    >>> speck_size(np.ones((5, 10)))
    10
    """
    return _speck_size(_counted(labels)[1])


def _speck_size(sizes: Array) -> int:
    sizes = np.sort(sizes)
    weight = np.cumsum(np.sqrt(sizes))  # In a median with these weights, a crowd of specks does not set the size.
    typical = sizes[np.searchsorted(weight, weight[-1] / 2)]
    return int(min(typical / 5, 16))


def _counted(labels: ArrayLike) -> tuple[Array, Array]:
    """Labels that can index an array, and the size of each; the background's is given as 0."""
    labels = as_real(labels, "label image")
    if labels.dtype.kind == "f" or labels.min() < 0:  # Integers of any height will do, as they are numbered anew.
        labels = as_labels(labels)
    if int(labels.max()) > labels.size:
        labels = np.searchsorted(np.union1d(labels, np.zeros(1, labels.dtype)), labels)
    labels = labels.astype(np.intp, copy=False)
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    return labels, sizes
