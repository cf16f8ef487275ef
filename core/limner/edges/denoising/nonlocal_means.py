"""Non-local means (Buades, Coll and Morel, 2005), the paper's baseline."""

from itertools import product

import numpy as np

from limner.arrays import Array
from limner.edges.planes import tiles
from limner.grid.filters import window_sum
from limner.steps import Progress, Steps

_PATCH, _REACH, _WIDTH = 5, 6, 0.6  # A patch's side; how far the search goes; h over σ.
_MARGIN = _REACH + _PATCH // 2
_SHIFTS = [shift for shift in product(range(-_REACH, _REACH + 1), repeat=2) if shift > (0, 0)]


def nonlocal_means(planes: Array, sigma: float) -> Steps[None]:
    """Denoise `planes` in place. A neighbour weighs ``exp(−max(d² − 2σ², 0) / h²)``, d² being per pixel and plane."""
    padded = np.pad(planes, [(0, 0), (_MARGIN, _MARGIN), (_MARGIN, _MARGIN)], "reflect")
    windows = tiles(planes.shape[1:], 130)
    for done, window in enumerate(windows, 1):
        tile = padded[:, *(slice(s.start, s.stop + 2 * _MARGIN) for s in window)] / np.float32(sigma)
        planes[:, *window] = sigma * _average(tile)[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
        yield Progress("Denoising", done / len(windows))


def _average(tile: Array) -> Array:
    """For noise of unit deviation. Rows are laid end to end, so a shift is a slice; only the margin is spoilt."""
    count, _, cols = tile.shape
    flat, centre = tile.reshape(count, -1), _PATCH // 2 * (cols + 1)
    total, weights = flat.copy(), np.ones(flat.shape[1], np.float32)
    for down, across in _SHIFTS:  # Each weight serves both of its pixels.
        shift = down * cols + across
        difference = flat[:, shift:] - flat[:, :-shift]
        runs = window_sum(np.einsum("cn,cn->n", difference, difference), _PATCH, 0)
        length = len(runs) - (_PATCH - 1) * cols
        excess = sum(runs[row * cols :][:length] for row in range(_PATCH)) / (count * _PATCH**2) - 2
        weight = np.exp((excess + np.abs(excess)) * (-0.5 / _WIDTH**2))
        here, there = slice(centre, centre + length), slice(centre + shift, centre + shift + length)
        for to, source in ((here, there), (there, here)):
            total[:, to] += weight * flat[:, source]
            weights[to] += weight
    return (total / weights).reshape(tile.shape)
