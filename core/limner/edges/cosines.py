"""The cosine filters of a patch."""

import functools

import numpy as np

from limner.arrays import Array
from limner.edges.patches import SIZE


@functools.cache
def cosines(rows: int = SIZE, cols: int = SIZE) -> Array:
    """The orthonormal DCT-II of a patch, one filter a row in reading order of frequency, less the constant one."""

    def along(length: int) -> Array:
        waves = np.cos(np.pi * np.outer(np.arange(length), np.arange(length) + 0.5) / length)
        return waves / np.linalg.norm(waves, axis=1, keepdims=True)

    matrix = np.kron(along(rows), along(cols))[1:].astype(np.float32)
    matrix.flags.writeable = False
    return matrix
