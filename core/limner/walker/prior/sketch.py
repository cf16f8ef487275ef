"""The first answer, on regions: the walker and the colour model improve each other for a few rounds.

It always starts afresh, so the prior that it leaves depends on the seeds alone and not on the order of edits.
"""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.components import join_pairs
from limner.steps import Progress, Steps, drain, part
from limner.walker.dirichlet import solve_dirichlet
from limner.walker.prior.frame import Backdrop
from limner.walker.prior.palette import normalised
from limner.walker.prior.regions import Regions, Survey
from limner.walker.result import most_probable
from limner.walker.seeds import Seeds
from limner.walker.solver.geodesic import geodesic_distances

PULL = 140.0  # The prior's conductance, summed over the image, where an average edge has 1.
SHARPNESS = 1.4  # The power that turns likelihoods into odds.
CAUTION = 1.5  # The power that turns a label's lead into its pull, so that a doubtful region follows its neighbours.
SEED_SHARE = 0.4  # Of a colour model that has been learned again.
# For each round after the first: the power of geodesic distance by which a label's likelihood falls, and what is added
# to every relative density so that a new colour favours no label. Both shrink as the colour model fills out.
ROUNDS = ((0.9, 0.1), (0.55, 0.05), (0.35, 0.03))
FRAME_PULL = 20.0  # Of a backdrop, in the units of `PULL`.
FRAME_COLOURS = 0.2  # In the first round, the background's density is at least this share of the frame's.
NOVELTY = 1.25  # With a backdrop more of the background is known, so a new colour favours the objects by this much.
GAP = 0.3  # Seeds stand for their region unless their colours favour their label by this much more than its own do.


@dataclass(frozen=True)
class Sketch:
    """(labels, regions) probabilities, and (labels, codes) histograms and densities."""

    x: Array
    histograms: Array
    densities: Array


def solve_regions(regions: Regions, counts: Array, pull: Array | None = None, guess: Array | None = None) -> Array:
    """The walker on regions, roughly. A region with (labels, regions) `counts` of seeds is fixed at their shares."""
    total = counts.sum(0)
    x = np.where(total > 0, counts / np.maximum(total, 1), 1 / len(counts) if guess is None else guess)
    pull = (np.zeros(x.shape) if pull is None else pull) + 1e-12  # Keeps parts that no seed reaches solvable.
    drain(solve_dirichlet(regions.graph, regions.mergers, x, total == 0, pull, 0.05, 12))
    return np.clip(x, 0, 1)


def sketch(
    survey: Survey,
    seeds: Seeds,
    prior: float,
    unseeded: bool,
    learned: Array | None = None,
    backdrop: Backdrop | None = None,
) -> Steps[Sketch]:
    """`learned` are densities from another image, which stay as they are. Previews are `Sketch.x`."""
    regions, palette = survey.regions, survey.palette
    histograms = painted = normalised(seeds.counts(palette.codes, len(palette.shares)))
    densities = palette.densities(histograms)
    if learned is not None:
        densities = learned + SEED_SHARE * painted.any(1, keepdims=True) * (densities - learned)
    # This power keeps the prior's reach the same share of the image, however many regions there are.
    strength = prior * PULL * regions.areas / regions.areas.sum() * regions.graph.size ** (1 - 2 / survey.ndim)
    unseen = ROUNDS[0][1]
    counts = _representative(survey, seeds, densities + unseen)
    framed, novelty = np.zeros(counts.shape), np.ones((len(counts), 1))
    if backdrop is not None:
        label, pixels, weights = backdrop.label, backdrop.pixels, backdrop.weights
        framed[label] = prior * FRAME_PULL * np.bincount(regions.of_pixel[pixels], weights, regions.graph.size)
        on_frame = palette.densities(np.bincount(palette.codes[pixels], weights, len(palette.shares))[None])
        densities[label] = np.maximum(densities[label], FRAME_COLOURS * on_frame[0])
        novelty[np.arange(len(counts)) != label] = NOVELTY

    def solve(densities: Array, unseen: float, nearness: Array | float, guess: Array | None) -> Array:
        likelihood = survey.means(np.log(densities + unseen * novelty)) + nearness
        pull = lead(np.exp(SHARPNESS * (likelihood - likelihood.max(0)))) ** CAUTION
        return solve_regions(regions, counts, pull * strength + framed, guess)

    x, remoteness = solve(densities, unseen, 0, None), np.zeros(counts.shape)
    yield Progress("Sketching", 0.1, x.copy)
    if learned is not None:
        return Sketch(x, histograms, densities + ROUNDS[-1][1])
    if not unseeded:
        distances = yield from part(geodesic_distances(survey.paths, counts > 0), 0.1, 0.3)
        remoteness = np.log(np.minimum(distances, 1e6) + 0.5)
    for done, (power, unseen) in enumerate(ROUNDS, 1):
        if done > 1 or not unseeded:
            x = solve(densities, unseen, -power * remoteness, x)
            yield Progress("Sketching", 0.3 + 0.7 * done / len(ROUNDS), x.copy)
        sure = np.maximum(2 * x - 1, 0) ** 2 * (unseeded or _attached(regions, most_probable(x), counts))
        histograms = normalised(SEED_SHARE * painted + (1 - SEED_SHARE) * normalised(survey.histograms(sure)))
        densities = palette.densities(histograms)
    return Sketch(x, histograms, densities + unseen)


def _representative(survey: Survey, seeds: Seeds, densities: Array) -> Array:
    """(labels, regions) counts of seeds, without those in an object that is much smaller than its region.

    Such seeds have a colour that tells their label, and much of the region around them has one that tells another.
    """
    size, shares = survey.regions.graph.size, densities / densities.max(0)
    counts = seeds.counts(survey.regions.of_pixel, size)
    own = seeds.counts(survey.regions.of_pixel, size, shares[seeds.labels, survey.palette.codes[seeds.pixels]])
    return counts * (own <= (survey.means(shares) + GAP) * counts)


def lead(odds: Array) -> Array:
    """Each label's probability above the least probable label's: all zero where `odds` favour none."""
    return (odds - odds.min(0)) / odds.sum(0)


def _attached(regions: Regions, labels: Array, counts: Array) -> Array:
    """Whether each region is joined to a seeded one through regions of its own label."""
    tails, heads, _ = regions.graph.edges()
    same = labels[tails] == labels[heads]
    parts = join_pairs(len(labels), tails[same], heads[same])
    return np.bincount(parts, counts.any(0), len(labels))[parts] > 0
