"""The exact Euclidean distance transform, in time linear in the number of pixels.

One axis at a time, each pixel takes the lowest of the parabolas ``cost[y] + (x - y)²`` along its line.
"""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_spacing

_BLOCK = 1 << 16  # Pixels handled at once, so that the working arrays stay in the cache.


def distance_to(mask: ArrayLike, *, spacing: ArrayLike | None = None) -> Array:
    """The distance from each pixel to the nearest true pixel of `mask`, as float64; infinity if there is none."""
    squared, _ = _transform(np.asarray(mask, bool), spacing, track=False)
    return np.sqrt(squared, order="C")


def nearest_index(mask: ArrayLike, *, spacing: ArrayLike | None = None) -> Array:
    """For each pixel, the flat index of the nearest true pixel of `mask`; -1 if there is none.

    ``values.ravel()[nearest_index(mask)]`` spreads the values under the mask over the whole image.
    """
    _, index = _transform(np.asarray(mask, bool), spacing, track=True)
    return np.ascontiguousarray(index)


def _transform(mask: Array, spacing: ArrayLike | None, track: bool) -> tuple[Array, Array]:
    """Squared distances and, if `track` is set, the flat index of each pixel's nearest point."""
    steps = as_spacing(spacing, mask.ndim)
    if not mask.any():
        return np.full(mask.shape, np.inf), np.full(mask.shape, -1, np.intp)
    longest, *others = sorted(range(mask.ndim), key=lambda axis: (-mask.shape[axis], -axis))
    squared, index = (a.swapaxes(longest, -1) for a in _along_lines(mask.swapaxes(longest, -1), steps[longest]))
    if track:
        stride = int(np.prod(mask.shape[longest + 1 :]))
        index = np.arange(mask.size).reshape(mask.shape) + index * stride
    for axis in others:
        turned = np.ascontiguousarray(squared.swapaxes(axis, -1))
        lines = turned.reshape(-1, mask.shape[axis])
        sources = np.ascontiguousarray(index.swapaxes(axis, -1)).reshape(lines.shape) if track else lines
        batch = max(_BLOCK // lines.shape[1], 128)
        for start in range(0, len(lines), batch):
            _lower_envelope(
                lines[start : start + batch], steps[axis], sources[start : start + batch] if track else None
            )
        squared, index = turned.swapaxes(axis, -1), sources.reshape(turned.shape).swapaxes(axis, -1)
    return squared, index


def _along_lines(mask: Array, step: float) -> tuple[Array, Array]:
    """The squared distance and the signed offset to the nearest true pixel along the last axis."""
    length = mask.shape[-1]
    lines = mask.reshape(-1, length)
    empty = ~lines.any(1)
    points = np.flatnonzero(lines)
    line_start = points // length * length
    # A point serves from half-way after the one before it, or else from the start of its line.
    begins = line_start.copy()
    np.copyto(begins[1:], (points[:-1] + points[1:]) // 2 + 1, where=line_start[:-1] == line_start[1:])
    begins[0] = 0
    offset = np.repeat(points, np.diff(begins, append=mask.size))
    offset -= np.arange(mask.size)
    squared = offset * step
    squared *= squared
    squared.reshape(lines.shape)[empty] = np.inf
    return squared.reshape(mask.shape), offset.reshape(mask.shape)


def _lower_envelope(cost: Array, step: float, sources: Array | None) -> None:
    """Replace each row of `cost` by its lower envelope of parabolas, and `sources` by those of the winners."""
    length, flat = cost.shape[1], cost.ravel()
    finite = cost < np.inf
    at = np.flatnonzero(finite)
    if not len(at):
        return
    winner = np.repeat(*_winners(at, flat[at] / step**2, length, cost.size))
    across = (winner - np.arange(cost.size)) * step
    across *= across
    np.add(flat[winner], across, out=flat)
    cost[~finite.any(1)] = np.inf
    if sources is not None:
        sources[:] = sources.ravel()[winner].reshape(cost.shape)


def _winners(at: Array, height: Array, length: int, size: int) -> tuple[Array, Array]:
    """The parabolas at flat positions `at` that are lowest somewhere, and the number of pixels that each wins.

    A parabola begins where it undercuts the one before it, and is dropped if the next begins no later. Whole-array
    rounds drop most. A linked list then revisits only the neighbours of those just dropped, so work stays linear.
    """

    def begin(left: Array | slice, right: Array | slice) -> Array:
        a, b, start = place[left], place[right], line_start[right]
        crossing = np.floor(((height[right] - height[left]) / (b - a) + a + b) * 0.5 + 1)
        return np.where(a < start, start, np.minimum(np.maximum(crossing, start), start + length))

    place, line_start = at.astype(float), (at // length * length).astype(float)
    while True:
        begins = np.concatenate(([0], begin(slice(-1), slice(1, None)), [size]))
        alive = begins[:-1] < begins[1:]
        if np.count_nonzero(alive) > 0.8 * len(alive):
            break
        kept = np.flatnonzero(alive)
        place, line_start, height = place[kept], line_start[kept], height[kept]

    count = len(place)
    before, after = np.arange(-1, count), np.arange(1, count + 2)
    dropped = np.flatnonzero(~alive)
    while len(dropped):
        alive[dropped] = False
        left, right = before[dropped], after[dropped]
        gap = right[:-1] != dropped[1:]  # Between two stretches of dropped parabolas.
        left, right = left[np.concatenate(([True], gap))], right[np.concatenate((gap, [True]))]
        after[left], before[right] = right, left
        inner = slice(int(left[0] < 0), len(right) - int(right[-1] == count))
        begins[right[inner]] = begin(left[inner], right[inner])
        if left[0] < 0:
            begins[right[0]] = 0
        suspects = np.empty(2 * len(left), np.intp)
        suspects[::2], suspects[1::2] = left, right
        suspects = suspects[inner.start : len(left) + inner.stop]
        beaten = begins[suspects] >= begins[after[suspects]]
        beaten[1:] &= suspects[1:] != suspects[:-1]
        dropped = suspects[beaten]
    return place[alive].astype(np.intp), np.diff(begins[:-1][alive], append=size).astype(np.intp)
