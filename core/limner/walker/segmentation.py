"""The random walker in one call: segment an image from its seeds, or learn classes from them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_array
from limner.steps import Steps, part, stepwise
from limner.walker.large.seeded_region import find_region, is_worth_a_box, placed
from limner.walker.prior.appearance import Appearance
from limner.walker.result import WalkerResult
from limner.walker.walker import Walker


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
