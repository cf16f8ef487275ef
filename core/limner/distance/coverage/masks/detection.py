"""Regions of a mask that are too dense to be salt. Scores are log likelihood ratios, in nats."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.distance.coverage.masks.noise import Noise, measure_noise
from limner.grid.components import label_components
from limner.grid.filters import quick_blur
from limner.grid.morphology import dilate, local_maximum
from limner.grid.resample import block_maxima, enlarge
from limner.grid.threshold import otsu
from limner.steps import Progress, Steps

_ROOT = 2 * np.pi**0.5  # A Gaussian averages (_ROOT · sigma)ⁿ pixels.
_WINDOWS = {2: (2**0.5, 2.0, 2**1.5, 4.0), 3: (1.0, 2**0.5, 2.0)}  # The sigmas of the windows that seek objects.


@dataclass(frozen=True)
class Threshold:
    """The Gaussian's `sigma`, and for each block the soft threshold's `crossover` and `width`."""

    sigma: float
    crossover: Array
    width: Array


def smooth_coverage(
    mask: Array, spacing: tuple[float, ...], salt: float | None, pepper: float | None, smoothing: float | None
) -> Steps[tuple[Array, Noise, Threshold]]:
    """The coverage of the dense regions of `mask`, with the noise and the threshold that gave it."""
    stretch = np.exp(np.log(spacing).mean()) / spacing  # Round in space, over the same number of pixels.
    peaks = {}  # For each window, the highest density in each block two pixels wide.
    for sigma in _WINDOWS[mask.ndim]:
        yield Progress("Finding objects", 0)
        peaks[sigma] = block_maxima(density := quick_blur(mask, sigma * stretch), 2)
    objects = _first_guess(density)
    count = label_components(objects)[1]
    for done in (0.2, 0.6):  # The noise is measured around the objects, and the objects are found given the noise.
        yield Progress("Measuring noise", done)
        noise = measure_noise(mask, objects, salt, pepper)
        threshold = _choose_threshold(noise, smoothing)
        yield Progress("Finding objects", done + 0.1)
        excess = _excess(quick_blur(mask, threshold.sigma * stretch), noise, threshold)
        yield Progress("Finding objects", done + 0.2)
        # The prior odds against an object at any one place. Where objects are few, a false one also does more harm.
        bar = float(1.5 * np.log((mask.size + 1600) / (1 + count)) - 2.3)
        found = _significant(peaks, stretch, noise, bar)
        if not found.any() and noise.salt.mean() > 0.02:  # A mask this noisy is likelier to hide something than not.
            found = _significant(peaks, stretch, noise, bar - 4)
        yield Progress("Finding objects", done + 0.3)
        objects, count = _regions_at(found, excess > 0)
    yield Progress("Outlining", 1)
    p = np.clip(0.5 + excess / noise.at_pixels(threshold.width), 0, 1) * dilate(objects, 1.5)
    return p, noise, threshold


def _first_guess(density: Array) -> Array:
    """Objects by one threshold, placed well above the background so that a slope in the salt is not taken for them."""
    sample = density[(slice(None, None, 2),) * density.ndim]
    level = otsu(sample)
    return density > max(level, _above(np.minimum(sample[sample <= level].mean(), 1), 0.2))


def _choose_threshold(noise: Noise, smoothing: float | None) -> Threshold:
    """The least smoothing that tells object from background, and a threshold to go with it."""
    a, b, ndim = noise.salt, noise.fill, len(noise.shape)
    information = -np.log(np.sqrt(a * b) + np.sqrt((1 - a) * (1 - b)))  # Bhattacharyya's distance, for one pixel.
    needed = np.clip((6 / max(np.median(information), 1e-4)) ** (1 / ndim) / _ROOT, 0.71, 2.8 ** (2 / ndim))
    sigma = float(needed if smoothing is None else smoothing)
    # Half-way between the two, unless salt stays below something lower: 2.8 of its standard deviations.
    crossover = np.minimum((a + b) / 2, _above(a, 1.4 / max(_ROOT * sigma, 1) ** (ndim / 2)))
    return Threshold(sigma, crossover, (crossover - a) / 2)


def _excess(density: Array, noise: Noise, threshold: Threshold) -> Array:
    """How far the smoothed mask, `density`, lies above the level of the objects' outlines."""
    salt = noise.at_pixels(noise.salt)
    # Half of the nearby peak, where that is higher, keeps thin and unexpectedly dense objects from swelling.
    share = 0.5 if density.ndim == 2 else 0.45  # Noise lifts the peak more where it has more neighbours.
    peak = local_maximum((density * 255 + 0.5).astype(np.uint8), 3) / np.float32(255)  # Bytes compare much faster.
    return density - np.maximum(noise.at_pixels(threshold.crossover), salt + share * (peak - salt))


def _significant(peaks: dict[float, Array], stretch: Array, noise: Noise, bar: float) -> Array:
    """Where some window scores above `bar`, at the resolution of `peaks`."""
    a, ndim = noise.salt, noise.salt.ndim
    salt = noise.at_pixels(a, 2)
    found = np.zeros(salt.shape, bool)
    for sigma, density in peaks.items():
        pixels = (_ROOT * sigma) ** ndim
        needed = bar - 0.3 + 1.25 * np.log2(100 / pixels)  # Small windows have more places to be.
        level = np.full_like(a, np.inf)
        # A window's score is linear in its density. The object may be as dense as expected, or fainter, or denser.
        for b, doubt in ((noise.fill, 0), ((a + noise.fill) / 2, 1.25), ((1 + noise.fill) / 2, 1.5)):
            miss = np.log((1 - a) / (1 - b))
            level = np.minimum(level, ((needed + doubt) / pixels + miss) / (np.log(b / a) + miss))
        rise = noise.at_pixels(level - a, 2)
        for axis, length in enumerate(salt.shape):  # Mirrored at the frame, a window counts some pixels twice.
            inset = (length - abs(2 * np.arange(length) + 1 - length)) / (sigma * stretch[axis])
            rise.swapaxes(axis, -1)[...] *= np.sqrt(1 + np.exp(-(inset**2))).astype(np.float32)
        found |= density > salt + rise
    return found


def _regions_at(found: Array, dense: Array) -> tuple[Array, int]:
    """The parts of `dense` that hold a place that was `found`, as far as they stay near one; and their number."""
    places, near = (enlarge(cells, dense.shape, 2) for cells in (found, dilate(found, 1.5)))
    regions, count = label_components(dense)
    kept = np.bincount(regions[places & dense], minlength=count + 1) > 0
    return kept.take(regions) & near, int(kept.sum())


def _above(share: Array, angle: Array | float) -> Array:
    """`share` raised by `angle` on the arcsine scale, on which the mean of n pixels always varies by 1 / (2√n)."""
    return np.sin(np.minimum(np.arcsin(np.sqrt(share)) + angle, np.pi / 2)) ** 2
