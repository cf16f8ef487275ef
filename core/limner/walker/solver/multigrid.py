"""Solve (L + diag g) x = b by conjugate gradients, preconditioned with aggregation multigrid.

L is a graph's Laplacian and g ≥ 0 each node's conductance to ground: its edges to seeds, and its prior.
Everything is float64, since weights of 1 and 1e-10 meet in one sum.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.walker.solver.aggregation import COARSEST, Merger
from limner.walker.solver.graph import Graph

DAMPING = 0.8  # Of Jacobi's smoother.
GROUNDED = 2 / 3  # A node with this share of its conductance to ground needs only smoothing.
# Two visits to a level turn its eigenvalue t into t (LINEAR - QUADRATIC t), which stays near 1. Fixed
# coefficients, unlike a K-cycle's, also suit nearly cut-off regions, which no inner product can see.
LINEAR, QUADRATIC = 3.3, 2.4
BOOST = 1.25  # The first coarse level is the dearest, so it has one visit, scaled up: aggregates are too stiff.


@dataclass(frozen=True)
class Level:
    """The matrix A = diag(`diagonal`) − W, and the way down from it."""

    graph: Graph
    diagonal: Array
    smoother: Array
    aggregate: Array  # Of each node; the slot after the last for a node that takes no coarse correction.


class Multigrid:
    """The matrix of a graph with some nodes held fixed, on every level of `mergers`.

    Parameters
    ----------
    graph, mergers
        The whole graph and its hierarchy, which are the same whatever is fixed. With no hierarchy the preconditioner is
        Jacobi's, which suits a thin band of unknowns.
    free : bool array
        The unknowns. The solver leaves the other nodes as they are.
    ground : array or float
        Conductance to ground besides the edges to fixed nodes.
    """

    def __init__(self, graph: Graph, mergers: Sequence[Merger], free: Array, ground: Array | float = 0.0) -> None:
        self.levels: list[Level] = []
        # Edges to fixed nodes stay in the graph: every correction is 0 there, and the smoother ignores those rows.
        outside = np.zeros(graph.size) + ground
        diagonal, leak = (graph.degree() + outside) * free, graph.add_neighbours(1.0 - free, outside.copy())
        for merger in mergers:
            # The hierarchy knows nothing of ground. A grounded node would pin its whole aggregate, so it stays behind.
            kept = leak < GROUNDED * diagonal
            aggregate = np.where(kept, merger.nodes, merger.graph.size).astype(np.intp, copy=False)
            self.levels.append(Level(graph, diagonal, _smoother(diagonal), aggregate))
            outside = leak = merger.total(graph.add_neighbours(1.0 - kept, outside) * kept)
            graph = merger.coarsen(graph, kept)
            diagonal = graph.degree() + leak
        self.levels.append(Level(graph, diagonal, _smoother(diagonal), np.empty(0)))
        self._inverse = _invert(graph, diagonal) if graph.size <= COARSEST else None
        # Fresh memory for each product would cost as much as the arithmetic.
        self._work = [np.empty((2, level.graph.size)) for level in self.levels]

    def solve(self, source: Array | float, x: Array) -> Generator[float, None, None]:
        """Improve `x` in place without end, yielding the size of each step: about the largest error before it.

        `x` keeps its values at fixed nodes, and b is what flows in from them plus `source`.
        """
        top, spare = self.levels[0], self._work[0][1]
        residual = top.graph.add_neighbours(x, source - np.multiply(top.diagonal, x, out=spare))
        direction, change, curvature = np.zeros(len(x)), np.zeros(len(x)), 0.0
        while True:
            estimate = self._cycle(0, residual)
            direction *= -(estimate @ change) / curvature if curvature < 0 else 0
            direction += estimate
            np.negative(np.multiply(top.diagonal, direction, out=change), out=change)
            top.graph.add_neighbours(direction, change)  # Now minus A times the direction.
            curvature = float(direction @ change)
            length = -float(direction @ residual) / curvature if curvature < 0 else 0
            x += np.multiply(direction, length, out=spare)
            residual += np.multiply(change, length, out=spare)
            # Unlike the residual, the step measures every pixel's error alike, however light its edges are.
            yield float(max(abs(length), 1) * max(direction.max(), -direction.min()))

    def _cycle(self, depth: int, b: Array) -> Array:
        """An approximate solution on one level, good until the next call: smooth, correct from below, smooth."""
        if depth == len(self.levels) - 1:
            return self.levels[-1].smoother * b if self._inverse is None else self._inverse @ b
        (level, below), (x, total) = self.levels[depth : depth + 2], self._work[depth]
        np.multiply(level.smoother, b, out=x)
        residual = level.graph.add_neighbours(x, np.multiply(b, 1 - DAMPING, out=total))
        coarse: Array = np.bincount(level.aggregate, residual, below.graph.size + 1)
        coarse[-1], rest = 0, coarse[:-1]
        if depth == 0:
            rest *= BOOST
        elif depth + 2 < len(self.levels):
            first = self._cycle(depth + 1, rest)
            first *= QUADRATIC
            rest *= LINEAR
            rest -= below.diagonal * first
            below.graph.add_neighbours(first, rest)
        rest[:] = self._cycle(depth + 1, rest)
        x += coarse.take(level.aggregate, out=total, mode="wrap")
        total[:] = b
        level.graph.add_neighbours(x, total)
        total *= level.smoother
        x *= 1 - DAMPING
        x += total
        return x


def _smoother(diagonal: Array) -> Array:
    return np.divide(DAMPING, diagonal, out=np.zeros(len(diagonal)), where=diagonal > 0)


def _invert(graph: Graph, diagonal: Array) -> Array:
    """The dense inverse, found at unit diagonal. Rows of zeros stay zero."""
    scale = 1 / np.sqrt(np.where(diagonal > 0, diagonal, np.inf))
    matrix = np.eye(graph.size) * (1 + 1e-14)
    tails, heads, weights = graph.edges()
    matrix[tails, heads] = matrix[heads, tails] = -weights * scale[tails] * scale[heads]
    return np.linalg.inv(matrix) * scale * scale[:, None]
