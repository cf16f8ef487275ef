"""The active contour's entry point."""

from numpy.typing import ArrayLike

from limner.arrays import InputError, as_channels, as_mask, require_shape, without_alpha
from limner.contour.level_set import evolve
from limner.contour.prior.training import Prior
from limner.contour.problem import MODES, SCHEMES, Options, pose
from limner.contour.result import ContourResult, Recorder
from limner.contour.solver.cuts import descend
from limner.options import number, require_choice, whole_number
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
    image : (rows, cols[, channels]) array
        Of any real dtype and intensity scale.
    start : (rows, cols) array, optional
        Not zero inside the first outline; see `box` and `ellipse`. The outline finds objects that it touches. By
        default it is the central box or, with a prior and unless `published`, every place that looks like the
        examples' objects.
    prior : Prior, optional
        From `train_prior`. If it is grey and the image is not, or the reverse, brightness alone is compared.
    channel_axis : int, optional
        The axis of the channels in a colour image.
    published : bool
        True runs the method of [1]_: densities of brightness, Pearson's χ² and a level set. False runs the Enhanced
        method, which adds colour, evidence for single pixels and a length that follows edges, and solves by cuts.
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
        λ, as a multiple of the usual one. Raise it to hold the inside density closer to the template.
    constraint_weight : float
        ν, as a multiple of the usual one. Raise it to hold the template nearer to one of the examples.
    evidence_weight : float, optional
        The weight of the evidence of single pixels, as a multiple of the usual one. Lower it to rely on the densities
        instead. Only for the Enhanced modes "default" and "template", with cuts.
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
    mode = ("paper" if published else "default") if mode is None else mode
    require_choice(mode, MODES[1:] if published else MODES, "mode")
    scheme = ("level set" if published or mode == "paper" else "cuts") if scheme is None else scheme
    require_choice(scheme, SCHEMES, "scheme")
    require_choice(colour, (None, True, False), "colour")
    cuts = scheme == "cuts"
    guided = cuts and not published and mode in ("default", "template")

    def optional(name: str, value: float | None, applies: bool, default: float, low: float, high: float) -> float:
        if value is not None and not applies:
            variant = "Published" if published else "Enhanced"
            raise InputError(f"{name} has no effect on the {variant} mode {mode!r} with the {scheme}; leave it out.")
        return number(default if value is None else value, name, low, high) if applies else 0

    options = Options(
        published,
        mode,
        not published if colour is None else colour,
        whole_number(k, "k"),
        template,
        number(smoothness, "smoothness", 0, 1000),
        number(prior_weight, "prior_weight", 0, 1000),
        optional("evidence_weight", evidence_weight, guided, 1, 0, 1000),
        number(constraint_weight, "constraint_weight", 0, 1000),
        optional("edge_weight", edge_weight, cuts, 1, 0, 1),
        scheme,
        optional("time_step", time_step, not cuts, 0.45, 0.01, 1),
        whole_number(max_iterations, "max_iterations", 1),
    )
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
    steps = (descend if cuts else evolve)(problem, record)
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
