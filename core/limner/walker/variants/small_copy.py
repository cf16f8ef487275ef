"""What the variants share: a copy of the image that is small enough for them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array
from limner.grid.resample import reduction
from limner.steps import Steps, part
from limner.walker.image.lattice import Lattice
from limner.walker.image.picture import Picture
from limner.walker.options import Options
from limner.walker.result import Report, WalkerResult
from limner.walker.seeding.seeds import Seeds, as_seeds
from limner.walker.solver.aggregation import Merger, build_hierarchy
from limner.walker.solver.dirichlet import solve_dirichlet


@dataclass(frozen=True)
class SmallCopy:
    """A picture, and the lattice of its copy reduced by `factors`."""

    picture: Picture
    factors: tuple[int, ...]
    lattice: Lattice

    def seeded(self, seeds: ArrayLike) -> tuple[Seeds, Report]:
        """The seeds on the copy, and the way from answers on it to full-size results."""
        painted = as_seeds(seeds, self.picture.inside)
        marks = painted.reduced(self.picture.shape, self.factors)
        return marks, Report.of(self.picture, self.lattice, self.factors, painted)

    def hierarchy(self) -> Steps[list[Merger]]:
        return build_hierarchy(self.lattice.graph, self.lattice.picture.shape, self.lattice.picture.spacing)

    def walk(self, mergers: list[Merger], marks: Seeds, report: Report) -> Steps[tuple[Array, WalkerResult]]:
        """The plain walker's probabilities on the copy, and its result."""
        options, graph = self.picture.options, self.lattice.graph
        x = np.full((len(marks.values), graph.size), 1 / len(marks.values))
        marks.impose(x)
        solving = solve_dirichlet(
            graph, mergers, x, marks.free(report.reached), None, options.tolerance, options.max_iterations
        )
        iterations, stop = yield from part(solving, 0, 1)
        return x, report.result(x, iterations, stop)


def small_copy(image: ArrayLike, options: Options, limit: int, power: int) -> Steps[SmallCopy]:
    """`limit` is the method's own number of pixels, and `power` is that of `Direction.factor`."""
    picture = Picture.of(image, options)
    factors = reduction(picture.shape, picture.spacing, options.max_pixels or limit)
    return SmallCopy(picture, factors, (yield from Lattice.of(picture.reduced(factors), power)))
