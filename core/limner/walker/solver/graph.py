"""Weighted graphs whose edges come in bundles, so that one piece of code serves pixel lattices and irregular graphs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from limner.arrays import Array

Ends = slice | Array
PIECE = 1 << 16  # A piece of a lattice has this many edges, so that it stays in the processor's cache.


class Bundle(NamedTuple):
    """Undirected edges. On a lattice, those of one direction have slices as their ends, and so need no gathering."""

    tail: Ends
    head: Ends
    weight: Array


class Neighbours(NamedTuple):
    """One row a node and one column a neighbour. Short rows are padded with the node itself, at weight 0."""

    nodes: Array
    weights: Array
    back: Array  # The column in which the neighbour lists this node.


class Spokes(NamedTuple):
    """Each edge of one bundle from both of its ends, laid out so that W x needs hardly any gathering.

    Under WebAssembly a gather costs twice what a product and a scatter do together. So spoke ``k * size + i`` leaves
    node i, as in the ELLPACK format, and only the spokes of unusually busy nodes follow with their own `sources`.
    """

    targets: Array
    edges: Array  # The slot after the last where a node has no such spoke.
    sources: Array

    @classmethod
    def of(cls, tails: Array, heads: Array, size: int) -> "Spokes":
        ends, width = np.concatenate([tails, heads]), 2 * len(tails) // size + 1
        places = _ranks(ends, size)
        surplus = np.flatnonzero(places >= width)
        places *= size
        places += ends
        places[surplus] = width * size + np.arange(len(surplus))
        targets = np.arange(width * size + len(surplus)) % size
        edges = np.full(len(targets), len(tails), np.int32)
        for half, others in zip(np.split(places, 2), (heads, tails), strict=True):
            targets[half], edges[half] = others, np.arange(len(tails), dtype=np.int32)
        return cls(targets, edges, ends[surplus])


def _ranks(ends: Array, size: int) -> Array:
    """For each of `ends`, the number of times that the same node comes before it."""
    order, counts, ranks = np.argsort(ends, kind="stable"), np.bincount(ends, minlength=size), np.empty_like(ends)
    ranks[order] = np.arange(len(ends))
    ranks -= (np.cumsum(counts) - counts).take(ends, mode="clip")
    return ranks


def scatter_add(total: Array, ends: Ends, values: Array) -> None:
    """``total[ends] += values``, counting every repeat of an index."""
    if isinstance(ends, slice):
        total[ends] += values
    else:
        total += np.bincount(ends, values, len(total))


def scatter(best: np.ufunc, total: Array, ends: Ends, values: Array) -> None:
    """``total[ends] = best(total[ends], values)``, counting every repeat of an index."""
    if isinstance(ends, slice):
        best(total[ends], values, out=total[ends])
    else:
        best.at(total, ends, values)


@dataclass(frozen=True)
class Graph:
    """`size` nodes and their edges. An edge of weight 0 is no edge."""

    size: int
    bundles: tuple[Bundle, ...]
    spokes: Spokes | None = None

    @cached_property
    def pieces(self) -> list[Bundle]:
        """The same edges. A lattice's are cut short, and those at the same nodes follow one another."""
        pieces = [bundle for bundle in self.bundles if not isinstance(bundle.tail, slice)]
        for start in range(0, self.size, PIECE):
            for tail, head, weight in self.bundles:
                if isinstance(tail, slice) and isinstance(head, slice) and start < len(weight):
                    stop = min(start + PIECE, len(weight))
                    ends = (slice(end.start + start, end.start + stop) for end in (tail, head))
                    pieces.append(Bundle(next(ends), next(ends), weight[start:stop]))
        return pieces

    def reweighted(self, weights: Iterable[Array]) -> "Graph":
        """The same edges with other weights, one array a bundle."""
        return replace(self, bundles=tuple(b._replace(weight=w) for b, w in zip(self.bundles, weights, strict=True)))

    @cached_property
    def _spoke_weights(self) -> Array:
        return np.append(self.bundles[0].weight, 0).take(cast(Spokes, self.spokes).edges, mode="clip")

    def add_neighbours(self, x: Array, total: Array) -> Array:
        """Add W x to `total` and return it, where W is the matrix of weights."""
        if self.spokes:
            weights, regular = self._spoke_weights, len(self.spokes.edges) - len(self.spokes.sources)
            flow = np.empty(len(weights))
            np.multiply(weights[:regular].reshape(-1, self.size), x, out=flow[:regular].reshape(-1, self.size))
            np.multiply(weights[regular:], x[self.spokes.sources], out=flow[regular:])
            scatter_add(total, self.spokes.targets, flow)
            return total
        for tail, head, weight in self.pieces:
            flow = np.empty(len(weight))
            for here, there in ((tail, head), (head, tail)):
                scatter_add(total, here, np.multiply(x[there], weight, out=flow))
        return total

    def among(self, kept: Array) -> "Graph":
        """The same graph with weight 0 on each edge that touches a node where `kept` is false."""
        return self.reweighted(weight * (kept[tail] & kept[head]) for tail, head, weight in self.bundles)

    def degree(self) -> Array:
        """The summed weight at each node."""
        total = np.zeros(self.size)
        for tail, head, weight in self.pieces:
            scatter_add(total, tail, weight)
            scatter_add(total, head, weight)
        return total

    def edges(self) -> tuple[Array, Array, Array]:
        """The tail, head and weight of every edge, as three plain arrays."""
        nodes = np.arange(self.size)
        kept = [(nodes[tail][w > 0], nodes[head][w > 0], w[w > 0]) for tail, head, w in self.bundles]
        tails, heads, weights = zip(*kept, (nodes[:0], nodes[:0], np.zeros(0)), strict=True)
        return np.concatenate(tails), np.concatenate(heads), np.concatenate(weights)

    def table(self) -> "Neighbours":
        """The edges listed by node."""
        tails, heads, weights = self.edges()
        ends = np.concatenate([tails, heads])
        column = _ranks(ends, self.size)
        nodes = np.repeat(np.arange(self.size)[:, None], column.max(initial=0) + 1, 1)
        table = Neighbours(nodes, np.zeros(nodes.shape), np.zeros_like(nodes))
        table.nodes[ends, column] = np.concatenate([heads, tails])
        table.weights[ends, column] = np.tile(weights, 2)
        table.back[ends, column] = np.roll(column, len(tails))
        return table
