"""Structures one pixel wide, which smoothing erases but which are too long to be noise."""

import numpy as np

from limner.arrays import Array
from limner.grid.components import label_components


def long_chains(stray: Array, rate: Array) -> Array:
    """The pixels of `stray` in chains that noise at `rate` would not make, whether whole or with one-pixel gaps."""
    at, ndim = np.flatnonzero(stray), stray.ndim
    chance, chains = rate.ravel()[at], np.zeros(stray.shape, bool)
    linked = stray.copy()
    for neighbours in (3**ndim - 1, 5**ndim - 1):
        # Each pixel is a surprise, less the freedom that a chain has in where to put it.
        surprise = -np.log(1.3 * neighbours * chance)
        if not (surprise > 0.3).any():
            break
        part = label_components(linked, connectivity=ndim)[0].ravel()[at]
        long = (np.bincount(part, surprise) > np.log(stray.size) + 2) & (np.bincount(part) > 2)
        chains.ravel()[at[long[part]]] = True
        for axis in range(ndim):
            view = linked.swapaxes(0, axis)
            view[1:] |= view[:-1].copy()
    return chains
