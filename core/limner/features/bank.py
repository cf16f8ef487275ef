"""The filter bank: intensity, colour, edges, ridges and texture energy, at several scales.

Each feature is kept at the lowest resolution that holds it, as in a Gaussian pyramid. A linear classifier can then be
applied on each level and only its sum enlarged.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_channels, as_mask, as_spacing, require_shape, without_alpha
from limner.features.normalisation import normalise, robust_range
from limner.features.stains import STAINS, separate_stains
from limner.grid.colour import to_grey
from limner.grid.filters import gaussian
from limner.grid.noise import noise_level
from limner.grid.resample import enlarge, shrink
from limner.options import number, positive_number
from limner.parallel import spread
from limner.steps import Progress, Steps, stepwise

SCALES = (1, 2, 4, 8, 16)  # Gaussian σ, in pixels of the finest axis.
POOLS = {1: (4, 16), 2: (8, 16), 4: (16,), 8: ()}  # For a scale, the σ over which its energies are averaged.
QUIET = 0.003  # Added to an energy before its logarithm, so that nearly flat areas all look alike.
SHAPED_CHANNELS = 4  # Channels beyond these give only their intensities.
_WORTH_SPREADING = 2**19  # Pixels. The channels of a smaller image are measured sooner than they could be sent away.


class Feature(NamedTuple):
    """What a feature measures.

    Attributes
    ----------
    kind : {"intensity", "square", "gradient", "valley", "ridge"}
        The blurred channel, its square, the gradient's magnitude, or how sharply the channel curves up (across a dark
        line) or down (across a bright one).
    channel : str
        "brightness", the name of a stain, or "channel 1" and so on.
    scale : int
        The σ of the blur, in pixels.
    pool : int
        If not 0, this is a texture energy: the logarithm of the measure's mean over a Gaussian window of this σ.
    """

    kind: str
    channel: str
    scale: int
    pool: int = 0


@dataclass(frozen=True, eq=False)
class FeatureBank:
    """The features of one image, from `filter_bank`.

    Attributes
    ----------
    shape : tuple of int
        The image's, without channels.
    features : tuple of Feature
        What each feature is. The same number of channels always gives the same features, in 2-D and in 3-D.
    planes : tuple of arrays
        Each feature's values, as float32, on a copy reduced by its `factors`.
    factors : tuple of tuples of int
        For each feature, the reduction along each axis.
    contrast : float
        The range of the first channel, in units of its noise.
    """

    shape: tuple[int, ...]
    features: tuple[Feature, ...]
    planes: tuple[Array, ...]
    factors: tuple[tuple[int, ...], ...]
    contrast: float

    def image(self, index: int) -> Array:
        """The feature at `index` in `features`, at the image's own size."""
        return enlarge(self.planes[index], self.shape, self.factors[index], 1)

    def at(self, pixels: Array) -> Array:
        """The (features, pixels) values at flat positions `pixels`, interpolated linearly."""
        values, places = np.zeros((len(self.planes), len(pixels)), np.float32), np.unravel_index(pixels, self.shape)
        for factors, members in self._levels.items():
            small = self.planes[members[0]].shape
            last = np.c_[list(small)] - 1
            position = np.clip((np.array(places) + 0.5) / np.c_[list(factors)] - 0.5, 0, last)
            for corner in product(*((0, 1) if factor > 1 else (0,) for factor in factors)):
                near = position.astype(np.intp) + np.c_[list(corner)]
                weight = np.prod(1 - abs(position - near), axis=0)
                flat = np.ravel_multi_index(tuple(np.minimum(near, last)), small)
                values[members] += np.array([self.planes[index].take(flat) for index in members]) * weight
        return values

    def combine(self, weights: Array) -> Array:
        """The sum of the features, each times its entry of `weights`, at the image's own size."""
        total = np.zeros(self.shape, np.float32)
        for factors, members in self._levels.items():
            level = np.zeros_like(self.planes[members[0]])
            for index in members:
                level += np.float32(weights[index]) * self.planes[index]
            total += enlarge(level, self.shape, factors, 1)
        return total

    @cached_property
    def _levels(self) -> dict[tuple[int, ...], list[int]]:
        """The indices of the features that have each reduction."""
        return {level: [i for i, each in enumerate(self.factors) if each == level] for level in sorted({*self.factors})}


@stepwise
def filter_bank(
    image: ArrayLike,
    *,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    scale: float = 1,
    least_contrast: float = 0,
) -> Steps[FeatureBank]:
    """Measure intensity, colour, edges, ridges and texture around every pixel.

    Every channel is first normalised by its own `robust_range`, so exposure and the strength of a stain do not matter.
    Three channels are taken for RGB, and become brightness and the three stains of `separate_stains`, which between
    them hold any colour. No feature depends on direction.

    Parameters
    ----------
    image : array
        2-D or 3-D, with or without channels, of any real dtype and on any scale.
    channel_axis : int, optional
        The axis of colours or channels. None for grey.
    spacing : float or sequence, optional
        The size of a pixel along each axis. Only the ratios matter.
    mask : array, optional
        Only pixels where it is not zero set the normalisation.
    scale : float
        The finest σ in pixels, of which all the others are multiples. Raise it for coarse textures in large images.
    least_contrast : float
        The range is widened to at least this many times the noise. Raise it so that the noise of an empty field is
        not stretched to look like objects.

    Returns
    -------
    FeatureBank

    Examples
    --------
    >>> image = np.random.default_rng(0).normal(size=(64, 128)) * np.repeat([1, 4], 64)
    >>> bank = filter_bank(image)
    >>> energy = bank.image(bank.features.index(Feature("gradient", "brightness", 1, pool=4)))
    >>> bool(energy[:, :48].max() < energy[:, 80:].min())
    True
    """
    channels = without_alpha(as_channels(image, channel_axis))
    shape, steps = channels.shape[1:], np.array(as_spacing(spacing, channels.ndim - 1))
    if mask is not None:
        require_shape(mask := as_mask(mask), shape, "mask")
    named, contrast = _normalised(channels, mask, number(least_contrast, "least_contrast"))
    shaped = list(named)[: 1 if len(channels) == 3 else SHAPED_CHANNELS]
    steps, measured = steps / steps.min() / positive_number(scale, "scale"), dict[int, dict[Feature, _Level]]()
    levels = {name: _Level(channel, (1,) * len(shape), steps) for name, channel in named.items()}
    calls = [partial(_measure, name, level, name in shaped) for name, level in levels.items()]
    large = len(calls) > 1 and channels[0].size >= _WORTH_SPREADING
    yield from spread(calls, "Measuring features", measured.__setitem__, worthwhile=large)
    found = {feature: level for index in sorted(measured) for feature, level in measured[index].items()}
    planes, factors, *_ = zip(*found.values(), strict=True)
    return FeatureBank(shape, tuple(found), planes, factors, contrast)


def _normalised(channels: Array, mask: Array | None, least_contrast: float) -> tuple[dict[str, Array], float]:
    """The normalised channels by name, and the first one's range in units of its noise."""
    if len(channels) == 3:
        low, high = np.quantile(channels.flat[:: channels.size // 4096 | 1].astype(float), [0.001, 0.99]).tolist()
        darkest = max(float(channels.min()), low - (high - low) / 8)  # A dead pixel cannot pull it far.
        black = 0 if 0 < low / 8 <= high - low else darkest  # Zero, unless values are negative or on a pedestal.
        rgb = np.clip((channels - np.float64(black)) / (high - black or 1), -1e9, 1e9).astype(np.float32)
        named = {"brightness": to_grey(rgb), **dict(zip(STAINS, separate_stains(rgb, white=1), strict=True))}
    else:
        named = {"brightness" if len(channels) == 1 else f"channel {n}": each for n, each in enumerate(channels, 1)}
    ranges = [robust_range(channel, mask=mask) for channel in named.values()]
    noise = noise_level(next(iter(named.values())), mask=mask, scale=2, count=256)
    contrast = (ranges[0][1] - ranges[0][0]) / noise if noise else np.inf
    widening = max(least_contrast / contrast, 1) if contrast else 1
    for name, (low, high) in zip(list(named), ranges, strict=True):
        named[name] = normalise(named[name], low, high if widening == 1 else low + widening * (high - low))
    return named, contrast


class _Level(NamedTuple):
    """`values` on a copy reduced by `factors`, of an image whose pixels have the sizes `steps`."""

    values: Array
    factors: tuple[int, ...]
    steps: Array

    def blurred(self, scale: float, present: float = 0) -> _Level:
        """These values blurred from a σ of `present` to one of `scale`, on a grid with two pixels to a σ."""
        wanted = 2 ** np.floor(np.log2(np.maximum(max(scale / 2, 1) / self.steps, 1))).astype(int)
        widths = (scale**2 - present**2) ** 0.5 / (self.steps * wanted)
        values = gaussian(shrink(self.values, (wanted // self.factors).tolist()), widths.tolist(), 3)
        return _Level(values, tuple(wanted.tolist()), self.steps)


def _measure(name: str, level: _Level, shaped: bool) -> Steps[dict[Feature, _Level]]:
    """The features of one channel: its intensities, and if it is `shaped` its derivatives and their energies."""
    found = {}
    for present, scale in pairwise((0, *SCALES)):
        found[Feature("intensity", name, scale)] = level = level.blurred(scale, present)
        yield Progress("Measuring features", SCALES.index(scale) / len(SCALES))
        if scale == 2:  # With the square, a linear classifier can pick out a middle range of values.
            found[Feature("square", name, scale)] = level._replace(values=level.values**2)
        if shaped and scale in POOLS:
            for kind, values in _derivatives(level.values, (scale / (level.steps * level.factors)).tolist()).items():
                found[Feature(kind, name, scale)] = level._replace(values=values)
                energy = level._replace(values=np.maximum(values, 0))
                for before, pool in pairwise((0, *POOLS[scale])):
                    energy = energy.blurred(pool, before)
                    found[Feature(kind, name, scale, pool)] = energy._replace(values=np.log(energy.values + QUIET))
    return found


def _derivatives(values: Array, units: list[float]) -> dict[str, Array]:
    """The gradient's magnitude and the extreme curvatures, for a step of `units` pixels along each axis.

    The curvatures are the Hessian's eigenvalues in 2-D, and in 3-D their bounds by Wolkowicz and Styan.
    """

    def along(array: Array, axis: int) -> Array:
        return np.gradient(array, axis=axis) * units[axis] if array.shape[axis] > 1 else np.zeros_like(array)

    axes = range(values.ndim)
    first = [along(values, axis) for axis in axes]
    diagonal = [along(first[axis], axis) for axis in axes]
    mean = sum(diagonal) / values.ndim
    mixed = sum(along(first[one], other) ** 2 for one, other in combinations(axes, 2))
    spread = np.sqrt((sum((each - mean) ** 2 for each in diagonal) + 2 * mixed) * (1 - 1 / values.ndim))
    return {"gradient": np.sqrt(sum(each**2 for each in first)), "valley": spread + mean, "ridge": spread - mean}
