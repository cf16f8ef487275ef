"""The automatic blur and thresholds of the edge detectors."""

import math

import numpy as np

from limner.arrays import Array
from limner.grid.threshold import otsu

LOW_OVER_HIGH = 0.5
FAINTEST = 1e-5  # Of an edge, as a share of the image's range. Below it lies rounding.

_NARROWEST, _WIDEST = 1.4, 4.0
_POWER = 0.6  # Otsu's split of this power of strength falls near a third of the main edges', and keeps fainter objects.


def choose_smoothing(noise: float, variance: float) -> float:
    """A blur in pixels that grows with the `noise` in an image against the rest of its `variance`."""
    signal = math.sqrt(max(variance - noise**2, 1e-12))
    return round(min(math.sqrt(_NARROWEST**2 + 1.5 * noise / signal), _WIDEST), 1)


def noise_floor(noise: float, removed_noise: float, channels: int, hysteresis: bool) -> float:
    """The strength that noise alone hardly reaches, from that in the image and that which a denoiser left traces of.

    Both are deviations of strength. Channels average noise away, and a lone threshold lies between Canny's two.
    """
    return max(noise, 0.24 * removed_noise) * (1 + 4 / math.sqrt(channels)) * (1 if hysteresis else 0.7)


def choose_high(strengths: Array, floor: float) -> float:
    """Otsu's split of the ridges' `strengths`, or `floor` if that is higher."""
    floor = max(floor, FAINTEST)
    if len(strengths) == 0:
        return floor
    sample = strengths[:: len(strengths) // 200_000 + 1]
    sample = np.minimum(sample, np.quantile(sample, 0.99)) ** _POWER  # A hot pixel must not set the scale.
    # Flat ground has no ridges, so zeros stand in for it: else a drawing's edges would be split among themselves.
    return max(otsu(np.pad(sample, (0, len(sample) // 2 + 1))) ** (1 / _POWER), floor)
