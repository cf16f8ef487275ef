"""From the caller's image, start, prior and options to the energy that a solver lowers."""

from dataclasses import dataclass, replace

import numpy as np

from limner.arrays import Array, InputError
from limner.contour.cells import SEARCH_SIDE, Grid
from limner.contour.densities import Bins, components, span, without_outliers
from limner.contour.energy import Energy, bhattacharyya, misclassification, pearson, symmetric_chi2
from limner.contour.evidence.enclosure import Wanted, enclosed_object, neighbourhood
from limner.contour.evidence.saliency import salient_colours
from limner.contour.options import Options
from limner.contour.prior.eigen import Family
from limner.contour.prior.model import Model
from limner.contour.prior.projection import SPACE, weighted_background
from limner.contour.prior.training import Prior
from limner.contour.starts import box, outline_length, thickened, thickness
from limner.grid.components import label_components
from limner.steps import Progress, Steps

# The weights of the terms when every option is 1. Lengths and areas are in units of a typical object's. They were tuned
# on the images of `python build.py bench accuracy`.
LENGTH, LENGTH_IN_START, LENGTH_WITH_PRIOR, LENGTH_OF_LEVEL_SET = 0.15, 0.3, 0.3, 0.012
PRIOR, PRIOR_OF_PEARSON, CONSTRAINT = 0.3, 0.8, 0.01  # Pearson's term grows with the bins, so √bins divides its weight.
EVIDENCE, EVIDENCE_WITH_PRIOR = 1.0, 2.0
LEVEL_SET_SIDE = 384  # The level set runs on about this many cells a side.
SHRINKAGE = 1e-3  # See `Energy`.
DEEPEST = 1.75  # An object within a start on one slice is at most this many times as deep as the start is wide.


@dataclass(frozen=True, eq=False)
class Problem:
    """The energy to lower: `energy` + `length_cost` × length in pixels − `gain` × the mean of the evidence inside.

    Attributes
    ----------
    values : the image's components, whose edges weight the length
    indices : each pixel's bin in each of the energy's spaces
    grid : the cells on which to begin
    evidence : a score for each pixel by itself, positive for the object
    area : the share of the image that the object is expected to cover
    one_object : whether the start suggests that there is one
    margins : for each axis, how many pixels of the image lie before and after the part that these arrays cover
    enclosed : whether the start is drawn round the object
    """

    values: Array
    indices: list[Array]
    start: Array
    grid: Grid
    energy: Energy
    length_cost: float
    evidence: Array | None
    gain: float
    area: float
    one_object: bool
    options: Options
    margins: tuple[tuple[int, int], ...]
    notices: tuple[str, ...] = ()
    enclosed: bool = False

    @property
    def part(self) -> tuple[slice, ...]:
        """Where these arrays lie in the image."""
        return tuple(slice(before, before + n) for (before, _), n in zip(self.margins, self.start.shape, strict=True))


def pose(channels: Array, start: Array | None, prior: Prior | None, pixels: Grid, options: Options) -> Steps[Problem]:
    """The problem of segmenting an image whose channels come first: within the start, if that holds an object."""
    prior, local = _heeded(prior, options), None
    if options.has_evidence and (start is not None or not prior):
        drawn = _central_box(pixels) if start is None else start
        # Examples need no help with a large start on an object that is plain to see.
        local = within(drawn, channels, pixels, options, "small or faint" if prior else "any")
    if local and not prior:
        return local
    whole = yield from _everywhere(channels, start, prior, pixels, options)
    return _taught(local, whole) if local else whole


def _everywhere(
    channels: Array, start: Array | None, prior: Prior | None, pixels: Grid, options: Options
) -> Steps[Problem]:
    """The problem on the whole image."""
    notices, ndim = list[str](), len(pixels.shape)
    values, model = _matched(channels, prior, options.colour, notices)
    low, high = span(values)
    colours = Bins.covering(low, high)
    if model:  # A small object may lie wholly among the image's outliers.
        low, high = np.minimum(low, model.bins.low), np.maximum(high, model.bins.high)
        colours = colours if options.has_evidence else model.bins
    index = colours.index(without_outliers(values, low, high))
    yield Progress("Preparing", 0.3)

    given = None if start is None else thickened(start, pixels.steps)
    start = _central_box(pixels) if given is None else given
    grid, searching = _first_grid(pixels, given, model, options), model and given is None and not options.published
    area, length = model.typical_size(ndim) if model else (1.0, 0.0)
    evidence = np.zeros(pixels.shape, np.float32)
    trust, saliency_weight = 0.0, float(not model and options.has_evidence)
    if model and (options.has_evidence or searching):
        projection, known = model.projection, model.bins.index(values)
        yield Progress("Preparing", 0.5)
        if options.mode != "template":
            trust, saliency_weight = projection.shares_for(known, pixels)
        evidence += (1 - saliency_weight) * projection.evidence(values, known, given, pixels, trust)
        yield Progress("Preparing", 0.8)
    if saliency_weight:
        evidence += saliency_weight * salient_colours(values, index, colours, start, grid)
    if searching:
        start = grid.enlarge(grid.mean(evidence) > 0)
    elif not model:
        area = typical_area(evidence, start, grid)

    energy, indices = _over_colours(colours, model, options), [index]
    gain = options.evidence_weight * (EVIDENCE_WITH_PRIOR if model else EVIDENCE) / area * options.has_evidence
    length_cost = (LENGTH if options.cuts else LENGTH_OF_LEVEL_SET) / _typical_length(start, pixels)
    if model and options.has_evidence:
        objects, background = model.projection.densities(trust)
        family, background = Family.fit(objects, options.k), weighted_background(background, trust)
        weight = options.prior_weight * (1 - saliency_weight) * gain
        energy = replace(energy, spaces=(SPACE, colours), family=family, background=background, gain=weight)
        indices = [SPACE.index(evidence[None]), index]
        length_cost = LENGTH_WITH_PRIOR / max(length * pixels.extent ** (ndim - 1), 4)
    if energy.family and len(energy.family.weights) > 1 and (used := len(energy.family.vectors)) < options.k:
        notices.append(f"The examples differ in too few ways for k = {options.k}, so k is {used}.")
    one_object = not searching and _in_one_piece(start, grid)
    length_cost *= _smoothness(options, ndim)
    terms = energy, length_cost, evidence if options.has_evidence else None, saliency_weight * gain
    return Problem(values, indices, start, grid, *terms, area, one_object, options, ((0, 0),) * ndim, tuple(notices))


def within(drawn: Array, channels: Array, pixels: Grid, options: Options, wanted: Wanted) -> Problem | None:
    """The problem in the start's neighbourhood alone, or None unless it is `drawn` round an object that is `wanted`."""
    start, bounds = thickened(drawn, pixels.steps), thickened(drawn, pixels.steps, DEEPEST)
    part = neighbourhood(bounds)
    margins = tuple((each.start, length - each.stop) for each, length in zip(part, pixels.shape, strict=True))
    contrast = float(np.ptp(span(components(pixels.with_side(SEARCH_SIDE).sample(channels), 1))))
    share, start = np.count_nonzero(start) / start.size, np.ascontiguousarray(start[part])
    pixels = replace(pixels, shape=start.shape)
    grid, values = _first_grid(pixels, start, None, options), components(channels[:, *part], 3 if options.colour else 1)
    found = enclosed_object(values, start, bounds[part], grid, share=share, contrast=contrast, wanted=wanted)
    if not found:
        return None
    area, one_object = typical_area(found.evidence, start, grid), _in_one_piece(start, grid)
    length_cost = LENGTH_IN_START / _typical_length(start, pixels) * _smoothness(options, start.ndim)
    gain = options.evidence_weight * EVIDENCE / area
    terms = _over_colours(found.bins, None, options), length_cost, found.evidence, gain
    return Problem(found.values, [found.index], start, grid, *terms, area, one_object, options, margins, enclosed=True)


def begun_at(start: Array, local: Problem) -> Problem:
    """The `local` problem from another `start` in the whole image, which lies in its neighbourhood."""
    start = np.ascontiguousarray(start[local.part])
    return replace(local, start=start, grid=_first_grid(local.grid.sized(1), start, None, local.options))


def _taught(local: Problem, whole: Problem) -> Problem:
    """The `local` problem with the prior of the `whole` one: the object is in the start, and like the examples."""
    assert local.evidence is not None and whole.evidence is not None
    evidence = np.minimum(local.evidence, whole.evidence[local.part])
    scale = whole.area / local.area * EVIDENCE / EVIDENCE_WITH_PRIOR  # To the local problem's weight of the evidence.
    energy = replace(whole.energy, spaces=(SPACE, *local.energy.spaces), gain=scale * whole.energy.gain)
    indices = [SPACE.index(evidence[None]), *local.indices]
    return replace(
        local, indices=indices, energy=energy, evidence=evidence, gain=scale * whole.gain, notices=whole.notices
    )


def _central_box(pixels: Grid) -> Array:
    return box(pixels.shape, np.outer((0.25, 0.75), pixels.shape).ravel().tolist())


def typical_area(evidence: Array, start: Array, grid: Grid) -> float:
    """Without examples, a typical object's share of the image is that of the positive evidence."""
    return max(float((grid.mean(evidence) > 0).mean()), min(float(start.mean()), 0.01), 1e-12)


def _typical_length(start: Array, pixels: Grid) -> float:
    """Without examples, a typical outline is the start's, and at least the central box's."""
    return max(outline_length(start, pixels.steps), (3 - start.ndim / 2) * pixels.extent ** (start.ndim - 1))


def _smoothness(options: Options, ndim: int) -> float:
    """In a volume, more of the pixels lie on the outline, where noise acts."""
    return options.smoothness * (ndim - 1)


def _in_one_piece(start: Array, grid: Grid) -> bool:
    return label_components(grid.sample(start), connectivity=start.ndim)[1] == 1


def _heeded(prior: Prior | None, options: Options) -> Prior | None:
    """The examples that the mode uses."""
    if options.mode != "template":
        return None if options.mode in ("bhattacharyya", "misclassification") else prior
    if not prior:
        raise InputError("The template mode needs a prior with at least one example; add one first.")
    return prior.only(options.template)


def _first_grid(pixels: Grid, start: Array | None, model: Model | None, options: Options) -> Grid:
    """Cells that are coarse, yet small enough to show the start and objects like the examples'."""
    grid = pixels.with_side(SEARCH_SIDE if options.cuts else LEVEL_SET_SIDE)
    if options.cuts and model:
        area, length = model.typical_size(len(pixels.shape))
        grid = grid.sized(min(grid.cell, max(pixels.extent * area / (length + 1e-9), pixels.with_side(1024).cell)))
    if options.cuts and start is not None:
        grid = grid.sized(min(grid.cell, max(thickness(start, pixels.steps), pixels.with_side(288).cell)))
    while grid.cell > 1 and start is not None and not grid.sample(start).any():
        grid = grid.sized(grid.cell // 2)
    return grid


def _over_colours(bins: Bins, model: Model | None, options: Options) -> Energy:
    """The paper's energy, or a baseline's, with every density over colours."""
    separation = misclassification if options.mode == "misclassification" else bhattacharyya
    chi2, weight = (pearson, PRIOR_OF_PEARSON / bins.size**0.5) if options.as_paper else (symmetric_chi2, PRIOR)
    family = Family.fit(model.objects, options.k) if model and not options.has_evidence else None
    weights = options.prior_weight * weight, options.constraint_weight * CONSTRAINT
    return Energy((bins,), separation, chi2, family, *weights, SHRINKAGE if options.cuts else 0)


def _matched(channels: Array, prior: Prior | None, colour: bool, notices: list[str]) -> tuple[Array, Model | None]:
    """The components that image and prior have in common, on the prior's scale, and the prior's model of them."""
    count = min(len(channels), 3) if colour else 1
    if not prior:
        return components(channels, count), None
    if colour and prior.channels != len(channels):
        ours, theirs = ("is grey" if n == 1 else f"has {n} channels" for n in (prior.channels, len(channels)))
        notices.append(f"The prior {ours} and the image {theirs}, so only brightness is compared.")
        count = 1
    values, model = components(channels, count), prior.model(count)
    ends = np.array(span(values[:1]))
    factor = model.depth_factor(channels.dtype.name, ends)
    if factor != 1:
        values *= factor
        notices.append(f"The image's bit depth is not the examples', so its values were multiplied by {factor:.4g}.")
    (low, high), bins = factor * ends[:, 0], model.bins
    if min(high, bins.high[0]) - max(low, bins.low[0]) < 0.25 * (high - low):
        notices.append(
            f"The image's brightness ({low:.4g} to {high:.4g}) lies mostly outside the prior's range "
            f"({bins.low[0]:.4g} to {bins.high[0]:.4g}). Add an example from an image like this one."
        )
    return values, model
