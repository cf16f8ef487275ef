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
from limner.steps import Progress, Steps, part

_ROOT = 2 * np.pi**0.5  # A Gaussian averages (_ROOT · sigma)ⁿ pixels.
_WINDOWS = {2: (2**0.5, 2.0, 2**1.5, 4.0), 3: (1.0, 2**0.5, 2.0)}  # The sigmas of the windows that seek objects.


@dataclass(frozen=True)
class Threshold:
    """For each block: the Gaussian's `sigma`, and the soft threshold's `crossover` and `width`."""

    sigma: Array
    crossover: Array
    width: Array


class Blurs:
    """A mask under Gaussians of several widths, each made when first needed."""

    def __init__(self, mask: Array, spacing: tuple[float, ...]) -> None:
        self.mask = mask
        self.stretch = np.exp(np.log(spacing).mean()) / spacing  # Round in space, over the same number of pixels.
        self._made: dict[float, Array] = {}
        self._peaks: dict[float, Array] = {}

    def at(self, sigma: float) -> Array:
        if sigma not in self._made:
            self._made[sigma] = quick_blur(self.mask, sigma * self.stretch)
        return self._made[sigma]

    def peaks(self, sigma: float) -> Array:
        """The highest value of that blur in each block two pixels wide."""
        if sigma not in self._peaks:
            self._peaks[sigma] = block_maxima(self.at(sigma), 2)
        return self._peaks[sigma]

    def blend(self, sigma: Array, noise: Noise) -> Steps[Array]:
        """The blur whose width follows `sigma`, one value a block, mixed from widths half an octave apart."""
        if sigma.min() == sigma.max():
            return self.at(float(sigma.max()))
        rung = 2 * np.log2(sigma)
        low, high = int(np.floor(rung.min())), int(np.ceil(rung.max()))
        rung, result = noise.at_pixels(rung), self.at(2 ** (low / 2)).copy()
        for k in range(low, high):
            yield Progress("Finding objects", 0)
            result += np.clip(rung - k, 0, 1) * (self.at(2 ** ((k + 1) / 2)) - self.at(2 ** (k / 2)))
        return result


def smooth_coverage(
    mask: Array, spacing: tuple[float, ...], salt: float | None, pepper: float | None, smoothing: float | None
) -> Steps[tuple[Array, Noise, Threshold]]:
    """The coverage of the dense regions of `mask`, with the noise and the threshold that gave it."""
    blurs = Blurs(mask, spacing)
    objects = _first_guess(blurs)
    expected = label_components(objects)[1]
    for start in (0.1, 0.55):  # The noise is measured around the objects, and the objects are found given the noise.
        yield Progress("Measuring noise", start)
        noise = measure_noise(mask, objects, salt, pepper)
        threshold = _choose_threshold(noise, smoothing)
        finding = _dense_regions(blurs, noise, threshold, expected)
        objects, expected, excess = yield from part(finding, start, start + 0.45)
    yield Progress("Outlining", 1)
    p = np.clip(0.5 + excess / noise.at_pixels(threshold.width), 0, 1) * dilate(objects, 1.5)
    p[objects & (excess <= 0)] = 0.6
    return p, noise, threshold


def _first_guess(blurs: Blurs) -> Array:
    """Objects by one threshold, placed well above the background so that a slope in the salt is not taken for them."""
    density = blurs.at(_WINDOWS[blurs.mask.ndim][-1])
    sample = density[(slice(None, None, 2),) * density.ndim]
    level = otsu(sample)
    return density > max(level, _above(np.minimum(sample[sample <= level].mean(), 1), 0.2))


def _choose_threshold(noise: Noise, smoothing: float | None) -> Threshold:
    """The least smoothing that tells object from background, and a threshold to go with it."""
    a, b, ndim = noise.salt, noise.fill, len(noise.shape)
    information = -np.log(np.sqrt(a * b) + np.sqrt((1 - a) * (1 - b)))  # Bhattacharyya's distance, for one pixel.
    sigma = np.clip((6 / np.maximum(information, 1e-4)) ** (1 / ndim) / _ROOT, 0.71, 2.8 ** (2 / ndim))
    if smoothing is not None:
        sigma[:] = smoothing
    # Half-way between the two, unless salt stays below something lower: 2.8 of its standard deviations.
    crossover = np.minimum((a + b) / 2, _above(a, 1.4 / np.maximum(_ROOT * sigma, 1) ** (ndim / 2)))
    return Threshold(sigma, crossover, (crossover - a) / 2)


def _dense_regions(blurs: Blurs, noise: Noise, threshold: Threshold, expected: int) -> Steps[tuple[Array, int, Array]]:
    """The objects, their number (about `expected`), and the smoothed mask's excess over their outlines' level."""
    density = yield from blurs.blend(threshold.sigma, noise)
    salt = noise.at_pixels(noise.salt)
    # Half of the nearby peak, where that is higher, keeps thin and unexpectedly dense objects from swelling.
    share = 0.5 if density.ndim == 2 else 0.45  # Noise lifts the peak more where it has more neighbours.
    peak = local_maximum((density * 255 + 0.5).astype(np.uint8), 3) / np.float32(255)  # Bytes compare much faster.
    level = np.maximum(noise.at_pixels(threshold.crossover), salt + share * (peak - salt))
    # The prior odds against an object at any one place. Where objects are few, a false one also does more harm.
    bar = float(1.5 * np.log((density.size + 1600) / (1 + expected)) - 2.3)
    cores, zone = yield from _cores(blurs, noise, bar)
    if not zone.any() and noise.salt.mean() > 0.02:  # A mask this noisy is likelier to hide something than nothing.
        cores, zone = yield from _cores(blurs, noise, bar - 4)
    yield Progress("Finding objects", 0.9)
    cores, zone = (enlarge(cells, density.shape, 2) for cells in (cores, dilate(zone, 1.5)))
    dense = density > level
    regions, count = label_components(dense)
    kept = np.bincount(regions[cores & dense], minlength=count + 1) > 0
    return kept.take(regions) & zone, int(kept.sum()), density - level


def _cores(blurs: Blurs, noise: Noise, bar: float) -> Steps[tuple[Array, Array]]:
    """Where a window scores above `bar`: less the fringes that wide windows see around narrow finds, and with them.

    Both are at half the resolution.
    """
    a, ndim = noise.salt, noise.salt.ndim
    salt = noise.at_pixels(a, 2)
    cores, zone = np.zeros((2, *salt.shape), bool)
    for done, sigma in enumerate(_WINDOWS[ndim]):
        yield Progress("Finding objects", 0.2 + done / 6)
        pixels = (_ROOT * sigma) ** ndim
        needed = bar - 0.3 + 1.25 * np.log2(100 / pixels)  # Small windows have more places to be.
        level = np.full_like(a, np.inf)
        # A window's score is linear in its density. The object may be as dense as expected, or fainter, or denser.
        for b, doubt in ((noise.fill, 0), ((a + noise.fill) / 2, 1.25), ((1 + noise.fill) / 2, 1.5)):
            miss = np.log((1 - a) / (1 - b))
            level = np.minimum(level, ((needed + doubt) / pixels + miss) / (np.log(b / a) + miss))
        rise = noise.at_pixels(level - a, 2)
        for axis, length in enumerate(salt.shape):  # Mirrored at the frame, a window counts some pixels twice.
            inset = (length - abs(2 * np.arange(length) + 1 - length)) / (sigma * blurs.stretch[axis])
            rise.swapaxes(axis, -1)[...] *= np.sqrt(1 + np.exp(-(inset**2))).astype(np.float32)
        found = blurs.peaks(sigma) > salt + rise
        cores |= found & ~dilate(zone, sigma - 0.25) if done else found
        zone |= found
    return cores, zone


def _above(share: Array, angle: Array | float) -> Array:
    """`share` raised by `angle` on the arcsine scale, on which the mean of n pixels always varies by 1 / (2√n)."""
    return np.sin(np.minimum(np.arcsin(np.sqrt(share)) + angle, np.pi / 2)) ** 2
