"""The active contour's entry point."""

from numpy.typing import ArrayLike

from limner.arrays import InputError, as_channels, as_mask, require_shape, without_alpha
from limner.contour.descent import descend
from limner.contour.level_set import evolve
from limner.contour.options import Options
from limner.contour.prior import Prior
from limner.contour.problem import pose
from limner.contour.result import ContourResult, Recorder
from limner.options import whole_number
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
    """Move an outline until the densities inside and outside differ most, and the inside is like the examples.

    Each preview is the latest `Frame`.

    Parameters
    ----------
    image : 2-D image
        Of any real dtype and intensity scale.
    start : (rows, cols) array, optional
        Not zero inside the first outline; see `box` and `ellipse`. The outline finds objects that it touches. By
        default it is the central box or, with a prior, every place that looks like the examples' objects.
    prior : Prior, optional
        From `train_prior`. If it is grey and the image is not, or the reverse, brightness alone is compared.
    channel_axis : int, optional
        The axis of the channels in a colour image.
    mode : str
        "default"; "paper", the model as published; or one of the paper's comparisons: "bhattacharyya" and
        "misclassification", which ignore the prior, and "template", which holds the inside to one fixed example.
    colour : bool
        False uses brightness alone, as the paper does.
    k : int
        The number of eigen-distributions. More let the template follow the image further; 0 fixes it at the mean.
    template : str or int
        The name or position of the example that the "template" mode uses.
    smoothness : float
        The weight of the length, as a multiple of the usual one. Raise it for a rounder outline with fewer parts.
    prior_weight, constraint_weight : float
        Multiples of the usual λ and ν. The first holds the inside density to the template; the second holds the
        template near the examples.
    evidence_weight : float
        A multiple of the usual weight of the evidence of single pixels. Lower it to rely on the densities instead.
    edge_weight : float
        From 0, where all length costs the same, to 1, where the outline is drawn to edges. For the cuts only.
    scheme : str, optional
        "cuts" or "level set". By default the paper's mode uses the level set and the others use cuts.
    time_step : float
        The level set's Δt: the furthest that the outline moves in an iteration, in pixels, from 0.01 to 1.
    max_iterations : int
        The most iterations on cells of any one size.
    """
    k, max_iterations = whole_number(k, "k"), whole_number(max_iterations, "max_iterations", 1)
    options = Options(
        mode, colour, k, template, smoothness, prior_weight, evidence_weight, constraint_weight, edge_weight,
        scheme or ("level set" if mode == "paper" else "cuts"), time_step, max_iterations,
    )  # fmt: skip
    channels = without_alpha(as_channels(image, channel_axis, (2,)))
    if prior is not None and not isinstance(prior, Prior):
        raise InputError(f"The prior must come from train_prior or Prior.load, not be a {type(prior).__name__}.")
    if start is not None:
        start = as_mask(start, "start", (2,)).copy()
        require_shape(start, channels.shape[1:], "start")
        if not start.any():
            raise InputError("The start is empty; mark a region that overlaps the object.")
        if start.all():
            raise InputError("The start covers the whole image; leave some background outside it.")
    problem = yield from part(pose(channels, start, prior, options), 0, 0.1)
    record = Recorder(problem.energy.bins, channels.shape[1:])
    steps = (descend if options.scheme == "cuts" else evolve)(problem, record)
    outcome = yield from part(steps, 0.1, 1, lambda frame: frame)
    mask, family = record.frames[-1].mask, problem.energy.family
    stopped = "stationary" if outcome.settled else "iteration limit"
    if mask.all() or not mask.any():
        stopped = "filled" if mask.any() else "vanished"
    notices = [*problem.notices]
    if stopped != "stationary" and (channels == channels[:, :1, :1]).all():
        notices.append("The image is constant, so it has no outline to find.")
    elif not problem.start.any() and prior:
        notices.append(
            "Nothing in this image looks like the examples' objects. Add an example from it, or give a start."
        )
    elif stopped != "stationary":
        notices.append(_NOTICES[stopped])
    elif record.frames[-1].energy["separation"] > 0.95:
        notices.append("The inside and the outside look almost alike, so this outline may follow nothing but noise.")
    used = len(family.vectors) if family else 0
    return ContourResult(
        mask, problem.start, tuple(record.frames), stopped, used, outcome.phi, outcome.evidence, tuple(notices)
    )
