"""The moments of the distance to a weighted set of points: a sweep where they are dense, tiles everywhere else."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from limner.arrays import Array
from limner.distance.search.ranking import Rule
from limner.distance.search.sweep import sweep
from limner.distance.search.tiles import TileSearch
from limner.grid.morphology import dilate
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
    total, done = max(int(wanted.sum()), 1), 0
    unit = max(spacing)  # The search squares distances in float32, so it is kept clear of the users' units.
    steps, scaled = tuple(step / unit for step in spacing), replace(rule, d_max=rule.d_max / unit)
    for finished in _search(result, wanted, values, support, steps, scaled):
        done += finished
        yield Progress("Distances", done / total)
    result[0] *= unit
    result[1:] *= unit**2
    np.minimum(result[0], rule.d_max, out=result[0])
    np.maximum(result[1:], 0, out=result[1:])
    return result


def _search(
    result: Array, wanted: Array, values: Array, support: Array, spacing: tuple[float, ...], rule: Rule
) -> Iterator[int]:
    # A certain point amid certain points is never reached: one of its neighbours is nearer, and ends the walk.
    support = support & dilate(wanted)
    yield 0
    furthest = yield from sweep(result, wanted, values, support, spacing, rule)
    if wanted.any():
        if furthest:  # Likewise, a point deep among finished pixels is hidden by the points that finished them.
            support &= dilate(wanted, furthest + math.hypot(*spacing), spacing=spacing)
        yield from TileSearch(result, wanted, spacing, rule).run(values, support)
