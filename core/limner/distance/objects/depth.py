"""The depth of objects, which is the SDT of their background, and its watershed."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_mask
from limner.distance.checks import relative_spacing
from limner.distance.coverage.kernel import kernel_coverage
from limner.distance.transform import sdt
from limner.grid.components import follow
from limner.grid.resample import resize
from limner.grid.watershed import basins, borders
from limner.steps import Progress, Steps, part, stepwise

# These were set on 30 images of the Data Science Bowl.
_BACKGROUND, _OBJECT = 0.15, 0.5  # A coverage below the first is certainly background, and above the second never.
_SHARE = 0.67  # Of a hill's height, which a pass must reach to join it to another, at a `split` of 0.5.
_FINEST = 16  # The depth is found with at most this many pixels to an object's diameter.


@stepwise
def kernel_depth(
    mask: ArrayLike,
    *,
    radius: float = 2.5,
    crossover: float = 0.35,
    width: float = 0.5,
    steepness: float = 0.5,
    p_max: float = 0.9,
    spacing: ArrayLike | None = None,
) -> Steps[Array]:
    """The paper's depth for the watershed (§6.4.2): the `sdt` of the background's `kernel_coverage`.

    Parameters
    ----------
    mask : 2-D or 3-D array
        Not zero on the objects.
    radius, crossover, width, steepness : float
        See `kernel_coverage`; the defaults are the paper's for this task. Raise `radius` or `crossover` to ignore
        larger dents and holes.
    p_max : float
        See `sdt`.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Only the ratios matter.

    Returns
    -------
    array
        In pixels along the axis of finest spacing.

    Examples
    --------
    >>> square = np.pad(np.ones((9, 9)), 4)
    >>> square[8, 8] = 0  # A hole hardly lowers the depth.
    >>> round(float(kernel_depth(square, radius=4)[8, 8]))
    5
    """
    outside = ~as_mask(mask)
    steps = relative_spacing(spacing, outside.ndim)
    finding = kernel_coverage.steps(
        outside, radius=radius, crossover=crossover, width=width, steepness=steepness, within_mask=True, spacing=steps
    )
    background = yield from part(finding, 0, 0.2)
    return (yield from part(sdt.steps(background, p_max=p_max, spacing=steps), 0.2, 1))


def learned_depth(coverage: Array, diameter: float, steps: Array) -> Steps[Array]:
    """The SDT of the background of a learned `coverage`, in diameters. Large objects are reduced for it."""
    zoom = np.minimum(steps * _FINEST / diameter, 1)
    small = resize(coverage, np.maximum(np.rint(coverage.shape * zoom), 1).astype(int).tolist())
    background = np.clip((_OBJECT - small) / (_OBJECT - _BACKGROUND), 0, 1)  # The soft threshold of eq. 39.
    depth = yield from sdt.steps(background, p_max=0.9, d_max=4, spacing=steps / zoom / diameter)
    return resize(depth, coverage.shape) + np.float32(0.01) * coverage  # On level ground the coverage leads the way.


def flood(depth: Array, mask: Array, split: float | None) -> Steps[Array]:
    """The watershed of `depth` within `mask`, as labels that need not be consecutive.

    Without `split` every hill is an object. With it, a hill joins a higher neighbour if the pass between them reaches
    a share of its own height that rises with `split` from 0 to 1.
    """
    yield Progress("Splitting", 0)
    labels, count = basins(-depth.round(5), mask=mask, connectivity=mask.ndim)  # Rounding errors make no hills.
    if split is None:
        return labels
    yield Progress("Splitting", 0.6)
    peaks, root, share = np.zeros(count + 1, depth.dtype), np.arange(count + 1), split ** -np.log2(_SHARE)
    np.maximum.at(peaks, labels[mask], depth[mask])
    rank, pairs = np.argsort(np.argsort(peaks)), np.array(borders(labels, connectivity=mask.ndim))
    pairs = pairs[:, np.argsort(depth.take(pairs).min(0))]
    ends, passes = labels.take(pairs), depth.take(pairs).min(0)
    while True:
        ends = np.where(rank[ends[0]] < rank[ends[1]], ends, ends[::-1])  # The lower hill comes first.
        live = (ends[0] != ends[1]) & (passes >= share * peaks[ends[0]])
        if not live.any():
            return root.astype(np.int32)[labels]
        ends, passes, order = ends[:, live], passes[live], np.arange(np.count_nonzero(live))
        # A hill waits until its highest pass leads upwards, which gives the result of flooding one pass at a time.
        highest = np.zeros(count + 1, np.intp)
        np.maximum.at(highest, ends.ravel(), np.tile(order, 2))
        lower, higher = ends[:, highest[ends[0]] == order]
        root[lower] = higher
        root = follow(root)
        ends = root[ends]
