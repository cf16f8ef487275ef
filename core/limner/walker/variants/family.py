"""The walker's two relatives (slide 51). All three minimise Σ (w |xᵢ − xⱼ|)^q, for q = 1, 2 and ∞."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from limner.steps import Steps, part, stepwise
from limner.walker.options import Options
from limner.walker.result import WalkerResult
from limner.walker.solver.geodesic import geodesic_distances
from limner.walker.variants.flow import source_side
from limner.walker.variants.small_copy import small_copy

CUT_PIXELS = 128**2
PATH_PIXELS = 256**2


@stepwise
def minimum_cut(
    image: ArrayLike,
    seeds: ArrayLike,
    *,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    weights: str = "adaptive",
    beta: float | None = None,
    connectivity: int | None = None,
    smoothing: float | None = None,
    max_pixels: int | None = None,
) -> Steps[WalkerResult]:
    """Separate the labels by cutting edges of the least total weight (q = 1).

    It is exact for two labels. With more, each label is cut from all the others, and what is left goes to the label
    whose cut cost most; that is within twice the least weight.

    Parameters
    ----------
    image, seeds : array
        As for `random_walker`.
    channel_axis, spacing, mask, weights, beta, connectivity, smoothing
        As for `random_walker`. There is no prior.
    max_pixels : int, optional
        A larger image is reduced to this many pixels. None is 128².

    Returns
    -------
    WalkerResult
        Its probabilities are 0 or 1.

    References
    ----------
    Grady, "General Purpose Image Segmentation with Random Walks", slides 12, 22 and 51.

    Examples
    --------
    >>> minimum_cut([[0, 0, 0, 9, 9]], [[1, 0, 0, 0, 2]]).labels.tolist()
    [[1, 1, 1, 2, 2]]
    """
    options = Options(channel_axis, spacing, mask, weights, beta, connectivity, smoothing, max_pixels)
    copy = yield from part(small_copy(image, options, CUT_PIXELS, 1), 0, 0.1)
    marks, report = copy.seeded(seeds)
    table, count = copy.lattice.graph.table(), len(marks.values)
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
def shortest_paths(
    image: ArrayLike,
    seeds: ArrayLike,
    *,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    weights: str = "adaptive",
    beta: float | None = None,
    connectivity: int | None = None,
    smoothing: float | None = None,
    max_pixels: int | None = None,
) -> Steps[WalkerResult]:
    """Give each pixel the label of the nearest seed, where an edge's length is 1 / its weight (q = ∞).

    Parameters
    ----------
    image, seeds : array
        As for `random_walker`.
    channel_axis, spacing, mask, weights, beta, connectivity, smoothing
        As for `random_walker`. There is no prior.
    max_pixels : int, optional
        A larger image is reduced to this many pixels. None is 256².

    Returns
    -------
    WalkerResult
        Its probabilities are in inverse proportion to the distances.

    References
    ----------
    Grady, "General Purpose Image Segmentation with Random Walks", slide 51.

    Examples
    --------
    >>> shortest_paths([[0, 0, 0, 9, 9]], [[1, 0, 0, 0, 2]]).labels.tolist()
    [[1, 1, 1, 2, 2]]
    """
    options = Options(channel_axis, spacing, mask, weights, beta, connectivity, smoothing, max_pixels)
    copy = yield from part(small_copy(image, options, PATH_PIXELS, 1), 0, 0.2)
    marks, report = copy.seeded(seeds)
    graph = copy.lattice.graph
    distances = yield from part(geodesic_distances(graph.table(), marks.indicators(graph.size)), 0.2, 1)
    nearness = 1 / np.clip(distances, 1e-30, 1e30)
    return report.result(nearness / nearness.sum(0), 0, "converged")
