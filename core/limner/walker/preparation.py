"""What the walker works out from an image and keeps, since most strokes do not change it."""

from collections.abc import Callable
from typing import Any, TypeVar

from limner.features import FeatureBank, filter_bank
from limner.steps import Steps, part
from limner.walker.image.lattice import Lattice
from limner.walker.image.picture import Picture
from limner.walker.prior.palette import build_palette
from limner.walker.prior.regions import Regions, Survey, survey
from limner.walker.solver.aggregation import Merger, build_hierarchy

T = TypeVar("T")
EMPTY = 2.8  # Below this contrast an image is a field of noise, whose own is about 2.
FADING = 3  # Otherwise it may have this many times less contrast than was taught.


class Preparation:
    """The set-up of a picture. Each stage is kept, so an abandoned run loses one at most."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self._kept: dict[object, Any] = {}

    def graph(self) -> Steps[tuple[Lattice, list[Merger]]]:
        """The lattice, and its multigrid hierarchy."""
        shape, spacing = self.picture.shape, self.picture.spacing
        lattice = yield from self._once("lattice", lambda: Lattice.of(self.picture), 0, 0.4)
        return lattice, (
            yield from self._once("mergers", lambda: build_hierarchy(lattice.graph, shape, spacing), 0.4, 1)
        )

    def survey(self) -> Steps[Survey]:
        """The regions and the colours that the prior works on."""
        lattice, mergers = yield from part(self.graph(), 0, 0.7)
        palette = yield from self._once("palette", lambda: build_palette(lattice), 0.7, 0.9)
        return (yield from self._once("survey", lambda: survey(lattice, Regions.of(lattice, mergers), palette), 0.9, 1))

    def bank(self, scale: float, taught: float = 0) -> Steps[FeatureBank]:
        """The filter bank. An image with far less contrast than was `taught` is not stretched to match."""
        picture = self.picture
        options: dict[str, Any] = {
            "channel_axis": 0,
            "spacing": picture.spacing,
            "mask": picture.inside,
            "scale": scale,
        }
        bank = yield from self._once(scale, lambda: filter_bank.steps(picture.channels, **options), 0, 0.5)
        least_contrast = taught if bank.contrast < EMPTY else taught / FADING
        if bank.contrast >= least_contrast:
            return bank
        return (yield from part(filter_bank.steps(picture.channels, **options, least_contrast=least_contrast), 0.5, 1))

    def _once(self, name: object, steps: Callable[[], Steps[T]], start: float, stop: float) -> Steps[T]:
        if name not in self._kept:
            self._kept[name] = yield from part(steps(), start, stop)
        return self._kept[name]
