"""Nearest points for pixels amid dense support, by shifting the whole image in order of distance. It needs no sort."""

from collections.abc import Generator, Iterator
from itertools import pairwise

import numpy as np

from limner.arrays import Array
from limner.distance.search.ranking import Rule

_STRIP = 1 << 16  # Pixels swept together.
# What the tile search costs, in sweeps of one pixel by one shell: for each point that a pixel needs; for any point.
_PAIR_COST, _POINT_COST = 4, 100


def sweep(
    result: Array, wanted: Array, values: Array, support: Array, spacing: tuple[float, ...], rule: Rule
) -> Generator[int, None, float]:
    """Fill `result` (moments, *shape) and clear `wanted` for as long as that is cheaper than the tile search.

    After each piece of work it yields the number of pixels that it finished. It returns the furthest that it looked.
    """
    height, floor = max(_STRIP * len(values) // values.size, 1), rule.floor
    furthest = 0.0
    for top in range(0, len(values), height):
        pending = wanted[top : top + height]
        density = np.count_nonzero(support[top : top + height]) / pending.size
        if not pending.any() or density < 0.12:
            continue
        # The rule is applied in float64, as thousands of values near 1 may be multiplied.
        left, sums = np.ones(pending.shape), np.zeros((len(result), *pending.shape))
        excess, reached, credit, work = pending * (1.0 - floor), 0.0, 2.0, 0
        for distance, shifts in _shells(values.shape, spacing, rule.d_max):
            for power, total in enumerate(sums, 1):
                total += excess * (distance**power - reached**power)
            if not shifts:
                excess[:] = 0
                break
            for shift in shifts:
                here, there = _overlap(values.shape, pending.shape, (shift[0] + top, *shift[1:]))
                rule.combine(left[here], values[there], out=left[here])
            before, reached = excess, distance
            excess = left - floor
            excess *= pending & (excess > 0)
            credit = min(credit + _PAIR_COST * np.count_nonzero(excess != before) / left.size - 1, 16)
            unfinished = np.count_nonzero(excess > 0) / left.size
            # With few pixels to go, it is worth sweeping on in the hope of needing no tiles at all.
            if not unfinished or credit < (-_POINT_COST * density if unfinished < 0.1 else 0):
                break
            if (work := work + len(shifts) + 8) > 200:
                work = 0
                yield 0
        finished = pending & (excess == 0)
        sums /= 1 - rule.floor
        sums[1:] -= sums[0] ** 2
        np.copyto(result[:, top : top + height], sums, where=finished)
        pending &= ~finished
        furthest = max(furthest, distance)
        yield int(np.count_nonzero(finished))
    return furthest


def _shells(
    shape: tuple[int, ...], spacing: tuple[float, ...], d_max: float
) -> Iterator[tuple[float, list[list[int]]]]:
    """Each distance below `d_max` with the shifts of that length, ascending; then `d_max` itself, with none."""
    inner, outer = 0.0, 4 * min(spacing)
    while inner < d_max:
        reach = [min(int(outer / step), length - 1) for step, length in zip(spacing, shape, strict=True)]
        shifts = np.indices([2 * r + 1 for r in reach]).reshape(len(shape), -1).T - reach
        lengths = np.sqrt(((shifts * spacing) ** 2).sum(1))
        band = np.flatnonzero((lengths >= inner) & (lengths < min(outer, d_max)))
        band = band[np.argsort(lengths[band])]
        for start, stop in pairwise([*np.unique(lengths[band], return_index=True)[1], len(band)]):
            yield float(lengths[band[start]]), shifts[band[start:stop]].tolist()
        inner, outer = outer, 1.5 * outer
    yield d_max, []


def _overlap(shape: tuple[int, ...], strip: tuple[int, ...], shift: tuple[int, ...]) -> tuple[tuple[slice, ...], ...]:
    """The slices of the strip and of the image that coincide when the strip's corner is put at `shift`."""
    here, there = [], []
    for length, width, s in zip(shape, strip, shift, strict=True):
        start = max(0, -s)
        stop = max(min(width, length - s), start)
        here.append(slice(start, stop))
        there.append(slice(start + s, stop + s))
    return tuple(here), tuple(there)
