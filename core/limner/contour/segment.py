"""The active contour's entry point."""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import InputError, as_channels, as_mask, require_choice, require_shape
from limner.contour import descent, terms
from limner.contour.bins import Bins, components, span
from limner.contour.cells import cell_size
from limner.contour.descent import Problem, descend
from limner.contour.energy import Energy
from limner.contour.level_set import evolve
from limner.contour.prior import Prior
from limner.contour.result import ContourResult, Recorder
from limner.contour.starts import box, outline_length
from limner.grid.filters import box_mean
from limner.steps import Progress, Steps, stepwise

MODES = ("default", "paper", "bhattacharyya", "misclassification", "template")
SCHEMES = ("cuts", "level set")


@stepwise
def active_contour(
    image: ArrayLike,
    start: ArrayLike | None = None,
    prior: Prior | None = None,
    *,
    channel_axis: int | None = None,
    mode: str = "default",
    colour: bool = True,
    k: int = 4,
    template: str | int = 0,
    smoothness: float = 1.0,
    prior_weight: float = 1.0,
    evidence_weight: float = 1.0,
    constraint_weight: float = 1.0,
    edge_weight: float = 1.0,
    scheme: str | None = None,
    time_step: float = 0.45,
    max_iterations: int = 1000,
) -> Steps[ContourResult]:
    """Evolve an outline."""
    require_choice(mode, MODES, "mode")
    channels = as_channels(image, channel_axis, (2,))
    shape, notices = channels.shape[1:], []
    scheme = scheme or ("level set" if mode == "paper" else "cuts")
    if mode == "template":
        prior = prior.only(template)
    if mode in ("bhattacharyya", "misclassification"):
        prior = None
    count = min(len(channels), 3) if colour and (not prior or prior.channels == len(channels)) else 1
    values = components(channels, count)
    model = prior.model(count) if prior else None
    bins = model.bins if model else Bins.covering(*span(values))
    family = model.family(k) if model else None
    evidence = model.predictor.evidence(values) if model and scheme == "cuts" and evidence_weight else None
    score = None if evidence is None else evidence.at(bins.index(values)[None], 1)
    if start is None:
        start = box(shape) if score is None else box_mean(score, 3) > 0
    start = as_mask(start, "start", (2,))
    require_shape(start, shape, "start")
    root = start.size**0.5
    energy = Energy(
        bins,
        terms.misclassification if mode == "misclassification" else terms.bhattacharyya,
        terms.pearson if mode == "paper" else terms.symmetric_chi2,
        family,
        prior_weight * (0.01 if mode == "paper" else 0.3),
        constraint_weight * 0.01,
    )
    length_cost = smoothness * (0.3 / (model.length * root) if evidence else 0.1 / max(outline_length(start), 2 * root))
    record, phi = Recorder(bins, shape), None
    if scheme == "cuts":
        gain = 2 * evidence_weight / (model.area * start.size) if model else 0
        problem = Problem(values, energy, length_cost, edge_weight, evidence, gain)
        stopped = yield from descend(problem, start, cell_size(shape, descent.SIDE), max_iterations, record)
    else:
        stopped, phi = yield from evolve(
            values, energy, length_cost, start, cell_size(shape, 384), time_step, max_iterations, record
        )
    return ContourResult(
        record.frames[-1].mask,
        start,
        tuple(record.frames),
        stopped,
        len(family.vectors) if family else 0,
        phi,
        score,
        tuple(notices),
    )
