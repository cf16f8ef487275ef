"""Random textures, cut from a bank so that they cost almost nothing, and two ways to draw a number."""

from functools import cache

import numpy as np
from scipy import ndimage

from limner.arrays import Array

SIDE = 176  # Of a field, in pixels.
_BANK_SIDE = 640
Rng = np.random.Generator


def log_uniform(rng: Rng, low: float, high: float) -> float:
    """A number whose logarithm is uniform."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def chance(rng: Rng, probability: float) -> bool:
    """True with this probability."""
    return rng.random() < probability


def texture(rng: Rng, scale: float, fibrous: bool = False) -> Array:
    """A field of unit variance: white noise blurred by about `scale` pixels, or wavy fibres of that width."""
    step = int(np.clip(round(2 * np.log2(max(scale, 1e-3))), -4, 12))
    bank = _bank(step, int(rng.integers(1, 5)) if fibrous else 0)
    top, left = rng.integers(_BANK_SIDE - SIDE, size=2)
    return np.rot90(bank[top : top + SIDE, left : left + SIDE], int(rng.integers(4))) * np.float32(rng.choice([-1, 1]))


def blur(image: Array, sigma: float) -> Array:
    """Gaussian blur of the last two axes."""
    return ndimage.gaussian_filter(image, min(sigma, 12), truncate=2.5, axes=(-2, -1))


@cache
def _bank(step: int, direction: int) -> Array:
    rng, scale = np.random.default_rng([step + 4, direction]), 2 ** (step / 2)

    def smooth(sigma: float | tuple[float, float]) -> Array:
        spectrum = np.fft.fft2(rng.normal(size=(_BANK_SIDE, _BANK_SIDE)))
        field = np.fft.ifft2(ndimage.fourier_gaussian(spectrum, sigma)).real
        return (field / field.std()).astype(np.float32)

    if not direction:
        return smooth(scale)
    rows, cols = np.indices((_BANK_SIDE, _BANK_SIDE))
    bent = rows + 0.25 * (direction - 1) * cols + 8 * smooth(20), cols + 8 * smooth(20)
    return ndimage.map_coordinates(smooth((scale, scale * (2 + 2 * direction))), bent, order=1, mode="grid-wrap")
