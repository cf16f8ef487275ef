"""Whitening and the fixed-point step of FastICA. Samples are columns, held in blocks small enough to yield between."""

from collections.abc import Sequence

import numpy as np

from limner.arrays import Array
from limner.edges.products import nearest_orthogonal, outer_sum, transform
from limner.steps import Progress, Steps


def whitening_matrix(covariance: Array) -> Array:
    """The symmetric matrix that turns `covariance` into the identity. Empty directions are amplified only so far."""
    variances, axes = np.linalg.eigh(covariance)
    return (axes / np.sqrt(np.maximum(variances, 1e-7 * variances[-1] + 1e-12))) @ axes.T


def fixed_point_step(unmixing: Array, white: Sequence[Array]) -> Steps[Array]:
    """``w ← E z g(wᵀz) − E g′(wᵀz) w`` for every row w of `unmixing`, then symmetric orthogonalisation (eq. 5).

    ``g(u) = u / √(1 + u²)`` has the shape of the usual tanh, at a fifth of its cost in the browser.
    """
    pull, slope = np.zeros(unmixing.shape), np.zeros(len(unmixing))
    for done, block in enumerate(white, 1):
        sources = transform(unmixing.astype(block.dtype), block)
        squared = 1 / (1 + sources * sources)
        root = np.sqrt(squared)
        pull += outer_sum(sources * root, block)
        slope += np.einsum("in,in->i", squared, root)
        yield Progress("Learning filters", done / len(white))
    return nearest_orthogonal(pull - slope[:, None] * unmixing)


def turn(before: Array, after: Array) -> float:
    """How far a step turned the rows: the mean of 1 − |cos|."""
    return float(1 - np.abs((before * after).sum(1)).mean())
