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

    def shares(self, values: Array) -> Array:
        """The part of a walk that each point completes: it has ended once these add up to 1."""
        if self.combine is np.multiply:
            return np.log(np.maximum(values, self.floor / 2)) / np.log(self.floor)
        return values / (1 - self.floor)


def unpair(pairs: Array) -> tuple[Array, Array]:
    """Two float32 views of int64 `pairs`: the non-negative keys by which they sort, and the values that go along."""
    both = pairs[..., None].view(np.float32)
    return both[..., 1], both[..., 0]


def sort_columns(array: Array) -> Array:
    """`array` with each column ascending. The original is overwritten."""
    if array.shape[1] < _WIDE:
        return np.sort(array, 0)
    rows, spare = list(np.ascontiguousarray(array)), np.empty_like(array[0])
    for low, high in _network(len(rows)):
        a, b = rows[low], rows[high]
        rows[low], spare = np.minimum(a, b, out=spare), a
        np.maximum(a, b, out=b)
    return np.array(rows)


def running(combine: np.ufunc, start: float, values: Array) -> Array:
    """What each column of float32 `values` has made of `start`, after each row."""
    if values.shape[1] < _WIDE:  # Such columns can be thousands long, and rounding would build up.
        stacked = np.vstack([np.full_like(values[0], start), values])
        return combine.accumulate(stacked, dtype=np.float64)[1:].astype(np.float32)
    result, before = np.empty(values.shape, np.float32), np.float32(start)
    for row, out in zip(values, result, strict=True):
        before = combine(before, row, out=out)
    return result


def moments(pairs: Array, rule: Rule, spread: bool) -> Array:
    """The mean distance of each column, and with `spread` the variance, over the mass above the floor.

    `pairs` holds squared distances and values. The sum is by parts: each step outwards adds its length times the mass
    that is still left.
    """
    squared, values = unpair(sort_columns(pairs))
    left = running(rule.combine, 1, values)
    left -= np.float32(rule.floor)
    np.maximum(left.view(np.int32), 0, out=left.view(np.int32))  # As floats, this takes six times as long in a browser.
    distance = np.sqrt(squared)
    if distance[-1].max() > rule.d_max:
        np.minimum(distance, np.float32(rule.d_max), out=distance)
    step = np.empty_like(distance)
    np.subtract(distance[1:], distance[:-1], out=step[:-1])
    np.subtract(np.float32(rule.d_max), distance[-1], out=step[-1])
    step *= left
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
