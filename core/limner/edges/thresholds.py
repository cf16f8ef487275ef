"""The automatic blur and thresholds of the edge detectors."""

import math

import numpy as np

from limner.arrays import Array

LOW_OVER_HIGH = 0.5
FAINTEST = 1e-5  # Of an edge, as a share of the image's range. Below it lies rounding.

_NARROWEST, _WIDEST = 1.4, 4.0
_OF_MAIN, _OF_STRONGEST = 0.22, 0.33
_OVER_GROUND = 5  # The gradient of a Gaussian texture passes five times its median at one pixel in 30 million.
_SPECK = 30  # So many ridge pixels may be the rings of hot pixels.


def choose_smoothing(noise: float, variance: float) -> float:
    """A blur in pixels that grows with the `noise` in an image against the rest of its `variance`."""
    signal = math.sqrt(max(variance - noise**2, 1e-12))
    return round(min(math.sqrt(_NARROWEST**2 + 1.5 * noise / signal), _WIDEST), 1)


def noise_floor(noise: float, removed_noise: float, channels: int, hysteresis: bool) -> float:
    """The strength that noise alone hardly reaches, from that in the image and that which a denoiser left traces of.

    Both are deviations of strength. Channels average noise away, and a lone threshold lies between Canny's two.
    """
    return max(noise, 0.35 * removed_noise) * (1 + 4 / math.sqrt(channels)) * (1 if hysteresis else 0.7)


def choose_high(strength: Array, peaks: Array) -> float:
    """A threshold for the `peaks` of `strength`: a share of the main edges', raised to clear the ground's texture.

    The ground is what most pixels show. Where nothing stands out from it, the texture is itself the subject, so it
    never raises the threshold beyond a share of the strongest edge.
    """
    if len(peaks) == 0:
        return 0.0
    ranks = [len(peaks) * 99 // 100, max(len(peaks) - _SPECK, len(peaks) // 2)]
    main, strongest = np.partition(peaks, ranks)[ranks].tolist()
    ground = strength[:: len(strength) // 64 | 1, :: strength.shape[1] // 64 | 1].ravel()
    median = float(np.partition(ground, len(ground) // 2)[len(ground) // 2])
    return max(_OF_MAIN * main, min(_OVER_GROUND * median, _OF_STRONGEST * strongest))
