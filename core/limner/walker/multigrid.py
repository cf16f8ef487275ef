"""Solve (L + diag g) x = b by conjugate gradients, preconditioned with aggregation multigrid.

L is a graph's Laplacian and g ≥ 0 each node's conductance to ground: its edges to seeds, and its prior.
Everything is float64, since weights of 1 and 1e-10 meet in one sum.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.walker.aggregation import Merger
from limner.walker.graph import Graph

DAMPING = 0.8  # Of Jacobi's smoother.
GROUNDED = 2.0  # A node with this many times more conductance to ground than to neighbours needs only smoothing.
# Two visits to a level turn its eigenvalue t into t (LINEAR - QUADRATIC t), which never exceeds 1.1. Fixed
# coefficients, unlike a K-cycle's, also suit nearly cut-off regions, which no inner product can see.
LINEAR, QUADRATIC = 3.0, 2.05


@dataclass(frozen=True)
class Level:
    """The matrix diag(`diagonal`) − W, and the way down from it."""

    graph: Graph
    diagonal: Array
    smoother: Array
    aggregate: Array  # Of each node; the slot after the last for a node that takes no coarse correction.

    def residual(self, x: Array, b: Array) -> Array:
        return self.graph.add_neighbours(x, b - self.diagonal * x)


class Multigrid:
    """The matrix of a graph with some nodes held fixed, on every level of `mergers`.

    Parameters
    ----------
    graph, mergers
        The whole graph and its hierarchy, which are the same whatever is fixed.
    free : bool array
        The unknowns. The solver leaves the other nodes at 0.
    ground : array or float
        Conductance to ground besides the edges to fixed nodes.
    """

    def __init__(self, graph: Graph, mergers: Sequence[Merger], free: Array, ground: Array | float = 0.0) -> None:
        self.levels: list[Level] = []
        leak = graph.add_neighbours(~free, np.zeros(graph.size) + ground) * free
        graph = graph.among(free)
        degree = graph.degree()
        for merger in mergers:
            # The hierarchy knows nothing of ground. A grounded node would pin its whole aggregate, so it stays behind.
            kept, diagonal = leak < GROUNDED * degree, degree + leak
            smoother = DAMPING / np.where(diagonal > 0, diagonal, np.inf)
            self.levels.append(Level(graph, diagonal, smoother, np.where(kept, merger.nodes, merger.graph.size)))
            leak = merger.total(graph.add_neighbours(~kept, leak) * kept)
            graph = merger.coarsen(graph.among(kept))
            degree = graph.degree()
        self.levels.append(Level(graph, degree + leak, np.empty(0), np.empty(0)))
        self._inverse = _invert(graph, degree + leak)

    def solve(self, b: Array, x: Array) -> Generator[float, None, None]:
        """Improve `x` in place without end, yielding an estimate of its largest error after each iteration.

        `b` and `x` are 0 at fixed nodes.
        """
        top = self.levels[0]
        residual, last = top.residual(x, b), None
        while True:
            direction = self._cycle(0, residual)
            # The preconditioned residual is the error itself, to a small factor, however light a pixel's edges are.
            error = max(direction.max(), -direction.min())
            if last is not None:
                direction -= (direction @ last[1] / last[2]) * last[0]
            change = top.graph.add_neighbours(direction, -top.diagonal * direction)  # Minus A times the direction.
            curvature = direction @ change
            last = None
            if curvature < 0:
                length = -(direction @ residual) / curvature
                x += length * direction
                residual += length * change
                last = direction, change, curvature
            yield float(error)

    def _cycle(self, depth: int, b: Array) -> Array:
        """An approximate solution on one level: smooth, correct from below, smooth."""
        if depth == len(self.levels) - 1:
            return self._inverse @ b
        level, below = self.levels[depth : depth + 2]
        x = level.smoother * b
        coarse = np.bincount(level.aggregate, level.graph.add_neighbours(x, (1 - DAMPING) * b), below.graph.size + 1)
        coarse[-1], rest = 0, coarse[:-1]
        if depth + 2 < len(self.levels):
            rest = below.residual(QUADRATIC * self._cycle(depth + 1, rest), LINEAR * rest)
        coarse[:-1] = self._cycle(depth + 1, rest)
        x += coarse[level.aggregate]
        total = level.graph.add_neighbours(x, b.copy())
        total *= level.smoother
        x *= 1 - DAMPING
        x += total
        return x


def _invert(graph: Graph, diagonal: Array) -> Array:
    """The dense inverse, found at unit diagonal. Rows of zeros stay zero."""
    scale = 1 / np.sqrt(np.where(diagonal > 0, diagonal, np.inf))
    matrix = np.eye(graph.size) * (1 + 1e-14)
    tails, heads, weights = graph.edges()
    matrix[tails, heads] = matrix[heads, tails] = -weights * scale[tails] * scale[heads]
    return np.linalg.inv(matrix) * scale * scale[:, None]
