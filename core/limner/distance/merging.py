"""Merging the pieces of an over-segmentation, by the neck between them and the whole that they would make."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from limner.arrays import Array
from limner.grid.components import join_pairs
from limner.grid.watershed import borders
from limner.steps import Progress, Steps

# The log odds that two pieces are one object fall by these for each unit of the cues in `_belonging`.
_NECK, _MISFIT, _SIZE, _DARK_SEAM, _BIAS = 3.0, 10.0, 2.7, 1.6, 1.8


@dataclass(frozen=True)
class _Pieces:
    """Regions and the seams between them, held as sums and maxima, so that merging never revisits a pixel."""

    sums: Array  # Rows: area, brightness, each coordinate, each product of two. Columns: regions.
    peak: Array  # The greatest depth in each region.
    ends: Array  # The two regions of each seam.
    seam_sums: Array  # Rows: length, brightness.
    saddle: Array  # The greatest depth along each seam.

    def joined(self, root: Array) -> "_Pieces":
        """The same, once each region has become part of its `root`."""
        count, ends = len(root), root[self.ends]
        apart = np.flatnonzero(ends[0] != ends[1])
        pairs, seam = np.unique(ends.min(0)[apart].astype(np.int64) * count + ends.max(0)[apart], return_inverse=True)
        return _Pieces(
            _sum_by(root, self.sums, count),
            _max_by(root, self.peak, count),
            np.array(np.divmod(pairs, count), np.intp),
            _sum_by(seam, self.seam_sums[:, apart], len(pairs)),
            _max_by(seam, self.saddle[apart], len(pairs)),
        )


def merge_pieces(labels: Array, depth: Array, image: Array | None, spacing: Array, split: float) -> Steps[Array]:
    """`labels` with neighbours merged, likeliest first, while the probability that they are one is above `split`."""
    pieces = _measure(labels, depth, image, spacing)
    count = len(pieces.peak)
    plain = pieces.saddle > 0.85 * pieces.peak[pieces.ends].min(0)
    typical = typical_size(np.bincount(join_pairs(count, *pieces.ends[:, plain]), pieces.sums[0]))
    needed = np.log(max(split, 1e-300) / max(1 - split, 1e-300))
    root, seams = np.arange(count), len(pieces.saddle)
    while True:
        yield Progress("Merging", 1 - len(pieces.saddle) / (seams + 1))
        odds = _belonging(pieces, typical, spacing)
        order = np.flatnonzero(odds > needed)
        if not len(order):
            return root[labels]
        # Pieces that are each other's best partner merge in the same round. Near ties are scattered, or a long row of
        # like pieces would merge one pair at a time.
        order = order[np.argsort(np.round(odds[order] * 4) + order * 0.6180339887 % 1)]
        ends, rank = pieces.ends[:, order], np.arange(1, len(order) + 1)
        best = _max_by(ends.ravel(), np.tile(rank, 2), count)[ends] == rank
        step = join_pairs(count, *ends[:, best.all(0) | best.any(0) & (odds[order] > needed + 4)])
        root, pieces = step[root], pieces.joined(step)


def typical_size(sizes: Array) -> float:
    """The median of `sizes`, weighted by their square roots so that a crowd of specks does not set it."""
    sizes = np.sort(sizes)
    weight = np.cumsum(np.sqrt(sizes))
    return float(sizes[np.searchsorted(weight, weight[-1] / 2)]) if len(sizes) else 0.0


def _measure(labels: Array, depth: Array, image: Array | None, spacing: Array) -> _Pieces:
    flat, depth, count = labels.ravel(), depth.ravel(), int(labels.max()) + 1
    light = np.ones(flat.size, np.float32) if image is None else image.ravel()
    at = np.flatnonzero(flat)
    label = flat[at].astype(np.intp)
    axes = [axis * step for axis, step in zip(np.unravel_index(at, labels.shape), spacing, strict=True)]
    sums = [np.bincount(label, column, count) for column in (None, light[at], *axes)]
    sums += [np.bincount(label, a * b, count) for a, b in combinations_with_replacement(axes, 2)]
    pairs = np.array(borders(labels, connectivity=labels.ndim))
    seams = np.array([np.ones(pairs.shape[1]), light[pairs].min(0)])
    pieces = _Pieces(np.array(sums, float), _max_by(label, depth[at], count), flat[pairs], seams, depth[pairs].min(0))
    return pieces.joined(np.arange(count))


def _belonging(pieces: _Pieces, typical: float, spacing: Array) -> Array:
    """For each seam, the log odds that its two pieces are one object."""
    a, b = pieces.sums[:, pieces.ends[0]], pieces.sums[:, pieces.ends[1]]
    area, peak = a[0] + b[0], np.maximum(pieces.peak[pieces.ends].min(0), 1e-9)
    neck = np.sqrt(np.maximum(1 - pieces.saddle / peak, 0))
    apart = (_misfit(a, spacing) * a[0] + _misfit(b, spacing) * b[0]) / area
    misfit = np.minimum(_misfit(a + b, spacing), 0.4) - np.minimum(apart, 0.4)
    size = np.clip(np.log(area / typical), -1, 1)
    dimmer = np.minimum(a[1] / a[0], b[1] / b[0])
    dark = 1 - np.divide(pieces.seam_sums[1] / pieces.seam_sums[0], dimmer, out=np.ones(len(area)), where=dimmer > 0)
    odds = _BIAS - _NECK * neck - _MISFIT * misfit - _SIZE * size - _DARK_SEAM * np.clip(dark, -0.3, 0.5)
    # Size alone is no reason to cut: a rod among small round objects has only the ripples of its pixels for necks.
    return np.where((neck < 0.25) & (apart > 0.13) & (misfit < 0.08) | (neck < 0.05), np.maximum(odds, 1), odds)


def _misfit(sums: Array, spacing: Array) -> Array:
    """How far regions are from being ellipses: √log of the volume of the ellipse with their moments, over their own."""
    ndim = len(spacing)
    mean = sums[2 : 2 + ndim] / sums[0]
    covariance = np.empty((sums.shape[1], ndim, ndim))
    for (i, j), total in zip(combinations_with_replacement(range(ndim), 2), sums[2 + ndim :], strict=True):
        covariance[:, i, j] = covariance[:, j, i] = total / sums[0] - mean[i] * mean[j]
    covariance += np.diag(spacing**2 / 12)
    unit = 4 * np.pi if ndim == 2 else 4 / 3 * np.pi * 5**1.5
    return np.sqrt(np.log(np.maximum(unit * np.sqrt(abs(np.linalg.det(covariance))) / (sums[0] * spacing.prod()), 1)))


def _sum_by(group: Array, rows: Array, count: int) -> Array:
    return np.array([np.bincount(group, row, count) for row in rows])


def _max_by(group: Array, values: Array, count: int) -> Array:
    result = np.zeros(count, values.dtype)
    np.maximum.at(result, group, values)
    return result
