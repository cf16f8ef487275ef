"""A layer as it lies on the screen: the slice of it that is showing, at a size that a screen can use."""

import math
from dataclasses import dataclass, replace

import numpy as np

from limner.arrays import Array
from limner_app.state.display import colours
from limner_app.state.display.pictures import Legend, Look, Map, Picture
from limner_app.state.engine.grid import Grid, Plane, without

_MOST_PIXELS = 4_200_000  # A sheet with more is shown at a stride.

Window = tuple[range, ...]  # Rows and columns of the image.


@dataclass(frozen=True, eq=False)
class Sheet:
    """2-D `pictures`, each pixel of which covers `factors` pixels of the image. `origin` says what they show.

    A part of a sheet begins at the pixel `corner` of the image.
    """

    pictures: tuple[Picture, ...]
    factors: tuple[int, ...]
    origin: object = None
    corner: tuple[int, ...] = (0, 0)

    @classmethod
    def cut(cls, pictures: tuple[Picture, ...], grid: Grid, plane: Plane | None, origin: object = None) -> "Sheet":
        if plane is None or grid.plane is not None:
            return cls(pictures, grid.factors, origin)
        index = (slice(None),) * plane[0] + (plane[1] // grid.factors[plane[0]],)
        return cls(tuple(picture.cut(index) for picture in pictures), without(grid.factors, plane), origin)

    @property
    def stride(self) -> int:
        return stride_for(math.prod(self.pictures[0].array.shape[:2]))

    def within(self, window: Window | None) -> "Sheet":
        """The part in `window`, if the whole is too large to show every pixel."""
        if window is None or self.stride == 1:
            return self
        index = tuple(slice(r.start // f, -(-r.stop // f)) for r, f in zip(window, self.factors, strict=True))
        pictures = tuple(picture.cut(index) for picture in self.pictures)
        corner = tuple(part.start * f for part, f in zip(index, self.factors, strict=True))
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
        mine, theirs = self.pictures[0], other and other.pictures[0]
        if not (isinstance(mine, Map) and isinstance(theirs, Map) and mine.quantity == theirs.quantity):
            return self
        pictures = (replace(mine, limits=theirs.limits), *self.pictures[1:])
        return replace(self, pictures=pictures, origin=(self.origin, theirs.limits))

    def legend(self) -> Legend | None:
        return next(filter(None, (picture.legend() for picture in self.pictures)), None)

    def read(self, row: int, col: int) -> list[str]:
        pixel = row // self.factors[0], col // self.factors[1]
        return list(filter(None, (picture.read(pixel) for picture in self.pictures)))


def stride_for(pixels: int) -> int:
    return math.ceil(math.sqrt(pixels / _MOST_PIXELS))


def flatten(shape: tuple[int, ...], cell: tuple[int, ...], sheets: list[tuple[Array, tuple[int, ...]]]) -> Array:
    """RGB bytes of rendered sheets, each with its cell, laid over each other on pixels of `cell` in `shape`."""
    flat = np.zeros((*(-(-n // c) for n, c in zip(shape, cell, strict=True)), 3), np.uint16)
    for packed, own in sheets:
        rows, cols = (np.arange(0, n, c) // o for n, c, o in zip(shape, cell, own, strict=True))
        rgba = colours.unpack(packed.take(rows, 0).take(cols, 1)).astype(np.uint16)
        flat = (rgba[..., :3] * rgba[..., 3:] + flat * (255 - rgba[..., 3:])) // 255
    return flat.astype(np.uint8)
