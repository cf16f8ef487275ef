"""Splitting a mask or a coverage into objects, by a watershed of its stochastic distance to the background (§6.4)."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_mask, as_real, require_shape
from limner.distance.checks import as_coverage, relative_spacing
from limner.distance.coverage.images.learned import LearnedCoverage, learned_coverage
from limner.distance.coverage.masks.estimation import estimate_coverage
from limner.distance.coverage.probabilities import mask_and_probabilities
from limner.distance.objects.depth import flood, kernel_depth, learned_depth
from limner.distance.objects.filtering import filter_objects
from limner.options import number, refuse_options
from limner.steps import Steps, part, stepwise

# An object whose mean probability of lying inside is lower is dropped. Set on 30 images of the Data Science Bowl.
_SURE = 0.8


@stepwise
def split_objects(
    mask: ArrayLike,
    *,
    published: bool = False,
    split: float | None = None,
    coverage: ArrayLike | None = None,
    image: ArrayLike | None = None,
    depth: ArrayLike | None = None,
    min_size: float | None = None,
    max_size: float | None = None,
    keep_border: bool = True,
    spacing: ArrayLike | None = None,
) -> Steps[Array]:
    """Number the objects in a clean or noisy mask, parting those that touch.

    By default `estimate_coverage` cleans the mask, the network of `learned_coverage` marks where its objects meet, and
    `split_coverage` parts them.

    Parameters
    ----------
    mask : 2-D or 3-D array
        Not zero on the objects; or probabilities, as for `estimate_coverage`, which are above ½ there.
    published : bool
        Run the paper's watershed instead, in which every maximum of `kernel_depth` is an object.
    split : float, optional
        From 0, which parts nothing, to 1, which parts at every dip in the depth. Raise it from the default of 0.5 if
        neighbours stay joined. Not with `published`.
    coverage : array, optional
        Objects are where this is above ½. By default `estimate_coverage` of the mask, or if `published` the mask.
    image : array, optional
        Brightness above the background, such as `Foreground.flattened`. The network then reads this within the mask,
        so that a dark seam argues for a split. Not with `published` or `depth`.
    depth : array, optional
        Another landscape for the watershed, such as `kernel_depth` with other parameters. No network is run.
    min_size, max_size, keep_border
        See `filter_objects`. If `published`, no object is too small by default.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Only the ratios matter.

    Returns
    -------
    int32 array
        Labels from 1, and 0 for the background.

    References
    ----------
    Öfverstedt, Lindblad and Sladoje, "Stochastic Distance Transform: Theory, Algorithms and Applications", 2020, §6.4.

    Examples
    --------
    >>> rows, cols = np.indices((40, 60))
    >>> pair = (np.hypot(rows - 20, cols - 22) < 10) | (np.hypot(rows - 20, cols - 38) < 10)
    >>> int(split_objects(pair).max()), int(split_objects(pair, published=True).max())
    (2, 2)
    """
    mask = mask_and_probabilities(mask)[0]
    steps = relative_spacing(spacing, mask.ndim)
    for name, given in (("coverage", coverage), ("image", image), ("depth", depth)):
        if given is not None:
            require_shape(as_real(given, name), mask.shape, name, "mask")
    if published:
        refuse_options("in the published watershed", split=split, image=image)
        min_size = 0 if min_size is None else min_size
    split = number(0.5 if split is None else split, "split", 0, 1)
    if coverage is None:
        coverage = mask if published else (yield from part(estimate_coverage.steps(mask, spacing=steps), 0, 0.2))
    inside = as_coverage(coverage) > 0.5
    if depth is not None or published:
        refuse_options("beside a depth", image=image)
        if depth is None:
            depth = yield from part(kernel_depth.steps(inside, spacing=steps), 0.2, 0.7)
        labels = yield from part(flood(np.asarray(depth, np.float32), inside, None if published else split), 0.7, 1)
    else:
        shown = inside if image is None else inside * as_real(image)
        seen = yield from part(learned_coverage.steps(shown, spacing=steps), 0.2, 0.8)
        labels = yield from part(split_coverage.steps(seen, mask=inside, split=split, spacing=steps), 0.8, 1)
    return filter_objects(labels, min_size=min_size, max_size=max_size, keep_border=keep_border)


@stepwise
def split_coverage(
    seen: LearnedCoverage,
    *,
    mask: ArrayLike | None = None,
    sensitivity: float | None = None,
    split: float = 0.5,
    spacing: ArrayLike | None = None,
) -> Steps[Array]:
    """Number the objects that the network saw: the SDT of their coverage is the depth, and its watershed parts them.

    Parameters
    ----------
    seen : LearnedCoverage
        From `learned_coverage`. The network does not run again.
    mask : array, optional
        The pixels to part, in place of those that the network takes for objects.
    sensitivity : float, optional
        From 0 to 1. Raise it from the default of 0.5 to gain faint objects, and lower it to lose false ones. Outlines
        grow a little with it. Not with `mask`.
    split : float
        From 0, which parts nothing, to 1, which parts at every dip in the depth. Raise it if neighbours stay joined.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Only the ratios matter.

    Returns
    -------
    int32 array
        Labels from 1, and 0 for the background. `filter_objects` drops the specks among them.

    Examples
    --------
    >>> rows, cols = np.indices((40, 60))
    >>> seen = learned_coverage((np.hypot(rows - 20, cols - 22) < 10) | (np.hypot(rows - 20, cols - 38) < 10))
    >>> int(split_coverage(seen).max()), int(split_coverage(seen, split=0).max())
    (2, 1)
    """
    steps = relative_spacing(spacing, seen.inside.ndim)
    number(split, "split", 0, 1)
    if mask is None:
        gain = 2 ** (8 * number(0.5 if sensitivity is None else sensitivity, "sensitivity", 0, 1) - 4)  # Of the odds.
        inside, apart = gain * seen.inside / (1 + (gain - 1) * seen.inside), seen.apart
    else:
        refuse_options("within a mask", sensitivity=sensitivity)
        inside = as_mask(mask).astype(np.float32)
        require_shape(inside, seen.inside.shape, "mask", "coverage")
        apart = np.where(seen.inside > 0.5, seen.apart, 1)  # Where the network sees no object, it knows no seams.
    depth = yield from part(learned_depth(inside * apart, seen.diameter, steps), 0, 0.6)
    labels = yield from part(flood(depth, inside > 0.5, split), 0.6, 1)
    # A small object is all rim, where the network is never sure.
    sure = np.interp(seen.diameter, [7, 13], [0.75 * _SURE, _SURE])
    kept = np.bincount(labels.ravel(), inside.ravel() - sure) > 0
    return filter_objects(labels * kept[labels], min_size=0)
