"""Pooling the tiny probabilities that a classifier leaves everywhere, of which each pixel would need thousands."""

import numpy as np

from limner.arrays import Array

_FAINT = 0.02  # Probabilities below this are pooled,
_FEW = 8192  # unless there are fewer of them than this, or than of the others.
_MOST_HAZARD, _MOST_SHIFT = 0.15, 1.5  # A block's hazard, and that times its width in pixels, stay below these.


def pool_faint_points(p: Array, spacing: tuple[float, ...]) -> Array:
    """`p` with the faint points of each block replaced by one at their centroid, which is as likely as any of them.

    The hazard -log(1 - p) adds up over a block. Blocks are doubled along their shortest axis for as long as moving
    their hazard can change an expected distance only by a fraction of a pixel.
    """
    faint = (p > 0) & (p < _FAINT)
    if np.count_nonzero(faint) < max(_FEW, np.count_nonzero(p) / 2):
        return p
    hazard, width = -np.log1p(-p * faint), np.array(spacing) / min(spacing)
    indices: tuple[Array, ...] = np.indices(p.shape, sparse=True)
    sums, pooled = np.array([hazard, *(hazard * index for index in indices)]), []
    while sums[0].size > 1:
        axis = int(np.where(np.array(sums.shape[1:]) > 1, width, np.inf).argmin())
        width[axis] *= 2
        length = sums.shape[axis + 1]
        doubled = np.add.reduceat(sums, np.arange(0, length, 2), axis + 1)
        full = doubled[0] > min(_MOST_HAZARD, _MOST_SHIFT / width[axis])
        pooled.append(sums[:, full.take(np.arange(length) // 2, axis)])
        sums = doubled * ~full
    blocks = np.hstack([*pooled, sums.reshape(len(sums), 1)])
    hazard, *moments = blocks[:, blocks[0] > 0]
    missed = 1 - p * ~faint
    np.multiply.at(missed, tuple(np.rint(moments / hazard).astype(np.intp)), np.exp(-hazard))
    return 1 - missed
