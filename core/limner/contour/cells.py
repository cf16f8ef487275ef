"""An image or volume seen as cells of any size, for working from coarse to fine."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from limner.arrays import Array
from limner.contour.densities import Bins
from limner.grid.resample import enlarge, shrink

SEARCH_SIDE = 72  # The outline travels, and saliency is measured, on about this many cells a side.
# Where a cell is sampled, as shares of its depth, height and width. No two share a plane, row or column.
_PLACES = ((0.625, 0.125, 0.375), (0.375, 0.375, 0.875), (0.875, 0.625, 0.125), (0.125, 0.875, 0.625))


@dataclass(frozen=True)
class Grid:
    """Cells about `cell` long on each side, over an image of `shape` whose pixels have the sides `steps`.

    Lengths are in pixels of the finest axis. Arrays may have leading axes, such as components.
    """

    shape: tuple[int, ...]
    steps: tuple[float, ...]
    cell: int = 1

    @classmethod
    def of(cls, shape: tuple[int, ...], spacing: tuple[float, ...]) -> "Grid":
        """The grid of single pixels."""
        return cls(shape, tuple(step / min(spacing) for step in spacing))

    def sized(self, cell: float) -> "Grid":
        return replace(self, cell=max(int(cell), 1))

    def with_side(self, side: float) -> "Grid":
        """The grid of about `side` × `side` cells, or of eight times as many in a volume."""
        return self.sized(round(self.extent / (side if len(self.shape) == 2 else 2 * side ** (2 / 3))))

    @property
    def extent(self) -> float:
        """The side of a square, or cube, as large as the image."""
        return (math.prod(self.shape) * math.prod(self.steps)) ** (1 / len(self.shape))

    @cached_property
    def factors(self) -> tuple[int, ...]:
        """The number of pixels in a cell along each axis."""
        return tuple(max(round(self.cell / step), 1) for step in self.steps)

    @property
    def sides(self) -> tuple[float, ...]:
        """A cell's sides, in units of `cell`."""
        return tuple(factor * step / self.cell for factor, step in zip(self.factors, self.steps, strict=True))

    def sample(self, array: Array, place: tuple[float, ...] = (0.5, 0.5, 0.5)) -> Array:
        """One pixel from each cell, at the shares `place` of its sides."""
        for axis in range(-len(self.shape), 0):
            if self.factors[axis] > 1:
                array = array.take(self._pixels(axis, place[axis]), axis)
        return array

    def mean(self, array: Array) -> Array:
        """The mean of each cell. It may be `array` itself."""
        return array if self.cell == 1 else shrink(array, (1,) * (array.ndim - len(self.shape)) + self.factors)

    def enlarge(self, array: Array, order: int = 0) -> Array:
        """A value for each pixel, from one for each cell."""
        return enlarge(array, self.shape, self.factors, order)

    def regrid(self, array: Array, old: "Grid") -> Array:
        """A value for each of these cells, from one for each cell of `old`."""
        for axis in reversed(range(len(self.shape))):
            array = array.take(self._pixels(axis, 0.5) // old.factors[axis], axis)
        return array

    def _pixels(self, axis: int, share: float) -> Array:
        length, factor = self.shape[axis], self.factors[axis]
        return np.minimum(np.arange(0, length, factor) + int(share * factor), length - 1)


@dataclass(frozen=True, eq=False)
class Cells:
    """The bins of a few pixels from each cell. Unlike cell means, they keep the image's densities at every size.

    Attributes
    ----------
    index : (samples, *cells) array
        Bin numbers.
    everywhere : (bins,) array
        The density of all the samples.
    """

    index: Array
    everywhere: Array

    @classmethod
    def of(cls, index: Array, bins: Bins, grid: Grid) -> "Cells":
        """The cells of an image whose pixels lie in the bins `index`."""
        index = np.array([grid.sample(index, place) for place in _PLACES[: 4 if grid.cell > 1 else 1]], np.intp)
        return cls(index, bins.density(np.bincount(index.ravel(), minlength=bins.size) * 1.0))

    def histogram(self, where: Array) -> Array:
        """The number of samples in each bin, among the cells numbered in `where`."""
        return np.bincount(self._at(where).ravel(), minlength=len(self.everywhere))

    def sums(self, weights: Array) -> Array:
        """The histogram in which each sample counts as much as its cell's entry of `weights`."""
        return np.bincount(self.index.ravel(), np.tile(weights.ravel(), len(self.index)), len(self.everywhere))

    def means(self, table: Array) -> Array:
        """The mean of `table`, one value a bin, over each cell."""
        return table.take(self.index).mean(0)

    def look_up(self, table: Array, where: Array) -> Array:
        """The `means` of the cells numbered in `where`."""
        found = table.astype(np.float32).take(self._at(where))
        return found.mean(0) if len(found) > 1 else found[0]

    def _at(self, where: Array) -> Array:
        return self.index.reshape(len(self.index), -1).take(where, axis=1)
