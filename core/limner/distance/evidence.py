"""Tests of whether a part of a mask is more than noise. Scores are log likelihood ratios, less the cost of a shape."""

import numpy as np

from limner.arrays import Array
from limner.distance.noise import P
from limner.grid.components import label_components
from limner.grid.morphology import boundary, dilate


def dense_parts(candidates: Array, mask: Array, salt: Array, fill: Array) -> Array:
    """The connected parts of `candidates` in which `mask` is too dense to be `salt`."""
    parts, count = label_components(candidates)
    at = np.flatnonzero(candidates)
    part = parts.ravel()[at] - 1
    area = np.bincount(part, minlength=count)
    share, a, b, outline = (
        np.bincount(part, values.ravel()[at], count) / area for values in (mask, salt, fill, boundary(candidates))
    )
    b = np.clip((b + share) / 2, a, 1 - 1e-6)
    score = area * (share * np.log(b / a) + (1 - share) * np.log((1 - b) / (1 - a)) - P["per"] * outline)
    bar = P["c"] * np.log(mask.size / 16 + 100)
    kept = np.zeros(mask.shape, bool)
    kept.ravel()[at] = (score > bar)[part]
    if P["near"]:
        near = np.bincount(part, dilate(kept, 2 * P["reach"]).ravel()[at], count) > 0
        kept.ravel()[at] = (score + P["near"] * near > bar)[part]
    return kept


def thin_parts(stray: Array, rate: Array) -> Array:
    """The pixels of `stray` that form chains too long to arise from noise at `rate`, with or without small gaps."""
    at, ndim = np.flatnonzero(stray), stray.ndim
    chance, kept = rate.ravel()[at], np.zeros(len(at), bool)
    for linked, neighbours in ((stray, 3**ndim - 1), (None, 5**ndim - 1)):
        # A set of n linked pixels can take about (e · neighbours / 3)ⁿ shapes.
        surprise = -np.log(chance * (0.9 * neighbours))
        if not (surprise > 0.3).any():
            break
        part = label_components(_thicken(stray) if linked is None else linked, connectivity=ndim)[0].ravel()[at]
        score = np.bincount(part, surprise)
        kept |= ((score > np.log(stray.size) + 1) & (np.bincount(part) > 2))[part]
    chains = np.zeros(stray.shape, bool)
    chains.ravel()[at[kept]] = True
    return chains


def _thicken(mask: Array) -> Array:
    """`mask` grown by one pixel towards the far end of each axis, which closes gaps of one pixel."""
    grown = mask.copy()
    for axis in range(mask.ndim):
        view = grown.swapaxes(0, axis)
        view[1:] |= view[:-1].copy()
    return grown
