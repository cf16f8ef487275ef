"""A clean scene with outlines, slopes and fine texture, for denoisers and edge detectors."""

from __future__ import annotations

import numpy as np

from limner.arrays import Array
from limner.options import Rng, as_generator


def shaded_discs(size: int, channels: int, rng: Rng) -> Array:
    """Draw overlapping shaded discs, every third one striped.

    Parameters
    ----------
    size : int
        The side of the square image.
    channels : int
        1 for grey, 3 for colour.
    rng : Generator or int
        A random generator, or a seed for one.

    Returns
    -------
    (channels, size, size) ndarray of float
        From about 0 to 1.

    Examples
    --------
    >>> shaded_discs(32, 3, 0).shape
    (3, 32, 32)
    """
    rng = as_generator(rng)
    rows, cols = np.indices((size, size)) / size
    scene = np.full((channels, size, size), 0.5)
    for index, radius in enumerate(np.linspace(0.3, 0.05, 18)):
        down, across = rows - rng.random(), cols - rng.random()
        along = down * np.cos(index) + across * np.sin(index)
        shading = 0.3 * along + (index % 3 == 0) * 0.1 * np.sin(along * size / 2)
        paint = rng.uniform(0.1, 0.7) + rng.uniform(0, 0.3, (channels, 1, 1)) + shading
        scene += np.clip((radius - np.hypot(down, across)) * size + 0.5, 0, 1) * (paint - scene)
    return scene
