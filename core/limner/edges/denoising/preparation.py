"""Measuring an image's noise, and bringing it to the white, even noise that the denoisers expect."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_channels, without_alpha
from limner.edges.denoising.impulses import mend_impulses
from limner.edges.planes import tiles, to_unit_range
from limner.grid.noise import cosine_transform, is_live, noise_level, sample_blocks
from limner.networks import transform
from limner.steps import Progress, Steps

_SIDE = 512
_LEVELS = np.linspace(0, 1, 257)
_GROUPS = np.array([0.1, 0.25, 0.45, 0.65, 0.8, 0.92])  # The quantiles of brightness between groups of blocks.
_FAINTEST, _STRONGEST = 1e-6, 1e3  # Of noise, as a share of the image's range.


@dataclass(frozen=True)
class Noise:
    """`sigma` is the RMS over a plane. A `line` (slope, intercept) gives the variance where it follows brightness."""

    sigma: float
    line: tuple[float, float] | None = None


class Planes:
    """Working `values`, which a denoiser changes in place, with a record of how they came from the image."""

    def __init__(self, channels: Array) -> None:
        self.values, self._lowest, self.span = to_unit_range(channels)
        self._curves: dict[int, tuple[Array, Array]] = {}
        self._axes: Array | None = None

    def even_out(self, index: int, noise: Noise) -> None:
        """Bend a channel's scale so that noise that follows brightness is equally strong everywhere (Anscombe)."""
        if noise.line is not None:
            variance = np.maximum(np.polyval(noise.line, _LEVELS), max(noise.line[0] ** 2, 0.01 * noise.sigma**2))
            bent = np.cumsum(noise.sigma / np.sqrt(variance)) / len(_LEVELS)
            self.values[index] = np.interp(self.values[index], _LEVELS, bent)
            # Bending shifts a noisy value's mean by a quarter of the variance's slope, so the way back adds that.
            self._curves[index] = bent, _LEVELS + np.gradient(variance, _LEVELS) / 4

    def decorrelate(self) -> None:
        """Turn the channels into the principal components of colour, strongest first.

        That gathers most of the picture in one plane, while noise of equal strength in each channel stays as it is.
        """
        pixels = self.values.reshape(len(self.values), -1)
        sample = pixels[:, :: pixels.shape[1] // 30_000 | 1].astype(float)
        sample -= sample.mean(1, keepdims=True)
        axes = np.linalg.eigh(np.einsum("in,jn->ij", sample, sample))[1].T[::-1].astype(np.float32)
        axes[axes.sum(1) < 0] *= -1
        for window in tiles(self.values.shape[1:], _SIDE):
            self.values[:, *window] = transform(axes, self.values[:, *window])
        self._axes = axes

    def write(self, channels: Array) -> None:
        """Fill `channels` with the image that the planes now stand for."""
        for window in tiles(channels.shape[1:], _SIDE):
            values = self.values[:, *window]
            values = (values if self._axes is None else transform(self._axes.T, values)).astype(float)
            for index, curve in self._curves.items():
                values[index] = np.interp(values[index], *curve)
            values *= self.span
            values += self._lowest
            channels[:, *window] = values


@dataclass(frozen=True)
class Prepared:
    """`sigma` is in the image's units. `levels` has the noise of each plane in its own, and 0 where there is none."""

    planes: Planes
    sigma: float
    levels: list[float]
    notices: tuple[str, ...] = ()


def estimate_noise(image: ArrayLike, *, channel_axis: int | None = None) -> float:
    """Estimate the standard deviation of the noise in an image.

    Parameters
    ----------
    image : (rows, cols[, channels]) array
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
    planes = Planes(without_alpha(as_channels(image, channel_axis, (2,))))
    return planes.span * root_mean_square([measure_noise(plane).sigma for plane in planes.values])


def prepare(channels: Array, sigma: float | None, adapt: bool) -> Steps[Prepared]:
    """Planes and their noise. With `adapt`, colour is decorrelated, and noise of no given `sigma` is made Gaussian."""
    planes, rotate = Planes(channels), adapt and len(channels) > 1
    yield Progress("Measuring noise", 0.0)
    if sigma is not None:
        if rotate:
            planes.decorrelate()
        # Flat planes leave their share to the others, as when grey is stored as RGB.
        varies = [float(np.ptp(plane)) > 10 * _FAINTEST for plane in planes.values]
        level = min(sigma / planes.span, _STRONGEST) * math.sqrt(len(varies) / max(sum(varies), 1))
        return Prepared(planes, sigma, _felt([level * live for live in varies]))

    noises, notices = [measure_noise(plane) for plane in planes.values], {}
    levels = [noise.sigma for noise in noises]
    sigma = planes.span * root_mean_square(levels)
    for index, noise in enumerate(noises if adapt else ()):
        yield Progress("Measuring noise", 0.0)
        if mend_impulses(planes.values[index]):
            notices["impulses"] = "Lone black and white pixels were taken for salt-and-pepper noise, and filled in."
        elif noise.line:
            planes.even_out(index, noise)
            notices["uneven"] = "The noise changes with brightness, so it was evened out first; σ is its average."
    if rotate:
        planes.decorrelate()
    if rotate or notices:
        levels = [measure_noise(plane).sigma for plane in planes.values]
    return Prepared(planes, sigma, _felt(levels), tuple(notices.values()))


def _felt(levels: list[float]) -> list[float]:
    return [level if level > _FAINTEST else 0.0 for level in levels]


def root_mean_square(sigmas: Sequence[float]) -> float:
    """One figure for the noise of several planes, which no rotation of colour changes."""
    return math.hypot(*sigmas) / math.sqrt(len(sigmas))


def measure_noise(plane: Array) -> Noise:
    """The noise in one plane."""
    blocks = sample_blocks(plane, 2048)
    if blocks.shape[:2] == (8, 8) and (live := is_live(blocks)).mean() > 0.05:
        blocks = blocks[..., live]
        energy = cosine_transform(blocks - blocks[0, 0]).reshape(64, -1)[1:] ** 2
        low, brightness = np.indices((8, 8)).sum(0).ravel()[1:] < 7, blocks.mean((0, 1))
        if line := _variance_line(brightness, energy[low].mean(0), energy[~low].mean(0)):
            return Noise(math.sqrt(np.maximum(np.polyval(line, brightness), 0).mean()), line)
    return Noise(noise_level(plane))


def _variance_line(brightness: Array, coarse: Array, detail: Array) -> tuple[float, float] | None:
    """Variance against brightness, if the groups of blocks that look like pure noise lie on a line that doubles."""
    group = np.sort(brightness)[(_GROUPS * len(brightness)).astype(int)].searchsorted(brightness, "right")
    white = coarse <= 1.5 * detail
    members, counts, blank, levels, variances = (
        np.bincount(group, values)
        for values in (None, white, white & (detail == 0), white * brightness, white * detail)
    )
    sound = (counts >= np.maximum(members // 16, 24)) & (blank == 0)
    if np.count_nonzero(sound) < 3:
        return None
    levels, variances = levels[sound] / counts[sound], variances[sound] / counts[sound]
    slope, intercept = np.polyfit(levels, variances, 1, w=1 / variances)
    fitted = slope * levels + intercept
    steep, straight = fitted.max() > 2 * fitted.min(), np.abs(fitted / variances - 1).mean() < 0.2
    return (float(slope), float(intercept)) if steep and straight else None
