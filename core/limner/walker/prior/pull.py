"""The prior of slide 48 at every pixel: how strongly it is drawn to each label."""

import numpy as np

from limner.arrays import Array
from limner.grid.components import label_components
from limner.grid.morphology import on_frame
from limner.steps import Progress, Steps
from limner.walker.picture import Picture
from limner.walker.prior.palette import Palette
from limner.walker.prior.regions import Survey
from limner.walker.prior.sketch import Sketch, lead
from limner.walker.result import most_probable
from limner.walker.seeds import Seeds

GAMMA = 0.006  # The pull on a pixel whose label is beyond doubt, where an edge in a flat area has 1.
DOUBT = 0.05  # Added to the sketch's probabilities, so that a telling colour can overrule them.
TRUST = 1.0  # The power to which they count.
UNSEEDED_GAMMA, UNSEEDED_TRUST = 0.02, 0.5  # Objects with no seed have only their colour to go by.


def published_prior(palette: Palette, seeds: Seeds, prior: float) -> Array:
    """(labels, pixels) conductances γλ, where λ is the Parzen density of each label's seeds, normalised (slide 48)."""
    densities = palette.densities(seeds.counts(palette.codes, len(palette.shares))) + 1e-30
    return (UNSEEDED_GAMMA * prior * densities / densities.sum(0)).take(palette.codes, 1)


def pixel_prior(
    picture: Picture, survey: Survey, sketch: Sketch, seeds: Seeds, prior: float, unseeded: bool
) -> Steps[Array]:
    """(labels, pixels) conductances, from each pixel's own colour and from its region in the sketch."""
    gamma, trust = (UNSEEDED_GAMMA, UNSEEDED_TRUST) if unseeded else (GAMMA, TRUST)
    regional = ((sketch.x + DOUBT) ** trust).astype(np.float32)
    regional[:, survey.regions.graph.degree() == 0] = 1  # Scraps that a mask cuts off share one region.
    odds = regional.take(survey.regions.of_pixel, 1, mode="clip")
    odds *= sketch.densities.astype(np.float32).take(survey.palette.codes, 1, mode="clip")
    seeds.impose(odds)
    pull = lead(odds)
    yield Progress("Sketching", 0.5)
    if not unseeded:
        pull *= _credible((most_probable(odds) + 1).reshape(picture.shape) * picture.inside, seeds)
    return pull * np.float32(gamma * prior) + np.float32(1e-14)


def _credible(favourite: Array, seeds: Seeds) -> Array:
    """False in each patch that resembles a label and is not joined to that label's seeds: its surroundings decide.

    The background, which is the label with most of the image's border, may show through gaps in an object.
    """
    parts, count = label_components(favourite)
    parts = parts.ravel()
    credible = np.zeros(count + 1, bool)
    credible[parts[seeds.pixels]] = True
    votes = np.bincount(on_frame(favourite))
    votes[0] = 0
    return credible[parts] | (favourite.ravel() == votes.argmax())
