"""The strength of white noise, from the finest detail of an image's flattest blocks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.edges.cosines import cosines
from limner.edges.patches import SIZE, blocks
from limner.edges.products import transform

_BANDS = (0.8, 1.2)  # Where middle and fine frequencies begin, as the sum over both axes, each from 0 to 1.
_GROUPS = np.array([0.1, 0.25, 0.45, 0.65, 0.8, 0.92])  # The quantiles of brightness between groups of blocks.


@dataclass(frozen=True)
class Noise:
    """`sigma` is the RMS over a plane. A `line` (slope, intercept) gives the variance where it follows brightness."""

    sigma: float
    line: tuple[float, float] | None = None


def root_mean_square(sigmas: Sequence[float]) -> float:
    """One figure for the noise of several planes, which no rotation of colour changes."""
    return math.hypot(*sigmas) / math.sqrt(len(sigmas))


def measure_noise(plane: Array, count: int = 4096) -> Noise:
    """The noise in one plane, from about `count` blocks.

    Blocks are chosen by their coarse cosine coefficients and measured by their fine ones. White noise is independent
    between the two, so picking the flattest blocks does not bias the result.
    """
    sample = _unclipped(_sample_blocks(plane, count))
    height, width, count = sample.shape
    if count == 0 or height * width < 16:
        return Noise(0.0)
    band = np.digitize(np.add.outer(np.arange(height) / height, np.arange(width) / width).ravel()[1:], _BANDS)
    sample = sample.reshape(-1, count)
    energy = transform(cosines(height, width), sample - sample[0]) ** 2
    coarse, detail, brightness = energy[band == 0].mean(0), energy[band > 0].mean(0), sample.mean(0)
    if line := _variance_line(brightness, coarse, detail):
        return Noise(math.sqrt(np.maximum(np.polyval(line, brightness), 0).mean()), line)
    flattest = _flattest(coarse, detail)
    middle, fine = (_typical(energy[band == index][:, flattest]) for index in (1, 2))
    # Noise is as strong in both bands. Texture fades, so an excess in the middle tells of some in the fine band too.
    return Noise(math.sqrt(max(fine - 0.75 * max(middle - 1.2 * fine, 0), fine / 4) if fine else middle))


def _flattest(coarse: Array, detail: Array) -> Array:
    """The indices of the blocks that are no busier than noise alone would make them, or of the flattest twentieth."""
    order, count = np.argsort(coarse, kind="stable"), len(coarse)
    for _ in range(5):
        count = max(int(np.count_nonzero(coarse <= detail[order[:count]].mean())), len(coarse) // 20, 16)
    return order[:count]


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


def _typical(energy: Array) -> float:
    """The mean of (frequencies, blocks) of squared Gaussian values, by way of the median over blocks."""
    return float(np.median(energy.mean(0))) / (1 - 2 / (9 * len(energy))) ** 3 if len(energy) else 0.0


def _sample_blocks(plane: Array, count: int) -> Array:
    """Blocks spread evenly over `plane`, as (height, width, n): 8 × 8, or as near 64 pixels as a thin plane allows."""
    rows, cols = plane.shape
    width = min(cols, SIZE**2 // min(rows, SIZE))
    shape = min(rows, SIZE**2 // width), width
    return blocks(plane, shape, max(round(math.sqrt(plane.size / count)), 2)).reshape(*shape, -1)


def _unclipped(sample: Array) -> Array:
    """Without blocks in which many neighbours are equal: saturation, blank borders and drawings hide the noise there.

    If hardly any others are left, the image is a drawing, and none are returned.
    """
    pixels = sample.reshape(-1, sample.shape[2])
    live = (pixels[1:] == pixels[:-1]).mean(0) < 0.4 if len(pixels) > 1 else np.zeros(1, bool)
    return sample[..., live & (live.mean() > 0.05)]
