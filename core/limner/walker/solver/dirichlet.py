"""The walker's linear systems, one for each label but the last (slides 30 and 48)."""

from collections.abc import Sequence
from math import log, sqrt
from typing import Literal, NamedTuple

import numpy as np

from limner.arrays import Array
from limner.steps import Progress, Steps
from limner.walker.solver.aggregation import Merger
from limner.walker.solver.graph import Graph
from limner.walker.solver.multigrid import Multigrid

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
        The boundary values where `free` is false, and a first guess elsewhere. Calling a preview makes it a usable
        answer, and gives the number of iterations so far.
    pull : (labels, nodes) array, optional
        Each node's conductance to a seed of each label that lies outside the graph: the prior.
    """
    # Slide 30 is the case with no pull: L_U x = −B m.
    system = Multigrid(graph, mergers, free, 0.0 if pull is None else pull.sum(0))
    count, most, converged = len(x) - 1, 0, True
    yield Progress("Solving", 0.0)
    # The error left is mostly a third of the last step, and can exceed it where no prior damps the slowest modes.
    # The last label inherits the errors of all the others.
    goal = tolerance / (2 if pull is None else 1.2) / sqrt(max(count, 1))

    def complete() -> int:
        if count:
            np.subtract(1, x[:-1].sum(0) if count > 1 else x[0], out=x[-1], where=free)  # Slide 30: x_K = 1 − Σ xᵢ.
        return most

    for label, row in enumerate(x[:-1]):
        done = 0.0
        for iteration, step in enumerate(system.solve(0.0 if pull is None else pull[label], row), 1):
            most = max(most, iteration)
            if step <= goal or iteration >= max_iterations:
                converged &= step <= goal
                break
            done = max(done, log(min(step, 1)) / log(min(goal, 0.5)))
            yield Progress("Solving", (label + min(done, 1)) / count, complete)
    return Convergence(complete(), "converged" if converged else "iteration limit")
