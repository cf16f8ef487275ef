"""Marks drawn with a pointer, as plain data, and the pixels that they cover."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from limner.arrays import Array, InputError, require_shape
from limner.options import require_choice

TOOLS = ("brush", "box", "ellipse", "polygon")
MAX_SIZE = 1000
_MAX_COORDINATE = 10**6
_RUNS_AT_ONCE = 2**18  # Rows of the brush that are drawn in one go, which bounds the memory.


@dataclass(frozen=True)
class Stroke:
    """One drag of the pointer.

    Attributes
    ----------
    label : int
        What it paints, from 1 to 255; 0 erases.
    size : int
        The brush's diameter in pixels.
    points : sequence of (row, col)
        The pixels that the pointer passed through, which may lie outside the image.
    tool : {"brush", "box", "ellipse", "polygon"}
        A box, or the ellipse inside it, is filled between the first point and the last. A polygon, which a lasso draws
        too, covers the closed line through the points and whatever that winds around.
    plane : (axis, index), optional
        The slice of a volume that it was drawn on.
    around : int
        For a line of background that surrounds an object, the number of that object's class; otherwise 0.
    """

    label: int
    size: int
    points: Sequence[tuple[int, int]]
    tool: str = "brush"
    plane: tuple[int, int] | None = None
    around: int = 0

    def __post_init__(self) -> None:
        require_choice(self.tool, TOOLS, "A stroke's tool")
        points = tuple((int(row), int(col)) for row, col in self.points)
        if not points or max(abs(x) for point in points for x in point) > _MAX_COORDINATE:
            raise InputError("A stroke needs at least one point, and none of them far outside the image.")
        if self.label not in range(256) or self.around not in range(256) or self.size not in range(1, MAX_SIZE + 1):
            raise InputError(f"A stroke's label is a whole number from 0 to 255, and its size from 1 to {MAX_SIZE}.")
        plain = {"label": int(self.label), "size": int(self.size), "points": points, "around": int(self.around)}
        if self.plane is not None:
            axis, index = self.plane
            plain["plane"] = (int(axis), int(index))
        for name, value in plain.items():
            object.__setattr__(self, name, value)


def paint(shape: Sequence[int], strokes: Iterable[Stroke], *, over: Array | None = None) -> Array:
    """Turn strokes into an image of labels.

    Parameters
    ----------
    shape : sequence of int
        That of the image or volume. In a volume, every stroke needs a `plane`.
    strokes : iterable of Stroke
        Later ones lie on top.
    over : ndarray of int, optional
        Labels to paint over, which are not modified.

    Returns
    -------
    ndarray of int
        Each stroke's label where it lies, and 0 or `over` elsewhere.

    Examples
    --------
    >>> paint((2, 4), [Stroke(1, 1, [(0, 0), (0, 3)]), Stroke(2, 1, [(0, 2), (1, 3)], tool="box")]).tolist()
    [[1, 1, 2, 2], [0, 0, 2, 2]]
    """
    if over is None:
        marks = np.zeros(shape, np.uint8)
    else:
        require_shape(over, shape, "file of marks")
        marks = over.astype(np.promote_types(over.dtype, np.uint8))
    for stroke in strokes:
        window, covered = footprint(stroke, marks.shape)
        marks[window][covered] = stroke.label
    return marks


def footprint(stroke: Stroke, shape: Sequence[int]) -> tuple[tuple[slice, ...], Array]:
    """The pixels that one stroke covers, at no more cost than their bounding box.

    Parameters
    ----------
    stroke : Stroke
    shape : sequence of int
        That of the image or volume.

    Returns
    -------
    window : tuple of slice
        The part of the image that the stroke can touch. It is empty if the stroke lies outside.
    covered : ndarray of bool
        The stroke's pixels there.

    Examples
    --------
    >>> window, covered = footprint(Stroke(1, 1, [(1, 1), (1, 3), (3, 1)], "polygon"), (9, 9))
    >>> window[0], covered.astype(int).tolist()
    (slice(1, 4, None), [[1, 1, 1], [1, 1, 0], [1, 0, 0]])
    """
    sides, (axis, index) = list(shape), stroke.plane or (0, 0)
    if len(sides) != 2 + bool(stroke.plane) or (stroke.plane and not (0 <= axis < 3 and 0 <= index < sides.pop(axis))):
        raise InputError(f"A stroke with plane={stroke.plane} does not fit an image of shape {tuple(shape)}.")
    window, bits = _cached_footprint(stroke, tuple(sides))
    covered = np.unpackbits(bits, 1, window[1].stop - window[1].start).view(bool)
    if stroke.plane is None:
        return window, covered
    return (*window[:axis], slice(index, index + 1), *window[axis:]), np.expand_dims(covered, axis)


@lru_cache(maxsize=256)
def _cached_footprint(stroke: Stroke, shape: tuple[int, int]) -> tuple[tuple[slice, slice], Array]:
    """`_footprint`, cached as packed bits, since a stroke across a large image spans millions of pixels."""
    window, covered = _footprint(stroke, shape)
    return window, np.packbits(covered, 1)


def _footprint(stroke: Stroke, shape: tuple[int, int]) -> tuple[tuple[slice, slice], Array]:
    """The window of the plane that the stroke touches, and its pixels there."""
    points = np.array(stroke.points)
    if stroke.tool in ("box", "ellipse"):
        points = points[[0, -1]]
    reach = stroke.size // 2 if stroke.tool == "brush" else 0
    first, last = points.min(0), points.max(0)
    (top, left), (bottom, right) = np.clip([first - reach, last + reach + 1], 0, shape).tolist()
    window = slice(top, bottom), slice(left, right)
    if stroke.tool == "brush":
        return window, _sweep(points - (top, left), stroke.size, (bottom - top, right - left))
    if stroke.tool == "polygon":
        closed, sides = np.vstack([points, points[:1]]) - (top, left), (bottom - top, right - left)
        return window, _sweep(closed, 1, sides) | _enclosed(closed, sides)
    (row, col), (height, width) = (first + last) / 2, (last - first + 1) / 2
    rows, cols = ((np.arange(top, bottom)[:, None] - row) / height) ** 2, ((np.arange(left, right) - col) / width) ** 2
    return window, (rows + cols if stroke.tool == "ellipse" else np.maximum(rows, cols)) <= 1


def _enclosed(closed: Array, shape: tuple[int, int]) -> Array:
    """The pixels that a `closed` line winds around. Each crossing of a row adds its direction to all on its right."""
    (height, width), first, second = shape, closed[:-1], closed[1:]
    top, bottom = np.clip(np.sort([first[:, 0], second[:, 0]], axis=0), 0, height)
    edge = np.repeat(np.arange(len(first)), bottom - top)
    rows = np.arange(len(edge)) - (np.cumsum(bottom - top) - bottom)[edge]
    down, across = (second - first)[edge].T.astype(float)
    cols = np.ceil(first[edge, 1] + (rows - first[edge, 0]) * across / down).clip(0, width).astype(np.intp)
    turns = np.bincount(rows * (width + 1) + cols, np.sign(down), height * (width + 1))
    return turns.reshape(height, width + 1).cumsum(1)[:, :-1] != 0


def _sweep(points: Array, size: int, shape: tuple[int, int]) -> Array:
    """The pixels under a disc moved along `points`. Each row of each disc is a run, added as +1 and −1 at its ends."""
    travelled = np.append(0, np.cumsum(abs(np.diff(points, axis=0)).max(1), dtype=float))
    if travelled[-1] > _MAX_COORDINATE:
        raise InputError(f"A stroke is over {_MAX_COORDINATE:,} pixels long.")
    path = np.stack([np.interp(np.arange(travelled[-1] + 1), travelled, x) for x in points.T]).round().astype(np.intp)
    down = np.arange(-(size // 2), size // 2 + 1)
    across = np.sqrt((size / 2) ** 2 - down**2).astype(np.intp)
    height, width = shape
    ends = np.zeros(height * (width + 1), np.intp)
    for rows, cols in np.array_split(path[..., None], 1 + path.shape[1] * size // _RUNS_AT_ONCE, axis=1):
        rows = rows + down
        inside = (rows >= 0) & (rows < height)
        for sign, end in ((1, cols - across), (-1, cols + across + 1)):
            ends += sign * np.bincount(rows[inside] * (width + 1) + np.clip(end, 0, width)[inside], minlength=ends.size)
    return ends.reshape(height, width + 1).cumsum(1)[:, :-1] > 0
