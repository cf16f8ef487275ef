"""Starting regions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from limner.arrays import Array, InputError

MOST_COLOURS = 4  # A third axis no longer than this holds colours, not columns.


def box(shape: Sequence[int], bounds: Sequence[float] | None = None) -> Array:
    """A rectangle, or a cuboid in a volume, to start a contour from.

    Parameters
    ----------
    shape : sequence of int
        ([planes,] rows, cols). A channel count after them is ignored; without `bounds`, a third number of up to 4 is
        taken for one.
    bounds : (top, left, bottom, right) or (front, top, left, back, bottom, right), optional
        In pixels from the image's corner; they may reach beyond the image. By default the central half of each side.

    Returns
    -------
    ([planes,] rows, cols) bool array

    Examples
    --------
    >>> box((4, 6), (1, 0, 3, 2)).sum(axis=1).tolist()
    [0, 2, 2, 0]
    """
    return reduce(np.logical_and, (abs(offset) <= 1 for offset in _offsets(shape, bounds)))


def ellipse(shape: Sequence[int], bounds: Sequence[float] | None = None) -> Array:
    """An ellipse, or an ellipsoid in a volume, to start a contour from.

    Parameters
    ----------
    shape, bounds
        As for `box`, whose rectangle the ellipse fills.

    Returns
    -------
    ([planes,] rows, cols) bool array

    Examples
    --------
    >>> ellipse((4, 4), (0, 0, 4, 4)).sum(axis=1).tolist()
    [2, 4, 4, 2]
    """
    first, *others = _offsets(shape, bounds)
    return first**2 <= 1 - sum(offset**2 for offset in others)


def outline_length(mask: Array, steps: Sequence[float]) -> float:
    """The length, or in a volume the area, of a mask's outline away from the frame. Pixels have the sides `steps`."""
    crossed = sum(np.count_nonzero(np.diff(mask, axis=axis)) / step for axis, step in enumerate(steps))
    return float(crossed * math.prod(steps) * (np.pi / 4 if mask.ndim == 2 else 2 / 3))  # A staircase is longer.


def thickness(mask: Array, steps: Sequence[float]) -> float:
    """A mask's size over its outline's: half a disc's radius, a third of a ball's, or half a stroke's width."""
    return np.count_nonzero(mask) * math.prod(steps) / max(outline_length(mask, steps), 1)


def thickened(start: Array, steps: Sequence[float], depth: float = 0.5) -> Array:
    """A start on one slice of a volume, made `depth` times as deep as it is wide. Any other is left as it is."""
    for axis in range(3) if start.ndim == 3 else ():
        slices, drawn = np.flatnonzero(np.moveaxis(start, axis, 0).any((1, 2))), start.max(axis)
        if len(slices) == 1 and not drawn.all():
            reach = 2 * depth * thickness(drawn, [*steps[:axis], *steps[axis + 1 :]]) / steps[axis]
            near = abs(np.arange(start.shape[axis]) - slices[0]) <= reach
            return np.ascontiguousarray(np.moveaxis(near[:, None, None] & drawn, 0, axis))
    return start


def _offsets(shape: Sequence[int], bounds: Sequence[float] | None) -> tuple[Array, ...]:
    """Pixel centres along each axis, measured so that the bounds lie at ±1."""
    if bounds is None:
        bounds = (
            np.outer((0.25, 0.75), shape[: 3 if len(shape) > 2 and shape[2] > MOST_COLOURS else 2]).ravel().tolist()
        )
    corners = np.asarray(bounds, float)
    if corners.shape not in ((4,), (6,)) or corners.size > 2 * len(shape) or not np.isfinite(corners).all():
        raise InputError(
            f"The bounds must be four numbers (top, left, bottom, right), or six in a volume; got {bounds}."
        )
    ends = zip(shape, *corners.reshape(2, -1), strict=False)
    return np.ix_(*((np.arange(n) + 0.5 - (low + high) / 2) / max(abs(high - low) / 2, 0.5) for n, low, high in ends))
