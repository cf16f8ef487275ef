"""A layer as it lies on the screen: the slice of it that is showing, at a size that a screen can use."""

import math
from dataclasses import dataclass, replace

import numpy as np

from limner.arrays import Array
from limner_app.state.display import colours
from limner_app.state.display.pictures import Legend, Look, Map, Photo, Picture, Stencil
from limner_app.state.engine.grid import Grid, Plane, without

_MOST_PIXELS = 4_200_000  # A sheet with more is shown at a stride.
_MOST_IN_DRAFT = 600_000  # About as many as the stage has.

Window = tuple[range, ...]  # Rows and columns of the image.


@dataclass(frozen=True, eq=False)
class Sheet:
    """2-D `pictures`, each pixel of which covers `factors` pixels of the image. `origin` says what they show.

    A part of a sheet begins at the pixel `corner` of the image. A sheet of a volume lies on a `plane`, and keeps the
    `stack` that it was cut from, if that fills the volume. A `draft` has fewer pixels, to keep up with a drag.
    """

    pictures: tuple[Picture, ...]
    factors: tuple[int, ...]
    origin: object = None
    corner: tuple[int, ...] = (0, 0)
    plane: Plane | None = None
    stack: tuple[tuple[Picture, ...], Grid] | None = None
    draft: bool = False

    @classmethod
    def cut(cls, pictures: tuple[Picture, ...], grid: Grid, plane: Plane | None, origin: object = None) -> "Sheet":
        stack = pictures, grid
        if grid.region and grid.region.outline:
            pictures = (*pictures, Stencil(grid.region.inside[tuple(slice(None, None, f) for f in grid.factors)]))
        if plane is None or grid.plane is not None:
            return cls(pictures, grid.factors, origin, grid.corner, grid.plane)
        axis, depth = plane[0], plane[1] - grid.corner[plane[0]]
        if depth not in range(grid.sides[axis]):
            return cls((Stencil(np.zeros((1, 1), bool)),), (1, 1), origin, (0, 0), plane, stack)
        index = (slice(None),) * axis + (depth // grid.factors[axis],)
        factors, corner = without(grid.factors, plane), without(grid.corner, plane)
        return cls(tuple(picture.cut(index) for picture in pictures), factors, origin, corner, plane, stack)

    def across(self, plane: Plane | None) -> "Sheet | None":
        """The same layer on any `plane` of the volume, unless it was computed on another slice alone."""
        if plane == self.plane:
            return self
        return self.cut(*self.stack, plane, (self.origin, plane)) if self.stack else None

    @property
    def stride(self) -> int:
        return stride_for(math.prod(self.pictures[0].array.shape[:2]), _MOST_IN_DRAFT if self.draft else None)

    def within(self, window: Window | None) -> "Sheet":
        """The part in `window`, if the whole is too large to show every pixel."""
        if window is None or self.stride == 1:
            return self
        axes = list(zip(window, self.corner, self.factors, strict=True))
        index = tuple(slice(max(r.start - c, 0) // f, -(-max(r.stop - c, 0) // f)) for r, c, f in axes)
        pictures = tuple(picture.cut(index) for picture in self.pictures)
        corner = tuple(c + part.start * f for part, (_, c, f) in zip(index, axes, strict=True))
        return replace(self, pictures=pictures, corner=corner) if pictures[0].array.size else self

    @property
    def cell(self) -> tuple[int, ...]:
        """How many pixels of the image one pixel of `render` covers, down and across."""
        return tuple(factor * self.stride for factor in self.factors)

    def render(self, look: Look) -> Array:
        """Packed RGBA."""
        pictures = [picture.cut((slice(None, None, self.stride),) * 2) for picture in self.pictures]
        canvas = np.zeros(pictures[0].array.shape[:2], np.uint32)
        for picture in pictures:
            picture.paint(canvas, look)
        return canvas

    def on_scale_of(self, other: "Sheet | None") -> "Sheet":
        """With the colour scale of `other`, if both are maps of one quantity, so that one legend serves them."""
        mine, theirs = self._layer[0], other and other._layer[0]
        if not (isinstance(mine, Map) and isinstance(theirs, Map) and mine.quantity == theirs.quantity):
            return self
        pictures, origin = (replace(mine, limits=theirs.limits), *self._layer[1:]), (self.origin, theirs.limits)
        if self.stack:
            return self.cut(pictures, self.stack[1], self.plane, origin)
        return replace(self, pictures=pictures, origin=origin)

    def legend(self) -> Legend | None:
        return next(filter(None, (picture.legend() for picture in self._layer)), None)

    @property
    def shows_intensities(self) -> bool:
        return any(isinstance(picture, Photo) for picture in self._layer)

    @property
    def _layer(self) -> tuple[Picture, ...]:
        return self.stack[0] if self.stack else self.pictures

    def read(self, row: int, col: int) -> list[str]:
        pixel, last = (
            tuple((x - c) // f for x, c, f in zip((row, col), self.corner, self.factors, strict=True)),
            self.pictures[-1],
        )
        if not all(0 <= x < n for x, n in zip(pixel, last.array.shape, strict=False)):
            return []
        if isinstance(last, Stencil) and not last.array[pixel]:
            return []
        return list(filter(None, (picture.read(pixel) for picture in self.pictures)))


def stride_for(pixels: int, most: int | None = None) -> int:
    return math.ceil(math.sqrt(pixels / (most or _MOST_PIXELS)))


def flatten(shape: tuple[int, ...], cell: tuple[int, ...], sheets: list[tuple[Array, Sheet]]) -> Array:
    """RGB bytes of renderings, each with its sheet, laid over each other on pixels of `cell` in `shape`."""
    flat = np.zeros((*(-(-n // c) for n, c in zip(shape, cell, strict=True)), 3), np.uint16)
    for packed, sheet in sheets:
        rgba = colours.unpack(sampled(packed, sheet, shape, cell)).astype(np.uint16)
        flat = (rgba[..., :3] * rgba[..., 3:] + flat * (255 - rgba[..., 3:])) // 255
    return flat.astype(np.uint8)


def sampled(array: Array, sheet: Sheet, shape: tuple[int, ...], cell: tuple[int, ...]) -> Array:
    """An `array` that lies as a rendering of `sheet` does, on pixels of `cell` in `shape`. It is 0 beyond the sheet."""
    axes = zip(shape, cell, sheet.corner, sheet.cell, strict=True)
    rows, cols = ((np.arange(0, n, c) - corner) // own + 1 for n, c, corner, own in axes)
    return np.pad(array, 1).take(rows, 0, mode="clip").take(cols, 1, mode="clip")
