"""Nearest points for every pixel, by halving tiles that each carry a list of the points that can matter to them.

Let r be a point's offset from the centre of a tile of half-widths h, and r₀ the nearest point's. Up to a term that all
points share, the squared distance from any pixel of the tile lies within ``|r|² ± 2 Σ h |r - r₀|``. Walking the upper
bounds in order until the mass is used up gives a limit, and a point whose lower bound exceeds it is dropped.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from limner.arrays import Array
from limner.distance.ranking import Rule, moments, pair, walk

_BATCH = 1 << 17  # Candidates handled in one go.
_WAITING = 1 << 18  # Candidates that may wait at one level, which bounds the memory.
_SHORTLIST = 24
_SPREAD = 1.25  # The ratio of the longest list in a batch to the shortest.
_RECORD = np.complex128  # Four float32 (a value and up to three coordinates), which NumPy then moves as one.


@dataclass(frozen=True)
class _Tiles:
    """Tiles of one size: their positions in tiles (ndim, tiles), and their lists of points end to end."""

    position: Array
    counts: Array
    points: Array


class TileSearch:
    """Fills `result` (moments, *shape) at the `wanted` pixels, from the points at which `support` is set."""

    def __init__(self, result: Array, wanted: Array, spacing: tuple[float, ...], rule: Rule) -> None:
        self.result, self.spacing, self.rule = result, np.array(spacing, np.float32), rule
        # Level 0 is the pixels. Each level doubles the axes along which its tiles are physically shortest.
        self.sizes, self.wanted = [np.ones(wanted.ndim, np.intp)], [wanted]
        while wanted.size > 1 or len(self.sizes) == 1:
            extent = np.where(np.array(wanted.shape) > 1, self.sizes[-1] * spacing, np.inf)
            doubled = extent <= 1.5 * extent.min()
            wanted = np.pad(wanted, [(0, n % 2 * d) for n, d in zip(wanted.shape, doubled, strict=True)])
            self.wanted[-1] = wanted
            for axis in np.flatnonzero(doubled):
                wanted = np.logical_or(*(wanted[(slice(None),) * axis + (slice(k, None, 2),)] for k in (0, 1)))
            self.sizes.append(self.sizes[-1] << doubled)
            self.wanted.append(wanted)

    def run(self, values: Array, support: Array) -> Iterator[int]:
        """Do the search, yielding after each piece of work the number of pixels that it finished."""
        where = np.nonzero(support)
        points = np.zeros((len(where[0]), 4), np.float32)
        points[:, : 1 + support.ndim] = np.stack([values[where], *where], 1)
        root = _Tiles(np.zeros((support.ndim, 1), np.intp), np.array([len(points)]), points.view(_RECORD)[:, 0])
        return self._descend([root], len(self.sizes) - 1)

    def _descend(self, groups: list[_Tiles], level: int) -> Iterator[int]:
        size = self.sizes[level - 1]
        halves = self.sizes[level] // size
        corners = np.array(list(product(*map(range, halves)))).T[:, :, None]
        waiting: list[_Tiles] = []
        for position, points, counts in _batches(groups, corners.shape[1]):
            children = (position * halves[:, None])[:, None] + corners  # Axis, corner, parent.
            wanted = self.wanted[level - 1].ravel()[_flat(children, self.wanted[level - 1].shape)]
            values, offsets = self._lay_out(points, counts, children * size[:, None, None], size)
            squared = offsets[0] * offsets[0]
            for offset in offsets[1:]:
                squared += offset * offset
            if level == 1:
                found = moments(*walk(pair(squared, values), self.rule), self.rule, len(self.result) > 1)
                at = _flat(children, self.result.shape[1:])[wanted]
                for plane, moment in zip(self.result, found, strict=True):
                    plane.ravel()[at] = moment[wanted.ravel()]
                yield len(at)
                continue
            keep = _survivors(squared, offsets, values, ((size - 1) * self.spacing).astype(np.float32), self.rule)
            keep &= values != self.rule.neutral
            keep &= wanted.ravel()
            kept = keep.view(np.uint8).sum(0, np.uint8 if len(keep) < 256 else np.intp)[wanted.ravel()]
            keep = np.ascontiguousarray(keep.T).reshape(*wanted.shape, -1)
            waiting.append(
                _Tiles(
                    np.array([axis[wanted] for axis in children]),
                    kept.astype(np.intp),
                    np.broadcast_to(points, keep.shape)[keep],
                )
            )
            yield 0
            if sum(len(tiles.points) for tiles in waiting) > _WAITING:
                yield from self._descend(waiting, level - 1)
        if waiting:
            yield from self._descend(waiting, level - 1)

    def _lay_out(self, points: Array, counts: Array, starts: Array, size: Array) -> tuple[Array, list[Array]]:
        """The points' values, and their offsets along each axis from the children's centres: (candidate, child).

        Whichever of the two is longer runs along memory, as NumPy is slow on short rows.
        """
        parents, length = points.shape
        fields = points[..., None].view(np.float32).T[: 1 + len(size), :, None]
        if length > 2 * parents:
            laid = np.moveaxis(np.empty((1 + len(size), *starts.shape[1:], length), np.float32), -1, 1)
        else:
            fields, laid = (
                np.ascontiguousarray(fields),
                np.empty((1 + len(size), length, *starts.shape[1:]), np.float32),
            )
        laid[0] = fields[0]
        shortest = counts.min()
        surplus = np.arange(shortest, length)[:, None, None] >= counts
        np.copyto(laid[0, shortest:], np.float32(self.rule.neutral), where=surplus)
        for axis, step in enumerate(self.spacing):
            np.subtract(fields[1 + axis], (starts[axis] + (size[axis] - 1) / 2).astype(np.float32), out=laid[1 + axis])
            if step != 1:
                laid[1 + axis] *= step
        values, *offsets = laid.reshape(len(laid), length, -1)
        return values, offsets


def _flat(position: Array, shape: tuple[int, ...]) -> Array:
    index = position[0]
    for coordinate, length in zip(position[1:], shape[1:], strict=True):
        index = index * length + coordinate
    return index


def _survivors(squared: Array, offsets: list[Array], values: Array, widths: Array, rule: Rule) -> Array:
    """Which candidates (rows) can come before the end of the walk, for some pixel of each tile (columns)."""
    low_bits = (1 << len(squared).bit_length()) - 1
    # Any point can serve as r₀, so the nearest need only be found roughly, with its row in the lowest bits.
    rough = squared.view(np.int32) & ~low_bits
    rough |= np.arange(len(squared), dtype=np.int32)[:, None]
    nearest = rough.min(0) & low_bits, np.arange(squared.shape[1])
    slack, widest = offsets[0], widths.max()
    for offset, width in zip(offsets, widths, strict=True):
        offset -= offset[nearest]
        offset.view(np.int32)[...] &= 0x7FFFFFFF  # The absolute value, three times as fast under WebAssembly.
        if width != widest:
            offset *= width / widest
        if offset is not slack:
            slack += offset
    if widest != 1:
        slack *= widest
    limit = _limit(pair(squared + slack, values), rule, _SHORTLIST)
    squared -= slack
    return squared <= limit


def _limit(upper: Array, rule: Rule, shortlist: int) -> Array:
    """For each column an upper bound at which the mass is used up, or infinity if it never is.

    Any subset of the points gives a valid limit, so a long list is first cut to the best of each of a few groups.
    """
    rows = len(upper) // shortlist
    best = upper[: rows * shortlist].reshape(rows, shortlist, -1).min(0) if rows > 1 else upper
    keys, left = walk(best, rule)
    limit = np.where(left <= rule.floor, keys, np.float32(np.inf)).min(0)
    if rows > 1 and len(unmet := np.flatnonzero(limit == np.inf)):
        limit[unmet] = _limit(upper[:, unmet], rule, 4 * shortlist)
    return limit


def _batches(groups: list[_Tiles], children: int) -> Iterator[tuple[Array, Array, Array]]:
    """Tiles with lists of like length: positions, points (tiles, longest list), and the true lengths.

    `groups` is emptied, to free its memory.
    """
    position, counts = np.hstack([g.position for g in groups]), np.concatenate([g.counts for g in groups])
    points = np.concatenate([*(g.points for g in groups), np.zeros(counts.max(), _RECORD)])
    groups.clear()
    starts = np.cumsum(counts) - counts
    order = np.argsort(np.minimum(counts, 65535).astype(np.uint16), kind="stable")
    lengths, done = counts[order], 0
    while done < len(order):
        shortest = int(lengths[done])
        alike = int(np.searchsorted(lengths, int(shortest * _SPREAD), "right")) - done
        fitting = _BATCH // (shortest * children) + 1
        batch = order[done : done + min(max(alike, fitting // 16, 1), fitting)]
        longest = int(counts[batch].max())
        if longest * len(points) < 1 << 26:
            windows = sliding_window_view(points, longest).view(f"V{longest * points.itemsize}")[:, 0]
            lists = windows[starts[batch]].view(_RECORD).reshape(-1, longest)  # As one item, a list is copied at once.
        else:  # That view's nominal size would overflow 32 bits.
            lists = points[starts[batch, None] + np.arange(longest)]
        yield position.take(batch, 1), lists, counts[batch]
        done += len(batch)
