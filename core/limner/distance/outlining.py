"""Outlining bright objects on a flattened image, each at a share of its own brightness."""

import numpy as np

from limner.arrays import Array
from limner.distance.blurs import quick_blur
from limner.grid.components import components_touching, label_components, neighbour_windows
from limner.grid.morphology import fill_holes, local_maximum, opening
from limner.grid.threshold import otsu
from limner.steps import Progress, Steps


def object_level(flat: Array) -> float:
    """A height that parts typical objects from background: Otsu's, with the very brightest counting for less."""
    sample = np.maximum(flat.ravel()[:: flat.size >> 15 | 1], 0)
    top = float(np.quantile(sample, 0.999))
    return otsu((np.minimum(sample, top) if top else sample) ** 0.8) ** 1.25


def typical_radius(mask: Array, spacing: Array) -> float:
    """The median over objects of the radius of a ball with their ratio of volume to surface; specks count little."""
    parts, count = label_components(fill_holes(opening(mask)))
    if not count:
        return 2.0
    surface = np.full(count + 1, 1e-3)
    padded = np.pad(parts, 1)
    for (here, there), step in zip(neighbour_windows(mask.ndim), spacing[::-1], strict=True):
        faces = padded[here] != padded[there]
        surface += np.bincount(padded[here][faces] + padded[there][faces], minlength=count + 1) / step
    # Counting pixels' faces overstates a ball's surface by 4/π in 2-D, and by 3/2 in 3-D.
    radii = ((8 / np.pi if mask.ndim == 2 else 4.5) * np.bincount(parts.ravel()) / surface)[1:]
    order = np.argsort(radii)
    weight = np.cumsum(surface[1:][order])
    return float(radii[order][np.searchsorted(weight, weight[-1] / 2)])


def outline_objects(flat: Array, threshold: float, level: float, radius: float, spacing: Array) -> Steps[Array]:
    """The mask of objects of about `radius` and typical height `level` that stand clearly above `threshold`."""
    yield Progress("Outlining", 0)
    capped = np.minimum(flat, np.float32(10 * level))  # A glaring spot must not hide its neighbours.
    # Smoothed first, so that bright spots within an object do not stand for all of it.
    nearby = local_maximum(quick_blur(capped, 0.3 * radius / spacing), np.round((1.1 * radius + 1) / spacing))
    mask = flat > np.maximum(0.36 * nearby, threshold)
    yield Progress("Outlining", 0.3)
    # Halos, and the dips between neighbours, are darker than their surroundings.
    around = quick_blur(capped, 0.5 * radius / spacing)
    mask &= flat > 0.9 * around
    yield Progress("Outlining", 0.5)
    mask = fill_holes(mask, max_size=(1.5 * radius / spacing).prod())
    # A swell that flattening left behind may be as high as an object, but nowhere rises above its surroundings.
    clear = (flat > 1.4 * threshold) & (flat - around > 0.4 * threshold)
    return components_touching(opening(mask, min(0.3 * radius, 4), spacing=spacing), clear)
