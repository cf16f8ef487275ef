"""The random walker (Grady): weights, system, solve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_array, as_channels, as_real, as_spacing, describe_shape, require_shape
from limner.grid.resample import LARGEST_UNREDUCED, REDUCED_PIXELS, reduction
from limner.steps import Progress, Steps, Stepwise, part, stepwise
from limner.walker.background import BACKGROUND, Frame, find_frame, with_background, with_enclosed, with_second_label
from limner.walker.dirichlet import solve_dirichlet
from limner.walker.intensities import Window
from limner.walker.options import PUBLISHED_BETA, Options
from limner.walker.picture import Picture
from limner.walker.preparation import Preparation
from limner.walker.prior.appearance import Appearance
from limner.walker.prior.evidence import as_published, classified, drop_strays, outlined
from limner.walker.refinement import refine
from limner.walker.result import Report, WalkerResult
from limner.walker.seeded_region import SeededRegion, is_worth_a_box, narrow, placed
from limner.walker.seeds import Seeds, as_seeds

MAX_PIXELS = 2048**2  # The largest image that is solved whole, for classes or with the slides' weights.
SLOW_VOXELS = 400_000  # A browser takes over half a second to set up more than this.
FEATURE_PIXELS = 1024**2  # In a larger image, the features are taken at coarser scales.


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
        One label is enough, unless `published` or `prior` is 0: the frame then stands for a background of label 2.
        Label 2 alone must surround the object, as a box does, and the object gets label 1.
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
        "adaptive" is exp(−β d / rms d), with d measured in Lab for three channels, and for grey in a window that
        the seeds set. The others are slide 49's exp(−β d²) and 1 / (1 + β d²), on the image scaled to [0, 1] by
        its own range. None is "gaussian" if `published`, and otherwise "adaptive".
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
        Take the labels for classes, and find them everywhere: the prior then comes from a classifier of brightness,
        colour and texture. The published prior always finds objects that hold no seed.
    tolerance : float
        The largest error allowed in a probability.
    max_iterations : int
        The solver stops here at the latest, and the result says so.
    max_pixels : int, optional
        A larger image is solved on a reduced copy, and then near its boundaries at full resolution. None is 1.5
        million for outlining with adaptive weights, and otherwise 2048².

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
    graph |= {"unseeded": unseeded or (appearance is not None and not published and prior != 0)}
    graph |= {"tolerance": tolerance, "max_iterations": max_iterations, "max_pixels": max_pixels}
    outlining = prior != 0 and not (published or graph["unseeded"]) and mask is None and max_pixels is None
    if not (outlining and seeds is not None and is_worth_a_box(marks := as_array(seeds))):
        return (yield from Walker(image, **graph).solve.steps(seeds, appearance, unseeded=unseeded))
    options = {name: graph[name] for name in ("channel_axis", "spacing", "weights", "beta", "prior")}
    found = yield from part(find_region.steps(image, marks, **options), 0, 0.2)
    box = found.region
    volume = box.crop(as_array(image) if channel_axis is None else np.moveaxis(as_array(image), channel_axis, -1))
    graph["channel_axis"] = None if channel_axis is None else -1
    walker = Walker(volume, **graph)
    whole = partial(placed, box=box, shape=marks.shape)
    return whole((yield from part(walker.solve.steps(found.seeds), 0.2, 1, whole)))


@stepwise
def find_region(
    image: ArrayLike,
    seeds: ArrayLike,
    *,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    weights: str | None = None,
    beta: float | None = None,
    prior: float | None = None,
) -> Steps[SeededRegion]:
    """Find the box in a volume that holds the seeds and the objects that they mark, so that only that need be solved.

    It solves reduced copies until the objects are clear of the box's faces. `random_walker` does this by itself in a
    volume of more than 8 million voxels.

    Parameters
    ----------
    image : array
        3-D, with or without channels.
    seeds : integer array
        As for `random_walker`. Label 2 is the background, and the frame stands in if it has no seeds.
    channel_axis, spacing, weights, beta, prior
        As for `random_walker`.

    Returns
    -------
    SeededRegion
        Its ``region``, and the ``seeds`` to solve that with.

    Examples
    --------
    >>> image, seeds = np.zeros((2, 30, 30, 30), int)
    >>> image[10:16, 10:16, 20:26], seeds[12, 12, 22] = 100, 1
    >>> find_region(image, seeds).region.start
    (7, 7, 17)
    """
    channels, marks = as_channels(image, channel_axis), as_real(seeds, "seed map", (3,))
    require_shape(marks, channels.shape[1:], "seed map")

    def solve(small: Array, marks: Array, steps: tuple[float, ...]) -> Steps[WalkerResult]:
        walker = Walker(small, channel_axis=-1, spacing=steps, weights=weights, beta=beta, prior=prior)
        return walker.solve.steps(marks, framed=True)

    return (yield from narrow(np.moveaxis(channels, 0, -1), marks, as_spacing(spacing, 3), solve))


@stepwise
def learn_appearance(
    image: ArrayLike | Sequence[Array],
    seeds: ArrayLike | Sequence[Array],
    *,
    previous: Appearance | None = None,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    mask: ArrayLike | None = None,
) -> Steps[Appearance]:
    """Learn what each label looks like, so that `random_walker` can segment similar images that have no seeds.

    Brightness, colour, edges, ridges and texture all count. Each image is normalised by its own range, so exposure
    does not, but magnification does: see `Appearance.rescaled`.

    Parameters
    ----------
    image, seeds : array, or list of arrays
        As for `random_walker`, for one image or several. An image need not show every label.
    previous : Appearance, optional
        What other images have taught, to which these add.
    channel_axis, spacing, mask
        As for `random_walker`. They apply to every image.

    Returns
    -------
    Appearance

    Examples
    --------
    >>> from limner.scenes.seeded import scattered_cells
    >>> first, second, third = (scattered_cells(rng=seed) for seed in range(3))
    >>> appearance = learn_appearance([first.image, second.image], [first.seeds, second.seeds])
    >>> found = random_walker(1000 * third.image, None, appearance=appearance).labels
    >>> bool((found == third.truth).mean() > 0.95)
    True
    """
    several = isinstance(seeds, list | tuple) and all(isinstance(s, np.ndarray) and s.ndim > 1 for s in seeds)
    images, marks = cast(list[Sequence[ArrayLike]], [image, seeds] if several else [[image], [seeds]])
    if not len(images) == len(marks) > 0:
        raise InputError(f"There are {len(images)} images and {len(marks)} seed maps; give one of each, or more.")
    for done, (each, painted) in enumerate(zip(images, marks, strict=True)):
        walker = Walker(each, channel_axis=channel_axis, spacing=spacing, mask=mask, unseeded=True)
        learning = walker.learn.steps(painted, previous)
        previous = yield from part(learning, done / len(images), (done + 1) / len(images))
    return cast(Appearance, previous)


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
        if appearance is not None:
            painted = painted.among(np.union1d(appearance.labels, painted.values).astype(np.int64))
        elif outlining and len(painted.values) == 1 and len(painted.pixels) < np.count_nonzero(picture.inside):
            painted = with_second_label(picture, painted, np.asarray(seeds))
        elif outlining and boxed and len(painted.values) == 2 and BACKGROUND in painted.values:
            painted = with_enclosed(picture, painted, np.asarray(seeds))
        elif outlining and framed:
            painted = with_background(painted)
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


def _check_appearance(appearance: Appearance | None, options: Options) -> None:
    if not isinstance(appearance, Appearance | None):
        raise InputError("An appearance, present or previous, must come from learn_appearance or Appearance.load.")
    if appearance is not None and options.published:
        raise InputError("The published walker needs seeds, and takes no appearance; leave out published=True.")
    if appearance is not None and not options.prior:
        raise InputError("An appearance works through the prior; set prior above 0.")
