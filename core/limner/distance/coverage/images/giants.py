"""Objects far larger than the typical one, which the network sees whole only in a reduced copy of the image."""

from collections.abc import Sequence

import numpy as np

from limner.arrays import Array
from limner.distance.coverage.images.sizes import Copy, probability
from limner.grid.components import components_touching, label_components
from limner.grid.morphology import dilate
from limner.grid.resample import resize

# These were set on droplets, bubbles and enlarged nuclei, against the clumps and tissues of the Data Science Bowl.
_LARGER = 2.5  # A giant has more than this many typical diameters.
_SURE = 0.8  # The copy's mean probability that it is an object of measurable size,
_WHOLE = 0.7  # and the size that it gives as a share of the region's. In a clump it gives that of the members.
_CONTRAST = 0.6  # The least, as a share of the typical object's. Cytoplasm is paler, and a lumen has the other sign.
_FILLED, _HELD = 0.4, 0.25  # Objects of the typical size fill no more of a giant, and no more of them lie in giants.
_CERTAIN = 4  # Log odds.


def with_giants(maps: Array, grey: Array, diameter: float, copies: Sequence[Copy]) -> Array:
    """`maps` of the 2-D image `grey`, with the giants that its `copies` are sure of. Both have the log odds of `MAPS`.

    `diameter` is the typical object's, in pixels of the image.
    """
    for copy in sorted(copies, key=lambda each: each.reduction):  # The finest copy draws the best outline.
        if (cores := _sure_and_large(copy, diameter)).any():
            typical = (maps[0] > 0) & (maps[2] > 0)
            if (cores := _like_the_others(cores, copy, typical, grey)).any():
                maps = _drawn_in(maps, cores, copy, typical)
    return maps


def _sure_and_large(copy: Copy, diameter: float) -> Array:
    """The labels of the objects in `copy` that may be giants."""
    inside, apart, measurable = copy.maps
    if not ((measurable > 0) & (copy.diameters > _WHOLE * _LARGER * diameter / copy.reduction)).any():
        return np.zeros(inside.shape, np.intp)
    labels = label_components((inside > 0) & (apart > 0))[0]
    widths = 2 * np.sqrt(np.bincount(labels.ravel()) / np.pi)
    kept = (widths > max(_LARGER * diameter / copy.reduction, 10)) & (_means(labels, probability(measurable)) > _SURE)
    return labels * (kept & (_means(labels, copy.diameters) > _WHOLE * widths))[labels]


def _like_the_others(cores: Array, copy: Copy, typical: Array, grey: Array) -> Array:
    """Those `cores` that stand out as the `typical` objects do, and are neither clumps of them nor what holds them."""
    held, small = resize(typical, cores.shape), resize(grey, typical.shape)
    sample, among = (each.ravel()[:: each.size // 2**14 | 1] for each in (small, typical))
    if among.all() or not among.any():
        return 0 * cores
    ground = np.median(sample[~among])
    contrast = np.median(sample[among]) - ground
    heights = _means(cores, resize(small, cores.shape)) - ground
    rings = abs(contrast) < 0.2 * np.quantile(abs(sample - ground), 0.99)  # As bubbles, which show only their rims.
    cores = cores * ((rings | (heights * contrast > _CONTRAST * contrast**2)) & (_means(cores, held) < _FILLED))[cores]
    return cores * (held[cores > 0].sum() < _HELD * held.sum())


def _drawn_in(maps: Array, cores: Array, copy: Copy, typical: Array) -> Array:
    """`maps` with the giants around `cores`. Typical objects that reach beyond a giant keep their pixels."""
    shape, zoom = typical.shape, len(typical) / len(cores)
    near = np.where(dilate(cores > 0, 1.5), copy.maps[0], -_CERTAIN).clip(-_CERTAIN, _CERTAIN)
    inside, apart = resize(near, shape), resize(copy.maps[1], shape)
    neighbours = components_touching(typical & (maps[1] > 0), ~dilate(inside > 0, zoom))
    giant = (inside > 0) & ~neighbours
    apart = np.where(dilate(neighbours, 2), -_CERTAIN, apart)
    # They count as measurable, so that a coarser copy does not draw them again.
    return np.where(giant, [np.maximum(maps[0], 2 * inside), apart, inside], maps)


def _means(labels: Array, values: Array) -> Array:
    return np.bincount(labels.ravel(), values.ravel()) / np.maximum(np.bincount(labels.ravel()), 1)
