"""Convex hulls of all the objects of a 2-D image at once, and the measurements that follow from them.

A hull is taken round the midpoints of the pixels' edges, as scikit-image does, since their corners would make a small
disc seem ragged. Each hull is two chains of vertices from top to bottom: its right side, and its left side mirrored, so
that one piece of code serves both.
"""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.runs import Runs


@dataclass(frozen=True)
class Hulls:
    """The hulls of `count` objects. Object i has the chains i, on its right, and `count` + i, on its left.

    Attributes
    ----------
    chain, y, x : ndarray
        For each vertex, in order: its chain, and twice its row and its column. A left chain's columns are negated.
    """

    count: int
    chain: Array
    y: Array
    x: Array

    @classmethod
    def of(cls, runs: Runs, width: int) -> "Hulls":
        count, order = len(runs.labels), np.argsort(runs.owner, kind="stable")
        owner, (row, col) = runs.owner[order], np.divmod(runs.start[order].astype(np.int64), width)
        first = (np.diff(owner, prepend=-1) != 0) | (np.diff(row, prepend=-1) != 0)
        right = (col + runs.length[order] - 1)[np.roll(first, -1)]
        owner, row = owner[first], row[first]
        chain, y, x = _convex(np.append(owner, owner + count), np.tile(row, 2), np.append(right, -col[first]))

        # That is the hull of the centres. The slopes beside each vertex say which of its pixel's midpoints stand out.
        slope = np.where(chain[1:] == chain[:-1], np.diff(x) / np.maximum(np.diff(y), 1), np.nan)
        before, after = np.append(np.nan, slope)[: len(x)], np.append(slope, np.nan)[: len(x)]
        stands_out = np.column_stack([~(before <= 1), ~(before <= -1) & ~(after >= 1), ~(after >= -1)])
        at, which = np.nonzero(stands_out)
        return cls(count, chain[at], 2 * y[at] + which - 1, 2 * x[at] + (which == 1))

    def pixels(self) -> Array:
        """The number of pixels whose centres lie in or on each hull."""
        at = self._edges()
        y, x, down, across = self.y[at], self.x[at], np.diff(self.y)[at], np.diff(self.x)[at]
        rows = (y + down) // 2 - y // 2
        # In each row that an edge passes: the last column inside it, and a half, which the other side makes whole.
        last = _floor_sums(rows, 2 * across, x * down + (2 - y % 2) * across, 2 * down)
        return np.bincount(self.chain[at] % max(self.count, 1), last + rows / 2, self.count)

    def feret_diameters(self, edges: Array) -> tuple[Array, Array]:
        """Each hull's greatest and least width, by rotating calipers. Row i of `edges` is the step along axis i.

        Both occur between an edge and the vertex of the other side that is farthest from it.
        """
        at = self._edges()
        chain, angle = self.chain[at], np.arctan2(np.diff(self.x)[at], np.diff(self.y)[at])
        owner, other = chain % max(self.count, 1), (chain + self.count) % max(2 * self.count, 1)
        # Angles fall along a chain and span less than 4, so one search serves every chain. Each has one more vertex.
        opposite = np.searchsorted(4.0 * chain - angle, 4.0 * other + angle) + other
        steps = (edges[:, 0] + 1j * edges[:, 1]) / 2
        points = self.y * steps[0] + np.where(self.chain < self.count, self.x, -self.x) * steps[1]
        near, far = points[at] - points[opposite], points[at + 1] - points[opposite]
        longest, narrowest = np.zeros(self.count), np.full(self.count, np.inf)
        np.maximum.at(longest, owner, np.maximum(abs(near), abs(far)))
        np.minimum.at(narrowest, owner, abs((near * far.conj()).imag) / abs(far - near))
        # The top and the bottom are edges of neither chain.
        height = np.bincount(owner, np.diff(self.y)[at], self.count) / 4
        return longest, np.minimum(narrowest, height * abs(np.linalg.det(edges)) / np.linalg.norm(edges[1]))

    def _edges(self) -> Array:
        """The index of each edge's upper vertex."""
        return np.flatnonzero(self.chain[1:] == self.chain[:-1])


def _convex(chain: Array, y: Array, x: Array) -> tuple[Array, Array, Array]:
    """The points that stand out to the right of their chain. Each pass drops every dent between two neighbours."""
    kept, at = np.ones(len(x), bool), np.arange(len(x))
    while len(at) > 2:
        own, down, across = chain[at], np.diff(y[at]), np.diff(x[at])
        dents = 1 + np.flatnonzero((own[2:] == own[:-2]) & (across[:-1] * down[1:] <= across[1:] * down[:-1]))
        kept[at[dents]] = False
        unfinished = np.zeros(chain[-1] + 1, bool)
        unfinished[own[dents]] = True
        at = at[unfinished[own] & kept[at]]
    return chain[kept], y[kept], x[kept]


def _floor_sums(n: Array, a: Array, b: Array, m: Array) -> Array:
    """The sum of ``(a * i + b) // m`` for i from 0 to n - 1, in as many passes as Euclid's algorithm takes."""
    total, at = np.zeros(len(n), np.int64), np.arange(len(n))
    while len(at):
        (whole_a, a), (whole_b, b) = np.divmod(a, m), np.divmod(b, m)
        total[at] += whole_a * (n * (n - 1) // 2) + whole_b * n
        n, b = np.divmod(a * n + b, m)  # What is left counts the same lattice points by columns.
        more = np.flatnonzero(n)
        at, n, a, b, m = at[more], n[more], m[more], b[more], a[more]
    return total
