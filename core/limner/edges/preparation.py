"""Measuring an image's noise, and bringing it to the white, even noise that the denoisers expect."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_channels, without_alpha
from limner.edges.impulses import mend_impulses
from limner.edges.noise_level import measure_noise, root_mean_square
from limner.edges.planes import Planes
from limner.steps import Progress, Steps

_FAINTEST, _STRONGEST = 1e-6, 1e3  # Of noise, as a share of the image's range.


@dataclass(frozen=True)
class Prepared:
    """`sigma` is in the image's units. `levels` has the noise of each plane in its own, and 0 where there is none."""

    planes: Planes
    sigma: float
    levels: list[float]
    notices: tuple[str, ...] = ()


def estimate_noise(image: ArrayLike, *, channel_axis: int | None = None) -> float:
    """The standard deviation of white noise in `image`, in its own units: the RMS over channels and brightnesses."""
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
