"""An image as float32 planes of a known scale, and the way back."""

import math
from dataclasses import dataclass

import numpy as np

from limner.arrays import Array, InputError
from limner.edges.patches import tiles
from limner.edges.products import outer_sum, transform

_SIDE = 512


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


@dataclass(frozen=True)
class Planes:
    """Working values, which a denoiser changes in place. The image is ``lowest + span * axesᵀ values``."""

    values: Array
    axes: Array
    lowest: float
    span: float

    @classmethod
    def of(cls, channels: Array, *, decorrelate: bool) -> "Planes":
        """With `decorrelate`, the planes are the principal components of colour, strongest first.

        That gathers most of the picture in one plane, while noise of equal strength in each channel stays as it is.
        """
        values, lowest, span = to_unit_range(channels)
        axes = np.eye(len(values), dtype=np.float32)
        if decorrelate and len(values) > 1:
            pixels = values.reshape(len(values), -1)
            sample = pixels[:, :: pixels.shape[1] // 30_000 | 1].astype(float)
            sample -= sample.mean(1, keepdims=True)
            axes = np.linalg.eigh(outer_sum(sample, sample))[1].T[::-1].astype(np.float32)
            axes[axes.sum(1) < 0] *= -1
            for window in tiles(values.shape[1:], _SIDE):
                values[:, *window] = transform(axes, values[:, *window])
        return cls(values, axes, lowest, span)

    def write(self, channels: Array) -> None:
        """Fill `channels` with the image that the planes now stand for."""
        for window in tiles(channels.shape[1:], _SIDE):
            values = self.values[:, *window]
            mixed = transform(self.axes.T, values) if len(values) > 1 else values
            channels[:, *window] = mixed.astype(float) * self.span + self.lowest
