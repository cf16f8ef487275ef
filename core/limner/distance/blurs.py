"""Gaussian blurs of a mask, whose width may change from place to place."""

import numpy as np

from limner.arrays import Array
from limner.distance.noise import Noise
from limner.grid.filters import gaussian
from limner.grid.resample import block_maxima, enlarge, shrink
from limner.steps import Progress, Steps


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


def quick_blur(array: Array, sigmas: Array) -> Array:
    """Nearly a Gaussian blur, with one sigma an axis. A wide one is made on a reduced copy."""
    factors = np.maximum(sigmas / 1.4, 1).astype(int)
    if (factors == 1).all():
        return gaussian(array, sigmas.tolist(), 3)
    left = np.sqrt((sigmas / factors) ** 2 - (factors > 1) / 4)  # Shrinking and enlarging do some of the blurring.
    return enlarge(gaussian(shrink(array, factors.tolist()), left.tolist(), 3), array.shape, factors.tolist(), order=1)
