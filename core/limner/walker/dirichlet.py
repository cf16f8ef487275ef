"""The walker's linear systems, one for each label but the last (slides 30 and 48)."""

from collections.abc import Sequence
from functools import partial
from math import log, sqrt
from typing import Literal, NamedTuple

import numpy as np

from limner.arrays import Array
from limner.steps import Progress, Steps
from limner.walker.aggregation import Merger
from limner.walker.graph import Graph
from limner.walker.multigrid import Multigrid

Stop = Literal["converged", "iteration limit", "running"]


class Convergence(NamedTuple):
    """The most iterations that a label took, and why the solver stopped."""

    iterations: int
    stop: Stop


def solve_dirichlet(
    graph: Graph,
    mergers: Sequence[Merger],
    x: Array,
    free: Array,
    pull: Array | None = None,
    tolerance: float = 1e-3,
    max_iterations: int = 200,
) -> Steps[Convergence]:
    """Solve (L_U + diag Σ pull) x_U = pull − B x_S in place.

    Parameters
    ----------
    x : (labels, nodes) float64 array
        The boundary values where `free` is false, and a first guess elsewhere. It is a usable answer at every yield,
        where the preview is the number of iterations so far.
    pull : (labels, nodes) array, optional
        Each node's conductance to a seed of each label that lies outside the graph: the prior.
    """
    system = Multigrid(graph, mergers, free, 0.0 if pull is None else pull.sum(0))
    count, most, converged = len(x) - 1, 0, True
    yield Progress("Solving", 0.0)
    goal = tolerance / sqrt(max(count, 1))  # The last label inherits the errors of all the others.
    for label, row in enumerate(x[:-1]):
        fixed, unknown = row * ~free, row * free
        b = graph.add_neighbours(fixed, np.zeros(graph.size) if pull is None else pull[label].astype(float)) * free
        others, done, previous = 1 - x[:-1].sum(0) + row, 0.0, 0.0
        for iteration, error in enumerate(system.solve(b, unknown), 1):
            np.add(fixed, unknown, out=row)
            np.copyto(x[-1], others - row, where=free)
            # `error` dates from before this step. What is left follows from the rate at which errors have been falling.
            rate = min(max(error / previous, 0.4), 0.9) if previous else 0.7
            left, previous, most = SAFETY * error * rate / (1 - rate), error, max(most, iteration)
            if left <= goal or iteration >= max_iterations:
                converged &= left <= goal
                break
            done = max(done, log(min(left, 1)) / log(min(goal, 0.5)))
            yield Progress("Solving", (label + min(done, 1)) / count, partial(int, most))
    return Convergence(most, "converged" if converged else "iteration limit")


SAFETY = 1.5
