"""The part of multigrid that no stroke changes: which nodes merge, level by level."""

from dataclasses import dataclass, replace
from math import prod

import numpy as np

from limner.arrays import Array
from limner.grid.components import follow
from limner.steps import Progress, Steps
from limner.walker.solver.graph import Bundle, Ends, Graph, Spokes, scatter

COARSEST = 160  # A graph of this many nodes is inverted outright.
STRONG = 0.6  # An edge is strong if it has this share of the heaviest weight at both of its ends.


@dataclass(frozen=True)
class Merger:
    """One step down: the coarse node of each node, the coarse edge of each edge, and the coarse graph."""

    nodes: Array
    edges: tuple[Array, ...]  # One array a piece. An edge inside an aggregate has the slot after the last.
    graph: Graph

    def coarsen(self, fine: Graph, kept: Array | None = None) -> Graph:
        """The coarse graph of `fine`, or of its `kept` nodes. It has this merger's fine edges, with any weights."""
        count = len(self.graph.bundles[0].weight)
        total = np.zeros(count + 1)
        for slots, (tail, head, weight) in zip(self.edges, fine.pieces, strict=True):
            np.add.at(total, slots, weight if kept is None else weight * (kept[tail] & kept[head]))
        return self.graph.reweighted([total[:count]])

    def total(self, values: Array) -> Array:
        """The sum of `values` over each aggregate."""
        return np.bincount(self.nodes, values, self.graph.size)


def build_hierarchy(graph: Graph, shape: tuple[int, ...], spacing: tuple[float, ...]) -> Steps[list[Merger]]:
    """Merge `graph`, whose nodes are the pixels of `shape`, down to a few nodes."""
    mergers: list[Merger] = []
    cells, steps = np.empty(0, np.intp), np.array(spacing)
    while graph.size > COARSEST:
        # Blocks stay near cubes, so a thick slice waits until the other axes have caught up.
        halve = steps <= 1.5 * min((s for s, n in zip(steps, shape, strict=True) if n > 1), default=np.inf)
        blocks, shape = _blocks(shape, halve)
        cells, steps = blocks[cells] if mergers else blocks, steps * (1 + halve)
        nodes, founders = _aggregate(graph, cells)
        yield Progress("Preparing", 1 - 0.7 * 0.25 ** len(mergers))
        mergers.append(_contract(graph, nodes, len(founders)))
        graph, cells = mergers[-1].graph, cells[founders]
        yield Progress("Preparing", 1 - 0.25 ** len(mergers))
    return mergers


def _blocks(shape: tuple[int, ...], halve: Array) -> tuple[Array, tuple[int, ...]]:
    """The block of each cell of a flattened `shape`, and the shape that the blocks make."""
    coarse = tuple((n + 1) // 2 if h else n for n, h in zip(shape, halve, strict=True))
    along = [(np.arange(n) >> int(halve[axis])) * prod(coarse[axis + 1 :]) for axis, n in enumerate(shape)]
    return np.ravel(sum(np.ix_(*along))), coarse


def _aggregate(graph: Graph, blocks: Array) -> tuple[Array, Array]:
    """The aggregate of each node, and one founding node for each aggregate.

    Nodes merge along strong edges inside their block. A node left alone follows its heaviest edge, in any block.
    Neither rule can tie two heavy nodes together through a light edge, so convergence does not depend on contrast.
    """
    index, heaviest = np.arange(graph.size), np.zeros(graph.size)
    for tail, head, weight in graph.pieces:
        scatter(np.maximum, heaviest, tail, weight)
        scatter(np.maximum, heaviest, head, weight)
    parent = index.copy()
    for tail, head, weight in graph.pieces:
        heavy = weight > STRONG * np.maximum(heaviest[tail], heaviest[head])
        strong = np.flatnonzero(heavy & (blocks[tail] == blocks[head]))
        np.minimum.at(parent, _pick(head, strong), _pick(tail, strong))
    alone = np.bincount(parent, minlength=graph.size) == 1
    alone &= parent == index
    favourite = np.full(graph.size, graph.size)
    for tail, head, weight in graph.pieces:
        for here, there in ((tail, head), (head, tail)):
            near = np.flatnonzero(alone[here])
            best = near[weight[near] == heaviest[_pick(here, near)]]
            np.minimum.at(favourite, _pick(here, best), _pick(there, best))
    lonely, isolated = np.flatnonzero(alone), np.flatnonzero(heaviest == 0)
    favourite[isolated] = isolated[:1]  # Nodes with no edge need no coarse correction: they share one aggregate.
    chosen = favourite[lonely]
    parent[lonely] = np.where((favourite[chosen] == lonely) & (lonely < chosen), lonely, chosen)
    founders = np.flatnonzero(parent == index)
    index[founders] = np.arange(len(founders))
    return index[follow(parent)], founders


def _pick(ends: Ends, edges: Array) -> Array:
    """The nodes at one end of some of a bundle's edges."""
    return edges + ends.start if isinstance(ends, slice) else ends[edges]


def _contract(graph: Graph, nodes: Array, size: int) -> Merger:
    """Merge the edges that join the same two aggregates."""
    crossing, keys = [], []
    for tail, head, weight in graph.pieces:
        tails, heads = nodes[tail], nodes[head]
        crossing.append(np.flatnonzero((tails != heads) & (weight > 0)).astype(np.int32))
        tails, heads = tails[crossing[-1]], heads[crossing[-1]]
        keys.append(np.minimum(tails, heads).astype(np.int64) << 32 | np.maximum(tails, heads))
    key = np.concatenate(keys)
    del keys  # This function sets the peak of memory in a volume, so each long array goes as soon as it can.
    order = np.argsort(key, kind="stable").astype(np.int32)  # The keys come in long runs, which this sort exploits.
    key = key[order]
    first = np.ones(len(key), bool)
    first[1:] = key[1:] != key[:-1]
    key = key[np.flatnonzero(first)]
    slot = np.empty(len(order), np.int32)
    slot[order] = np.cumsum(first, dtype=np.int32) - 1
    del order, first
    edges, start = [], 0
    for kept, piece in zip(crossing, graph.pieces, strict=True):
        edges.append(np.full(len(piece.weight), len(key), np.int32))
        edges[-1][kept] = slot[start : start + len(kept)]
        start += len(kept)
    del crossing, slot
    tails, heads = (key >> 32).astype(np.intp), (key & 0xFFFFFFFF).astype(np.intp)
    del key
    coarse = Graph(size, (Bundle(tails, heads, np.empty(len(tails))),), Spokes.of(tails, heads, size))
    merger = Merger(nodes.astype(np.int32), tuple(edges), coarse)
    return replace(merger, graph=merger.coarsen(graph))
