"""The automatic blur and thresholds of the edge detectors."""

import math

import numpy as np

from limner.arrays import Array

LOW_OVER_HIGH = 0.5
FAINTEST = 1e-5  # Of an edge, as a share of the image's range. Below it lies rounding.

_NARROWEST, _WIDEST = 1.4, 4.0  # Of the blur, in pixels.
_UNSEEN = 0.02  # Beside the strongest edge, this share of it is the banding of 8 bits or the ringing of JPEG.
_MINOR, _SUBJECT = 0.25, 0.7  # Shares of the main edges' strength: the least threshold, and the most that texture sets.
_OVER_GROUND = 3.2  # Times its 70th percentile, which a Gaussian texture's gradient passes at one pixel in 200,000.
_TRACES = 1.8  # What a denoiser leaves of noise alone stays below this many deviations of what it removed.
_TILES = 8  # Along each side.


def choose_smoothing(noise: float, variance: float) -> float:
    """A blur in pixels that grows with the `noise` in an image against the rest of its `variance`."""
    signal = math.sqrt(max(variance - noise**2, 1e-12))
    return round(min(math.sqrt(_NARROWEST**2 + 1.5 * noise / signal), _WIDEST), 1)


def noise_floor(noise: float, removed_noise: float, channels: int, hysteresis: bool) -> float:
    """The strength that noise alone hardly reaches, from that in the image and that which a denoiser left traces of.

    Both are deviations of strength. Channels average noise away, and a lone threshold lies between Canny's two.
    """
    return max(noise * (1 + 4 / math.sqrt(channels)), _TRACES * removed_noise) * (1 if hysteresis else 0.7)


def choose_high(strength: Array, floor: float) -> float:
    """A threshold for (slices, rows, cols) of `strength` that clears `floor`, the ground's texture and minor detail.

    The last two are judged against the main edges, whose strength is that which a fifth of the image's tiles reach, so
    one bright object has hardly any say. The outermost tiles, where frames and captions are, have none. The ground is
    what most pixels show. Where nothing stands out from it, its texture is itself the subject.
    """
    sample = strength[:: len(strength) // 8 + 1, :: strength.shape[1] // 256 + 1, :: strength.shape[2] // 256 + 1]
    if min(sample.shape[1:]) < _TILES:
        return max(floor, _MINOR * float(sample.max()))
    height, width = (length // _TILES for length in sample.shape[1:])
    sample = sample[:, height : (_TILES - 1) * height, width : (_TILES - 1) * width]
    median, upper = np.quantile(sample[:, ::2, ::2], [0.5, 0.7]).tolist()
    ground = min(upper, 3 * median)  # Where objects crowd a plain ground, the upper figure is of their outlines.
    # The border of a thick frame or of a strip runs along whole rows or columns.
    lines = [np.sort(sample, axis).take([sample.shape[axis] // 4], axis) > ground for axis in (1, 2)]
    sample = sample * ~(lines[0] | lines[1])
    peaks = np.quantile(sample.reshape(len(sample), -1, height, _TILES - 2, width), 0.98, axis=(2, 4))
    main = float(np.quantile(peaks, 0.8))
    return max(floor, _UNSEEN * float(peaks.max()), _MINOR * main, min(_OVER_GROUND * ground, _SUBJECT * main))
