"""Parzen densities, and the space that they live in: colour components and their bins."""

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
    return np.einsum("kc,c...->k...", matrix, np.ascontiguousarray(channels, dtype))


def span(values: Array) -> tuple[Array, Array]:
    """The low and high end of each component, without the outermost few values, where hot pixels lie."""
    flat = values.reshape(len(values), -1)
    sample = flat[:, :: flat.shape[1] // 4096 | 1]
    low, high = inner_range(sample, min(max(sample.shape[1] // 1000, 4), sample.shape[1] // 16)).astype(float)
    if (low == high).all():
        return flat.min(1).astype(float), flat.max(1).astype(float)
    return low, high


def without_outliers(values: Array, low: Array, high: Array) -> Array:
    """`values`, clipped in place to a little beyond each component's `low` and `high`."""
    margin = (high - low).max() / 2
    for component, least, most in zip(values, low - margin, high + margin, strict=True):
        component.clip(float(least), float(most), out=component)
    return values


@dataclass(frozen=True, eq=False)
class Bins:
    """A regular grid over the components, with their `names` and the Parzen kernel's `bandwidth` in bins.

    Values beyond it count in its outermost bins.
    """

    low: Array
    high: Array
    shape: tuple[int, ...]
    names: tuple[str, ...]
    bandwidth: float

    @classmethod
    def covering(cls, low: Array, high: Array, shape: tuple[int, ...] | None = None) -> "Bins":
        """Bins from `low` to `high` with a margin. A nearly constant component is widened, lest its noise count."""
        width = 1.15 * np.maximum(high - low, 0.15 * (high - low).max() or abs(high).max() or 1)
        middle, count = (low + high) / 2, len(low)
        return cls(middle - width / 2, middle + width / 2, shape or _COUNTS[count], _NAMES[count], _BANDWIDTH[count])

    @property
    def size(self) -> int:
        return math.prod(self.shape)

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

    def shares(self, values: Array) -> Array:
        """`values`, whose components come first, from 0 at the low end of the bins to 1 at the high end."""
        ends = zip(values, self.low.tolist(), self.high.tolist(), strict=True)
        return np.array([((component - low) / (high - low)).clip(0, 1) for component, low, high in ends], np.float32)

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
        return [_kernel(count, self.bandwidth) for count in self.shape]


def _kernel(count: int, width: float) -> Array:
    offsets = np.subtract.outer(np.arange(count), np.arange(count))
    kernel = np.exp(-0.5 * np.minimum(abs(offsets) / width, 12) ** 2)
    return kernel / kernel.sum(0)


def _apply(matrices: list[Array], flat: Array) -> Array:
    for matrix in matrices:  # Each product also turns the axes by one place.
        flat = flat.reshape(len(matrix), -1).T @ matrix
    return flat.ravel()
