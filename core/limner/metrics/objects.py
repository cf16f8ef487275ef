"""Scores of how many objects were found."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError
from limner.grid.components import label_components
from limner.grid.labels import as_labels, compact, label_pairs
from limner.metrics.overlap import comparable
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
    """Match the objects of two label images by their intersection over union (IoU). Their numbers need not agree.

    Parameters
    ----------
    found, truth : 2-D or 3-D array of int
        Label images of one shape, with 0 for the background. One that has a single other value, such as 1 or 255,
        is a binary mask: its objects are its connected components, diagonal neighbours included.
    threshold : float
        Two objects match if their IoU is above this. It is at least 0.5, so that no object can match twice.
    ignore : array of bool, optional
        Pixels to remove from both sides.

    Returns
    -------
    ObjectScores
        F1, precision and recall, with the counts behind them.

    Examples
    --------
    >>> scores = object_scores([[1, 1, 0, 2, 0, 0]], [[255, 255, 0, 255, 0, 255]])
    >>> scores.matched, scores.true, scores.f1
    (2, 3, 0.8)
    """
    if not 0.5 <= number(threshold, "threshold") < 1:
        raise InputError(f"The IoU threshold must be at least 0.5 and below 1; got {threshold}.")
    found, truth = map(_numbered, comparable(found, truth, None), comparable(found, truth, ignore))
    found, truth, shared = label_pairs(*comparable(found, truth, ignore))
    # The union of a pair is the sum of its two objects' areas, less what they share.
    union, counts = -shared, []
    for side in (found, truth):
        labels, ranks = compact(side)
        union = union + np.bincount(ranks, shared)[ranks]
        counts.append(int(np.count_nonzero(labels)))
    iou = (shared / union)[(found > 0) & (truth > 0) & (shared > threshold * union)]
    f1, precision, recall = (len(iou) / n if n else float(not any(counts)) for n in (sum(counts) / 2, *counts))
    return ObjectScores(f1, precision, recall, float(iou.mean()) if len(iou) else np.nan, len(iou), *counts)


def object_f1(found: ArrayLike, truth: ArrayLike) -> float:
    """The F1 score of objects, matched at an IoU above 0.5.

    Parameters
    ----------
    found, truth : 2-D or 3-D array of int
        As for `object_scores`.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> object_f1([[1, 1, 0, 2]], [[7, 7, 0, 3]])
    1.0
    """
    return object_scores(found, truth).f1


def _numbered(labels: Array, counted: Array) -> Array:
    """`labels`, or their connected components if the part of them that is `counted` is a binary mask."""
    value = counted.max()
    binary = value > 0 and np.count_nonzero(counted == value) == np.count_nonzero(counted)
    return label_components(as_labels(labels) == value, connectivity=labels.ndim)[0] if binary else labels
