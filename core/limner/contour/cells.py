"""An image seen as square cells, for working from coarse to fine."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.contour.bins import Bins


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


@dataclass(frozen=True, eq=False)
class Cells:
    """The bins of a few pixels from each cell. Unlike cell means, they keep the image's densities at every size.

    Attributes
    ----------
    index : (samples, rows, cols) array
        Bin numbers.
    everywhere : (bins,) array
        The density of all the samples.
    """

    index: Array
    everywhere: Array

    @classmethod
    def of(cls, values: Array, bins: Bins, cell: int) -> "Cells":
        places = [(0.125, 0.375), (0.375, 0.875), (0.625, 0.125), (0.875, 0.625)] if cell > 1 else [(0, 0)]
        index = np.stack([bins.index(sample(values, cell, place)) for place in places])
        return cls(index, bins.density(np.bincount(index.ravel(), minlength=bins.size) * 1.0))

    def histogram(self, where: Array) -> Array:
        """The histogram of the cells numbered in `where`, as shares of the whole image."""
        return np.bincount(self._at(where).ravel(), minlength=len(self.everywhere)) / self.index.size

    def look_up(self, table: Array, where: Array) -> Array:
        """The mean of `table`, one value a bin, over each of the cells numbered in `where`."""
        return table.astype(np.float32).take(self._at(where)).mean(0)

    def _at(self, where: Array) -> Array:
        return self.index.reshape(len(self.index), -1).take(where, axis=1)
