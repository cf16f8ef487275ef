"""Scenes of crowded objects with their true labels, on which the package's networks are fitted."""

from collections.abc import Sequence

import numpy as np

from limner.arrays import Array
from limner.grid.edt import distance_to
from limner.grid.filters import gaussian
from limner.grid.morphology import boundary, dilate


def blob(rng: np.random.Generator, radii: Array, boxy: float = 0.1) -> Array:
    """A mask of a wavy ellipse or ellipsoid with about these `radii`, at any angle; with probability `boxy`, a box."""
    ndim = len(radii)
    radii = radii * np.exp(rng.normal(0, 0.15) + rng.uniform(-0.35, 0.35, ndim))
    reach = int(1.6 * radii.max()) + 2
    offsets = np.moveaxis(np.indices((2 * reach,) * ndim), 0, -1) - reach + rng.random(ndim)
    turn = np.eye(ndim) if rng.random() < 0.15 else np.linalg.qr(rng.normal(size=(ndim, ndim)))[0]
    unit = offsets @ turn / radii
    if rng.random() < boxy:
        return abs(unit).max(-1) < 0.9
    waves = np.cos(unit @ rng.normal(0, 2, (ndim, 6)) + rng.uniform(0, 2 * np.pi, 6)).sum(-1)
    return np.linalg.norm(unit, axis=-1) < 1 + rng.uniform(0, 0.06) * waves


def crowd(rng: np.random.Generator, objects: Sequence[Array], size: int, touching: float = 0.3) -> Array:
    """Labels of the masks `objects`, laid out in a square or cube of `size`. The share `touching` lean on another."""
    ndim, margin = objects[0].ndim, max(max(mask.shape) for mask in objects)
    labels = np.zeros((size + 2 * margin,) * ndim, np.int32)
    claims, centres = np.zeros(labels.shape), [np.full(ndim, margin + size / 2)]
    for number, mask in enumerate(objects, 1):
        leans = rng.random() < touching
        centre = centres[rng.integers(len(centres))] if leans else margin + rng.uniform(0, size, ndim)
        direction = rng.normal(size=ndim)
        depth, overlap = distance_to(~mask), rng.exponential(0.06) * mask.sum() * leans
        while abs(centre - len(labels) / 2).max() < (size + margin) / 2 - 1:  # It slides until there is room.
            box = tuple(slice(int(at - n / 2), int(at - n / 2) + n) for at, n in zip(centre, mask.shape, strict=True))
            taken = labels[box] > 0
            if (mask & taken).sum() <= min(overlap, mask.sum() / 4):
                won = mask & ~dilate(taken) if rng.random() < 0.2 else depth > claims[box]  # Some leave a crack.
                labels[box][won], claims[box][won] = number, depth[won]
                centres.append(centre)
                break
            centre = centre + direction / np.linalg.norm(direction) * (1 if leans else margin / 2)
    return labels[(slice(margin, -margin),) * ndim]


def picture(rng: np.random.Generator, labels: Array) -> Array:
    """An image of `labels` as objects of uneven brightness, whose rims may be darker, under blur and noise."""
    texture = gaussian(rng.normal(size=labels.shape), rng.uniform(1, 2.5))
    light = np.append(0, rng.uniform(rng.uniform(0.4, 1), 1, labels.max()))[labels]
    light *= (1 + rng.uniform(0, 0.15) * texture / texture.std()) * (1 - rng.uniform(0, 0.7) * boundary(labels))
    return gaussian(light, rng.uniform(0.4, 1.2)) + rng.normal(0, 0.03, labels.shape)
