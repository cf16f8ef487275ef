"""Splitting touching objects: a watershed of their depth, then merging of the pieces that belong together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_mask, as_real, as_spacing, require_shape
from limner.distance.checks import require_range
from limner.distance.coverage import estimate_coverage
from limner.distance.merging import Q, merge_pieces
from limner.grid.edt import distance_to
from limner.grid.filters import gaussian
from limner.grid.morphology import on_frame
from limner.grid.watershed import basins
from limner.steps import Progress, Steps, part, stepwise


@stepwise
def split_objects(
    mask: ArrayLike,
    *,
    split: float = 0.5,
    coverage: ArrayLike | None = None,
    image: ArrayLike | None = None,
    min_size: float | None = None,
    max_size: float | None = None,
    keep_border: bool = True,
    spacing: ArrayLike | None = None,
) -> Steps[Array]:
    mask = as_mask(mask)
    steps = np.array(as_spacing(spacing, mask.ndim))
    steps /= steps.min()
    if coverage is None:
        coverage = yield from part(estimate_coverage.steps(mask, spacing=steps), 0, 0.4)
    inside = np.asarray(coverage) > 0.5
    depth = gaussian(
        np.minimum(distance_to(~inside, spacing=steps), sum(mask.shape)).astype(np.float32), Q["sig"] / steps, 3
    )
    pieces, count = basins(-depth, mask=inside, connectivity=mask.ndim)
    labels = yield from merge_pieces(pieces, count, depth, image, steps, split)
    return filter_objects(labels, min_size=min_size or 0, max_size=max_size, keep_border=keep_border)


def filter_objects(
    labels: ArrayLike, *, min_size: float = 0, max_size: float | None = None, keep_border: bool = True
) -> Array:
    """`labels` without the objects of under `min_size` or over `max_size` pixels, numbered from 1 again, as int32."""
    labels = np.asarray(labels).astype(np.intp)
    sizes = np.bincount(labels.ravel())
    kept = (sizes >= max(min_size, 1)) & (sizes <= (np.inf if max_size is None else max_size))
    if not keep_border:
        kept[on_frame(labels)] = False
    kept[0] = False
    return (np.cumsum(kept, dtype=np.int32) * kept)[labels]
