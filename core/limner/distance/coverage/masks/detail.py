"""What smoothing loses: corners, chains and cracks one pixel wide, and faint straight lines."""

import numpy as np

from limner.arrays import Array
from limner.distance.coverage.masks.noise import Noise, measure_salt
from limner.distance.coverage.masks.outlines import redraw_outline
from limner.distance.coverage.masks.streaks import draw_segments, likely_lines
from limner.grid.components import label_components
from limner.grid.morphology import dilate
from limner.steps import Progress, Steps, part


def restore_detail(p: Array, mask: Array, noise: Noise, given_salt: float | None) -> Steps[Array]:
    """The coverage `p` of `mask`, with its detail put back."""
    p = yield from part(redraw_outline(p, noise.evidence(mask, noise.salt, noise.fill)), 0, 0.4)
    yield Progress("Outlining", 0.4)
    objects = p > 0.5
    p[_long_chains(mask & ~objects, noise.salt, noise)] = 1
    yield Progress("Outlining", 0.5)
    p[_long_chains(objects & ~mask, 1 - noise.fill, noise)] = 0
    if mask.ndim == 2:
        p[(yield from part(_faint_lines(mask, p > 0.5, noise, given_salt), 0.6, 1))] = 1
    return p


def _faint_lines(mask: Array, objects: Array, noise: Noise, given_salt: float | None) -> Steps[Array]:
    known, bar = dilate(objects, 2), float(np.log(mask.size))

    def evidence(salt: Array) -> Array:
        ratio = noise.evidence(mask, salt, np.clip(noise.fill, salt + 0.05, np.minimum(salt + 0.2, 0.99)))
        ratio[known] = 0.02  # A line that continues an object is a little likelier than a new one.
        return ratio

    first = evidence(noise.salt)
    lines = yield from part(likely_lines(first, bar - 1), 0, 0.6)
    suspects = yield from part(draw_segments(lines, first, bar - 1), 0.6, 0.8)
    if not suspects.any():
        return suspects
    # A line inflates the salt, so each is judged again by the salt beside it.
    salt = 1.05 * measure_salt(mask, objects | dilate(suspects), given_salt)
    return (yield from part(draw_segments(lines, evidence(salt), bar + 5.5), 0.8, 1))


def _long_chains(stray: Array, rate: Array, noise: Noise) -> Array:
    """The pixels of `stray` in chains that noise at `rate` would not make, whether whole or with one-pixel gaps."""
    at, ndim = np.flatnonzero(stray), stray.ndim
    chance, chains = noise.at_pixels(rate).ravel()[at], np.zeros(stray.shape, bool)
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
