"""The prior of slide 48, γλ: the conductance that draws each pixel to each label. It has three sources."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array, InputError
from limner.grid.components import label_components
from limner.objects import background_label
from limner.steps import Steps, part
from limner.walker.image.picture import Picture
from limner.walker.preparation import Preparation
from limner.walker.prior.appearance import Appearance
from limner.walker.prior.regions import Regions
from limner.walker.prior.sketch import lead, sketch, solve_regions
from limner.walker.result import most_probable
from limner.walker.seeding.background import Frame
from limner.walker.seeding.seeds import Seeds

# γ is the pull on a pixel whose label is beyond doubt, where an edge in a flat area has 1.
SKETCH_GAMMA = 0.006
CLASS_GAMMA = 0.05  # Stronger, since objects with no seed have only their looks to go by.
DOUBT = 0.05  # Added to the sketch's probabilities, so that a telling colour can overrule them.
UNLIKE = "This image is unlike those that taught the classes, so the result may be wrong. Paint some strokes on it too."


@dataclass(frozen=True)
class Evidence:
    """A first `guess` at the probabilities and the prior's `conductance`, both (labels, pixels) float32."""

    guess: Array
    conductance: Array | None = None
    notices: tuple[str, ...] = ()

    def pull(self, prior: float) -> Array | None:
        """The conductance at this strength of the prior. A trace of it keeps every system solvable."""
        return None if self.conductance is None else self.conductance * np.float32(prior) + np.float32(1e-14)


def as_published(set_up: Preparation, seeds: Seeds, prior: float) -> Steps[Evidence]:
    """No prior, or slide 48's own: λ is each label's share of the Parzen densities of the seeds' values."""
    regions = Regions.of(*(yield from set_up.graph()))
    guess = _spread(solve_regions(regions, seeds.counts(regions.of_pixel, regions.graph.size)), regions.of_pixel)
    if not prior:
        return Evidence(guess)
    palette = (yield from set_up.survey()).palette
    densities = palette.densities(seeds.counts(palette.codes, len(palette.shares))) + 1e-30
    return Evidence(guess, _spread(CLASS_GAMMA * densities / densities.sum(0), palette.codes))


def outlined(set_up: Preparation, seeds: Seeds, prior: float, frame: Frame | None) -> Steps[Evidence]:
    """For objects that hold seeds: from each pixel's colour and its region in the sketch. Previews are guesses."""
    survey = yield from part(set_up.survey(), 0, 0.4)
    region = survey.regions.of_pixel
    rough = yield from part(sketch(survey, seeds, prior, frame), 0.4, 1, lambda x: _spread(x, region))
    regional = np.where(survey.regions.graph.degree() == 0, 1, rough.x + DOUBT)  # A mask's scraps share one region.
    odds = _spread(regional, region) * _spread(rough.densities, survey.palette.codes)
    seeds.impose(odds)
    strays, _ = _strays(set_up.picture, odds, seeds, frame.label if frame else None)
    return Evidence(_spread(rough.x, region), _spread(SKETCH_GAMMA * rough.trust, region) * lead(odds) * ~strays)


def classified(set_up: Preparation, seeds: Seeds, appearance: Appearance | None, scale: float) -> Steps[Evidence]:
    """For classes that occur anywhere: λ is the classifier's probability. The seeds add to what `appearance` knows."""
    inside = set_up.picture.inside
    if len(seeds.values) < 2 and appearance is not None:
        raise InputError(f"Only label {seeds.values[0]} has been taught; paint a second label.")
    if appearance is not None and appearance.colours is not None:
        palette = (yield from part(set_up.survey(), 0, 0.5)).palette
        taught, unlike = yield from part(appearance.colours.densities(set_up.picture, palette), 0.5, 1)
        densities = palette.densities(seeds.counts(palette.codes, len(palette.shares))) + DOUBT
        densities[np.searchsorted(seeds.values, appearance.labels)] += taught
        p = _spread(densities / densities.sum(0), palette.codes)
        return Evidence(p, CLASS_GAMMA * p, (UNLIKE,) * unlike)
    bank = yield from set_up.bank(scale, appearance.contrast if appearance else 0)
    unlike = appearance is not None and appearance.is_unlike(bank, inside) and not len(seeds.pixels)
    if appearance is None or len(seeds.pixels):
        appearance = Appearance.of(bank, seeds, inside, scale, appearance)
    p = np.zeros((len(seeds.values), inside.size), np.float32)  # A reduced copy may have lost a label's only seed.
    p[np.searchsorted(seeds.values, appearance.labels)] = appearance.probabilities(bank).reshape(-1, inside.size)
    return Evidence(p, CLASS_GAMMA * p, (UNLIKE,) * unlike)


def _spread(values: Array, bins: Array) -> Array:
    """(labels, pixels) float32 from (labels, bins) `values`, and the bin of each pixel."""
    return values.astype(np.float32).take(bins, 1, mode="clip")


def drop_strays(picture: Picture, x: Array, seeds: Seeds, background: int | None) -> None:
    """Give each patch that holds no seed of its label to the background, in (labels, pixels) probabilities `x`.

    As little probability is moved as will do that, so near ties stay near.
    """
    strays, background = _strays(picture, x, seeds, background)
    there = x[:, strays]
    there[background] = there.max(0) + 1e-4
    x[:, strays] = there / there.sum(0)


def _strays(picture: Picture, x: Array, seeds: Seeds, background: int | None) -> tuple[Array, int]:
    """The pixels whose likeliest label is not joined to its seeds, and the index of the background.

    That is the label with most of the frame, unless it is given. It has no strays: it may show through gaps in objects.
    """
    favourite = (most_probable(x) + 1).reshape(picture.shape) * picture.inside
    background = max(background_label(favourite) - 1, 0) if background is None else background
    parts, count = label_components(favourite * (favourite != background + 1))
    stray = np.arange(count + 1) > 0
    stray[parts.ravel()[seeds.pixels]] = False
    return stray[parts.ravel()], background
