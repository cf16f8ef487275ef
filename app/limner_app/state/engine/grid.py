"""The pixels that a workspace computes on: an image or one slice of a volume, or a region of it, perhaps reduced."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from limner.arrays import Array, InputError
from limner.grid.resample import LARGEST_UNREDUCED, REDUCED_PIXELS, block_maxima, enlarge, reduction, shrink
from limner.objects import Correction, Extent
from limner.regions import Region
from limner.strokes import Stroke
from limner_app.state.engine.graph import Node, call

Plane = tuple[int, int]
T = TypeVar("T")


@dataclass(frozen=True)
class Grid:
    """
    Attributes
    ----------
    whole : the shape of the image
    plane : the (axis, index) of the slice, if the grid is one slice of a volume
    factors : how many of the image's pixels make one of the grid's, along each of the grid's axes
    region : the part of the image, or of the slice, that the grid covers, if not all
    """

    whole: tuple[int, ...]
    plane: Plane | None
    factors: tuple[int, ...]
    region: Region | None = None

    @classmethod
    def choose(
        cls,
        whole: tuple[int, ...],
        spacing: tuple[float, ...],
        plane: Plane | None,
        full: bool,
        region: Region | None = None,
    ) -> "Grid":
        """The grid for an image or its `region`. Unless `full`, a large one is reduced, along its finest axes first."""
        if region and (len(region.stop) != len(whole) or np.greater(region.stop, whole).any()):
            raise InputError("The region does not fit this image. Draw another, or remove it.")
        if region and plane and not (region := region.on_slice(*plane)):
            raise InputError("This slice lies outside the region.")
        shape, steps = region.shape if region else without(whole, plane), without(spacing, plane)
        reduces = not full and math.prod(shape) > LARGEST_UNREDUCED
        return cls(whole, plane, reduction(shape, steps, REDUCED_PIXELS) if reduces else (1,) * len(shape), region)

    @property
    def reduced(self) -> bool:
        return max(self.factors) > 1

    @property
    def corner(self) -> tuple[int, ...]:
        """The pixel of the image, or of the slice, at which the grid begins."""
        return self.region.start if self.region else (0,) * len(self.factors)

    @property
    def sides(self) -> tuple[int, ...]:
        """The grid's shape at full resolution."""
        return self.region.shape if self.region else without(self.whole, self.plane)

    @property
    def inside(self) -> Node | None:
        """The mask of the grid's pixels that belong to the region, unless all do."""
        return self.reduce(self._region("inside"), "inside") if self.region and self.region.outline else None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(-(-n // f) for n, f in zip(self.sides, self.factors, strict=True))

    def unreduced(self) -> "Grid":
        return replace(self, factors=(1,) * len(self.factors))

    def uncropped(self) -> "Grid":
        return replace(self, region=None)

    def cut(self, array: Node, name: str) -> Node:
        """The grid's part of `array`, at full resolution."""
        array = array if self.plane is None else call(name, np.take, array, self.plane[1], axis=self.plane[0])
        return call(name, self._region("crop"), array) if self.region else array

    def confined(self, labels: Node, name: str) -> Node:
        """Labels on this grid, with 0 outside the region."""
        return call(name, np.multiply, labels, inside) if (inside := self.inside) else labels

    def mirrored(self, array: Node, name: str, **options: int) -> Node:
        """An array at full resolution, which outside a polygon mirrors what is inside, and so has no edge there."""
        return call(name, self._region("mirror"), array, **options) if self.inside else array

    def placed(self, array: Node, name: str, fill: float = 0) -> Node:
        """The inverse of `cut`: an `array` at full resolution in the frame of the image or slice."""
        if not self.region:
            return array
        return call(
            name, self._region("place"), array, without(self.whole, self.plane), **({"fill": fill} if fill else {})
        )

    def placed_table(self, table: Node, spacing: Hashable) -> Node:
        """Measurements on this grid, in the coordinates of the whole image."""
        return call("table", self._region("place_table"), table, spacing=spacing) if self.region else table

    def image(self, image: Node, name: str = "image", **options: int) -> Node:
        """Intensities of the whole image, on this grid. The `options` are those of `Region.mirror`."""
        image = self.mirrored(self.cut(image, name), name, **options)
        return call(name, _block_means, image, self.factors) if self.reduced else image

    def labels(self, labels: Node, name: str) -> Node:
        """Labels of the whole image, on this grid. Each block takes its highest, so no thin stroke is lost."""
        return self.confined(self.reduce(self.cut(labels, name), name), name)

    def reduce(self, labels: Node, name: str) -> Node:
        return call(name, block_maxima, labels, self.factors) if self.reduced else labels

    def labels_from(self, other: "Grid", labels: Node) -> Node:
        """Labels on `other`, which is this grid or a grid of the whole volume, on this one."""
        if other == self:
            return self.confined(labels, "mask")
        if other == self.unreduced():
            return self.confined(self.reduce(labels, "mask"), "mask")
        labels = call("mask", enlarge, labels, other.sides, other.factors) if other.reduced else labels
        return self.labels(other.placed(labels, "mask"), "mask")

    def stroke(self, stroke: Stroke) -> Stroke | None:
        """A stroke on the whole image as one on this grid, unless it was drawn on another slice or region."""
        if not self._has(stroke.plane):
            return None
        if self.plane is not None:
            if stroke.plane != self.plane:
                return None
            stroke = replace(stroke, plane=None)
        if not (self.reduced or self.region):
            return stroke
        plane, (down, across) = stroke.plane, without(self.factors, stroke.plane)
        points = np.subtract(stroke.points, without(self.corner, plane))
        depth, reach = plane[1] - self.corner[plane[0]] if plane else 0, stroke.size // 2
        misses = (points.max(0) < -reach) | (points.min(0) - reach >= without(self.sides, plane))
        if self.region and (misses.any() or (plane and depth not in range(self.sides[plane[0]]))):
            return None
        return replace(
            stroke,
            size=max(1, round(stroke.size / max(down, across))),
            points=(points // (down, across)).tolist(),
            plane=plane and (plane[0], depth // self.factors[plane[0]]),
        )

    def correction(self, edit: Correction) -> Correction | None:
        """A correction of the whole image as one on this grid, unless it was made on another slice or region."""
        if edit.stroke is None:
            return edit
        stroke, extent = self.stroke(edit.stroke), edit.extent
        if extent and len(extent.start) == len(self.factors):
            start, stop = np.subtract([extent.start, extent.stop], self.corner) / self.factors
            extent = Extent(tuple(np.floor(start)), tuple(np.ceil(stop)), -(-extent.pixels // math.prod(self.factors)))
        return Correction(edit.kind, stroke, extent) if stroke else None

    def enlarged(self, extent: Extent) -> Extent:
        """An extent on this grid, at full resolution and in the frame of the image or slice."""
        start, stop = map(tuple, np.multiply([extent.start, extent.stop], self.factors) + self.corner)
        return Extent(start, stop, extent.pixels * math.prod(self.factors))

    def _region(self, attribute: str) -> Node:
        assert self.region
        shape = {"outline": self.region.outline, "axis": self.region.axis} if self.region.outline else {}
        return call("region", Region, self.region.start, self.region.stop, **shape).dot(attribute)

    def _has(self, plane: Plane | None) -> bool:
        if plane is None or len(self.whole) == 2:
            return plane is None and len(self.whole) == 2
        return plane[0] in range(3) and plane[1] in range(self.whole[plane[0]])

    def pixel(self, position: tuple[int, ...]) -> tuple[int, ...] | None:
        """The grid's pixel at a `position` in the whole image, if it has one there."""
        inside = len(position) == len(self.whole) and all(0 <= x < n for x, n in zip(position, self.whole, strict=True))
        if not inside or (self.plane is not None and position[self.plane[0]] != self.plane[1]):
            return None
        moved = np.subtract(without(position, self.plane), self.corner)
        return tuple((moved // self.factors).tolist()) if ((moved >= 0) & (moved < self.sides)).all() else None

    def position(self, pixel: Array) -> tuple[int, ...]:
        """Where one of the grid's pixels begins in the image, or in the slice."""
        return tuple((pixel * self.factors + self.corner).tolist())


def without(values: tuple[T, ...], plane: Plane | None) -> tuple[T, ...]:
    """One value an axis, less the one for the axis across `plane`."""
    return values if plane is None else values[: plane[0]] + values[plane[0] + 1 :]


def within(pixel: tuple[int, int], plane: Plane | None) -> tuple[int, ...]:
    """The position in the whole image of a `pixel` of the `plane`."""
    return pixel if plane is None else (*pixel[: plane[0]], plane[1], *pixel[plane[0] :])


def _block_means(image: Array, factors: tuple[int, ...]) -> Array:
    """They are not rounded: the walker's own reduced copy is not, and even so small a change can move its outline."""
    return shrink(image, factors + (1,) * (image.ndim - len(factors)))
