"""The part of an image that is analysed: a box, or a polygon within one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_edges, describe_shape
from limner.grid.edt import distance_to, nearest_index
from limner.grid.labels import bounding_box
from limner.strokes import Stroke, paint
from limner.table import Table

_REFLECTIONS = 4  # Rounds of pointer doubling, so up to 16 reflections. A pixel still outside takes its nearest one.


@dataclass(frozen=True)
class Region:
    """A box in an image or a volume, perhaps narrowed to a polygon.

    `crop` an image, `mirror` that, run any method on it, and `place` the result, which no pixel outside then affects.

    Parameters
    ----------
    start, stop : sequence of int
        The corners of the box; `stop` is exclusive.
    outline : sequence of (row, col), optional
        The corners of a polygon, in the whole image's pixels. Only what lies in it or on it belongs to the region.
    axis : int
        In a volume, the polygon is the same on every slice along this axis.

    Examples
    --------
    >>> image, region = np.arange(12).reshape(3, 4), Region((1, 1), (3, 3))
    >>> region.crop(image).tolist()
    [[5, 6], [9, 10]]
    >>> region.place(region.crop(image) > 5, image.shape).astype(int).tolist()
    [[0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 1, 0]]
    """

    start: tuple[int, ...]
    stop: tuple[int, ...]
    outline: tuple[tuple[int, int], ...] = ()
    axis: int = 0

    def __post_init__(self) -> None:
        outline = Stroke(1, 1, self.outline, "polygon").points if len(self.outline) else ()
        plain = {
            "start": tuple(map(int, self.start)),
            "stop": tuple(map(int, self.stop)),
            "axis": int(self.axis) * bool(outline),
        }
        for name, value in (plain | {"outline": outline}).items():
            object.__setattr__(self, name, value)
        if len(self.start) != len(self.stop) or len(self.start) not in (2, 3) or self.axis not in range(3):
            raise InputError("A region's corners have 2 or 3 coordinates each, and its axis is 0, 1 or 2.")
        if min(self.start) < 0 or min(self.shape) < 1:
            raise InputError("A region must lie on the image, and stop after it starts along every axis.")

    @classmethod
    def drawn(cls, stroke: Stroke, shape: Sequence[int], previous: Region | None = None) -> Region:
        """The region that a box or a polygon marks on an image of `shape`.

        In a volume it runs through every slice, or through as many as the `previous` region does. So a box on two
        planes gives a box in three dimensions.
        """
        axis, sides = stroke.plane[0] if stroke.plane else 0, list(shape)
        depth = sides.pop(axis) if stroke.plane else None
        corners = np.array(stroke.points)[slice(None) if stroke.tool == "polygon" else [0, -1]]
        start, stop = np.clip([corners.min(0), corners.max(0) + 1], 0, sides).tolist()
        if depth:
            kept = previous if previous and previous.start[axis] < depth and len(previous.start) == 3 else None
            start.insert(axis, kept.start[axis] if kept else 0)
            stop.insert(axis, kept.stop[axis] if kept else depth)
        return cls(tuple(start), tuple(stop), tuple(stroke.points) if stroke.tool == "polygon" else (), axis)

    @staticmethod
    def around(labels: Array) -> Region | None:
        """The smallest box that holds all the `labels` that are not zero, if there are any."""
        if not labels.any():
            return None
        starts, stops = zip(*((side.start, side.stop) for side in bounding_box(labels)), strict=True)
        return Region(starts, stops)

    @property
    def shape(self) -> tuple[int, ...]:
        """The sides of the box."""
        return tuple(stop - start for start, stop in zip(self.start, self.stop, strict=True))

    @property
    def window(self) -> tuple[slice, ...]:
        """The box, as an index into the whole image."""
        return tuple(map(slice, self.start, self.stop))

    @property
    def inside(self) -> Array:
        """Which pixels of the box belong to the region, as a read-only mask."""
        return self._on_every_slice(self._polygon)

    def on_slice(self, axis: int, index: int) -> Region | None:
        """The region on one slice of its volume, if it reaches that slice."""
        if index not in range(self.start[axis], self.stop[axis]):
            return None
        start, stop = (corner[:axis] + corner[axis + 1 :] for corner in (self.start, self.stop))
        if axis == self.axis or not self.outline:
            return Region(start, stop, self.outline)
        raise InputError("This region was outlined on slices of another direction. Turn to those, or draw a box.")

    def crop(self, array: ArrayLike) -> Array:
        """The box of an `array` whose first axes are the image's, as a contiguous array."""
        array = np.asarray(array)
        if array.ndim < len(self.stop) or np.greater(self.stop, array.shape[: len(self.stop)]).any():
            raise InputError(f"The region does not fit an image of {describe_shape(array.shape)}.")
        return np.ascontiguousarray(array[self.window])

    def mirror(self, cropped: Array, *, rim: float = 0) -> Array:
        """A `cropped` image in which what lies outside the polygon is the mirror image of what lies inside.

        Thresholds, noise levels and other automatic values then follow from the region's own pixels. A constant
        there would give them a false edge and a false peak in the histogram.

        Up to `rim` pixels from the polygon, the image stays as it is, so that the objects that the outline cuts keep
        their shapes. Values beyond the range of the region's own, such as an artefact's, are mirrored even there.
        """
        if not self.outline:
            return cropped
        if len(self.start) == 2:
            mirrored = cropped[self._sources]
        else:
            rows, cols = self._sources
            mirrored = np.moveaxis(np.moveaxis(cropped, self.axis, 0)[:, rows, cols], 0, self.axis)
        if rim:
            own = cropped[self.inside]
            usual = ((cropped >= own.min(0)) & (cropped <= own.max(0))).reshape(*self.shape, -1).all(-1)
            kept = usual & self._on_every_slice(distance_to(self._polygon) <= rim)
            mirrored[kept] = cropped[kept]
        return np.ascontiguousarray(mirrored)

    def place(self, cropped: ArrayLike, shape: Sequence[int], *, fill: float = 0) -> Array:
        """A `cropped` result in the frame of the whole image of `shape`, with `fill` outside the region."""
        cropped, ndim = np.asarray(cropped), len(self.start)
        whole = np.zeros(
            (*shape[:ndim], *cropped.shape[ndim:]), np.result_type(cropped, fill) if fill else cropped.dtype
        )
        if fill:
            whole[:] = fill
        np.copyto(whole[self.window], cropped, where=self.inside[..., *(None,) * (cropped.ndim - ndim)])
        return whole

    def place_table(self, table: Table, *, spacing: ArrayLike | None = None) -> Table:
        """A `table` of cropped objects, measured with this `spacing`, in the whole image's coordinates."""
        axes, columns = ("plane", "row", "col")[-len(self.start) :], dict(table.columns)
        for axis, pixels, length in zip(axes, self.start, self.start @ as_edges(spacing, len(axes)), strict=True):
            shifts = {f"min_{axis}": pixels, f"max_{axis}": pixels, f"centroid_{axis}": length}
            columns |= {name: columns[name] + shifts[kind] for name in columns if (kind := name.split()[0]) in shifts}
        return replace(table, columns=columns)

    def _on_every_slice(self, mask: Array) -> Array:
        return np.broadcast_to(mask if len(self.start) == 2 else np.expand_dims(mask, self.axis), self.shape)

    @cached_property
    def _polygon(self) -> Array:
        """The region's pixels on one slice of the box."""
        across = [axis for axis in range(len(self.start)) if len(self.start) == 2 or axis != self.axis]
        corner, sides = [self.start[axis] for axis in across], [self.shape[axis] for axis in across]
        if not self.outline:
            return np.ones(sides, bool)
        inside = paint(sides, [Stroke(1, 1, np.subtract(self.outline, corner).tolist(), "polygon")]) > 0
        if not inside.any():
            raise InputError("The region holds no pixel of the image.")
        return inside

    @cached_property
    def _sources(self) -> tuple[Array, ...]:
        """For each pixel of a slice of the box, the row and column of the pixel inside the polygon that it shows."""
        shape, nearest = self._polygon.shape, nearest_index(self._polygon)
        across = 2 * np.array(np.unravel_index(nearest, shape)) - np.indices(shape)
        source = np.ravel_multi_index(tuple(across), shape, mode="clip")
        for _ in range(_REFLECTIONS):
            source = source.take(source)
        return np.unravel_index(nearest.take(source), shape)
