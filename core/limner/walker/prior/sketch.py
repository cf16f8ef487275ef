"""The first answer, on regions: the walker and the colour model improve each other for a few rounds.

It always starts afresh, so the prior that it leaves depends on the seeds alone and not on the order of edits. The
constants were chosen on the GrabCut photographs, from strokes and from clicks, and on CT.
"""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.steps import Progress, Steps, drain, part
from limner.walker.prior.palette import normalised
from limner.walker.prior.regions import Regions, Survey
from limner.walker.seeding.background import Frame
from limner.walker.seeding.seeds import Seeds
from limner.walker.solver.dirichlet import solve_dirichlet
from limner.walker.solver.geodesic import geodesic_distances

PULL = 140.0  # The prior's conductance, summed over the image, where an average edge has 1.
FRAME_PULL = 20.0  # The frame's conductance to the background, in the same units.
SHARPNESS = 1.4  # The power that turns likelihoods into odds.
CAUTION = 1.5  # The power that turns a label's lead into its pull, so that a doubtful region follows its neighbours.
SEED_SHARE = 0.4  # The seeds' share of a colour model that has been learned again.
# For each round: the power of geodesic distance by which a label's likelihood falls, and what is added to every
# relative density so that a new colour favours no label. Both shrink as the colour model fills out.
ROUNDS = ((0.9, 0.1), (0.55, 0.05), (0.35, 0.03))
CLICKED = 0.5  # Clicks tell few colours, so with no strokes distance counts this much more, and `CAUTION` is this less.
STROKE = 20  # The frame gives way to the background's own seeds once they touch about this many regions.
RARE = 0.3  # The frame is unlike an object where that object's relative density is below this.
FRAME_COLOURS = 0.2  # In the first round, the background's density is at least this share of the frame's.
NOVELTY = 1.25  # The frame shows much of the background, so a colour that is new favours the objects by this much.
# A label's prior falls by a factor of e for each such share of another label's seeds that it would claim. A volume is
# held to more, since strokes leave most of it unseen.
CONFUSION = {2: 0.4, 3: 0.1}
LIKELY = 1.6  # A label's prior fades where the plain walker gives it less than this many times an even share.


@dataclass(frozen=True)
class Sketch:
    """(labels, regions) probabilities and weights of the prior, and (labels, codes) densities."""

    x: Array
    trust: Array
    densities: Array


def solve_regions(regions: Regions, counts: Array, pull: Array | None = None, guess: Array | None = None) -> Array:
    """The walker on regions, roughly. A region with (labels, regions) `counts` of seeds is fixed at their shares."""
    total = counts.sum(0)
    x = np.where(total > 0, counts / np.maximum(total, 1), 1 / len(counts) if guess is None else guess)
    pull = (np.zeros(x.shape) if pull is None else pull) + 1e-12  # Keeps parts that no seed reaches solvable.
    drain(solve_dirichlet(regions.graph, regions.mergers, x, total == 0, pull, 0.05, 12))
    return np.clip(x, 0, 1)


def sketch(survey: Survey, seeds: Seeds, prior: float, frame: Frame | None) -> Steps[Sketch]:
    """Previews are `Sketch.x`."""
    regions, palette, size = survey.regions, survey.palette, survey.regions.graph.size
    painted, counts = normalised(seeds.counts(palette.codes, len(palette.shares))), seeds.counts(regions.of_pixel, size)
    prior *= size ** (1 - 2 / survey.ndim)  # Keeps the prior's reach the same share of the image, whatever `size` is.
    densities, framed, novelty = palette.densities(painted), np.zeros(counts.shape), np.ones((len(counts), 1))
    # Many things share one grey, and in a volume no stroke is a closed wall.
    ambiguous = len(palette.colours) == 1 or survey.ndim == 3
    background, unpainted = 0, 0.0  # Which label the background is, and how far the frame has to stand for it.
    clicked = np.zeros(len(palette.shares))  # The density of the background's seeds, where the frame outweighs them.
    if frame is not None:
        background, codes, seeded = frame.label, palette.codes[frame.pixels], np.count_nonzero(counts[frame.label])
        unlike = np.maximum(1 - np.delete(densities, background, 0).max(0)[codes] / RARE, 0)
        telling = np.clip(4 * unlike.mean() - 1, 0, 1) if seeded else 1  # A frame like the objects tells nothing.
        unpainted = telling * np.exp(-((seeded / STROKE) ** 2))
        # Organs and fields of cells run off the frame, so a painted background leaves them only its unlike parts.
        weights = frame.weights * (np.maximum(unlike, unpainted**3) * unpainted if ambiguous else telling)
        framed[background] = FRAME_PULL * np.bincount(regions.of_pixel[frame.pixels], weights, size)
        clicked = unpainted * densities[background]
        on_frame = normalised(np.bincount(codes, weights, len(clicked))[None])
        painted[background] += unpainted * (on_frame[0] - painted[background])
        densities, novelty[np.arange(len(counts)) != background] = palette.densities(painted), NOVELTY**telling
        densities[background] = np.maximum(densities[background], FRAME_COLOURS * telling * palette.densities(on_frame))
    trust = np.ones(counts.shape)
    if ambiguous:  # The prior counts only as far as it tells the seeds apart, and where the walker goes without it.
        confusion = (densities / (densities.sum(0) + 1e-30)) @ painted.T * (1 - np.eye(len(counts)))
        plain = solve_regions(regions, counts, prior * framed) * len(counts)
        trust = np.exp(-confusion.max(1, keepdims=True) / CONFUSION[survey.ndim]) * np.minimum(plain / LIKELY, 1) ** 2

    sources = np.vstack([counts > 0, framed[background] > 0.1 * framed.max()])  # The last row is the frame.
    distances = yield from part(geodesic_distances(survey.paths, sources), 0, 0.3)
    distances[-1] = (distances[-1] + 0.5) / max(unpainted, 1e-9)
    remoteness = (1 + CLICKED * unpainted) * np.log(np.minimum(distances, 1e6) + 0.5)
    x, as_clicked = np.full(counts.shape, 1 / len(counts)), survey.means(np.log(clicked[None] + 1e-9))[0]
    for done, (power, unseen) in enumerate(ROUNDS, 1):
        likelihood = survey.means(np.log(densities + unseen * novelty))
        # The background is also likely near the frame, and near its own clicks in the colours that they lie on.
        others = likelihood[background] - power * remoteness[-1], as_clicked - power * remoteness[background]
        likelihood -= power * remoteness[:-1]
        likelihood[background] = np.max([likelihood[background], *others], 0)
        pull = lead(np.exp(SHARPNESS * (likelihood - likelihood.max(0)))) ** (CAUTION - CLICKED * unpainted)
        x = solve_regions(
            regions, counts, prior * (PULL * pull * trust * regions.areas / regions.areas.sum() + framed), x
        )
        yield Progress("Sketching", 0.3 + 0.7 * done / len(ROUNDS), x.copy)
        sure = np.maximum(2 * x - 1, 0) ** 2
        densities = palette.densities(SEED_SHARE * painted + (1 - SEED_SHARE) * normalised(survey.histograms(sure)))
    densities[background] = np.maximum(densities[background], clicked)
    return Sketch(x, trust, densities + unseen)


def lead(odds: Array) -> Array:
    """Each label's probability above the least probable label's: all zero where `odds` favour none."""
    return (odds - odds.min(0)) / odds.sum(0)
