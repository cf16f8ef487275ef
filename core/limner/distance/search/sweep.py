"""Nearest points for pixels close to dense support, by reading their neighbours in order of distance, with no sort."""

from collections.abc import Generator, Iterator
from itertools import pairwise

import numpy as np

from limner.arrays import Array
from limner.distance.search.ranking import Rule

_STRIP = 1 << 17  # Pixels swept together.
# Costs under WebAssembly, where reading one neighbour of one pixel costs 1: of closing a shell for a pixel; and in the
# tile search, of each point that a pixel needs, and of any point.
_SHELL_COST, _PAIR_COST, _POINT_COST = 4, 25, 200


def sweep(
    result: Array, wanted: Array, values: Array, support: Array, spacing: tuple[float, ...], rule: Rule
) -> Generator[int, None, float]:
    """Fill `result` (moments, *shape) and clear `wanted` for as long as that is cheaper than the tile search.

    After each piece of work it yields the number of pixels that it finished. It returns the furthest that it looked.
    """
    height, furthest = max(_STRIP * len(values) // values.size, 1), 0.0
    for top in range(0, len(values), height):
        rows = slice(top, top + height)
        pixels = np.flatnonzero(wanted[rows]) + top * values[0].size
        credit = allowance = _POINT_COST * int(np.count_nonzero(support[rows]))
        if not 0 < _PAIR_COST * len(pixels) < allowance:
            continue
        # The rule is applied in float64, as thousands of values near 1 may be multiplied.
        left, sums, reached = np.ones(len(pixels)), np.zeros((len(result), len(pixels))), 0.0
        excess, room = left - rule.floor, None
        for distance, shifts, reach in _shells(values.shape, spacing, rule.d_max):
            for power, total in enumerate(sums, 1):
                total += excess * (distance**power - reached**power)
            if reach != room:
                near, at, strides = _surroundings(values, rows, pixels, room := reach, rule.neutral)
            for offset in ((shifts + reach) @ strides).tolist():
                rule.combine(left, near[offset:].take(at, mode="clip"), out=left)
            before, reached, live = excess, distance, (left > rule.floor) & (distance < rule.d_max)
            excess = (left - rule.floor) * live
            earned = _PAIR_COST * int(np.count_nonzero(excess != before)) - (len(shifts) + _SHELL_COST) * len(left)
            credit, unfinished, finished = min(credit + earned, allowance), np.count_nonzero(live), 0
            if credit < 0 or unfinished < 0.7 * len(live):
                kept, done = np.flatnonzero(live), np.flatnonzero(~live)
                moments = sums.take(done, 1) / (1 - rule.floor)
                moments[1:] -= moments[0] ** 2
                result.reshape(len(result), -1)[:, pixels[done]], finished = moments, len(done)
                wanted.put(pixels[done], False)
                pixels, at, left, excess, sums = (each.take(kept, -1) for each in (pixels, at, left, excess, sums))
            yield finished
            if credit < 0 or not unfinished:
                break
        furthest = max(furthest, reached)
    return furthest


def _shells(
    shape: tuple[int, ...], spacing: tuple[float, ...], d_max: float
) -> Iterator[tuple[float, Array, list[int]]]:
    """Each distance below `d_max`, ascending, with the shifts of that length and a bound on them; then `d_max`."""
    inner, outer = 0.0, 6 * min(spacing)
    while True:
        reach = [min(int(outer / step), length - 1) for step, length in zip(spacing, shape, strict=True)]
        shifts = np.indices([2 * r + 1 for r in reach]).reshape(len(shape), -1).T - reach
        lengths = np.sqrt(((shifts * spacing) ** 2).sum(1))
        band = np.flatnonzero((lengths >= inner) & (lengths < min(outer, d_max)))
        band = band[np.argsort(lengths[band])]
        for start, stop in pairwise([*np.unique(lengths[band], return_index=True)[1], len(band)]):
            yield float(lengths[band[start]]), shifts[band[start:stop]], reach
        if outer >= d_max:
            yield d_max, shifts[:0], reach
            return
        inner, outer = outer, 1.5 * outer


def _surroundings(
    values: Array, rows: slice, pixels: Array, reach: list[int], fill: float
) -> tuple[Array, Array, Array]:
    """The flat `values` within `reach` of `rows`, the place there of each pixel less `reach`, and the axes' strides."""
    above = min(rows.start, reach[0])
    margins = [(reach[0] - above, reach[0]), *((r, r) for r in reach[1:])]
    near = np.pad(values[rows.start - above : rows.stop + reach[0]], margins, constant_values=fill)
    first, *others = np.unravel_index(pixels, values.shape)
    places = np.ravel_multi_index((first - rows.start, *others), near.shape)
    return near.ravel(), places, np.array(near.strides) // near.itemsize
