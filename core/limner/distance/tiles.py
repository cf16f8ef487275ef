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
_WAITING = 1 << 20  # Candidates that may wait at one level, which bounds the memory.
_SHORTLIST = 32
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
        halves = self.sizes[level] // self.sizes[level - 1]
        corners = np.array(list(product(*map(range, halves)))).T[:, :, None]
        waiting: list[_Tiles] = []
        for position, points, listed in _batches(groups, corners.shape[1]):
            position = position * halves[:, None]
            children = (position[:, None] + corners).reshape(len(halves), -1)
            wanted = self.wanted[level - 1][tuple(children)]
            fields = np.ascontiguousarray(points[..., None].view(np.float32).T[: 1 + len(halves), :, None])
            values = np.where(listed, fields[0], np.float32(self.rule.neutral))
            size = self.sizes[level - 1]
            # Offsets from the children's centres: (axis, candidate, child along that axis, tile).
            offsets = []
            for axis, (count, width) in enumerate(zip(halves, size, strict=True)):
                centres = ((position[axis] + np.arange(count)[:, None]) * width + (width - 1) / 2).astype(np.float32)
                offset = (fields[1 + axis] - centres) * self.spacing[axis]
                offsets.append(offset.reshape(len(offset), *np.where(np.arange(len(halves)) == axis, count, 1), -1))
            squared = sum((offset * offset for offset in offsets[1:]), offsets[0] * offsets[0])
            values = values.reshape(len(values), *(1,) * len(halves), -1)
            if level == 1:
                ranked = walk(pair(squared, values).reshape(len(squared), -1), self.rule)
                found = moments(*ranked, self.rule, len(self.result) > 1)
                at = np.ravel_multi_index(tuple(children), self.result.shape[1:], mode="clip")[wanted]
                for plane, moment in zip(self.result, found, strict=True):
                    plane.ravel()[at] = moment[wanted]
                yield len(at)
                continue
            keep = self._survivors(squared, offsets, values, (size - 1) * self.spacing).reshape(
                len(values), -1, len(points)
            )
            keep &= listed
            keep &= wanted.reshape(keep.shape[1:])
            counts = keep.view(np.uint8).sum(0, np.uint8 if len(keep) < 256 else np.intp).ravel()[wanted]
            keep = np.ascontiguousarray(keep.transpose(1, 2, 0))
            waiting.append(
                _Tiles(children[:, wanted], counts.astype(np.intp), np.broadcast_to(points, keep.shape)[keep])
            )
            yield 0
            if sum(len(tiles.points) for tiles in waiting) > _WAITING:
                yield from self._descend(waiting, level - 1)
        if waiting:
            yield from self._descend(waiting, level - 1)

    def _survivors(self, squared: Array, offsets: list[Array], values: Array, widths: Array) -> Array:
        """Which candidates (rows) can come before the end of the walk for some pixel of each tile (columns)."""
        count = len(squared)
        rank = np.arange(count, dtype=np.int32).reshape(-1, *(1,) * (squared.ndim - 1))
        low_bits = (1 << count.bit_length()) - 1
        # Any point can serve as r₀, so the nearest need only be found roughly, with its row in the lowest bits.
        nearest = ((squared.view(np.int32) & ~low_bits) | rank).min(0, keepdims=True) & low_bits
        slack = None
        for offset, width in zip(offsets, widths, strict=True):
            offset = offset * width
            term = offset - np.take_along_axis(offset, nearest, 0)
            np.abs(term, out=term)
            slack = term if slack is None else np.add(slack, term, out=slack)
        upper = pair(squared + slack, values).reshape(count, -1)
        return (squared - slack).reshape(count, -1) <= self._limit(upper, _SHORTLIST)

    def _limit(self, upper: Array, shortlist: int) -> Array:
        """For each column an upper bound at which the mass is used up, or infinity if it never is.

        Any subset of the points gives a valid limit, so a long list is first cut to the best of each of a few groups.
        """
        rows = len(upper) // shortlist
        best = upper[: rows * shortlist].reshape(rows, shortlist, -1).min(0) if rows > 2 else upper
        keys, left = walk(best, self.rule)
        limit = np.where(left <= self.rule.floor, keys, np.float32(np.inf)).min(0)
        if rows > 2 and len(unmet := np.flatnonzero(limit == np.inf)):
            limit[unmet] = self._limit(upper[:, unmet], 4 * shortlist)
        return limit


def _batches(groups: list[_Tiles], children: int) -> Iterator[tuple[Array, Array, Array]]:
    """Tiles with lists of like length: positions, points (tiles, longest list), and which of those are really listed.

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
        alike = int(np.searchsorted(lengths, shortest * 5 // 4 + 1, "right")) - done
        fitting = _BATCH // (shortest * children) + 1
        batch = order[done : done + min(max(alike, fitting // 16, 1), fitting)]
        longest = int(counts[batch].max())
        listed = np.arange(longest, dtype=np.int32)[:, None, None] < counts[batch].astype(np.int32)
        yield position[:, batch], sliding_window_view(points, longest)[starts[batch]], listed
        done += len(batch)
