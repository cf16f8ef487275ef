"""The active contour's entry point."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_image, as_mask, as_spacing, require_shape
from limner.contour.attempts import LEAK, by_texture, in_a_box, solve
from limner.contour.cells import Grid
from limner.contour.level_set import signed_distance
from limner.contour.options import Options
from limner.contour.prior.training import Prior
from limner.contour.problem import Problem, pose
from limner.contour.result import ContourResult
from limner.steps import Steps, part, stepwise

_NOTICES = {
    "vanished": "The region vanished. Start closer to the object, or lower the smoothness.",
    "filled": "The region fills the whole image. Start inside the object, or add examples of it.",
    "iteration limit": "The contour was still moving at the last iteration allowed; allow more.",
}


@stepwise
def active_contour(
    image: ArrayLike,
    start: ArrayLike | None = None,
    prior: Prior | None = None,
    *,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    published: bool = False,
    mode: str | None = None,
    colour: bool | None = None,
    k: int = 4,
    template: str | int = 0,
    smoothness: float = 1.0,
    prior_weight: float = 1.0,
    constraint_weight: float = 1.0,
    evidence_weight: float | None = None,
    edge_weight: float | None = None,
    scheme: str | None = None,
    time_step: float | None = None,
    max_iterations: int = 1000,
) -> Steps[ContourResult]:
    """Move an outline until the densities inside and outside differ most, and the inside is like the examples.

    Parameters
    ----------
    image : ([planes,] rows, cols[, channels]) array
        Of any real dtype and intensity scale.
    start : ([planes,] rows, cols) array, optional
        Not zero inside the first outline; see `box` and `ellipse`. The outline finds objects that it touches. If it
        is drawn round an object, Enhanced stays within it, and from a start in one piece it drops minor parts. In a
        volume it may lie on a single slice. By default it is the central box or, with a prior and unless `published`,
        every place that looks like the examples' objects.
    prior : Prior, optional
        From `train_prior`. If it is grey and the image is not, or the reverse, brightness alone is compared.
    channel_axis : int, optional
        The axis of the channels in a colour image.
    spacing : sequence of float, optional
        The size of a pixel along each axis. Only the ratios matter.
    published : bool
        True runs the method of [1]_: densities of brightness, Pearson's χ² and a level set. False runs the Enhanced
        method, which adds colour, saliency, texture and a length that follows edges, takes the prior's densities over a
        learned projection of each pixel's features, and solves by cuts.
    mode : str, optional
        The energy. By default it is "default", or "paper" if `published`. The paper's baselines are "bhattacharyya"
        and "misclassification", which ignore the prior, and "template", which holds the inside to one fixed example.
    colour : bool, optional
        Whether densities are of colours, or of brightness alone. By default of colours, unless `published`.
    k : int
        The number of eigen-distributions. More let the template follow the image further; 0 fixes it at the mean.
    template : str or int
        The name or position of the example that the "template" mode uses.
    smoothness : float
        μ, the weight of the length, as a multiple of the usual one. Raise it for a rounder outline with fewer parts.
    prior_weight : float
        λ, as a multiple of the usual one. Raise it to hold the inside closer to the template; at 0 the template has
        no say.
    constraint_weight : float
        ν, as a multiple of the usual one. Raise it to hold the template nearer to one of the examples.
    evidence_weight : float, optional
        The weight of the evidence of single pixels, as a multiple of the usual one. Lower it to rely on whole
        densities instead. Only for the Enhanced modes "default" and "template", with cuts.
    edge_weight : float, optional
        From 0, where all length costs the same, to the default 1, where the outline is drawn to edges. Only for cuts.
    scheme : {"cuts", "level set"}, optional
        The solver. By default the level set if `published` or in the mode "paper", and otherwise cuts.
    time_step : float, optional
        Δt: the furthest that the outline moves in an iteration, from 0.01 to 1 pixel; 0.45 by default. Raise it for
        speed and lower it for stability. Only for the level set.
    max_iterations : int
        The most iterations on cells of any one size.

    Returns
    -------
    ContourResult
        Its `mask` is the region inside the final outline. Each preview of ``active_contour.steps`` is a `Frame`.

    Raises
    ------
    InputError
        If the input is unusable, or an option is given that the chosen variant does not have.

    References
    ----------
    .. [1] M. Dai, Z. Zhou and Y. Guo, "A distribution prior model for airplane segmentation without exact template",
           2020.

    Examples
    --------
    >>> import numpy as np
    >>> import limner
    >>> disc = np.hypot(*np.ogrid[-24:24, -24:24]) < 15
    >>> image = disc + np.random.default_rng(0).normal(0, 0.1, disc.shape)
    >>> result = limner.active_contour(image, limner.contour.box(image.shape))
    >>> result.stopped, np.array_equal(result.mask, disc)
    ('stationary', True)
    """
    weights = smoothness, prior_weight, constraint_weight, evidence_weight, edge_weight
    options = Options(published, mode, colour, k, template, *weights, scheme, time_step, max_iterations)
    channels = as_image(image, channel_axis)
    pixels = Grid.of(channels.shape[1:], as_spacing(spacing, channels.ndim - 1))
    if prior is not None and not isinstance(prior, Prior):
        raise InputError(f"The prior must come from train_prior or Prior.load, not be a {type(prior).__name__}.")
    if start is not None:
        start = as_mask(start, "start").copy()
        require_shape(start, channels.shape[1:], "start")
        if not start.any():
            raise InputError("The start is empty; mark a region that overlaps the object.")
        if start.all():
            raise InputError("The start covers the whole image; leave some background outside it.")
    problem = yield from part(pose(channels, start, prior, pixels, options), 0, 0.1)
    attempt = yield from part(solve(problem), 0.1, 0.8, lambda frame: frame)
    textured = None
    if start is not None and (boxed := (yield from part(in_a_box(attempt, channels, start, pixels), 0.8, 0.9))):
        attempt = boxed
    elif textured := by_texture(attempt):
        attempt = yield from part(solve(textured), 0.9, 1, lambda frame: frame)
    problem, mask, settled = attempt.problem, attempt.mask, attempt.settled
    stopped = (
        "vanished" if not mask.any() else "filled" if mask.all() else "stationary" if settled else "iteration limit"
    )
    start, evidence = np.pad(problem.start, problem.margins), problem.evidence
    if evidence is not None:
        evidence = np.pad(evidence.clip(-0.5, 0.5), problem.margins, constant_values=-0.5)
    notices = (*problem.notices, *_doubts(problem, stopped, mask, start, attempt.separation, bool(textured)))
    phi = None if options.cuts else signed_distance(mask, pixels.steps)
    return ContourResult(mask, start, attempt.frames, stopped, len(attempt.frames[-1].weights), phi, evidence, notices)


def _doubts(
    problem: Problem, stopped: str, mask: Array, start: Array, separation: float, textured: bool
) -> Iterator[str]:
    """A sentence for the user, if the result is probably wrong."""
    if stopped != "stationary" and all(component.min() == component.max() for component in problem.values):
        yield "The image is constant, so it has no outline to find."
    elif not start.any():
        yield "Nothing in this image looks like the examples' objects. Add an example from it, or give a start."
    elif stopped != "stationary":
        yield _NOTICES[stopped]
    elif separation > 0.95 and not textured:
        yield "The inside and the outside look almost alike, so this outline may follow nothing but noise."
    elif not mask[start].any():
        yield "The outline has left its start for something else. Draw a box round the whole object."
    elif mask.mean() > max(LEAK * start.mean(), 1 / 3):
        yield "The outline grew far beyond its start. If it has leaked, draw a box round the whole object."
