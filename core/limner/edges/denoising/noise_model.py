"""What an image's noise is like, and the transforms that make it even and independent between planes."""

from __future__ import annotations

import math
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array
from limner.edges.denoising.grain import is_periodic
from limner.edges.denoising.impulses import mend_impulses
from limner.edges.denoising.spectrum import Spectrum, is_correlated, noise_spectrum, pixel_deviation
from limner.edges.planes import as_stack, tiles, to_unit_range
from limner.grid.noise import cosine_transform, sample_blocks
from limner.grid.resample import enlarge, shrink
from limner.networks import transform
from limner.steps import Progress, Steps, drain

_PHOTONS = 2  # The Anscombe transform needs about this many photons in a pixel.
_GROUP = 4  # The slices of a volume that are decorrelated together.
_WINDOWS, _WINDOW = 12, 256  # How many windows of a larger image are measured, and their side.
_FAINTEST, _STRONGEST = 1e-6, 1e3  # Of noise, as a share of the image's range.
_LEVELS = np.linspace(0, 1, 1025)  # The brightnesses at which the Anscombe transform is tabulated.
_QUANTILES = np.array([0.1, 0.25, 0.45, 0.65, 0.8, 0.92])  # Of brightness, between groups of blocks.


class Planes:
    """Working `values`, which a denoiser changes in place, with a record of how they came from the image.

    Attributes
    ----------
    values : (components, slices, rows, cols) float32 array
    span : the image's range, which is their unit
    spectra : (components, octaves) array, the noise of each component as `noise_spectrum` gives it
    grain, grain_share : one spectrum for all planes, and the first's share, as in `Spectrum`
    sigma : the deviation of the noise at a pixel, in the image's units
    notices : what was found, as sentences for the user
    """

    def __init__(self, stack: Array) -> None:
        self.values, self._lowest, self.span = to_unit_range(stack)
        self.spectra, self.sigma, self.notices = np.zeros(0), 0.0, list[str]()
        self.grain, self.grain_share = np.zeros(0), 0.0
        self._curves: dict[int, tuple[Array, Array]] = {}
        self._axes: Array | None = None
        self._evened, self._bin = np.zeros(len(stack)), 1
        self._groups = np.arange(stack.shape[1])[None]

    def model_noise(self, sigma: float | None, adapt: bool, whole: Array | None = None) -> Steps[None]:
        """Measure the noise, and scale it to `sigma` if that is given.

        With `adapt` the planes are first decorrelated, and if no `sigma` is given their noise is made Gaussian. `whole`
        is the stack from which they were cut.
        """
        if adapt and sigma is None:
            yield Progress("Measuring noise", 0.0)
            self._make_gaussian()
        if adapt:
            self._group_slices()
        samples = None if whole is None or self.notices else self._sample(whole)
        if adapt and len(self.values) > 1:
            self._decorrelate([self.values] if samples is None else [samples, self.values])
        found: list[Spectrum] = []
        for index, stack in enumerate(self.values):
            yield Progress("Measuring noise", 0.0)
            leading = found[0].noise if adapt and found else None
            found.append(noise_spectrum(stack, leading=leading, whole=None if samples is None else samples[index]))
        self.spectra, grains = np.array([each.noise for each in found]), np.array([each.grain for each in found])
        self.grain, self.grain_share = np.sqrt(np.mean(grains**2, axis=0)), found[0].share
        if sigma is not None:
            self._scale_noise(min(sigma / self.span, _STRONGEST), grains)
        self.sigma = (self.sigma or pixel_deviation(self.spectrum) * self.span) if sigma is None else sigma
        # Dark areas with hardly a photon are quieter than the rest, whose noise the transform has evened out.
        self.spectra = np.maximum(self.spectra * (self.spectra > _FAINTEST), self._evened.min())

    @property
    def spectrum(self) -> Array:
        """One spectrum for all planes, which no rotation of colour changes."""
        return np.sqrt(np.mean(self.spectra**2, axis=0))

    @property
    def is_correlated(self) -> bool:
        """Whether the noise is clearly stronger over a few pixels than between neighbours."""
        return is_correlated(self.spectrum)

    def write(self, stack: Array, window: tuple[slice, ...]) -> None:
        """Fill `stack` with the image that the planes now stand for, at least in a `window` of rows and columns."""
        binned, (down, across) = stack, window
        if self._bin > 1:
            binned = np.empty((*stack.shape[:2], *self.values.shape[2:]), stack.dtype)
            down, across = (slice(0, length) for length in binned.shape[2:])
        source, target = self.values[..., down, across], binned[..., down, across]
        for rows, cols in tiles(source.shape[2:], 256):
            values = source[..., rows, cols]
            values = (values if self._axes is None else transform(self._axes.T, values)).astype(float)
            values = values.reshape(len(stack), -1, *values.shape[1:])
            for channel, curve in self._curves.items():
                values[channel] = np.interp(values[channel], *curve)
            target[:, self._groups, rows, cols] = values * self.span + self._lowest
        if self._bin > 1:
            stack[...] = enlarge(binned, stack.shape, (1, 1, self._bin, self._bin), 1)

    def _scale_noise(self, deviation: float, grains: Array) -> None:
        """Give the noise this `deviation`. The higher that is, the more of the `grains` that were kept it takes in."""
        least, most = pixel_deviation(self.spectrum), pixel_deviation(self.grain)
        if most > least:
            self.spectra += np.interp(deviation, (least, most), (0, 1)) * (grains - self.spectra)
        if not self.is_correlated:
            # Flat planes leave their share to the others, as when grey is stored as RGB.
            self.spectra[...] = [[np.ptp(stack) > 10 * _FAINTEST] for stack in self.values]
        self.spectra *= deviation / (pixel_deviation(self.spectrum) or 1)

    def _sample(self, whole: Array) -> Array:
        """Windows that are spread over the stack `whole`, in the layout and units of `values`."""
        sides = len(self._groups), *(min(length, _WINDOW) for length in whole.shape[2:])
        starts = (np.linspace(0, n - s, -(-n // s), dtype=int) for n, s in zip(whole.shape[1:], sides, strict=True))
        corners = np.random.default_rng(0).permutation(list(product(*starts)))[:_WINDOWS]
        windows = np.stack([whole[:, *map(slice, corner, corner + sides)] for corner in corners], axis=2)
        values = (np.subtract(windows, self._lowest, dtype=float) / self.span).astype(np.float32)
        return values.reshape(-1, *values.shape[2:])

    def _make_gaussian(self) -> None:
        """Fill in impulses, bin counts of very few photons, and even out noise that follows brightness."""
        lines = {}
        for channel, stack in enumerate(self.values):
            if sum(map(mend_impulses, stack)):
                self.notices.append("Lone black and white pixels were taken for salt-and-pepper noise, and filled in.")
            elif line := _variance_line(stack):
                lines[channel] = line
                self.notices.append("The noise changes with brightness, so it was evened out first; σ is its average.")
        variances = {at: np.polyval(line, shrink(self.values[at], (1, 8, 8))).clip(1e-12) for at, line in lines.items()}
        if len(lines) == len(self.values):
            self.sigma = self.span * math.sqrt(np.mean(list(variances.values())))
            # A photon's variance is the slope's square. Weighting by brightness keeps sparse, bright detail sharp.
            photons = max(np.average(each, weights=each) / lines[at][0] ** 2 for at, each in variances.items())
            self._bin = min(math.ceil(math.sqrt(_PHOTONS / photons)), 8)
            if self._bin > 1:
                self.values = shrink(self.values, (1, 1, self._bin, self._bin))
                self.notices.append(f"There are so few photons that {self._bin} × {self._bin} pixels were pooled.")
        for channel, line in lines.items():
            self._stabilise(channel, np.divide(line, self._bin**2), variances[channel].mean() / self._bin**2)

    def _stabilise(self, channel: int, line: Array, mean: float) -> None:
        """Bend a channel's scale so that its variance, a `line` in brightness with this `mean`, is even (Anscombe)."""
        least = max(line[0] ** 2, 0.01 * mean)  # Below one photon the scale stays straight.
        variance, self._evened[channel] = np.maximum(np.polyval(line, _LEVELS), least), math.sqrt(max(mean, least))
        bent = np.cumsum(self._evened[channel] / np.sqrt(variance)) / len(_LEVELS)
        self.values[channel] = np.interp(self.values[channel], _LEVELS, bent)
        # Bending shifts a noisy value's mean by a quarter of the variance's slope, so the way back adds that.
        self._curves[channel] = bent, _LEVELS + np.gradient(variance, _LEVELS) / 4

    def _group_slices(self) -> None:
        """Treat each few slices of a volume as channels. The last group overlaps the one before, if it must."""
        if (depth := self.values.shape[1]) > 1:
            size = min(_GROUP, depth)
            self._groups = np.arange(size)[:, None] + np.minimum(np.arange(0, depth, size), depth - size)
            self.values = self.values.take(self._groups, 1).reshape(-1, self._groups.shape[1], *self.values.shape[2:])

    def _decorrelate(self, stacks: list[Array]) -> None:
        """Turn the channels of `stacks`, in place, into the principal components of the first, strongest first.

        That gathers most of the picture in one plane, while noise of equal strength in each stays as it is.
        """
        pixels = stacks[0].reshape(len(self.values), -1)
        axes = np.linalg.eigh(np.cov(pixels[:, :: pixels.shape[1] // 30_000 | 1], bias=True))[1].T[::-1]
        self._axes = (axes * np.copysign(1, axes.sum(1, keepdims=True))).astype(np.float32)
        for stack in stacks:
            for rows, cols in tiles(stack.shape[2:], 256):
                stack[..., rows, cols] = transform(self._axes, stack[..., rows, cols])


def estimate_noise(image: ArrayLike, *, channel_axis: int | None = None) -> float:
    """Estimate the standard deviation of the noise in an image, whether or not it is correlated between pixels.

    Parameters
    ----------
    image : ([slices,] rows, cols[, channels]) array
    channel_axis : int, optional
        The colour axis.

    Returns
    -------
    float
        In the image's units: the RMS over channels and brightnesses.

    Examples
    --------
    >>> round(estimate_noise(np.tri(64) + np.random.default_rng(0).normal(0, 0.2, (64, 64))), 1)
    0.2
    """
    planes = Planes(as_stack(image, channel_axis))
    drain(planes.model_noise(None, adapt=True))
    return planes.sigma


def _variance_line(stack: Array) -> tuple[float, float] | None:
    """The slope and intercept of variance against brightness, if blocks of pure noise lie on a line that doubles."""
    blocks = sample_blocks(stack, 2048)
    if blocks.shape[:2] != (8, 8):
        return None
    energy = cosine_transform(blocks - blocks[0, 0]).reshape(64, -1)[1:] ** 2
    low, brightness = np.indices((8, 8)).sum(0).ravel()[1:] < 7, blocks.mean((0, 1))
    coarse, detail = energy[low].mean(0), energy[~low].mean(0)
    white = (coarse <= 1.5 * detail) & (detail > 0)
    group = np.sort(brightness)[(_QUANTILES * len(brightness)).astype(int)].searchsorted(brightness, "right")
    # Counts that start from 0 are multiples of one photon, and their variance is that times their mean.
    photon = float(blocks.min(where=blocks > 0, initial=1))
    if np.allclose(blocks[0] / photon, np.round(blocks[0] / photon), atol=0.01) and white.sum() > 32:
        halves = np.array_split(np.flatnonzero(white)[np.argsort(brightness[white])], 2)
        if all(abs(detail[half].sum() / (photon * brightness[half].sum()) - 1) < 0.15 for half in halves):
            return photon, 0.0
    counts = np.bincount(group, white)
    sound = counts >= np.maximum(np.bincount(group) // 16, 24)
    if np.count_nonzero(sound) < 3 or white.sum() < 0.2 * np.count_nonzero(detail):  # JPEG leaves a tenth white.
        return None
    levels, variances = (np.bincount(group, white * each)[sound] / counts[sound] for each in (brightness, detail))
    slope, intercept = np.polyfit(levels, variances, 1, w=1 / variances)
    fitted = slope * levels + intercept
    steep, straight = fitted.max() > 2 * fitted.min(), np.abs(fitted / variances - 1).mean() < 0.2
    return (float(slope), float(intercept)) if steep and straight and not is_periodic(energy[:, white]) else None
