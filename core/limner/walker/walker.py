"""The random walker (Grady): weights, system, solve."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, describe_shape
from limner.grid.resample import LARGEST_UNREDUCED, REDUCED_PIXELS, reduction
from limner.steps import Progress, Steps, Stepwise, part, stepwise
from limner.walker.image.intensities import Window
from limner.walker.image.picture import Picture
from limner.walker.large.refinement import refine
from limner.walker.options import PUBLISHED_BETA, Options
from limner.walker.preparation import Preparation
from limner.walker.prior.appearance import Appearance
from limner.walker.prior.enclosed import with_enclosed
from limner.walker.prior.evidence import as_published, classified, drop_strays, outlined
from limner.walker.result import Report, WalkerResult
from limner.walker.seeding.background import BACKGROUND, OBJECT, Frame, find_frame, with_background
from limner.walker.seeding.box import Box
from limner.walker.seeding.seeds import Seeds, as_seeds
from limner.walker.solver.dirichlet import solve_dirichlet

MAX_PIXELS = 2048**2  # The largest image that is solved whole, for classes or with the slides' weights.
SLOW_VOXELS = 400_000  # A browser takes over half a second to set up more than this.
FEATURE_PIXELS = 1024**2  # In a larger image, the features are taken at coarser scales.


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
        shape, size = self._picture.shape, self._picture.inside.size
        # Classes may be of small objects, and the slides' walker is a reference, so both are solved whole for longer.
        limit = self.options.max_pixels or (LARGEST_UNREDUCED if weights == "adaptive" and not unseeded else MAX_PIXELS)
        self._factors = reduction(shape, self._picture.spacing, limit if size <= limit else min(limit, REDUCED_PIXELS))
        self._plain = self._windowed = Preparation(self._picture.reduced(self._factors))
        self._surveyed: Preparation | None = None
        self._last: tuple[Array, Array, Array] | None = None  # The labels, the first guess and the answer.

    @property
    def prepare(self) -> Stepwise[[], None]:
        """``prepare()`` does as much of the set-up as it can ahead of the first stroke."""
        return stepwise(self._prepare)

    @property
    def solve(self) -> Stepwise[..., WalkerResult]:
        """``solve(seeds, appearance=None, prior=None, unseeded=None, framed=False, boxed=False)`` segments the image.

        Its previews are results too.
        `prior` and `unseeded` replace those options for one call, with no new set-up unless `prior` moves to or from 0.
        If `framed`, the frame stands for a background of label 2 however many other labels have seeds.
        If `boxed`, what label 2 surrounds keeps the seeds that it would get alone, so an object's own seeds add to it.
        Whether a large image is reduced was settled when the walker was made.
        """
        return stepwise(self._solve)

    @property
    def learn(self) -> Stepwise[..., Appearance]:
        """``learn(seeds, previous=None)`` is `learn_appearance` on this image."""
        return stepwise(self._learn)

    def _prepare(self) -> Steps[None]:
        if not self._takes_window():
            yield from self._plain.survey() if self.options.prior else self._plain.graph()
        elif self.options.prior and self._picture.inside.ndim == 3 and self._plain.picture.inside.size > SLOW_VOXELS:
            yield from self._plain.survey()  # It gives the first stroke a preview while that window is set up.
            self._surveyed = self._surveyed or self._plain

    def _takes_window(self) -> bool:
        return self.options.weights == "adaptive" and self._picture.is_grey

    def _solve(
        self,
        seeds: ArrayLike | None,
        appearance: Appearance | None = None,
        *,
        prior: float | None = None,
        unseeded: bool | None = None,
        framed: bool = False,
        boxed: bool = False,
    ) -> Steps[WalkerResult]:
        changes: dict[str, Any] = {"prior": prior, "unseeded": unseeded}
        options, picture = replace(self.options, **{k: v for k, v in changes.items() if v is not None}), self._picture
        _check_appearance(appearance, options)
        classifying = options.unseeded or appearance is not None
        outlining = bool(options.prior) and not (classifying or options.published)
        painted = as_seeds(seeds, picture.inside, 0 if appearance is not None else 1 if outlining else 2)
        box = None
        if appearance is not None:
            painted = painted.among(np.union1d(appearance.labels, painted.values).astype(np.int64))
        elif outlining:
            painted, box = _completed(painted, np.asarray(seeds), picture.inside, framed, boxed)
        if box:
            painted = yield from part(with_enclosed(picture, painted, box), 0, 0)
        if box and np.ptp(painted.labels) == 0:
            raise InputError("Only label 2, the background, has seeds; paint the object with label 1, or surround it.")
        marks = painted.reduced(picture.shape, self._factors)
        frame = find_frame(self._plain.picture, marks)
        set_up, stale = self._set_up(options.prior, None if classifying else marks, frame), self._surveyed
        if outlining and stale and stale is not set_up:  # While a new window is set up, the last one gives a preview.
            lattice, _ = yield from stale.graph()
            sketching = part(
                outlined(stale, marks, options.prior, frame),
                0,
                0,
                Report.of(picture, lattice, self._factors, painted).result,
            )
            yield next(progress for progress in sketching if progress.preview)

        lattice, mergers = yield from part(set_up.graph(), 0, 0.3)
        report = Report.of(picture, lattice, self._factors, painted, classifying)
        if classifying:
            evidence = yield from part(classified(set_up, marks, appearance, self._scale(appearance)), 0.3, 0.55)
        elif outlining:
            evidence = yield from part(outlined(set_up, marks, options.prior, frame), 0.3, 0.55, report.result)
            self._surveyed = set_up
        else:
            evidence = yield from part(as_published(set_up, marks, options.prior), 0.3, 0.55)
        report = replace(report, seeds=replace(painted, notices=painted.notices + evidence.notices))
        yield Progress("Sketching", 0.6, partial(report.result, evidence.guess))

        x, pull = self._warmed(marks.values, evidence.guess), evidence.pull(options.prior)
        marks.impose(x)
        solving = solve_dirichlet(
            lattice.graph, mergers, x, marks.free(report.reached), pull, options.tolerance, options.max_iterations
        )
        reduced = max(self._factors) > 1
        iterations, stop = yield from part(solving, 0.6, 0.8 if reduced else 1, partial(report.result, x))
        self._last = marks.values, evidence.guess, x.astype(np.float32)
        if outlining:
            drop_strays(lattice.picture, x, marks, frame.label if frame else None)
        if not reduced:
            return report.result(x, iterations, stop)
        refined = yield from part(refine(report, x), 0.8, 1)
        if outlining and picture.inside.ndim == 3:  # Noise leaves specks in the band, which is large in a volume.
            drop_strays(picture, refined, painted, frame.label if frame else None)
        notice = (
            f"Solved on a reduced copy of {describe_shape(lattice.picture.shape)}, then at full resolution near the "
            "boundaries. The probabilities are approximate."
        )
        return report.finish(refined, iterations, stop, notice)

    def _set_up(self, prior: float, marks: Seeds | None, frame: Frame | None) -> Preparation:
        """The set-up in the window that `marks` ask for, if they are given. The last one is kept."""
        small = self._plain.picture
        if bool(prior) != bool(small.options.prior):  # The automatic β depends on it.
            small = replace(small, options=replace(small.options, prior=prior, unseeded=False))
            self._plain = self._windowed = Preparation(small)
        if marks is None or not self._takes_window():
            return self._plain
        window = Window.of(small.channels[0], small.inside, marks, frame.label if frame else None)
        if window != self._windowed.picture.scale:
            self._windowed = Preparation(replace(small, channels=small.channels[:1], scale=window))
        return self._windowed

    def _warmed(self, labels: Array, guess: Array) -> Array:
        """The first `guess`, with the last answer's detail wherever the guess has not changed."""
        if self._last is None or not np.array_equal(self._last[0], labels):
            return guess.astype(float)
        return np.clip(guess - self._last[1] + self._last[2], 0, 1).astype(float)

    def _scale(self, appearance: Appearance | None) -> float:
        """The finest scale of the features, in pixels of the copy that is solved."""
        picture = self._picture
        usual = max(round((picture.inside.size / FEATURE_PIXELS) ** (1 / picture.inside.ndim)), 1)
        return (appearance.scale if appearance else usual) * min(picture.spacing) / min(self._plain.picture.spacing)

    def _learn(self, seeds: ArrayLike, previous: Appearance | None = None) -> Steps[Appearance]:
        _check_appearance(previous, Options(prior=1))
        small, scale = self._plain.picture, self._scale(previous)
        marks = as_seeds(seeds, self._picture.inside, 1).reduced(self._picture.shape, self._factors)
        learned = Appearance.of((yield from self._plain.bank(scale)), marks, small.inside, scale, previous)
        return learned.rescaled(min(small.spacing) / min(self._picture.spacing))


def _completed(seeds: Seeds, drawn: Array, inside: Array, framed: bool, boxed: bool) -> tuple[Seeds, Box | None]:
    """The `seeds` among the labels that they imply, and the box if the object's seeds are to be found in one.

    `drawn` has the seeds outside the mask too, so that a box is still closed where it crosses the mask.
    """
    alone = len(seeds.values) == 1 and len(seeds.pixels) < np.count_nonzero(inside)
    if BACKGROUND not in seeds.values:
        return with_background(seeds) if alone or framed else seeds, None
    if alone:
        return seeds.among(np.array([OBJECT, BACKGROUND], seeds.values.dtype)), Box.of(drawn != 0)
    return seeds, Box.of(drawn != 0) if boxed and len(seeds.values) == 2 else None


def _check_appearance(appearance: Appearance | None, options: Options) -> None:
    if not isinstance(appearance, Appearance | None):
        raise InputError("An appearance, present or previous, must come from learn_appearance or Appearance.load.")
    if appearance is not None and options.published:
        raise InputError("The published walker needs seeds, and takes no appearance; leave out published=True.")
    if appearance is not None and not options.prior:
        raise InputError("An appearance works through the prior; set prior above 0.")
