"""What smoothing loses: corners, chains and cracks one pixel wide, and faint straight lines."""

import numpy as np

from limner.arrays import Array
from limner.distance.noise import Noise, measure_noise
from limner.distance.streaks import faint_lines
from limner.grid.components import label_components
from limner.grid.filters import gaussian
from limner.grid.morphology import dilate
from limner.steps import Progress, Steps, part


def restore_detail(p: Array, mask: Array, noise: Noise, given_salt: float | None) -> Steps[Array]:
    """The coverage `p` of `mask`, with its detail put back."""
    evidence = noise.evidence(mask, noise.salt, noise.fill)
    for done in range(2):  # Along the outline, each pixel's own value is weighed against its neighbours' vote.
        yield Progress("Outlining", done / 5)
        vote = gaussian(p, 1, 2.5)
        p = np.clip(0.5 + evidence / 4 + 4 * (vote - 0.5), 0, 1) * (vote > 0.15)
        p[vote > 0.85] = 1
    yield Progress("Outlining", 0.4)
    objects = p > 0.5
    p[_long_chains(mask & ~objects, noise.at_pixels(noise.salt))] = 1
    p[_long_chains(objects & ~mask, noise.at_pixels(1 - noise.fill))] = 0
    if mask.ndim == 2:
        yield Progress("Outlining", 0.5)
        found, bar = p > 0.5, np.log(mask.size)
        suspects = yield from part(_lines(mask, found, noise.salt, noise, bar - 1), 0.5, 0.7)
        if suspects.any():  # A line inflates the salt, so each is judged again by the salt beside it.
            salt = 1.05 * measure_noise(mask, found | dilate(suspects), given_salt, None).salt
            p[(yield from part(_lines(mask, found, salt, noise, bar + 5.5), 0.8, 1))] = 1
    return p


def _lines(mask: Array, found: Array, salt: Array, noise: Noise, bar: float) -> Steps[Array]:
    evidence = noise.evidence(mask, salt, np.clip(noise.fill, salt + 0.05, np.minimum(salt + 0.2, 0.99)))
    evidence[dilate(found, 2)] = 0.02  # A line that continues an object is a little likelier than a new one.
    return (yield from faint_lines(evidence, bar))


def _long_chains(stray: Array, rate: Array) -> Array:
    """The pixels of `stray` in chains that noise at `rate` would not make, whether whole or with one-pixel gaps."""
    at, ndim = np.flatnonzero(stray), stray.ndim
    chance, chains = rate.ravel()[at], np.zeros(stray.shape, bool)
    linked = stray.copy()
    for neighbours in (3**ndim - 1, 5**ndim - 1):
        # Each pixel is a surprise, less the freedom that a chain has in where to put it.
        surprise = -np.log(1.3 * neighbours * chance)
        if not (surprise > 0.3).any():
            break
        chain = label_components(linked, connectivity=ndim)[0].ravel()[at]
        long = (np.bincount(chain, surprise) > np.log(stray.size) + 2) & (np.bincount(chain) > 2)
        chains.ravel()[at[long[chain]]] = True
        for axis in range(ndim):
            view = linked.swapaxes(0, axis)
            view[1:] |= view[:-1].copy()
    return chains
