"""A fluorescence image of nuclei, some of which touch, with its true labels."""

from __future__ import annotations

import numpy as np

from limner.arrays import Array
from limner.grid.filters import gaussian
from limner.options import Rng, as_generator


def nuclei(
    rng: Rng, shape: tuple[int, ...] = (256, 256), count: int | None = None, radius: float = 10
) -> tuple[Array, Array]:
    """Draw a fluorescence image of nuclei, some of which touch.

    They are textured ellipses, or ellipsoids, of differing brightness, on a sloping background under blur and noise.

    Parameters
    ----------
    rng : Generator or int
        A random generator, or a seed for one.
    shape : tuple of int
        That of the image or volume.
    count : int, optional
        The most nuclei to place. By default they cover about a fifth of the image.
    radius : float
        Their typical radius, in pixels.

    Returns
    -------
    image : ndarray of float32
        From about 0 to 1.
    labels : ndarray of int32
        The true nuclei, numbered from 1.

    Examples
    --------
    >>> image, labels = nuclei(0, (64, 64), count=3)
    >>> image.shape, int(labels.max())
    ((64, 64), 3)
    """
    rng, ndim = as_generator(rng), len(shape)
    count = max(round(0.25 * np.prod(shape) / (1.75 * radius) ** ndim), 1) if count is None else count
    # Where nuclei overlap, a pixel goes to the one whose centre is nearest, in squared radii.
    labels, nearest = np.zeros(shape, np.int32), np.ones(shape)
    centres: list[Array] = []
    for _ in range(20 * count):
        if len(centres) == count:
            break
        centre, direction = rng.uniform(0, np.array(shape) - 1), rng.normal(size=ndim)
        if centres and rng.random() < 0.3:  # Beside an earlier one.
            centre = centres[rng.integers(len(centres))] + direction / np.linalg.norm(direction) * 1.75 * radius
        crowded = centres and np.linalg.norm(np.array(centres) - centre, axis=1).min() < 1.7 * radius
        if crowded or (centre < 0).any() or (centre > np.array(shape) - 1).any():
            continue
        centres.append(centre)
        radii = radius * np.exp(rng.uniform(-0.15, 0.15) + rng.uniform(-0.25, 0.25, ndim))
        box = tuple(slice(max(int(c - 1.6 * radius), 0), int(c + 1.6 * radius) + 2) for c in centre)
        offsets = np.moveaxis(np.indices(labels[box].shape), 0, -1) + [s.start for s in box] - centre
        reach = ((offsets @ np.linalg.qr(rng.normal(size=(ndim, ndim)))[0] / radii) ** 2).sum(-1)
        labels[box][reach < nearest[box]] = len(centres)
        np.minimum(nearest[box], reach, out=nearest[box])
    texture = gaussian(rng.normal(size=shape), radius / 6)
    light = (
        np.append(0, rng.uniform(0.3, 0.75, count))[labels]
        * (1 - 0.25 * nearest)
        * (1 + 0.08 * texture / texture.std())
    )
    slope = 0.05 + 0.15 * np.linspace(0, 1, shape[-1])
    return (gaussian(light, 1) + slope + rng.normal(0, 0.02, shape)).astype(np.float32), labels
