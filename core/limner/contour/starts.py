"""Starting regions."""

from collections.abc import Sequence

import numpy as np

from limner.arrays import Array, InputError


def box(shape: Sequence[int], bounds: Sequence[float] | None = None) -> Array:
    """A rectangle to start a contour from.

    Parameters
    ----------
    shape : sequence of int
        The image's rows and columns. A channel count after them is ignored.
    bounds : (top, left, bottom, right), optional
        In pixels from the image's corner; they may reach beyond the image. By default the central half of each side.

    Returns
    -------
    (rows, cols) bool array

    Examples
    --------
    >>> box((4, 6), (1, 0, 3, 2)).sum(axis=1).tolist()
    [0, 2, 2, 0]
    """
    rows, cols = _offsets(shape, bounds)
    return (abs(rows) <= 1) & (abs(cols) <= 1)


def ellipse(shape: Sequence[int], bounds: Sequence[float] | None = None) -> Array:
    """An ellipse to start a contour from.

    Parameters
    ----------
    shape, bounds
        As for `box`, whose rectangle the ellipse fills.

    Returns
    -------
    (rows, cols) bool array

    Examples
    --------
    >>> ellipse((4, 4), (0, 0, 4, 4)).sum(axis=1).tolist()
    [2, 4, 4, 2]
    """
    rows, cols = _offsets(shape, bounds)
    return rows**2 <= 1 - cols**2


def outline_length(mask: Array) -> float:
    """The length in pixels of a mask's outline away from the frame, from the sides that it crosses."""
    return np.pi / 4 * (np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1]))


def thickness(mask: Array) -> float:
    """A mask's area over its outline's length, in pixels: half a disc's radius, or half a stroke's width."""
    return np.count_nonzero(mask) / max(outline_length(mask), 1)


def _offsets(shape: Sequence[int], bounds: Sequence[float] | None) -> tuple[Array, Array]:
    """Pixel centres, measured so that the bounds lie at ±1."""
    corners = np.outer((0.25, 0.75), shape[:2]).ravel() if bounds is None else np.asarray(bounds, float)
    if corners.shape != (4,) or not np.isfinite(corners).all():
        raise InputError(f"The bounds must be four numbers (top, left, bottom, right); got {bounds}.")
    rows, cols = (
        (np.arange(length) + 0.5 - (first + last) / 2) / max(abs(last - first) / 2, 0.5)
        for length, first, last in zip(shape[:2], corners[:2], corners[2:], strict=True)
    )
    return rows[:, None], cols[None]
