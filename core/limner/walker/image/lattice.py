"""An image as a graph: which pixels are neighbours (slides 26 and 50), and the weights between them (slide 31)."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import hypot, prod

import numpy as np

from limner.arrays import Array
from limner.grid.components import join_pairs
from limner.steps import Progress, Steps, part
from limner.walker.image.intensities import Window
from limner.walker.image.picture import Picture
from limner.walker.image.weights import WINDOW_STEP, Weighting, squared_differences
from limner.walker.seeding.seeds import Seeds
from limner.walker.solver.graph import Bundle, Graph, scatter


@dataclass(frozen=True)
class Direction:
    """All edges of one direction. In the flattened image, they join each pixel to the one `offset` further on."""

    step: tuple[int, ...]
    offset: int
    length: float  # In pixels.
    stretch: float  # Its physical length over that, where the finest axis has 1.

    def exists(self, shape: tuple[int, ...]) -> Array:
        """For each flattened pixel, whether the step from it stays inside the image."""
        inside = np.zeros(shape, bool)
        inside[tuple(slice(max(-s, 0), n - max(s, 0)) for s, n in zip(self.step, shape, strict=True))] = True
        return inside.ravel()

    def factor(self, power: int) -> float:
        """What the edge's length does to its weight.

        A longer step has both a smaller cross-section and, for the walker (`power` 2), more resistance. Cuts and paths
        (`power` 1) each feel only one of the two.
        """
        return 1 / (self.length * self.stretch**power)


def directions(picture: Picture) -> list[Direction]:
    """One of each opposite pair of neighbours. 10-connected is eight within a plane and two along the first axis."""
    shape, spacing, connectivity, found = picture.shape, picture.spacing, picture.options.connectivity, []
    for step in product((-1, 0, 1), repeat=len(shape)):
        moves = sum(map(abs, step))
        wanted = moves == 1 or connectivity in (8, 26) or (connectivity == 10 and step[0] == 0)
        if wanted and step > (0,) * len(shape) and all(abs(s) < n for s, n in zip(step, shape, strict=True)):
            offset = sum(s * prod(shape[axis + 1 :]) for axis, s in enumerate(step))
            physical = hypot(*(s * h for s, h in zip(step, spacing, strict=True))) / min(spacing)
            found.append(Direction(step, offset, hypot(*step), physical / hypot(*step)))
    return found


@dataclass(frozen=True)
class Lattice:
    """A picture as a graph with one node a pixel, and the choices that made it."""

    picture: Picture
    graph: Graph
    features: Array
    smoothing: float
    weighting: Weighting
    power: int

    @classmethod
    def of(cls, picture: Picture, power: int = 2) -> Steps["Lattice"]:
        """The weighted lattice. `power` is that of `Direction.factor`."""
        features, sigma = yield from part(picture.features(), 0, 0.6)
        size, kept, total, count = picture.inside.size, picture.inside.ravel(), 0.0, 0
        bundles, runs = [], []  # Each edge weighs 1 until all the differences have settled the weighting.
        for direction in directions(picture):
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
        mean_square = (
            WINDOW_STEP[len(picture.shape)] ** 2 if isinstance(picture.scale, Window) else total / max(count, 1)
        )
        weighting = Weighting.choose(options.weights, options.beta, mean_square, options.prior > 0)
        while runs:
            weight, squares, direction = runs.pop()
            weight *= weighting(squares) * direction.factor(power)
            yield Progress("Preparing", 0.9)
        return cls(picture, Graph(size, tuple(bundles)), features, sigma, weighting, power)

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
        for direction, (tail, head, weight) in zip(directions(self.picture), self.graph.bundles, strict=True):
            plain = weight.astype(np.float32) / direction.factor(self.power) + (weight == 0)
            scatter(np.minimum, weakest, tail, plain)
            scatter(np.minimum, weakest, head, plain)
        return weakest.reshape(self.picture.shape)
