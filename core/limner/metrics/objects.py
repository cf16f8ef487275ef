"""Scores of how many objects were found."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import InputError
from limner.grid.components import label_components
from limner.grid.labels import compact
from limner.metrics.overlap import comparable, label_pairs
from limner.options import number


@dataclass(frozen=True)
class ObjectScores:
    """How well two sets of objects match. With no object on either side, the three scores are 1.

    Attributes
    ----------
    f1, precision, recall : float
        Of objects, not of pixels.
    mean_iou : float
        Over the matched pairs, and NaN if there are none.
    matched, found, true : int
        The numbers of matched pairs, of objects in the result, and of objects in the truth.
    """

    f1: float
    precision: float
    recall: float
    mean_iou: float
    matched: int
    found: int
    true: int


def object_scores(
    found: ArrayLike, truth: ArrayLike, *, threshold: float = 0.5, ignore: ArrayLike | None = None
) -> ObjectScores:
    """Match the objects of two label images whose IoU is above `threshold`. Their numbers need not agree.

    The threshold is at least 0.5, so that no object can match twice. The objects of a boolean mask are its connected
    components, diagonal neighbours included.
    """
    if not 0.5 <= number(threshold, "threshold") < 1:
        raise InputError(f"The IoU threshold must be at least 0.5 and below 1; got {threshold}.")
    masks = comparable(found, truth, None)
    found, truth = (label_components(m, connectivity=m.ndim)[0] if m.dtype == bool else m for m in masks)
    found, truth, shared = label_pairs(*comparable(found, truth, ignore))
    union, counts = -shared, []
    for side in (found, truth):
        labels, ranks = compact(side)
        union = union + np.bincount(ranks, shared)[ranks]
        counts.append(int(np.count_nonzero(labels)))
    iou = (shared / union)[(found > 0) & (truth > 0) & (shared > threshold * union)]
    f1, precision, recall = (len(iou) / n if n else float(not any(counts)) for n in (sum(counts) / 2, *counts))
    return ObjectScores(f1, precision, recall, float(iou.mean()) if len(iou) else np.nan, len(iou), *counts)


def object_f1(found: ArrayLike, truth: ArrayLike) -> float:
    """The F1 score of objects at an IoU above 0.5."""
    return object_scores(found, truth).f1
