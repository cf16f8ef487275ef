"""The moments of the distance to a weighted set of points: a sweep where they are dense, tiles everywhere else."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from limner.arrays import Array
from limner.distance.ranking import Rule
from limner.distance.sweep import sweep
from limner.distance.tiles import TileSearch
from limner.grid.components import neighbour_windows
from limner.steps import Progress, Steps


def distance_moments(values: Array, spacing: tuple[float, ...], rule: Rule, *, spread: bool) -> Steps[Array]:
    """The mean distance at each pixel, and with `spread` its variance, stacked on a first axis as float64."""
    values = np.ascontiguousarray(values, np.float64)
    result = np.zeros((1 + spread, *values.shape))
    support = values.astype(np.float32) != rule.neutral
    if not support.any():
        result[0] = rule.d_max
        return result
    wanted = rule.combine(1.0, values) > rule.floor
    # A certain point amid certain points is never reached: one of its neighbours is nearer, and ends the walk.
    exposed = wanted.copy()
    for here, there in neighbour_windows(values.ndim):
        exposed[here] |= wanted[there]
        exposed[there] |= wanted[here]

    def tiles() -> Iterator[int]:
        if wanted.any():
            yield from TileSearch(result, wanted, spacing, rule).run(values, support & exposed)

    total, done = max(np.count_nonzero(wanted), 1), 0
    for finished in chain(sweep(result, wanted, values, support & exposed, spacing, rule), tiles()):
        done += finished
        yield Progress("Distances", done / total)
    np.minimum(result[0], rule.d_max, out=result[0])
    np.maximum(result[1:], 0, out=result[1:])
    return result
