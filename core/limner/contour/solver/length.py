"""The edge-weighted length of an outline, and the region that best trades it against a cost for each cell."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from limner.arrays import Array

_FLOOR = 0.1  # What a unit of length costs along the sharpest edge.
_ROUNDS = 14


class Length:
    """∫ g ds on a grid of cells, where g falls from 1 towards a tenth across a strong edge of the image.

    In a volume it is an area. `values` are the cells' components, and `sides` a cell's sides. `edge_weight` runs from
    0, the plain length, to 1. Cells are numbered row by row.
    """

    def __init__(self, values: Array, sides: Sequence[float], edge_weight: float) -> None:
        self.shape, self.values, self.edge_weight = values.shape[1:], values.reshape(len(values), -1), edge_weight
        # Links to half of a cell's 8 or 18 neighbours, with Cauchy-Crofton weights: those cut add up to a length.
        steps = [step for step in product((0, 1, -1), repeat=len(sides)) if step > (0,) * len(sides)]
        self.steps = np.array([step for step in steps if np.count_nonzero(step) <= 2], np.intp)
        self.on_frame = np.ones(self.shape, bool)
        self.on_frame[(slice(1, -1),) * len(sides)] = False
        self.offsets = self.steps @ np.array(self.on_frame.strides, np.intp)[:, None]
        self.spans = np.linalg.norm(self.steps * sides, axis=1, keepdims=True).astype(np.float32)
        self.weights = (np.pi / 8 if len(sides) == 2 else 2 / 9) * math.prod(sides) / self.spans
        some = np.arange(0, self.values.shape[1], self.values.shape[1] // 2048 | 1)
        self.unit = float(np.ptp(self.values.take(some, 1), axis=1).max()) or float(np.ptp(self.values)) or 1.0
        self.typical = 2 * float(self._contrast(some, self._neighbours(some, 1)).mean()) + 1e-6

    def of(self, mask: Array) -> float:
        """The weighted length of the outline of `mask`, in cell sides."""
        cells, flat = np.flatnonzero(near_outline(mask, 1)), mask.ravel()
        ahead = self._neighbours(cells, 1)
        return float(self._links(cells, ahead).sum(where=flat[ahead] != flat[cells], dtype=float))

    def cut(self, mask: Array, free: Array, cost: Array) -> Array:
        """A copy of `mask` whose `free` cells are moved towards the minimum of Σ cost inside + length.

        Labels are relaxed to [0, 1], which makes the problem convex, improved by a few rounds of Chambolle and Pock's
        preconditioned primal-dual method, and rounded.
        """
        mask = mask.copy()
        flat = mask.ravel()
        sure = abs(cost) > 2 * self.weights.sum()  # No choice of neighbours outweighs such a cost.
        flat[free[sure]] = cost[sure] < 0
        free, cost = free[~sure], cost[~sure]
        count = len(free)
        place = np.full(flat.size, -1, np.intp)
        place[free] = own = np.arange(count)
        sides = []
        for direction in (1, -1):
            others = self._neighbours(free, direction)
            links, places = self._links(free, others) * (others != free), place[others]
            held = places < 0
            cost = cost + (links * held * (1 - 2 * flat[others].astype(np.float32))).sum(0)
            sides.append((links * ~held, np.where(held, own, places)))
        (links, ahead), (back_links, _) = sides
        flow, dual_step, lowest = np.zeros_like(links), links * 0.5, -links
        step = 1 / ((links + back_links).sum(0) + np.float32(1e-6))
        u = guess = flat[free].astype(np.float32)
        for _ in range(_ROUNDS):
            flow += (guess - guess.take(ahead, mode="clip")) * dual_step
            np.clip(flow, lowest, links, out=flow)
            arriving = np.bincount(ahead.ravel(), flow.ravel(), count).astype(np.float32)
            moved = (u - step * (flow.sum(0) - arriving + cost)).clip(0, 1)
            u, guess = moved, 2 * moved - u
        flat[free] = u > 0.5
        return mask

    def _neighbours(self, cells: Array, direction: int) -> Array:
        """The neighbours ahead of each cell, or behind it. Beyond the frame a cell is its own neighbour."""
        others = cells + direction * self.offsets
        rim = np.flatnonzero(self.on_frame.take(cells))
        if len(rim):
            places = np.array(np.unravel_index(cells[rim], self.shape)).T + direction * self.steps[:, None]
            others[:, rim] = np.where(((places >= 0) & (places < self.shape)).all(2), others[:, rim], cells[rim])
        return others

    def _contrast(self, cells: Array, others: Array) -> Array:
        return (
            sum(
                ((plane[others] - plane[cells]) / self.unit).astype(np.float32, copy=False) ** 2
                for plane in self.values
            )
            / self.spans
        )

    def _links(self, cells: Array, others: Array) -> Array:
        contrast = self._contrast(cells, others)
        return self.weights * (1 - self.edge_weight * (1 - _FLOOR) * contrast / (contrast + self.typical))


def near_outline(mask: Array, reach: int) -> Array:
    """The cells within `reach` king's moves of a cell on the other side of the outline."""
    return grow(mask, reach) & grow(~mask, reach)


def grow(mask: Array, reach: int) -> Array:
    """`mask` widened by `reach` king's moves."""
    padded = np.zeros(np.add(mask.shape, 2 * reach) + np.eye(mask.ndim, dtype=int)[0], bool)
    padded[tuple(slice(reach, reach + length) for length in mask.shape)] = mask
    flat = padded.ravel()  # Shifts of a flat array are the fastest, and the padding keeps the rows apart.
    for stride in padded.strides:
        covered = 1
        while covered <= 2 * reach:
            shift = min(covered, 2 * reach + 1 - covered)
            flat, covered = flat[: -shift * stride] | flat[shift * stride :], covered + shift
    grown = flat[: len(mask) * padded.strides[0]].reshape(-1, *padded.shape[1:])
    return grown[tuple(map(slice, mask.shape))]
