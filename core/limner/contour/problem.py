"""From the caller's image, start, prior and options to the energy that a solver lowers."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array, InputError
from limner.contour.densities import Bins, Cells, cell_size, components, sample, span
from limner.contour.energy import Energy, bhattacharyya, misclassification, pearson, symmetric_chi2
from limner.contour.prior.model import Model
from limner.contour.prior.training import Prior
from limner.contour.saliency import Evidence, salient_colours
from limner.contour.starts import box, outline_length, thickness
from limner.grid.resample import enlarge
from limner.steps import Progress, Steps

MODES = ("default", "paper", "bhattacharyya", "misclassification", "template")
SCHEMES = ("cuts", "level set")


@dataclass(frozen=True)
class Options:
    """The options of `active_contour`, checked."""

    published: bool
    mode: str
    colour: bool
    k: int
    template: str | int
    smoothness: float
    prior_weight: float
    evidence_weight: float
    constraint_weight: float
    edge_weight: float
    scheme: str
    time_step: float
    max_iterations: int


# The weights of the terms when every option is 1. Lengths and areas are in units of a typical object's.
LENGTH, LENGTH_WITH_PRIOR, LENGTH_OF_LEVEL_SET = 0.15, 0.2, 0.012
PRIOR, PRIOR_OF_PEARSON, CONSTRAINT = 0.3, 0.8, 0.01  # Pearson's term grows with the bins, so √bins divides its weight.
EVIDENCE, EVIDENCE_WITH_PRIOR = 1.0, 2.0
SHRINKAGE = 1e-3  # See `Energy`.


@dataclass(frozen=True, eq=False)
class Problem:
    """The energy, `energy` + `length_cost` × length in pixels − `gain` × the image's mean of the evidence inside.

    `values` are the image's components, and `cell` is the size of the cells on which to begin.
    """

    values: Array
    start: Array
    cell: int
    energy: Energy
    length_cost: float
    evidence: Evidence | None
    gain: float
    options: Options
    notices: tuple[str, ...]


def pose(channels: Array, start: Array | None, prior: Prior | None, options: Options) -> Steps[Problem]:
    """The problem of segmenting an image whose channels come first."""
    mode, shape, notices = options.mode, channels.shape[1:], list[str]()
    if mode == "template":
        if not prior:
            raise InputError("The template mode needs a prior with at least one example; add one first.")
        prior = prior.only(options.template)
    heeded = None if mode in ("bhattacharyya", "misclassification") else prior
    values, model = match(channels, heeded, options.colour, notices)
    yield Progress("Preparing", 0.3)
    bins = model.bins if model else Bins.covering(*span(values))
    family, as_paper = model.family(options.k) if model else None, options.published or mode == "paper"
    if family and mode != "template" and len(family.vectors) < options.k and len(family.weights) > 1:
        notices.append(f"The examples differ in too few ways for k = {options.k}, so k is {len(family.vectors)}.")
    energy = Energy(
        bins,
        misclassification if mode == "misclassification" else bhattacharyya,
        pearson if as_paper else symmetric_chi2,
        family,
        options.prior_weight * (PRIOR_OF_PEARSON / bins.size**0.5 if as_paper else PRIOR),
        options.constraint_weight * CONSTRAINT,
        SHRINKAGE if options.scheme == "cuts" else 0,
    )
    cuts, root = options.scheme == "cuts", values[0].size ** 0.5
    guided = options.evidence_weight > 0
    cell, evidence = cell_size(shape, 72 if cuts else 384), None
    if model and cuts:  # Cells must be small enough to show objects like the examples'.
        cell = min(cell, max(int(root * model.area / (model.length + 1e-9)), cell_size(shape, 1024)))
    if model and (guided or (start is None and not options.published)):
        predictor = model.predictor
        yield Progress("Preparing", 0.6)
        trust = 0 if mode == "template" else predictor.trust_in(values)
        evidence, saliency_weight = predictor.evidence(values, trust), trust * predictor.saliency_weight
        if saliency_weight:
            own = Bins.covering(*span(values))  # The examples' bins may not reach this image's colours.
            saliency = salient_colours(values, own, box(shape) if start is None else start, cell)
            evidence = evidence.blended(saliency.table.take(own.index(values)), saliency_weight)
            yield Progress("Preparing", 0.8)
    if start is None:
        start = box(shape) if evidence is None else enlarge(evidence.on(Cells.of(values, bins, cell)) > 0, shape, cell)
    elif cuts:
        cell = min(cell, max(int(thickness(start)), cell_size(shape, 288)))
    while cell > 1 and start.any() and not sample(start, cell).any():
        cell //= 2
    if guided and not model:
        yield Progress("Preparing", 0.6)
        evidence = salient_colours(values, bins, start, cell)
    if model and guided:
        length_cost = LENGTH_WITH_PRIOR / max(model.length * root, 4)
    else:
        length_cost = (LENGTH if cuts else LENGTH_OF_LEVEL_SET) / max(outline_length(start), 2 * root)
    evidence = evidence if guided else None
    gain = options.evidence_weight * (EVIDENCE_WITH_PRIOR if model else EVIDENCE) / evidence.area if evidence else 0
    return Problem(
        values, start, cell, energy, options.smoothness * length_cost, evidence, gain, options, tuple(notices)
    )


def match(channels: Array, prior: Prior | None, colour: bool, notices: list[str]) -> tuple[Array, Model | None]:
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
