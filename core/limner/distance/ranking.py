"""Walking through candidate points in order of distance, for many pixels at once.

Arrays hold one candidate a row and one pixel (or tile) a column, so that every operation runs along a long row.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from limner.arrays import Array

_WIDE = 200  # From this many columns on, one NumPy call a row beats one call that runs down each column.


@dataclass(frozen=True)
class Rule:
    """How points use up a pixel's unit of mass: after a point of value v, ``combine(left, v)`` is left.

    The walk ends when `floor` is left. Distances are capped at `d_max`, where any mass that remains is placed.
    For the stochastic transform `combine` multiplies and v = 1 - p, which is the avoidance functional (eq. 17).
    """

    combine: np.ufunc
    floor: float
    d_max: float

    @property
    def neutral(self) -> float:
        """The value of a point that uses up nothing."""
        return 1.0 if self.combine is np.multiply else 0.0


def pair(key: Array, value: Array) -> Array:
    """Two float32 arrays as one of int64 that sorts by the non-negative `key`, so that sorting needs no indices."""
    pairs = np.empty_like(key, np.int64)
    keys, values = unpair(pairs)
    keys[...], values[...] = key, value
    return pairs


def unpair(pairs: Array) -> tuple[Array, Array]:
    """The keys and values of `pairs`, as views."""
    both = pairs[..., None].view(np.float32)
    return both[..., 1], both[..., 0]


def walk(pairs: Array, rule: Rule) -> tuple[Array, Array]:
    """Each column's keys in ascending order, and the mass left after each. `pairs` is overwritten."""
    if pairs.shape[1] < _WIDE:
        keys, values = unpair(np.sort(pairs, 0))
        left = np.vstack([np.ones_like(values[0]), values])
        return keys, rule.combine.accumulate(left, dtype=np.float64)[1:].astype(np.float32)
    rows, spare = list(np.ascontiguousarray(pairs)), np.empty_like(pairs[0])
    for low, high in _network(len(rows)):
        np.minimum(rows[low], rows[high], out=spare)
        np.maximum(rows[low], rows[high], out=rows[high])
        rows[low], spare = spare, rows[low]
    keys, left = np.empty((2, *pairs.shape), np.float32)
    before = np.ones(pairs.shape[1], np.float32)
    for rank, row in enumerate(rows):
        keys[rank], value = unpair(row)
        before = rule.combine(before, value, out=left[rank])
        if rank % 2 and before.max() <= rule.floor:
            return keys[: rank + 1], left[: rank + 1]
    return keys, left


def moments(squared: Array, left: Array, rule: Rule, spread: bool) -> Array:
    """The mean distance, and with `spread` the variance, over the mass above the floor; from the result of `walk`.

    Summed by parts: each step outwards adds its length times the mass that is still left.
    """
    distance = np.sqrt(squared)
    if distance[-1].max() > rule.d_max:
        np.minimum(distance, np.float32(rule.d_max), out=distance)
    step = np.empty_like(distance)
    np.subtract(distance[1:], distance[:-1], out=step[:-1])
    np.subtract(np.float32(rule.d_max), distance[-1], out=step[-1])
    left -= np.float32(rule.floor)
    step *= np.maximum(left, np.zeros_like(left[0]), out=left)  # A row of zeros is vectorised; a scalar is not.
    beyond = step.sum(0) / np.float32(1 - rule.floor)
    if not spread:
        return (distance[0] + beyond)[None]
    # Measured from the nearest point, the second moment is small, and the variance survives the subtraction.
    offset = distance - distance[0]
    offset[:-1] += offset[1:].copy()
    offset[-1] += np.float32(rule.d_max) - distance[0]
    second = np.einsum("kt,kt->t", step, offset) / np.float32(1 - rule.floor)
    return np.stack([distance[0] + beyond, second - beyond**2])


@cache
def _network(count: int) -> list[tuple[int, int]]:
    """The comparisons of Batcher's merge exchange, which sort any `count` values. WebAssembly's own sort is slow."""
    comparisons = []
    top = p = 1 << max(count - 1, 1).bit_length() - 1
    while p:
        q, r, d = top, 0, p
        while d:
            comparisons += [(i, i + d) for i in range(count - d) if i & p == r]
            d, q, r = q - p, q // 2, p
        p //= 2
    return comparisons
