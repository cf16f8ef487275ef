"""Distances between the outlines of a result and the truth."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import as_spacing
from limner.grid.edt import distance_to
from limner.grid.labels import bounding_box
from limner.grid.morphology import boundary
from limner.metrics.overlap import comparable
from limner.steps import Progress, Steps, stepwise


@dataclass(frozen=True)
class SurfaceDistances:
    """In the unit of the spacing. All are infinite if one mask is empty, and NaN if both are.

    Attributes
    ----------
    hausdorff : float
        The furthest that a pixel of either outline lies from the other outline.
    hausdorff_95 : float
        The 95th percentile of those distances, in whichever direction it is the larger.
    mean : float
        Their mean over both outlines together.
    """

    hausdorff: float
    hausdorff_95: float
    mean: float


@stepwise
def surface_distances(
    found: ArrayLike, truth: ArrayLike, *, spacing: ArrayLike | None = None, ignore: ArrayLike | None = None
) -> Steps[SurfaceDistances]:
    """Measure how far the outline of a result lies from that of the truth.

    An outline is the pixels that share a face with the background or with the image's frame.

    Parameters
    ----------
    found, truth : array
        Of one shape. Pixels that are not 0 are the foreground.
    spacing : float or sequence of float, optional
        The step along each axis, which sets the unit of the result.
    ignore : array of bool, optional
        Pixels to remove from both sides.

    Returns
    -------
    SurfaceDistances
        The Hausdorff distance, its 95th percentile, and the mean distance.

    Examples
    --------
    >>> surface_distances([[1, 0, 0, 0]], [[0, 0, 0, 1]], spacing=0.5).hausdorff
    1.5
    """
    masks = [mask != 0 for mask in comparable(found, truth, ignore)]
    steps = as_spacing(spacing, masks[0].ndim)
    if not all(filled := [mask.any() for mask in masks]):
        return SurfaceDistances(*[np.inf if any(filled) else np.nan] * 3)
    box = bounding_box(masks[0] | masks[1])
    outlines, distances = [boundary(mask[box], frame=True) for mask in masks], []
    for done, (one, other) in enumerate((outlines, outlines[::-1])):
        yield Progress("Scoring", done / 2)
        distances.append(distance_to(other, spacing=steps)[one])
    both = np.concatenate(distances)
    return SurfaceDistances(float(both.max()), max(float(np.percentile(d, 95)) for d in distances), float(both.mean()))
