"""Shortest paths from each label's seeds."""

import numpy as np

from limner.arrays import Array
from limner.steps import Progress, Steps
from limner.walker.solver.graph import Neighbours

WORK = 400_000  # Edges looked at between two yields.


def geodesic_distances(table: Neighbours, sources: Array) -> Steps[Array]:
    """The distance of each node from the true nodes in each row of `sources`. An edge's length is 1 / its weight.

    Every node whose distance has just fallen offers it to its neighbours, all at once, until none falls.
    """
    size, width = table.nodes.shape
    lengths = np.divide(1, table.weights, out=np.full(table.weights.shape, np.inf), where=table.weights > 0)
    distance, pending = np.where(sources, 0, np.inf).ravel(), sources.flatten()
    work = 0
    while len(front := np.flatnonzero(pending)):
        here = distance[front]
        if len(front) > 512:  # The farther half waits: it is likely to fall again.
            near = np.flatnonzero(here <= np.sort(here[:: len(front) // 32])[16])
            front, here = front[near], here[near]
        pending[front] = False
        nodes = front % size
        offers = (lengths.take(nodes, 0) + here[:, None]).ravel()
        targets = (table.nodes.take(nodes, 0) + (front - nodes)[:, None]).ravel()
        better = np.flatnonzero(offers < distance[targets])
        targets = targets[better]
        np.minimum.at(distance, targets, offers[better])
        pending[targets] = True
        work += len(front) * width + 2000 + len(pending) // 50
        if work > WORK:
            work = 0
            yield Progress("Finding paths", 0.9 * float(np.isfinite(distance).mean()))
    return distance.reshape(sources.shape)
