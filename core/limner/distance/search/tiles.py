"""Nearest points for every pixel, by halving tiles that each carry a list of the points that can matter to them."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from limner.arrays import Array
from limner.distance.search.candidates import Batch, Lists, batches
from limner.distance.search.pruning import FAR, count_rows, mass_codes, survivors
from limner.distance.search.ranking import Rule, moments, unpair

_WAITING = 1 << 21  # Candidates that may wait at one level, which bounds the memory.


class TileSearch:
    """Fills `result` (moments, *shape) at the `wanted` pixels, from the points at which `support` is set."""

    def __init__(self, result: Array, wanted: Array, spacing: tuple[float, ...], rule: Rule) -> None:
        self.result, self.spacing, self.rule = result, spacing, rule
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
        root = Lists.whole(values[where], mass_codes(values[where], self.rule), where)
        return self._descend([root], len(self.sizes) - 1)

    def _descend(self, groups: list[Lists], level: int) -> Iterator[int]:
        halves = self.sizes[level] // self.sizes[level - 1]
        corners = np.indices(halves.tolist(), sparse=True)
        waiting: list[Lists] = []
        for batch in batches(groups, int(halves.prod())):
            # For each axis, the children's positions, which broadcast to (*halves, parent).
            children = [p * n + corner[..., None] for p, n, corner in zip(batch.position, halves, corners, strict=True)]
            if level == 1:
                yield self._finish(children, batch)
                continue
            waiting.append(self._prune(children, batch, level - 1))
            yield 0
            if sum(len(tiles.points) for tiles in waiting) > _WAITING:
                yield from self._descend(waiting, level - 1)
        if waiting:
            yield from self._descend(waiting, level - 1)

    def _prune(self, children: list[Array], batch: Batch, level: int) -> Lists:
        """The wanted children, each with the part of its parent's list that can matter to it."""
        size = self.sizes[level].tolist()
        coordinates = batch.coordinates(padding=FAR / self.spacing[0])
        centres = [child * n + (n - 1) / 2 for child, n in zip(children, size, strict=True)]
        wanted = self.wanted[level].ravel()[_flat(children, self.wanted[level].shape)]
        squared = reduce(np.add, self._squares(coordinates, centres)).reshape(batch.length, -1, len(batch))
        for coordinate, n, step in zip(coordinates, size, self.spacing, strict=True):
            coordinate *= np.float32((n - 1) * step * step)
        keep = survivors(squared, coordinates, batch.codes(), wanted.reshape(-1, len(batch)))
        # No index is out of range, but clipping is twice as fast as checking under WebAssembly.
        lists = [batch.points.take(np.flatnonzero(child), mode="clip") for child in keep.transpose(1, 2, 0)]
        position = np.array([np.broadcast_to(child, wanted.shape)[wanted] for child in children])
        return Lists(position, count_rows(keep).reshape(wanted.shape)[wanted].astype(np.intp), np.concatenate(lists))

    def _finish(self, pixels: list[Array], batch: Batch) -> int:
        """Walk through each list for each of its pixels, and return how many of them were wanted."""
        wanted = self.wanted[0].ravel()[_flat(pixels, self.wanted[0].shape)]
        *squares, last = self._squares(batch.coordinates(), pixels)
        pairs = np.empty((batch.length, *wanted.shape), np.int64)
        keys, values = unpair(pairs)
        np.add(reduce(np.add, squares), last, out=keys)
        values[...] = _over_children(batch.values(padding=self.rule.neutral), len(pixels))
        found = moments(pairs.reshape(len(pairs), -1), self.rule, len(self.result) > 1)
        at = _flat(pixels, self.result.shape[1:])[wanted]
        for plane, moment in zip(self.result, found, strict=True):
            plane.ravel()[at] = moment[wanted.ravel()]
        return len(at)

    def _squares(self, coordinates: list[Array], centres: list[Array]) -> Iterator[Array]:
        """For each axis, the points' squared offsets from the children, which broadcast to (point, *halves, parent)."""
        for coordinate, centre, step in zip(coordinates, centres, self.spacing, strict=True):
            offset = _over_children(coordinate, len(centres)) - centre.astype(np.float32)
            if step != 1:
                offset *= np.float32(step)
            yield np.multiply(offset, offset, out=offset)


def _over_children(field: Array, ndim: int) -> Array:
    return field[(slice(None), *[None] * ndim)]


def _flat(position: list[Array], shape: tuple[int, ...]) -> Array:
    index = position[0]
    for coordinate, length in zip(position[1:], shape[1:], strict=True):
        index = index * length + coordinate
    return index
