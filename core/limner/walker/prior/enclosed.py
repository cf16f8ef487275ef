"""The object in a box, or in any closed line of background: the walker on regions finds where to seed it.

A region is likely to be the object if its colours are rare on and around the line, and if strong edges part it from
the line. The weights of the two began as a logistic regression on boxes in photographs.
"""

from dataclasses import replace

import numpy as np

from limner.arrays import Array
from limner.grid.components import label_components
from limner.grid.morphology import erode
from limner.grid.resample import enlarge, reduction, shrink
from limner.steps import Progress, Steps, part
from limner.walker.image.intensities import Window
from limner.walker.image.picture import Picture
from limner.walker.preparation import Preparation
from limner.walker.prior.palette import normalised
from limner.walker.prior.regions import Survey
from limner.walker.prior.sketch import solve_regions
from limner.walker.seeding.background import BACKGROUND, OBJECT, some
from limner.walker.seeding.box import Box, object_label
from limner.walker.seeding.seeds import Seeds, as_seeds
from limner.walker.solver.geodesic import geodesic_distances

PIXELS = 40_000  # The most in the copy of a box that is sketched.
PULL = 50.0  # The prior's conductance, summed over the box, where an average edge has 1.
COLOUR = 0.75  # The weight of the colours' log-likelihood ratio in a region's log-odds.
# For each round, the weight of the logarithm of the region's geodesic distance from the line, and a constant. The first
# round knows the object's colours only as those of the whole box. Many things share one grey, so there the box's own
# word, that it holds an object, counts for more.
ROUNDS, GREY_ROUNDS = ((1.0, -1.5), *[(0.4, -0.3)] * 3), ((1.2, 0.0), *[(0.8, 0.3)] * 3)
ON_LINE, AROUND, WITHIN = 0.2, 0.5, 0.3  # The shares of the background's colours that come from each place.
UNSEEN = 0.05  # Added to each relative density, so that no colour is beyond doubt.
SURE = 0.7  # Regions of this probability get seeds,
PIECE = 0.25  # unless they lie apart, in a piece that is below this share of the largest.
SEEDS = 3000  # About how many pixels of the box may become seeds.
RIM = 3  # A line within this many pixels of the frame may cross an object that the frame cuts off,
CUT_OFF = 0.5  # so it tells nothing, unless that is over this share of the line.


def with_enclosed(picture: Picture, drawn: Seeds, box: Box) -> Steps[Seeds]:
    """The `drawn` seeds of an object and the background, and more of the object's within the `box`."""
    guessed, label, crop = box.with_core(picture, drawn), object_label(drawn), box.crop(picture)
    if guessed is drawn:
        return drawn
    factors = reduction(crop.shape, crop.spacing, PIXELS)
    small, (marks, core) = crop.reduced(factors), (box.marks(each, picture.shape) for each in (drawn, guessed))
    if small.is_grey and small.options.weights == "adaptive":
        window = Window.of(small.channels[0], small.inside, as_seeds(core, crop.inside).reduced(crop.shape, factors), 1)
        small = replace(small, channels=small.channels[:1], scale=window)
    cut_off = box.rim(picture.shape, RIM) & (marks == BACKGROUND)
    cut_off &= np.count_nonzero(cut_off) < CUT_OFF * np.count_nonzero(marks == BACKGROUND)
    seeds = as_seeds(marks * ~cut_off, crop.inside, 1).among(np.array([OBJECT, BACKGROUND]))
    inner = (shrink(box.inner | cut_off | (marks == OBJECT), factors) == 1) & small.inside
    survey = yield from part(Preparation(small).survey(), 0, 0.6)
    x, is_like = yield from part(_sketch(survey, seeds.reduced(crop.shape, factors), inner), 0.6, 1)

    pieces, _ = label_components(x > 0.5)
    sizes = np.bincount(pieces[pieces > 0], minlength=1)
    sure = (x > SURE) & is_like & erode((sizes >= PIECE * sizes.max())[pieces] & (pieces > 0))
    sure = enlarge(sure, crop.shape, factors)
    places = some(np.flatnonzero(box.inner & crop.inside & (marks == 0)), SEEDS)
    places = places[sure.flat[places]]
    return drawn.with_more(box.pixels(places, picture.shape), label) if len(places) else guessed


def _sketch(survey: Survey, seeds: Seeds, inner: Array) -> Steps[tuple[Array, Array]]:
    """Images of the object's probability within `inner`, and of whether each pixel's own colour favours it."""
    regions, palette, areas = survey.regions, survey.palette, np.maximum(survey.regions.areas, 1)
    within = np.bincount(regions.of_pixel[inner.ravel()], minlength=len(areas)) / areas
    painted = seeds.counts(regions.of_pixel, len(areas))[0] > 0
    outer = (within < 1) & ~painted
    shares = normalised((areas * ~outer)[None])[0]
    distance = np.minimum((yield from part(geodesic_distances(survey.paths, outer[None]), 0, 0.3))[0], 1e6)
    depth = np.log(distance / (shares @ distance + 1e-9) + 0.1)
    on_line = normalised(seeds.counts(palette.codes, len(palette.shares)))[1]
    known = ON_LINE * on_line + AROUND * normalised(survey.histograms(1 - within[None]))[0]
    x, rounds = np.array([~outer, outer], float), GREY_ROUNDS if len(palette.colours) == 1 else ROUNDS
    for done, (weight, constant) in enumerate(rounds, 1):
        found, rest = normalised(survey.histograms(~outer * np.maximum(2 * x - 1, np.c_[[1e-6, 0.0]])))
        densities = palette.densities(np.array([found, known + WITHIN * rest]))
        ratio = np.subtract(*np.log(densities / (densities.mean(0) + 1e-9) + UNSEEN))
        lead = np.tanh((COLOUR * survey.means(ratio[None])[0] + weight * depth + constant) / 2)
        x = solve_regions(regions, np.array([painted, outer], float), PULL * shares * np.maximum([lead, -lead], 0), x)
        yield Progress("Sketching", 0.3 + 0.7 * done / len(rounds))
    return x[0, regions.of_pixel].reshape(inner.shape), (ratio > 0)[palette.codes].reshape(inner.shape)
