"""The linear algebra of this package, in the form that is fastest where it runs."""

import sys

import numpy as np

from limner.arrays import Array

_HAS_BLAS = sys.platform != "emscripten"  # Without it, einsum beats @, and by far on rows of 2ⁿ entries.


def transform(matrix: Array, vectors: Array) -> Array:
    """`matrix` times each of `vectors`, whose entries lie along the first axis."""
    columns = vectors.reshape(len(vectors), -1)
    result = matrix @ columns if _HAS_BLAS else np.einsum("ij,jn->in", np.ascontiguousarray(matrix), columns)
    return result.reshape(len(matrix), *vectors.shape[1:])


def outer_sum(left: Array, right: Array) -> Array:
    """The sum of the outer products of two sets of vectors, whose entries lie along the first axis."""
    left, right = left.reshape(len(left), -1), right.reshape(len(right), -1)
    return left @ right.T if _HAS_BLAS else np.einsum("in,jn->ij", left, right)


def nearest_orthogonal(matrix: Array) -> Array:
    """The polar factor U Vᵀ: the orthogonal matrix nearest to `matrix`, which favours none of its rows."""
    u, _, vt = np.linalg.svd(matrix)
    return u @ vt
