"""Objects as runs of pixels along the last axis. There are far fewer runs than pixels, so sums over them are quick."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.labels import compact


@dataclass(frozen=True)
class Runs:
    """The runs of every non-zero label, in raster order.

    Attributes
    ----------
    labels : ndarray
        The distinct labels, ascending.
    owner, start, length : ndarray
        For each run: its index into `labels`, the flat index of its first pixel, and its number of pixels.
    """

    labels: Array
    owner: Array
    start: Array
    length: Array

    @classmethod
    def of(cls, labels: Array) -> "Runs":
        """The runs of a label image."""
        flat = labels.ravel()
        change = np.empty(flat.size, bool)
        np.not_equal(flat[1:], flat[:-1], out=change[1:])
        change[:: labels.shape[-1]] = True
        start = np.flatnonzero(change)
        length, values = np.diff(start, append=flat.size), flat[start]
        kept = np.flatnonzero(values)
        return cls(*compact(values[kept]), start[kept], length[kept])

    def total(self, values: Array) -> Array:
        """The sum over each object of `values`, one a run."""
        return np.bincount(self.owner, values, len(self.labels)).astype(float, copy=False)

    def extreme(self, pick: np.ufunc, values: Array) -> Array:
        """The ``np.minimum`` or ``np.maximum`` over each object of `values`, one a run."""
        result = np.empty(len(self.labels), values.dtype)
        result[self.owner] = values
        pick.at(result, self.owner, values)
        return result

    def boxes(self, shape: tuple[int, ...]) -> tuple[list[Array], list[Array]]:
        """For each axis of the labels' `shape`, the first index of each object, and the index past its last."""
        first = np.unravel_index(self.start, shape)
        beyond = [*(index + 1 for index in first[:-1]), first[-1] + self.length]
        return [self.extreme(np.minimum, at) for at in first], [self.extreme(np.maximum, at) for at in beyond]
