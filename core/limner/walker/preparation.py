"""What the walker works out from an image before it sees any seeds."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from limner.steps import Steps, part
from limner.walker.aggregation import Merger, build_hierarchy
from limner.walker.network import Network
from limner.walker.palette import build_palette
from limner.walker.picture import Picture
from limner.walker.regions import Regions, Survey, survey

T = TypeVar("T")


class Prepared(NamedTuple):
    """The graph, its hierarchy and its regions. Only the prior needs a survey."""

    network: Network
    mergers: list[Merger]
    regions: Regions
    survey: Survey | None


class Preparation:
    """The set-up of a picture reduced by `factors`. Each stage is kept, so an abandoned run loses one at most."""

    def __init__(self, picture: Picture, factors: tuple[int, ...]) -> None:
        self.picture, self._factors = picture, factors
        self._kept: dict[str, Any] = {}

    def steps(self) -> Steps[Prepared]:
        network = yield from self._once("network", lambda: Network.of(self.picture.reduced(self._factors)), 0, 0.3)
        shape, spacing = network.picture.shape, network.picture.spacing
        mergers = yield from self._once("mergers", lambda: build_hierarchy(network.graph, shape, spacing), 0.3, 0.7)
        if "regions" not in self._kept:
            self._kept["regions"] = Regions.of(network, mergers)
        if not self.picture.options.prior:
            return Prepared(network, mergers, self._kept["regions"], None)
        palette = yield from self._once("palette", lambda: build_palette(network), 0.7, 0.9)
        surveyed = yield from self._once("survey", lambda: survey(network, self._kept["regions"], palette), 0.9, 1)
        return Prepared(network, mergers, surveyed.regions, surveyed)

    def _once(self, name: str, steps: Callable[[], Steps[T]], start: float, stop: float) -> Steps[T]:
        if name not in self._kept:
            self._kept[name] = yield from part(steps(), start, stop)
        return self._kept[name]
