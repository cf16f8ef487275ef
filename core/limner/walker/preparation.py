"""What the walker works out from an image before it sees any seeds."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from limner.steps import Steps, part
from limner.walker.lattice import Lattice
from limner.walker.picture import Picture
from limner.walker.prior.palette import build_palette
from limner.walker.prior.regions import Regions, Survey, survey
from limner.walker.solver.aggregation import Merger, build_hierarchy

T = TypeVar("T")


class Prepared(NamedTuple):
    """The graph, its hierarchy and its regions. Only the prior needs a survey."""

    lattice: Lattice
    mergers: list[Merger]
    regions: Regions
    survey: Survey | None


class Preparation:
    """The set-up of a picture reduced by `factors`. Each stage is kept, so an abandoned run loses one at most."""

    def __init__(self, picture: Picture, factors: tuple[int, ...]) -> None:
        self.picture, self._factors = picture, factors
        self._kept: dict[str, Any] = {}

    def steps(self) -> Steps[Prepared]:
        lattice = yield from self._once("lattice", lambda: Lattice.of(self.picture.reduced(self._factors)), 0, 0.3)
        shape, spacing = lattice.picture.shape, lattice.picture.spacing
        mergers = yield from self._once("mergers", lambda: build_hierarchy(lattice.graph, shape, spacing), 0.3, 0.7)
        if "regions" not in self._kept:
            self._kept["regions"] = Regions.of(lattice, mergers)
        if not self.picture.options.prior:
            return Prepared(lattice, mergers, self._kept["regions"], None)
        palette = yield from self._once("palette", lambda: build_palette(lattice), 0.7, 0.9)
        surveyed = yield from self._once("survey", lambda: survey(lattice, self._kept["regions"], palette), 0.9, 1)
        return Prepared(lattice, mergers, surveyed.regions, surveyed)

    def _once(self, name: str, steps: Callable[[], Steps[T]], start: float, stop: float) -> Steps[T]:
        if name not in self._kept:
            self._kept[name] = yield from part(steps(), start, stop)
        return self._kept[name]
