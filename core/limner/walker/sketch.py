"""The first answer, on regions: the walker and the colour model improve each other for a few rounds.

It always starts afresh, so the prior that it leaves depends on the seeds alone and not on the order of edits.
"""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.components import join_pairs
from limner.steps import Progress, Steps, drain, part
from limner.walker.dirichlet import solve_dirichlet
from limner.walker.geodesic import geodesic_distances
from limner.walker.regions import Regions, Survey
from limner.walker.palette import normalised
from limner.walker.result import most_probable
from limner.walker.seeds import Seeds

ROUNDS = 3
PULL = 120.0  # The prior's conductance, summed over the image, where an average edge has 1.
NEARNESS = 0.5  # A label's likelihood falls with this power of the geodesic distance from its seeds.
SHARPNESS = 1.5  # The power that turns likelihoods into the prior.
SEED_SHARE = 0.3  # Of a colour model that has been learned again.
NEAR0 = 0.5
SOFT = 2


@dataclass(frozen=True)
class Sketch:
    """(labels, regions) probabilities and log nearness to the seeds; (labels, codes) histograms and densities."""

    x: Array
    nearness: Array
    histograms: Array
    densities: Array


def solve_regions(regions: Regions, seeds: Seeds, pull: Array | None = None, guess: Array | None = None) -> Array:
    """The walker on regions, roughly. A region that holds seeds is fixed at their shares."""
    counts = seeds.counts(regions.of_pixel, regions.graph.size)
    total = counts.sum(0)
    x = np.where(total > 0, counts / np.maximum(total, 1), 1 / len(counts) if guess is None else guess)
    pull = (np.zeros(x.shape) if pull is None else pull) + 1e-12  # Keeps parts that no seed reaches solvable.
    drain(solve_dirichlet(regions.graph, regions.mergers, x, total == 0, pull, 0.05, 12))
    return np.clip(x, 0, 1)


def sketch(survey: Survey, seeds: Seeds, prior: float, unseeded: bool, learned: Array | None) -> Steps[Sketch]:
    """`learned` are densities from another image, which stay as they are. Previews are `Sketch.x`."""
    regions, palette = survey.regions, survey.palette
    sources = seeds.counts(regions.of_pixel, regions.graph.size) > 0
    histograms = painted = normalised(seeds.counts(palette.codes, len(palette.shares)))
    densities = palette.densities(histograms)
    if learned is not None:
        densities = np.where(
            sources.any(1, keepdims=True), SEED_SHARE * densities + (1 - SEED_SHARE) * learned, learned
        )
    share = regions.areas / regions.areas.sum() * regions.graph.size ** (1 - 2 / survey.ndim)
    nearness, x = np.zeros(sources.shape), None
    for done in range(ROUNDS if learned is None else 1):
        likelihood = survey.means(np.log(densities)) + nearness
        pull = lead(np.exp(SHARPNESS * (likelihood - likelihood.max(0)))) * (prior * PULL * share)
        x = solve_regions(regions, seeds, pull, x)
        yield Progress("Sketching", done / ROUNDS, x.copy)
        if done == 0 and not unseeded:
            distances = yield from part(geodesic_distances(survey.paths, sources), 0.2, 0.3)
            nearness = -NEARNESS * np.log(np.minimum(distances, 1e6) + NEAR0)
        elif learned is None:
            labels = most_probable(x)
            sure = np.maximum(2 * x - 1, 0) ** SOFT * (unseeded or attached(regions, labels, sources.any(0)))
            histograms = SEED_SHARE * painted + (1 - SEED_SHARE) * normalised(survey.histograms(sure))
            densities = palette.densities(histograms)
    assert x is not None
    return Sketch(x, nearness, histograms, densities)


def lead(odds: Array) -> Array:
    """Each label's probability above the least probable label's: all zero where `odds` favour none."""
    return (odds - odds.min(0)) / odds.sum(0)


def attached(regions: Regions, labels: Array, seeded: Array) -> Array:
    """Whether each region is joined to a seeded one through regions of its own label."""
    tails, heads, _ = regions.graph.edges()
    same = labels[tails] == labels[heads]
    parts = join_pairs(len(labels), tails[same], heads[same])
    return np.bincount(parts, seeded, len(labels))[parts] > 0
