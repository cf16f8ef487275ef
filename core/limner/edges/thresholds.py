"""The automatic blur and thresholds of the edge detectors."""

import math

import numpy as np

from limner.arrays import Array
from limner.edges.gradients import step_heights
from limner.grid.resample import shrink

LOW_OVER_HIGH = 0.5
FAINTEST = 1e-5  # Of an edge, as a share of the image's range. Below it lies rounding.

_NARROWEST, _WIDEST = 1.4, 4.0  # Of the blur, in pixels.
_UNSEEN = 0.02  # Beside the strongest edge, this share of it is the banding of 8 bits or the ringing of JPEG.
_MINOR, _SUBJECT = 0.25, 0.7  # Shares of the main edges' strength: the least threshold, and the most that texture sets.
_OVER_GROUND = 3.2  # Times its 70th percentile, which a Gaussian texture's gradient passes at one pixel in 200,000.
_TRACES = 1.8  # What a denoiser leaves of noise alone stays below this many deviations of what it removed.
_TILES = 8  # Along each side.
_COARSE = 8  # The scale, in pixels, at which a texture has averaged out and objects have not.
# A lone object on texture. Each pair is where a sign begins to count, and where it counts in full.
_FINE = 0.66, 0.58  # `coarseness` is 0.5 in grass and gravel, 0.8 among membranes, and over 1 in most photographs.
_EVEN = 2.0, 1.6  # The main edges' strength over that which four fifths of the tiles reach.
_APART = 1.5, 1.8  # The strongest tile's over the main edges'.
_OVER_TEXTURE, _UNDER_OBJECT = 2.2, 0.85  # The threshold is so many times the texture's main edges, or the object's.


def choose_smoothing(noise: float, variance: float) -> float:
    """A blur in pixels that grows with the `noise` in an image against the rest of its `variance`."""
    signal = math.sqrt(max(variance - noise**2, 1e-12))
    return round(min(math.sqrt(_NARROWEST**2 + 1.5 * noise / signal), _WIDEST), 1)


def noise_floor(noise: float, removed_noise: float, channels: int, hysteresis: bool) -> float:
    """The strength that noise alone hardly reaches, from that in the image and that which a denoiser left traces of.

    Both are deviations of strength. Channels average noise away, and a lone threshold lies between Canny's two.
    """
    return max(noise * (1 + 4 / math.sqrt(channels)), _TRACES * removed_noise) * (1 if hysteresis else 0.7)


def coarseness(planes: Array, strength: Array) -> float:
    """The typical step at a coarse scale in the middle slice of `planes`, over the typical `strength`, unweighted."""
    middle = len(strength) // 2
    coarse = step_heights(shrink(planes[:, middle], (1, _COARSE, _COARSE)), 1)
    return float(np.median(coarse)) / (float(np.median(strength[middle, ::_COARSE, ::_COARSE])) or FAINTEST)


def choose_high(strength: Array, floor: float, coarse: float) -> float:
    """A threshold for (slices, rows, cols) of `strength` that clears `floor`, the ground's texture and minor detail.

    The last two are judged against the main edges, whose strength is that which a fifth of the image's tiles reach, so
    one bright object has hardly any say. The outermost tiles, where frames and captions are, have none. The ground is
    what most pixels show. Where nothing stands out from it, its texture is itself the subject. Only on a fine, even
    texture does one small object count as standing out. `coarse` is the image's `coarseness`.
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
    minor, main, strongest = np.quantile(peaks, [0.2, 0.8, 1]).tolist()
    high = max(floor, _UNSEEN * strongest, _MINOR * main, min(_OVER_GROUND * ground, _SUBJECT * main))
    if not minor:
        return high
    is_lone = _ramp(coarse, *_FINE) * _ramp(main / minor, *_EVEN) * _ramp(strongest / main, *_APART)
    return max(high, is_lone * min(_OVER_TEXTURE * main, _UNDER_OBJECT * strongest))


def _ramp(value: float, none: float, full: float) -> float:
    return min(max((value - none) / (full - none), 0), 1)
