"""An exact minimum cut, by Goldberg and Tarjan's push and relabel with every active node moving at once."""

from itertools import count

import numpy as np

from limner.arrays import Array
from limner.steps import Progress, Steps
from limner.walker.solver.graph import Neighbours

SWEEPS = 40  # Between two exact measurements of every node's distance to the sink.


def source_side(table: Neighbours, source: Array, sink: Array) -> Steps[tuple[Array, int]]:
    """The smallest set that holds `source`, leaves out `sink` and has the lightest boundary; and the sweeps taken.

    Flow runs from `sink` to `source`, so that the set is what can still pass flow on when none is left to move.
    """
    size, width = table.nodes.shape
    nodes, room = table.nodes.T.copy(), table.weights.T.copy()  # One row a column of the table, for whole-row work.
    reverse = table.back.T * size + nodes
    flooded = room * sink
    excess = np.bincount(nodes.ravel(), flooded.ravel(), size)
    room += flooded.ravel()[reverse] * (room > 0) - flooded
    movable, most, done = ~(source | sink), 1, 0.0
    for sweep in count():
        if sweep % SWEEPS == 0:
            height = _heights(nodes, room.ravel()[reverse] * (table.weights.T > 0) > 0, source, sink)
        active = np.flatnonzero((excess > 0) & (height < size) & movable)
        if sweep % SWEEPS == 0:
            if len(active) == 0:
                break
            most = max(most, len(active))
            done = max(done, 1 - np.log1p(len(active)) / np.log1p(most))
            yield Progress("Cutting", float(done))
        around, below = nodes.take(active, 1), height[active] - 1
        heights, free, left = height[around], room.take(active, 1), excess[active]
        moved = free * (heights == below)
        for row in range(width):
            np.minimum(moved[row], left, out=moved[row])
            left -= moved[row]
        free -= moved
        room[:, active], excess[active] = free, left
        used = np.flatnonzero(moved.ravel() > 0)
        room.ravel()[reverse.take(active, 1).ravel()[used]] += moved.ravel()[used]
        np.add.at(excess, around.ravel()[used], moved.ravel()[used])
        stuck = active[left > 0]
        height[stuck] = np.where(room.take(stuck, 1) > 0, height[nodes.take(stuck, 1)], size).min(0) + 1
    return height < size, sweep


def _heights(nodes: Array, inward: Array, goal: Array, barred: Array) -> Array:
    """The fewest steps from each node to `goal` along edges with room, or the number of nodes if there is no way."""
    size = len(goal)
    height, front, level = np.where(goal, 0, size), np.flatnonzero(goal), 0
    origins = np.where(inward & ~barred[nodes], nodes, np.arange(size)).T.copy()
    ticket = np.zeros(size, np.intp)
    while len(front):
        level += 1
        front = origins.take(front, 0).ravel()
        front = front[height[front] == size]
        height[front] = level
        ticket[front] = order = np.arange(len(front))  # One of each repeated node keeps its ticket.
        front = front[ticket[front] == order]
    return height
