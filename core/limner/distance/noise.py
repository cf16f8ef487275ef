"""The noise in a mask: how often background pixels are set (salt) and object pixels cleared (pepper), place by place."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.filters import gaussian, window_sum
from limner.grid.morphology import dilate, erode
from limner.grid.resample import enlarge, shrink

P = dict(
    sa=2.0,
    sb=3.0,
    gap=0.15,
    pb=0.01,
    z=6.0,
    top=2.8,
    zt=3.5,
    per=0.4,
    c=1.0,
    mid=0.5,
    soft=0.5,
    beta=8.0,
    lo=0.7,
    rounds=3,
    reach=4.0,
    near=4.0,
    ref=1.0,
)


@dataclass(frozen=True)
class Noise:
    """The share of set pixels in the background (`salt`) and in objects (`fill`), for each block of the image."""

    salt: Array
    fill: Array
    shape: tuple[int, ...]

    def at_pixels(self, field: Array) -> Array:
        """A `field` of one value a block, interpolated to every pixel."""
        return enlarge(field, self.shape, _block(len(self.shape)), order=1)


def measure_noise(mask: Array, objects: Array, salt: float | None, pepper: float | None) -> Noise:
    """The noise in `mask` if `objects` is the truth, away from its doubtful outline. Given rates are taken as they are."""
    inner, outer = erode(objects), ~dilate(objects)
    background = _local_share(mask, outer, P["sa"], 0.002, 0)
    fill = _local_share(mask, inner if inner.any() else objects, P["sb"], P["pb"], 1)
    least = 0.5 / (mask.size + 1000)
    if salt is not None:
        background[:] = salt
    background = np.clip(background, least, 0.8)
    fill = (
        np.maximum(fill, background + P["gap"] * np.minimum(4 * np.sqrt(background), 1))
        if pepper is None
        else np.full_like(fill, 1 - pepper)
    )
    return Noise(background, np.clip(fill, background + 0.01, 1 - max(least, 1e-6)), mask.shape)


def is_clean(mask: Array) -> bool:
    """Whether `mask` shows no speckle: no lone pixels and no pinholes, but for the few that line drawings have."""
    around = np.pad(mask, 1, "edge").view(np.uint8)
    alone = np.pad(mask, 1).view(np.uint8)
    for axis in range(mask.ndim):
        around, alone = window_sum(around, 3, axis), window_sum(alone, 3, axis)
    full = 3**mask.ndim
    lone, pinholes = np.count_nonzero(mask & (alone == 1)), np.count_nonzero(~mask & (around == full - 1))
    area = np.count_nonzero(mask)
    solid = np.count_nonzero(around == full) > area / 4
    return bool(lone <= (0 if solid else 3) and pinholes <= 3 + area / 2000)


def _block(ndim: int) -> int:
    return 8 if ndim == 2 else 4


def _local_share(mask: Array, region: Array, sigma: float, pull: float, default: float) -> Array:
    """The share of `region` that is set, around each block. Where little of it is near, the overall share prevails."""
    hits, trials = (shrink(part, _block(mask.ndim)) for part in (mask & region, region))
    overall = hits.sum() / trials.sum() if trials.any() else default
    return (gaussian(hits, sigma, 3) + pull * overall) / (gaussian(trials, sigma, 3) + pull)
