"""The walker's two relatives (slide 51). All three minimise Σ (w |xᵢ − xⱼ|)^q, for q = 1, 2 and ∞."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limner.steps import Steps, part, stepwise
from limner.walker.flow import source_side
from limner.walker.geodesic import geodesic_distances
from limner.walker.options import Options
from limner.walker.result import WalkerResult
from limner.walker.teaching import small_copy

CUT_PIXELS = 128**2
PATH_PIXELS = 256**2


@stepwise
def minimum_cut(image: ArrayLike, seeds: ArrayLike, **options: Any) -> Steps[WalkerResult]:
    """Separate the labels by cutting edges of the least total weight (q = 1).

    It is exact for two labels. With more, each label is cut from all the others, and what is left goes to the label
    whose cut cost most; that is within twice the least weight. It takes the options of `random_walker`, without the
    prior, and reduces an image of more than 128² pixels.
    """
    copy = yield from part(small_copy(image, Options(**options), CUT_PIXELS, 1), 0, 0.1)
    marks, report = copy.seeded(seeds)
    table, count = copy.network.graph.table(), len(marks.values)
    sources = marks.indicators(len(table.nodes))
    x, costs, sweeps = np.zeros(sources.shape), np.full(count, np.inf), 0
    for label in range(cuts := count if count > 2 else count - 1):
        cutting = source_side(table, sources[label], sources.any(0) & ~sources[label])
        side, taken = yield from part(cutting, 0.1 + 0.9 * label / cuts, 0.1 + 0.9 * (label + 1) / cuts)
        x[label], sweeps = side & ~x.any(0), max(sweeps, taken)
        costs[label] = table.weights[side[:, None] & ~side[table.nodes]].sum()
    x[costs.argmax(), ~x.any(0)] = 1
    return report.result(x, sweeps, "converged")


@stepwise
def shortest_paths(image: ArrayLike, seeds: ArrayLike, **options: Any) -> Steps[WalkerResult]:
    """Give each pixel the label of the nearest seed, where an edge's length is 1 / its weight (q = ∞).

    The probabilities are in inverse proportion to the distances. It takes the options of `random_walker`, without
    the prior, and reduces an image of more than 256² pixels.
    """
    copy = yield from part(small_copy(image, Options(**options), PATH_PIXELS, 1), 0, 0.2)
    marks, report = copy.seeded(seeds)
    graph = copy.network.graph
    distances = yield from part(geodesic_distances(graph.table(), marks.indicators(graph.size)), 0.2, 1)
    nearness = 1 / np.clip(distances, 1e-30, 1e30)
    return report.result(nearness / nearness.sum(0), 0, "converged")
