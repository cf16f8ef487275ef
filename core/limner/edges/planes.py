"""An image as float32 planes of a known scale, and the way back."""

import math

import numpy as np

from limner.arrays import Array, InputError
from limner.edges.noise_level import Noise
from limner.edges.products import outer_sum, transform
from limner.edges.tiling import tiles

_SIDE = 512
_LEVELS = np.linspace(0, 1, 257)


def to_unit_range(channels: Array) -> tuple[Array, float, float]:
    """``(channels − lowest) / span`` as float32 from 0 to 1, with `lowest` and `span` (1 for a constant image)."""
    lowest = float(channels.min())
    span = float(channels.max()) - lowest or 1.0
    if not math.isfinite(span):
        raise InputError("The image's values span more than a float can hold; scale them down first.")
    planes = np.empty(channels.shape, np.float32)
    for window in tiles(channels.shape[1:], _SIDE):
        planes[:, *window] = np.subtract(channels[:, *window], lowest, dtype=float) / span
    return planes, lowest, span


class Planes:
    """Working `values`, which a denoiser changes in place, with a record of how they came from the image."""

    def __init__(self, channels: Array) -> None:
        self.values, self._lowest, self.span = to_unit_range(channels)
        self._curves: dict[int, tuple[Array, Array]] = {}
        self._axes: Array | None = None

    def even_out(self, index: int, noise: Noise) -> None:
        """Bend a channel's scale so that noise that follows brightness is equally strong everywhere (Anscombe)."""
        if noise.line is not None:
            variance = np.maximum(np.polyval(noise.line, _LEVELS), max(noise.line[0] ** 2, 0.01 * noise.sigma**2))
            bent = np.cumsum(noise.sigma / np.sqrt(variance)) / len(_LEVELS)
            self.values[index] = np.interp(self.values[index], _LEVELS, bent)
            # Bending shifts a noisy value's mean by a quarter of the variance's slope, so the way back adds that.
            self._curves[index] = bent, _LEVELS + np.gradient(variance, _LEVELS) / 4

    def decorrelate(self) -> None:
        """Turn the channels into the principal components of colour, strongest first.

        That gathers most of the picture in one plane, while noise of equal strength in each channel stays as it is.
        """
        pixels = self.values.reshape(len(self.values), -1)
        sample = pixels[:, :: pixels.shape[1] // 30_000 | 1].astype(float)
        sample -= sample.mean(1, keepdims=True)
        axes = np.linalg.eigh(outer_sum(sample, sample))[1].T[::-1].astype(np.float32)
        axes[axes.sum(1) < 0] *= -1
        for window in tiles(self.values.shape[1:], _SIDE):
            self.values[:, *window] = transform(axes, self.values[:, *window])
        self._axes = axes

    def write(self, channels: Array) -> None:
        """Fill `channels` with the image that the planes now stand for."""
        for window in tiles(channels.shape[1:], _SIDE):
            values = self.values[:, *window]
            values = (values if self._axes is None else transform(self._axes.T, values)).astype(float)
            for index, curve in self._curves.items():
                values[index] = np.interp(values[index], *curve)
            values *= self.span
            values += self._lowest
            channels[:, *window] = values
