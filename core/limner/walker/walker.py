"""The random walker (Grady): weights, system, solve."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, describe_shape
from limner.steps import Progress, Steps, Stepwise, part, stepwise
from limner.walker.dirichlet import solve_dirichlet
from limner.walker.options import PUBLISHED_BETA, Options
from limner.walker.picture import Picture
from limner.walker.preparation import Preparation, Prepared
from limner.walker.prior.appearance import Appearance
from limner.walker.prior.frame import find_backdrop
from limner.walker.prior.pull import pixel_prior, published_prior
from limner.walker.prior.regions import Regions
from limner.walker.prior.sketch import sketch, solve_regions
from limner.walker.refinement import refine
from limner.walker.result import Report, WalkerResult
from limner.walker.seeds import as_seeds

MAX_PIXELS = 2048**2  # The largest image that is solved whole.
REDUCED_PIXELS = 1024**2  # The most that a larger one is reduced to.


@stepwise
def random_walker(
    image: ArrayLike,
    seeds: ArrayLike | None,
    *,
    appearance: Appearance | None = None,
    published: bool = False,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    weights: str | None = None,
    beta: float | None = None,
    connectivity: int | None = None,
    smoothing: float | None = None,
    prior: float | None = None,
    unseeded: bool = False,
    tolerance: float = 1e-3,
    max_iterations: int = 200,
    max_pixels: int | None = None,
) -> Steps[WalkerResult]:
    """Give each pixel the label whose seeds a random walker, setting out from it, is most likely to reach first.

    Parameters
    ----------
    image : array
        2-D or 3-D, with or without channels, of any real dtype and on any scale.
    seeds : integer array
        Of the image's size. 0 is unmarked, and each other number is a label. None is allowed with an `appearance`.
    appearance : Appearance, optional
        What the labels looked like in other images, from `learn_appearance`. It implies ``unseeded=True``.
    published : bool
        Run the slides' method: Gaussian weights with β = 90, no smoothing and no prior. The default adds weights that
        adapt to the image, and a prior that is learned from the seeds.
    channel_axis : int, optional
        The axis of colours or channels. None for grey.
    spacing : float or sequence, optional
        The size of a pixel along each axis. Only the ratios matter.
    mask : array, optional
        Where it is zero, pixels are left out and get label 0. The image may hold NaN there.
    weights : {"adaptive", "gaussian", "reciprocal"}, optional
        "adaptive" is exp(−β d / rms d), with d measured in Lab for three channels, after any smoothing. The others are
        slide 49's exp(−β d²) and 1 / (1 + β d²), on the image scaled to [0, 1] by its own range. None is "gaussian" if
        `published`, and otherwise "adaptive".
    beta : float, optional
        Raise it to make edges harder to cross. None is 90 for the published Gaussian weights, and is otherwise chosen
        from the image.
    connectivity : int, optional
        4 or 8 in 2-D, and 6, 10 or 26 in 3-D. None is 4 or 6. More give less blocky outlines, and take longer.
    smoothing : float, optional
        Gaussian blur in pixels before anything is measured. Raise it for noise, and lower it for fine detail. None
        follows the noise for adaptive weights, and is 0 for the others.
    prior : float, optional
        Raise it to draw pixels more strongly to the label whose seeds they resemble. 0 is the plain walker. None is 0
        if `published`, and otherwise 1. The published prior is slide 48's: the density of the seeds' values.
    unseeded : bool
        Also find objects that resemble a label's seeds and hold none. The published prior always does.
    tolerance : float
        The largest error allowed in a probability.
    max_iterations : int
        The solver stops here at the latest, and the result says so.
    max_pixels : int, optional
        A larger image is solved on a reduced copy, and then near its boundaries at full resolution. None is 2048².

    Returns
    -------
    WalkerResult
        Its ``labels`` are in the seeds' own numbers, and its ``probabilities`` have the label axis first, ascending.

    References
    ----------
    Grady, "General Purpose Image Segmentation with Random Walks", slides 14 to 35 and 48 to 50.

    Examples
    --------
    >>> random_walker([[0, 0, 0, 9, 9]], [[1, 0, 0, 0, 2]]).labels.tolist()
    [[1, 1, 1, 2, 2]]
    >>> plain = random_walker(np.zeros((1, 5)), [[1, 0, 0, 0, 2]], published=True)
    >>> plain.probabilities[0].astype(float).round(2).tolist()
    [[1.0, 0.75, 0.5, 0.25, 0.0]]
    """
    graph: dict[str, Any] = {"weights": weights, "beta": beta, "connectivity": connectivity, "smoothing": smoothing}
    graph |= {"published": published, "channel_axis": channel_axis, "spacing": spacing, "mask": mask, "prior": prior}
    walker = Walker(image, **graph, tolerance=tolerance, max_iterations=max_iterations, max_pixels=max_pixels)
    return (yield from walker.solve.steps(seeds, appearance, unseeded=unseeded))


@stepwise
def learn_appearance(
    image: ArrayLike,
    seeds: ArrayLike,
    *,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    mask: ArrayLike | None = None,
) -> Steps[Appearance]:
    """Learn what each label looks like, so that `random_walker` can segment similar images that have no seeds.

    Parameters
    ----------
    image, seeds, channel_axis, spacing, mask
        As for `random_walker`.

    Returns
    -------
    Appearance

    Examples
    --------
    >>> appearance = learn_appearance([[0, 0, 9, 9]], [[1, 0, 0, 2]])
    >>> random_walker([[9, 9, 0, 0]], None, appearance=appearance).labels.tolist()
    [[2, 2, 1, 1]]
    """
    return (yield from Walker(image, channel_axis=channel_axis, spacing=spacing, mask=mask).learn.steps(seeds))


@dataclass(frozen=True)
class _Answer:
    """Probabilities of pixels, and those of the regions' sketch that led to them."""

    labels: Array
    x: Array
    sketched: Array
    of_pixel: Array


class Walker:
    """The random walker on one image, for seeds that change.

    It keeps what no stroke changes, and starts each solve from the last answer. Any call may be abandoned midway.

    Parameters
    ----------
    image : array
    published, channel_axis, spacing, mask, weights, beta, connectivity, smoothing
    prior, unseeded, tolerance, max_iterations, max_pixels
        As for `random_walker`.

    Examples
    --------
    >>> walker = Walker([[0, 0, 5, 5, 9, 9]])
    >>> [walker.solve([seeds]).labels[0].tolist() for seeds in ([1, 0, 1, 0, 0, 2], [1, 0, 2, 0, 0, 2])]
    [[1, 1, 1, 1, 2, 2], [1, 1, 2, 2, 2, 2]]
    """

    def __init__(
        self,
        image: ArrayLike,
        *,
        published: bool = False,
        channel_axis: int | None = None,
        spacing: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        weights: str | None = None,
        beta: float | None = None,
        connectivity: int | None = None,
        smoothing: float | None = None,
        prior: float | None = None,
        unseeded: bool = False,
        tolerance: float = 1e-3,
        max_iterations: int = 200,
        max_pixels: int | None = None,
    ) -> None:
        weights = ("gaussian" if published else "adaptive") if weights is None else weights
        beta = PUBLISHED_BETA if beta is None and published and weights == "gaussian" else beta
        graph = channel_axis, spacing, mask, weights, beta, connectivity, smoothing, max_pixels
        prior = float(not published) if prior is None else prior
        self.options = Options(*graph, prior, unseeded, published, tolerance, max_iterations)
        self._picture = Picture.of(image, self.options)
        limit = self.options.max_pixels or MAX_PIXELS
        self._factors = self._picture.factors(
            limit if self._picture.inside.size <= limit else min(limit, REDUCED_PIXELS)
        )
        self._preparation = Preparation(self._picture, self._factors)
        self._last: _Answer | None = None

    @property
    def prepare(self) -> Stepwise[[], None]:
        """``prepare()`` does the set-up ahead of the first stroke."""
        return stepwise(self._prepare)

    @property
    def solve(self) -> Stepwise[..., WalkerResult]:
        """``solve(seeds, appearance=None, prior=None, unseeded=None)`` segments the image. Previews are results too.

        `prior` and `unseeded` replace those options for one call, with no new set-up unless `prior` moves to or from 0.
        """
        return stepwise(self._solve)

    @property
    def learn(self) -> Stepwise[..., Appearance]:
        """``learn(seeds)`` is `learn_appearance` on this image."""
        return stepwise(self._learn)

    def _set_up(self, prior: float) -> Steps[Prepared]:
        if bool(prior) != bool(self._preparation.picture.options.prior):  # The automatic β depends on it.
            options = replace(self.options, prior=prior, unseeded=False)
            self._preparation = Preparation(replace(self._picture, options=options), self._factors)
        return self._preparation.steps()

    def _prepare(self) -> Steps[None]:
        yield from self._set_up(self.options.prior)

    def _solve(
        self,
        seeds: ArrayLike | None,
        appearance: Appearance | None = None,
        *,
        prior: float | None = None,
        unseeded: bool | None = None,
    ) -> Steps[WalkerResult]:
        changes: dict[str, Any] = {"prior": prior, "unseeded": unseeded}
        options, picture = replace(self.options, **{k: v for k, v in changes.items() if v is not None}), self._picture
        if not isinstance(appearance, Appearance | None):
            raise InputError("The appearance must come from learn_appearance or Appearance.load.")
        if appearance is not None and options.published:
            raise InputError("The published walker needs seeds, and takes no appearance; leave out published=True.")
        if appearance is not None and not options.prior:
            raise InputError("An appearance works through the prior; set prior above 0.")
        painted = as_seeds(seeds, picture.inside, None if appearance is None else appearance.labels)
        marks, unseeded = painted.reduced(picture.shape, self._factors), options.unseeded or appearance is not None
        lattice, mergers, regions, surveyed = yield from part(self._set_up(options.prior), 0, 0.4)
        reached = lattice.picture.inside.ravel() if unseeded else lattice.reached(marks)
        learned = pull = None
        if appearance is not None and surveyed is not None:
            learned, notices = yield from part(appearance.densities(lattice, surveyed.palette, marks.values), 0.4, 0.4)
            painted = replace(painted, notices=painted.notices + notices)
        report = Report(picture, lattice, self._factors, painted, reached)

        def show(sketched: Array) -> WalkerResult:
            return report.result(sketched.astype(np.float32).take(regions.of_pixel, 1, mode="clip"))

        if surveyed is None or options.published:
            pull = published_prior(surveyed.palette, marks, options.prior) if surveyed else None
            sketched = solve_regions(regions, marks.counts(regions.of_pixel, regions.graph.size))
            yield Progress("Sketching", 0.45, partial(show, sketched))
        else:
            backdrop = None if unseeded else find_backdrop(lattice, marks)
            sketching = sketch(surveyed, marks, options.prior, unseeded, learned, backdrop)
            rough = yield from part(sketching, 0.4, 0.55, show)
            pulling = pixel_prior(lattice.picture, surveyed, rough, marks, options.prior, unseeded)
            pull = yield from part(pulling, 0.55, 0.6)
            sketched = rough.x

        x, free = self._first_guess(marks.values, sketched, regions), marks.free(reached)
        marks.impose(x)
        solving = solve_dirichlet(lattice.graph, mergers, x, free, pull, options.tolerance, options.max_iterations)
        reduced = max(self._factors) > 1
        iterations, stop = yield from part(solving, 0.6, 0.8 if reduced else 1, partial(report.result, x))
        self._last = _Answer(marks.values, x.astype(np.float32), sketched, regions.of_pixel)
        if not reduced:
            return report.result(x, iterations, stop)
        refined = yield from part(refine(report, x), 0.8, 1)
        notice = (
            f"Solved on a reduced copy of {describe_shape(lattice.picture.shape)}, then at full resolution near the "
            "boundaries. The probabilities are approximate."
        )
        return report.finish(refined, iterations, stop, notice)

    def _first_guess(self, labels: Array, sketched: Array, regions: Regions) -> Array:
        """The sketch, with the last answer's detail wherever the sketch has not changed."""
        last = self._last
        if last is None or last.of_pixel is not regions.of_pixel or not np.array_equal(last.labels, labels):
            return sketched.take(regions.of_pixel, 1, mode="clip")
        x = (sketched - last.sketched).take(regions.of_pixel, 1, mode="clip")
        x += last.x
        return np.clip(x, 0, 1, out=x)

    def _learn(self, seeds: ArrayLike) -> Steps[Appearance]:
        marks = as_seeds(seeds, self._picture.inside).reduced(self._picture.shape, self._factors)
        lattice, _, _, surveyed = yield from part(self._set_up(self.options.prior or 1), 0, 0.8)
        assert surveyed is not None
        rough = yield from part(sketch(surveyed, marks, self.options.prior or 1, True), 0.8, 1)
        palette = surveyed.palette
        return Appearance(
            marks.values, palette.colours, palette.shares, rough.histograms, palette.bandwidth, lattice.scale
        )
