"""Splitting touching objects: a watershed of their depth, then merging of the pieces that belong together."""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_mask, as_real, require_shape
from limner.distance.checks import as_coverage, relative_spacing
from limner.distance.coverage import estimate_coverage
from limner.distance.filtering import filter_objects
from limner.distance.merging import merge_pieces
from limner.distance.perceptron import shipped
from limner.distance.pieces import cut_pieces
from limner.distance.seams import belonging
from limner.options import number
from limner.steps import Progress, Steps, part, stepwise


@stepwise
def split_objects(
    mask: ArrayLike,
    *,
    split: float = 0.5,
    coverage: ArrayLike | None = None,
    image: ArrayLike | None = None,
    depth: ArrayLike | None = None,
    min_size: float | None = None,
    max_size: float | None = None,
    keep_border: bool = True,
    spacing: ArrayLike | None = None,
) -> Steps[Array]:
    """Number the objects in a clean or noisy `mask`, parting those that touch: int32 labels from 1, background 0.

    Parameters
    ----------
    split : float
        From 0, which parts nothing, to 1, which parts at every neck and notch. Raise it if neighbours stay joined.
    coverage : array, optional
        Objects are where this is above ½. By default `estimate_coverage` of the mask.
    image : array, optional
        Brightness above the background, such as `Foreground.flattened`. A dark seam then argues for a split.
    depth : array, optional
        The landscape for the watershed, such as `sdt` of the background. By default the exact distance to the
        background, smoothed and sharpened.
    min_size, max_size, keep_border
        See `filter_objects`.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis.
    """
    mask = as_mask(mask)
    number(split, "split", 0, 1)
    steps = relative_spacing(spacing, mask.ndim)
    for name, given in (("coverage", coverage), ("image", image), ("depth", depth)):
        if given is not None:
            require_shape(as_real(given, name), mask.shape, name, "mask")
    if coverage is None:
        coverage = yield from part(estimate_coverage.steps(mask, spacing=steps), 0, 0.5)
    inside = as_coverage(coverage) > 0.5
    yield Progress("Splitting", 0.5)
    light, heights = (None if given is None else np.asarray(given, np.float32) for given in (image, depth))
    if light is not None and np.array_equal(light == light.max(), mask):
        light = None  # It is only the mask again, and its holes would pass for dark seams.
    labels, pieces = yield from part(cut_pieces(inside, mask, light, heights, steps), 0.5, 0.85)
    merging = merge_pieces(pieces, lambda _, cues: belonging(cues, shipped("seams")), split)
    labels = (yield from part(merging, 0.85, 1)).take(labels)
    return filter_objects(labels, min_size=min_size, max_size=max_size, keep_border=keep_border)
