"""Merging the pieces of an over-segmentation into objects, likeliest first."""

from collections.abc import Callable

import numpy as np

from limner.arrays import Array
from limner.distance.filtering import speck_limit, typical_size
from limner.distance.pieces import Columns, Pieces, max_by
from limner.distance.seams import seam_cues
from limner.grid.components import join_pairs
from limner.steps import Progress, Steps


def merge_pieces(pieces: Pieces, judge: Callable[[Pieces, Columns], Array], split: float) -> Steps[Array]:
    """The object of each piece, once neighbours have merged while the probability that they are one is above `split`.

    `judge` gives the log odds of that for each seam, from its cues.
    """
    count, seams = len(pieces.root), pieces.ends.shape[1]
    plain = pieces.seams.maxima["depth"] > 0.85 * pieces.regions.maxima["depth"][pieces.ends].min(0)
    typical = typical_size(np.bincount(join_pairs(count, *pieces.ends[:, plain]), pieces.regions.sums["size"]))
    needed = np.log(max(split, 1e-300) / max(1 - split, 1e-300))
    while pieces.ends.size:
        yield Progress("Merging", 1 - pieces.ends.shape[1] / seams)
        odds = judge(pieces, seam_cues(pieces, typical))
        # A sliver that was cut off would be dropped as a speck, and leave a hole.
        sliver = pieces.regions.sums["size"][pieces.ends].min(0) < speck_limit(typical)
        order = np.flatnonzero((odds > needed) | sliver)
        if not len(order):
            break
        # Pieces that are each other's best partner merge in the same round. Near ties are scattered, or a long row of
        # like pieces would merge one pair at a time.
        order = order[np.argsort(np.round(odds[order] * 4) + order * 0.6180339887 % 1)]
        ends, rank = pieces.ends[:, order], np.arange(1, len(order) + 1)
        best = max_by(ends.ravel(), np.tile(rank, 2), count)[ends] == rank
        pieces = pieces.joined(join_pairs(count, *ends[:, best.all(0) | best.any(0) & (odds[order] > needed + 4)]))
    return pieces.root
