"""Parzen densities: the space that they live in, its bins, and an image seen as bins on cells of any size."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from limner.arrays import Array
from limner.grid.colour import LUMA
from limner.grid.threshold import inner_range

# Bins along each component, and the kernel's width in bins, by the number of components.
_COUNTS = {1: (64,), 2: (32, 24), 3: (20, 12, 12)}
_BANDWIDTH = {1: 1.5, 2: 0.8, 3: 0.6}
_NAMES = {
    1: ("brightness",),
    2: ("brightness", "channel difference"),
    3: ("brightness", "red − blue", "green − magenta"),
}


def mixing(channels: int) -> Array:
    """The matrix from channels to at most three components: brightness, then cosine contrasts between channels.

    The components are linear in the image, so they mean the same at any bit depth or intensity scale.
    """
    cosines = np.cos(np.pi * np.arange(min(channels, 3))[:, None] * (np.arange(channels) + 0.5) / channels)
    matrix = cosines / abs(cosines).sum(1, keepdims=True)
    matrix[2:] *= -1
    if channels == 3:
        matrix[0] = LUMA
    return matrix


def components(channels: Array, count: int = 3) -> Array:
    """The first `count` components of an image whose channels come first, in floats wide enough for its dtype."""
    dtype = np.result_type(channels.dtype, np.float32)
    matrix = mixing(len(channels))[:count].astype(dtype)
    return np.einsum("kc,cij->kij", matrix, np.ascontiguousarray(channels, dtype))


def span(values: Array) -> tuple[Array, Array]:
    """The low and high end of each component, without the outermost thousandth, where hot pixels lie."""
    flat = values.reshape(len(values), -1)
    sample = flat[:, :: flat.shape[1] // 4096 | 1]
    low, high = inner_range(sample, sample.shape[1] // 1000).astype(float)
    if (low == high).all():
        return flat.min(1).astype(float), flat.max(1).astype(float)
    return low, high


@dataclass(frozen=True, eq=False)
class Bins:
    """A regular grid over the components. Values beyond it count in its outermost bins."""

    low: Array
    high: Array
    shape: tuple[int, ...]

    @classmethod
    def covering(cls, low: Array, high: Array, shape: tuple[int, ...] | None = None) -> "Bins":
        """Bins from `low` to `high` with a margin. A nearly constant component is widened, lest its noise count."""
        width = 1.15 * np.maximum(high - low, 0.15 * (high - low).max() or abs(high).max() or 1)
        return cls((low + high - width) / 2, (low + high + width) / 2, shape or _COUNTS[len(low)])

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def names(self) -> tuple[str, ...]:
        """What each component measures."""
        return _NAMES[len(self.shape)]

    @cached_property
    def centres(self) -> tuple[Array, ...]:
        """The middle of each bin along each component."""
        ends = zip(self.low, self.high, self.shape, strict=True)
        return tuple(low + (high - low) * (np.arange(count) + 0.5) / count for low, high, count in ends)

    def index(self, values: Array) -> Array:
        """The flat bin number, below 2¹⁶, of each point of `values`, whose components come first."""
        index = np.zeros(values.shape[1:], np.uint16)
        for component, low, high, count in zip(values, self.low, self.high, self.shape, strict=True):
            place = component - float(low)
            place *= float(count / (high - low))
            index *= count
            index += place.clip(0, count - 1, out=place).astype(np.uint16)
        return index

    def density(self, counts: Array) -> Array:
        """The Parzen density K h / Σh (eq. 1) of a flat histogram; all zeros for an empty one."""
        return self.smooth(counts) / (counts.sum() or 1)

    def smooth(self, flat: Array, transpose: bool = False) -> Array:
        """K, or its transpose, applied to one value a bin. The columns of K sum to 1."""
        return _apply(self._kernels if transpose else [kernel.T for kernel in self._kernels], flat)

    def spread(self, density: Array) -> Array:
        """`density` blurred far more widely than by K: by a sixth of each component's range."""
        return _apply([_kernel(count, count / 6).T for count in self.shape], density)

    def marginals(self, flat: Array) -> tuple[Array, ...]:
        """One curve a component: the sum over the other components. Leading axes of `flat` are kept."""
        cube, axes = flat.reshape(*flat.shape[:-1], *self.shape), range(-len(self.shape), 0)
        return tuple(cube.sum(tuple(other for other in axes if other != axis)) for axis in axes)

    @cached_property
    def _kernels(self) -> list[Array]:
        return [_kernel(count, _BANDWIDTH[len(self.shape)]) for count in self.shape]


def _kernel(count: int, width: float) -> Array:
    offsets = np.subtract.outer(np.arange(count), np.arange(count))
    kernel = np.exp(-0.5 * np.minimum(abs(offsets) / width, 12) ** 2)
    return kernel / kernel.sum(0)


def _apply(matrices: list[Array], flat: Array) -> Array:
    for matrix in matrices:  # Each product also turns the axes by one place.
        flat = flat.reshape(len(matrix), -1).T @ matrix
    return flat.ravel()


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
