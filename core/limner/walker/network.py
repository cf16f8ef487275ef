"""A picture as a weighted lattice."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from limner.arrays import Array
from limner.grid.components import join_pairs
from limner.steps import Progress, Steps, part
from limner.walker.features import Scale
from limner.walker.graph import Bundle, Graph, scatter
from limner.walker.picture import Picture
from limner.walker.seeds import Seeds
from limner.walker.weights import Weighting, geometry, squared_differences


@dataclass(frozen=True)
class Network:
    """A picture as a graph with one node a pixel, and the choices that made it."""

    picture: Picture
    graph: Graph
    features: Array
    scale: Scale
    smoothing: float
    weighting: Weighting
    power: int

    @classmethod
    def of(cls, picture: Picture, power: int = 2) -> Steps["Network"]:
        """The weighted lattice. `power` is that of `weights.geometry`."""
        features, scale, sigma = yield from part(picture.features(), 0, 0.6)
        size, kept, total, count = picture.inside.size, picture.inside.ravel(), 0.0, 0
        bundles, runs = [], []  # Each edge weighs 1 until all the differences have settled the weighting.
        for direction in picture.directions:
            tail, head = slice(0, size - direction.offset), slice(direction.offset, size)
            exists = direction.exists(picture.shape)[tail] & kept[tail] & kept[head]
            bundles.append(Bundle(tail, head, exists.astype(float)))
            for run in Graph(size, (bundles[-1],)).pieces:
                runs.append((run.weight, squared_differences(features, run.tail, run.head), direction))
                if direction.length == 1:
                    total += float(runs[-1][1] @ run.weight)
            count += int(np.count_nonzero(exists)) * (direction.length == 1)
            yield Progress("Preparing", 0.7)
        options = picture.options
        weighting = Weighting.choose(options.weights, options.beta, total / max(count, 1), options.prior > 0)
        while runs:
            weight, squares, direction = runs.pop()
            weight *= weighting(squares) * geometry(direction, power)
            yield Progress("Preparing", 0.9)
        return cls(picture, Graph(size, tuple(bundles)), features, scale, sigma, weighting, power)

    @cached_property
    def parts(self) -> Array:
        """A number for each pixel, equal within each piece that the mask leaves connected."""
        if self.picture.inside.all():
            return np.zeros(self.graph.size, np.uint8)
        return join_pairs(self.graph.size, *self.graph.edges()[:2])

    def reached(self, seeds: Seeds) -> Array:
        """Whether a walker from each pixel can arrive at a seed."""
        if self.picture.inside.all():
            return self.picture.inside.ravel()
        seeded = np.zeros(self.graph.size, bool)
        seeded[self.parts[seeds.pixels]] = True
        return seeded[self.parts]

    @cached_property
    def weakest_edges(self) -> Array:
        """An image of each pixel's lightest edge, before the edge's length is allowed for."""
        weakest = self.picture.inside.astype(np.float32).ravel()
        for direction, (tail, head, weight) in zip(self.picture.directions, self.graph.bundles, strict=True):
            plain = weight.astype(np.float32) / geometry(direction, self.power) + (weight == 0)
            scatter(np.minimum, weakest, tail, plain)
            scatter(np.minimum, weakest, head, plain)
        return weakest.reshape(self.picture.shape)
