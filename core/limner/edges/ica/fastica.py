"""Whitening and the fixed-point step of FastICA (section 2.2), and a step that refines its result.

Samples are the columns of a list of blocks.
"""

import sys
from collections.abc import Iterable, Sequence

import numpy as np

from limner.arrays import Array
from limner.networks import transform
from limner.steps import Progress, Steps


def whiten(samples: Iterable[Array], count: int) -> Steps[tuple[list[Array], Array]]:
    """The `count` blocks of `samples` with the identity for their covariance, and the symmetric matrix that did it."""
    blocks, products = [], np.zeros(())
    for block in samples:
        blocks.append(block)
        products = products + _outer_sum(block, block)
        yield Progress("Whitening", 0.7 * len(blocks) / count)
    variances, axes = np.linalg.eigh(products / sum(block.shape[1] for block in blocks))
    # Directions in which the samples do not vary are amplified only so far.
    whitening = (axes / np.sqrt(np.maximum(variances, 1e-7 * variances[-1] + 1e-12))) @ axes.T
    for index, block in enumerate(blocks):
        blocks[index] = transform(whitening.astype(block.dtype), block)
        yield Progress("Whitening", 0.7 + 0.3 * (index + 1) / count)
    return blocks, whitening


def fixed_point_step(unmixing: Array, white: Sequence[Array]) -> Steps[Array]:
    """``w ← E z g(wᵀz) − E g′(wᵀz) w`` for every row w of `unmixing`, then symmetric orthogonalisation.

    ``g(u) = u / √(1 + u²)`` has the shape of the usual tanh, at a fifth of its cost in the browser.
    """
    moment, derivative = np.zeros(unmixing.shape), np.zeros(len(unmixing))
    for done, block in enumerate(white, 1):
        sources = transform(unmixing.astype(block.dtype), block)
        squared = 1 / (1 + sources * sources)
        root = np.sqrt(squared)
        moment += _outer_sum(sources * root, block)
        derivative += np.einsum("in,in->i", squared, root)
        yield Progress("Learning filters", done / len(white))
    return nearest_orthogonal(moment - derivative[:, None] * unmixing)


def sparsify_step(filters: Array, samples: Sequence[Array], threshold: float) -> Steps[Array]:
    """The orthogonal filters whose codes are nearest to those of `filters` with all below `threshold` set to 0.

    Whitening makes FastICA blind to how much of a patch each filter holds, but shrinkage needs a few to hold most.
    """
    target = 1e-3 * filters  # This holds in place the filters that never respond.
    for done, block in enumerate(samples, 1):
        codes = transform(filters.astype(block.dtype), block)
        target += _outer_sum(codes * (np.abs(codes) > threshold), block)
        yield Progress("Refining filters", done / len(samples))
    return nearest_orthogonal(target)


def nearest_orthogonal(matrix: Array) -> Array:
    """Symmetric orthogonalisation, ``(W Wᵀ)^−½ W`` (eq. 5): the polar factor U Vᵀ, which favours none of the rows."""
    u, _, vt = np.linalg.svd(matrix)
    return u @ vt


def _outer_sum(left: Array, right: Array) -> Array:
    """``left @ right.T``. Without BLAS, as in the browser, einsum is the faster."""
    return np.einsum("in,jn->ij", left, right) if sys.platform == "emscripten" else left @ right.T
