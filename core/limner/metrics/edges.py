"""How well found edges match ideal ones. Scores are 1 if both maps are empty, and 0 if only one is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import as_mask, require_shape
from limner.grid.edt import distance_to
from limner.options import number


@dataclass(frozen=True)
class EdgeScores:
    """Scores from 0 to 1.

    Attributes
    ----------
    pratt : float
        Pratt's figure of merit: the sum of ``1 / (1 + d² / 9)`` over found pixels, each at a distance d from the ideal
        edges, divided by the larger of the two pixel counts.
    precision : float
        The share of found pixels within the tolerance of an ideal one.
    recall : float
        The share of ideal pixels within the tolerance of a found one.
    """

    pratt: float
    precision: float
    recall: float


def edge_scores(found: ArrayLike, ideal: ArrayLike, *, tolerance: float = 2.0) -> EdgeScores:
    """Score an edge map against the ideal edges.

    Parameters
    ----------
    found, ideal : 2-D or 3-D array
        Of one shape. Pixels that are not 0 are edges.
    tolerance : float
        How far, in pixels, an edge may lie from its partner and still count for precision and recall.

    Returns
    -------
    EdgeScores
        Pratt's figure of merit, precision and recall.

    References
    ----------
    .. [1] I. E. Abdou and W. K. Pratt, "Quantitative design and evaluation of enhancement/thresholding edge
       detectors", Proceedings of the IEEE 67(5), 1979.

    Examples
    --------
    >>> edge_scores([[1, 0, 0, 0]], [[0, 0, 0, 1]])
    EdgeScores(pratt=0.5, precision=0.0, recall=0.0)
    """
    found, ideal = as_mask(found, "edge map"), as_mask(ideal, "ideal edge map")
    require_shape(ideal, found.shape, "ideal edge map", "edge map")
    number(tolerance, "tolerance")
    if not (found.any() and ideal.any()):
        agree = float(found.any() == ideal.any())
        return EdgeScores(agree, agree, agree)
    stray, missed = distance_to(ideal)[found], distance_to(found)[ideal]
    return EdgeScores(
        pratt=float((1 / (1 + stray**2 / 9)).sum() / max(len(stray), len(missed))),
        precision=float(np.mean(stray <= tolerance)),
        recall=float(np.mean(missed <= tolerance)),
    )
