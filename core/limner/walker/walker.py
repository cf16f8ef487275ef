"""The random walker (Grady): weights, system, solve."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, describe_shape
from limner.steps import Progress, Steps, Stepwise, part, stepwise
from limner.walker.appearance import Appearance
from limner.walker.backdrop import find_backdrop
from limner.walker.band import refine
from limner.walker.dirichlet import solve_dirichlet
from limner.walker.options import Options
from limner.walker.picture import Picture
from limner.walker.preparation import Preparation, Prepared
from limner.walker.prior import pixel_prior
from limner.walker.regions import Regions
from limner.walker.result import Report, WalkerResult
from limner.walker.seeds import as_seeds
from limner.walker.sketch import sketch, solve_regions

MAX_PIXELS = 2048**2  # The largest image that is solved whole.
REDUCED_PIXELS = 1024**2  # The most that a larger one is reduced to.


@stepwise
def random_walker(
    image: ArrayLike, seeds: ArrayLike | None, *, appearance: Appearance | None = None, **options: Any
) -> Steps[WalkerResult]:
    """Give each pixel the label whose seeds a random walker, setting out from it, is most likely to reach first.

    Parameters
    ----------
    image : array
        2-D or 3-D, with or without channels, of any real dtype and on any scale.
    seeds : integer array
        Of the image's size. 0 is unmarked, and each other number is a label. None is allowed with an `appearance`.
    appearance : Appearance, optional
        What the labels looked like in another image, from `learn_appearance`. It implies ``unseeded=True``.
    **options
        See `Options`. ``weights="gaussian", beta=90, prior=0`` is the textbook walker.
    """
    return (yield from Walker(image, **options).solve.steps(seeds, appearance))


@stepwise
def learn_appearance(image: ArrayLike, seeds: ArrayLike, **options: Any) -> Steps[Appearance]:
    """Learn what each label looks like, so that `random_walker` can segment similar images that have no seeds."""
    return (yield from Walker(image, **options).learn.steps(seeds))


@dataclass(frozen=True)
class _Answer:
    """Probabilities of pixels, and those of the regions' sketch that led to them."""

    labels: Array
    x: Array
    sketched: Array
    of_pixel: Array


class Walker:
    """The random walker on one image, for seeds that change. It takes the options of `random_walker`.

    It keeps what no stroke changes, and starts each solve from the last answer. Any call may be abandoned midway.
    """

    def __init__(self, image: ArrayLike, **options: Any) -> None:
        self.options = Options(**options)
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
        if appearance is not None and not options.prior:
            raise InputError("An appearance works through the prior; set prior above 0.")
        painted = as_seeds(seeds, picture.inside, None if appearance is None else appearance.labels)
        marks, unseeded = painted.reduced(picture.shape, self._factors), options.unseeded or appearance is not None
        network, mergers, regions, surveyed = yield from part(self._set_up(options.prior), 0, 0.4)
        reached = network.picture.inside.ravel() if unseeded else network.reached(marks)
        learned = pull = None
        if appearance is not None and surveyed is not None:
            learned, notices = yield from part(appearance.densities(network, surveyed.palette, marks.values), 0.4, 0.4)
            painted = replace(painted, notices=painted.notices + notices)
        report = Report(picture, network, self._factors, painted, reached)

        def show(sketched: Array) -> WalkerResult:
            return report.result(sketched.astype(np.float32).take(regions.of_pixel, 1, mode="clip"))

        if surveyed is None:
            sketched = solve_regions(regions, marks.counts(regions.of_pixel, regions.graph.size))
            yield Progress("Sketching", 0.45, partial(show, sketched))
        else:
            backdrop = None if unseeded else find_backdrop(network, marks)
            sketching = sketch(surveyed, marks, options.prior, unseeded, learned, backdrop)
            rough = yield from part(sketching, 0.4, 0.55, show)
            pulling = pixel_prior(network.picture, surveyed, rough, marks, options.prior, unseeded)
            pull = yield from part(pulling, 0.55, 0.6)
            sketched = rough.x

        x, free = self._first_guess(marks.values, sketched, regions), marks.free(reached)
        marks.impose(x)
        solving = solve_dirichlet(network.graph, mergers, x, free, pull, options.tolerance, options.max_iterations)
        reduced = max(self._factors) > 1
        iterations, stop = yield from part(solving, 0.6, 0.8 if reduced else 1, partial(report.result, x))
        self._last = _Answer(marks.values, x.astype(np.float32), sketched, regions.of_pixel)
        if not reduced:
            return report.result(x, iterations, stop)
        refined = yield from part(refine(report, x), 0.8, 1)
        notice = (
            f"Solved on a reduced copy of {describe_shape(network.picture.shape)}, then at full resolution near the "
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
        network, _, _, surveyed = yield from part(self._set_up(self.options.prior or 1), 0, 0.8)
        assert surveyed is not None
        rough = yield from part(sketch(surveyed, marks, self.options.prior or 1, True), 0.8, 1)
        palette = surveyed.palette
        return Appearance(
            marks.values, palette.colours, palette.shares, rough.histograms, palette.bandwidth, network.scale
        )
