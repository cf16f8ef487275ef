"""The pixels that a workspace computes on: the whole image, one slice of a volume, or a reduced copy of either."""

import math
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from limner.arrays import Array
from limner.grid.resample import block_maxima, enlarge, shrink
from limner.objects import Correction, Extent
from limner.strokes import Stroke
from limner_app.state.engine.graph import Node, call

LARGEST_UNREDUCED = 1_500_000
_REDUCED = 800_000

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
    """

    whole: tuple[int, ...]
    plane: Plane | None
    factors: tuple[int, ...]

    @classmethod
    def choose(cls, whole: tuple[int, ...], spacing: tuple[float, ...], plane: Plane | None, full: bool) -> "Grid":
        """The grid for an image. Unless `full`, a large one is reduced, along its finest axes first."""
        shape, steps = without(whole, plane), np.array(without(spacing, plane))
        factors = np.ones(len(shape), int)
        if not full and math.prod(shape) > LARGEST_UNREDUCED:
            while (lengths := np.ceil(shape / factors)).prod() > _REDUCED:
                sizes = np.where(lengths > 16, steps * factors, np.inf)
                factors += sizes < 1.3 * sizes.min()
        return cls(whole, plane, tuple(factors.tolist()))

    @property
    def reduced(self) -> bool:
        return max(self.factors) > 1

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(-(-n // f) for n, f in zip(without(self.whole, self.plane), self.factors, strict=True))

    def unreduced(self) -> "Grid":
        return replace(self, factors=(1,) * len(self.factors))

    def cut(self, array: Node, name: str) -> Node:
        """The grid's slice of `array`, at full resolution."""
        return array if self.plane is None else call(name, np.take, array, self.plane[1], axis=self.plane[0])

    def image(self, image: Node, name: str = "image") -> Node:
        """Intensities of the whole image, on this grid."""
        image = self.cut(image, name)
        return call(name, _block_means, image, self.factors) if self.reduced else image

    def labels(self, labels: Node, name: str) -> Node:
        """Labels of the whole image, on this grid. Each block takes its highest, so no thin stroke is lost."""
        return self.reduce(self.cut(labels, name), name)

    def reduce(self, labels: Node, name: str) -> Node:
        return call(name, block_maxima, labels, self.factors) if self.reduced else labels

    def labels_from(self, other: "Grid", labels: Node) -> Node:
        """Labels on `other`, which is this grid or a grid of the whole volume, on this one."""
        if other == self:
            return labels
        if other == self.unreduced():
            return self.reduce(labels, "mask")
        return self.labels(
            call("mask", enlarge, labels, other.whole, other.factors) if other.reduced else labels, "mask"
        )

    def stroke(self, stroke: Stroke) -> Stroke | None:
        """A stroke on the whole image as one on this grid, unless it was drawn on another slice."""
        if not self._has(stroke.plane):
            return None
        if self.plane is not None:
            if stroke.plane != self.plane:
                return None
            stroke = replace(stroke, plane=None)
        if not self.reduced:
            return stroke
        plane, (down, across) = stroke.plane, without(self.factors, stroke.plane)
        return replace(
            stroke,
            size=max(1, round(stroke.size / max(down, across))),
            points=[(row // down, col // across) for row, col in stroke.points],
            plane=plane and (plane[0], plane[1] // self.factors[plane[0]]),
        )

    def correction(self, edit: Correction) -> Correction | None:
        """A correction of the whole image as one on this grid, unless it was made on another slice."""
        stroke, extent = self.stroke(edit.stroke), edit.extent
        if extent and self.reduced and len(extent.start) == len(self.factors):
            start, stop = np.floor_divide(extent.start, self.factors), np.ceil(np.divide(extent.stop, self.factors))
            extent = Extent(tuple(start), tuple(stop), -(-extent.pixels // math.prod(self.factors)))
        return Correction(edit.kind, stroke, extent) if stroke else None

    def enlarged(self, extent: Extent) -> Extent:
        """An extent on this grid, at full resolution."""
        start, stop = (tuple(np.multiply(corner, self.factors)) for corner in (extent.start, extent.stop))
        return Extent(start, stop, extent.pixels * math.prod(self.factors))

    def _has(self, plane: Plane | None) -> bool:
        if plane is None or len(self.whole) == 2:
            return plane is None and len(self.whole) == 2
        return plane[0] in range(3) and plane[1] in range(self.whole[plane[0]])

    def pixel(self, position: tuple[int, ...]) -> tuple[int, ...] | None:
        """The grid's pixel at a `position` in the whole image, if it has one there."""
        inside = len(position) == len(self.whole) and all(0 <= x < n for x, n in zip(position, self.whole, strict=True))
        if not inside or (self.plane is not None and position[self.plane[0]] != self.plane[1]):
            return None
        return tuple(x // f for x, f in zip(without(position, self.plane), self.factors, strict=True))


def without(values: tuple[T, ...], plane: Plane | None) -> tuple[T, ...]:
    """One value an axis, less the one for the axis across `plane`."""
    return values if plane is None else values[: plane[0]] + values[plane[0] + 1 :]


def within(pixel: tuple[int, int], plane: Plane | None) -> tuple[int, ...]:
    """The position in the whole image of a `pixel` of the `plane`."""
    return pixel if plane is None else (*pixel[: plane[0]], plane[1], *pixel[plane[0] :])


def _block_means(image: Array, factors: tuple[int, ...]) -> Array:
    means = shrink(image, factors + (1,) * (image.ndim - len(factors)))
    return means if image.dtype.kind == "f" else means.round().astype(image.dtype)
