"""The prior of slide 48 at every pixel: how strongly it is drawn to each label."""

import numpy as np

from limner.arrays import Array
from limner.grid.components import label_components
from limner.steps import Progress, Steps
from limner.walker.picture import Picture
from limner.walker.regions import Survey
from limner.walker.result import most_probable
from limner.walker.seeds import Seeds
from limner.walker.sketch import Sketch, lead

GAMMA = 0.01  # The pull on a pixel whose label is beyond doubt, where an edge in a flat area has 1.
DOUBT = 0.05  # Added to the sketch's probabilities, so that a telling colour can overrule them.
TRUST = 2.0
COLOUR = 1.0
NEAR = 1.0
UG, UT = 0.05, 0.5


def pixel_prior(picture: Picture, survey: Survey, sketch: Sketch, seeds: Seeds, unseeded: bool) -> Steps[Array]:
    """(labels, pixels) conductances, from each pixel's own colour and from its region in the sketch."""
    regional = (UT if unseeded else TRUST) * np.log(sketch.x + DOUBT) + NEAR * sketch.nearness
    regional[:, survey.regions.graph.degree() == 0] = 0  # Scraps that a mask cuts off share one region.
    odds = np.exp(regional - regional.max(0)).astype(np.float32).take(survey.regions.of_pixel, 1, mode="clip")
    odds *= (sketch.densities**COLOUR).astype(np.float32).take(survey.palette.codes, 1, mode="clip")
    seeds.impose(odds)
    pull = lead(odds)
    yield Progress("Sketching", 0.5)
    if not unseeded:
        # A patch that resembles a label, and is not joined to that label's seeds, is left to its surroundings.
        favourite = (most_probable(odds) + 1).reshape(picture.shape) * picture.inside
        parts, count = label_components(favourite)
        seeded = np.zeros(count + 1, bool)
        seeded[parts.ravel()[seeds.pixels]] = True
        keep = seeded[parts.ravel()]
        if BACK:
            frame = np.concatenate([favourite.take([0, -1], axis).ravel() for axis in range(favourite.ndim)])
            votes = np.bincount(frame)
            keep |= favourite.ravel() == votes.argmax()
        pull *= keep
    return pull * np.float32((UG if unseeded else GAMMA) * picture.options.prior) + np.float32(1e-14)


BACK = 1
