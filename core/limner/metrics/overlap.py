"""Scores of how far a result and the truth cover the same pixels."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_mask, as_real, require_shape
from limner.grid.labels import compact, label_pairs
from limner.options import positive_number
from limner.table import Table

TRUE_NEGATIVE, TRUE_POSITIVE, FALSE_POSITIVE, FALSE_NEGATIVE, IGNORED = range(5)


@dataclass(frozen=True)
class Overlap:
    """Scores from 0 to 1. All are 1 if both masks are empty, and 0 if only one is."""

    dice: float
    iou: float
    precision: float
    recall: float
    f_measure: float


def overlap_scores(
    found: ArrayLike, truth: ArrayLike, *, ignore: ArrayLike | None = None, beta_squared: float = 1.0
) -> Overlap:
    """Score how far a result's foreground covers the same pixels as the truth's.

    Parameters
    ----------
    found, truth : array
        Of one shape. Pixels that are not 0 are the foreground.
    ignore : array of bool, optional
        Pixels to remove from both sides.
    beta_squared : float
        Below 1 it weights the F-measure towards precision, and above 1 towards recall. At 1 it is the Dice score.

    Returns
    -------
    Overlap
        Dice, intersection over union, precision, recall and the F-measure.

    Examples
    --------
    >>> scores = overlap_scores([[1, 1, 1, 0]], [[0, 1, 1, 1]])
    >>> round(scores.dice, 3), scores.iou
    (0.667, 0.5)
    """
    found, truth = (mask != 0 for mask in comparable(found, truth, ignore))
    counts = (np.array(float(np.count_nonzero(mask))) for mask in (found & truth, found, truth))
    return Overlap(**{name: float(score) for name, score in _scores(counts, beta_squared).items()})


def label_scores(
    found: ArrayLike, truth: ArrayLike, *, ignore: ArrayLike | None = None, beta_squared: float = 1.0
) -> Table:
    """Score each label against the pixels that have the same number in the truth.

    Parameters
    ----------
    found, truth : array of int
        Label images of one shape, with 0 for the background.
    ignore : array of bool, optional
        Pixels to remove from both sides.
    beta_squared : float
        Below 1 it weights the F-measure towards precision, and above 1 towards recall. At 1 it is the Dice score.

    Returns
    -------
    Table
        A row for each non-zero label of either image: its "label", and the fields of `Overlap`.

    Examples
    --------
    >>> label_scores([[1, 1, 2, 0]], [[1, 1, 2, 2]])["iou"].tolist()
    [1.0, 0.5]
    """
    found, truth, pixels = label_pairs(*comparable(found, truth, ignore))
    labels, ranks = compact(np.concatenate([found, truth]))
    in_found, in_truth = ranks.reshape(2, -1)
    parts = ((in_found, pixels * (found == truth)), (in_found, pixels), (in_truth, pixels))
    counts = (np.bincount(rank, weights, len(labels))[labels > 0] for rank, weights in parts)
    return Table({"label": labels[labels > 0], **_scores(counts, beta_squared)})


def error_map(found: ArrayLike, truth: ArrayLike, *, ignore: ArrayLike | None = None) -> Array:
    """Mark where a result agrees with the truth, and where it errs.

    Parameters
    ----------
    found, truth : array
        Of one shape. Pixels that are not 0 are the foreground.
    ignore : array of bool, optional
        Pixels to remove from both sides.

    Returns
    -------
    ndarray of uint8
        `TRUE_NEGATIVE`, `TRUE_POSITIVE`, `FALSE_POSITIVE`, `FALSE_NEGATIVE` or `IGNORED`, which are 0 to 4.

    Examples
    --------
    >>> error_map([[0, 1, 1, 0]], [[0, 1, 0, 1]]).tolist()
    [[0, 1, 2, 3]]
    """
    found, truth = (mask != 0 for mask in comparable(found, truth, ignore))
    errors = np.where(truth, np.uint8(FALSE_NEGATIVE), np.uint8(TRUE_NEGATIVE))
    errors[found] = FALSE_POSITIVE
    errors[found & truth] = TRUE_POSITIVE
    if ignore is not None:
        errors[as_mask(ignore)] = IGNORED
    return errors


def comparable(found: ArrayLike, truth: ArrayLike, ignore: ArrayLike | None) -> tuple[Array, Array]:
    """`found` and `truth`, checked to be of one size, and both set to 0 under `ignore`."""
    found, truth = as_real(found, "result"), as_real(truth, "ground truth")
    require_shape(truth, found.shape, "ground truth", "result")
    if ignore is None:
        return found, truth
    counted = ~as_mask(ignore, "mask of ignored pixels")
    require_shape(counted, found.shape, "mask of ignored pixels", "result")
    return found * counted, truth * counted


def _scores(counts: Iterable[Array], beta_squared: float) -> dict[str, Array]:
    """The fields of `Overlap`, from the numbers of shared, found and true pixels. Each is shared over a divisor."""
    positive_number(beta_squared, "beta_squared")
    shared, found, true = counts
    divisors = (
        (found + true) / 2,
        found + true - shared,
        found,
        true,
        (found + beta_squared * true) / (1 + beta_squared),
    )
    return {
        field.name: np.where(found + true == 0, 1.0, np.minimum(shared / np.where(divisor > 0, divisor, 1), 1))
        for field, divisor in zip(fields(Overlap), divisors, strict=True)
    }
