"""An image seen as square cells, for working from coarse to fine."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.contour.bins import Bins

_PLACES = ((0.125, 0.375), (0.375, 0.875), (0.625, 0.125), (0.875, 0.625))


def cell_size(shape: tuple[int, ...], side: float) -> int:
    """The cell size that leaves about `side` × `side` cells."""
    return max(1, round((shape[-2] * shape[-1]) ** 0.5 / side))


def sample(array: Array, cell: int, place: tuple[float, float] = (0.5, 0.5)) -> Array:
    """One pixel from each cell of the last two axes, at the shares `place` of the cell's height and width."""
    if cell == 1:
        return array
    for axis, share in zip((-2, -1), place, strict=True):
        length = array.shape[axis]
        array = array.take(np.minimum(np.arange(0, length, cell) + int(share * cell), length - 1), axis)
    return array


def regrid(array: Array, old: int, new: int, shape: tuple[int, ...]) -> Array:
    """An array of cells of size `old` over an image of `shape`, as cells of size `new`."""
    rows, cols = (np.minimum(np.arange(0, length, new) + new // 2, length - 1) // old for length in shape)
    return array.take(cols, 1).take(rows, 0)


@dataclass(frozen=True, eq=False)
class Cells:
    """The bins of a few pixels from each cell. Unlike cell means, they keep the image's densities at every size.

    Attributes
    ----------
    size : int
        A cell's side in pixels.
    index : (samples, rows, cols) array
        Bin numbers.
    everywhere : (bins,) array
        The density of all the samples.
    """

    size: int
    index: Array
    everywhere: Array

    @classmethod
    def of(cls, values: Array, bins: Bins, size: int) -> "Cells":
        """The cells of an image with the components `values`."""
        places = _PLACES if size > 1 else _PLACES[:1]
        index = np.array([bins.index(sample(values, size, place)) for place in places], np.intp)
        return cls(size, index, bins.density(np.bincount(index.ravel(), minlength=bins.size) * 1.0))

    def histogram(self, where: Array) -> Array:
        """The number of samples in each bin, among the cells numbered in `where`."""
        return np.bincount(self._at(where).ravel(), minlength=len(self.everywhere))

    def look_up(self, table: Array, where: Array | None = None) -> Array:
        """The mean of `table`, one value a bin, over each cell, or over each of those numbered in `where`."""
        found = table.astype(np.float32).take(self.index if where is None else self._at(where))
        return found.mean(0) if len(found) > 1 else found[0]

    def _at(self, where: Array) -> Array:
        return self.index.reshape(len(self.index), -1).take(where, axis=1)
