"""A clean scene with outlines, slopes and fine texture, for denoisers and edge detectors."""

import numpy as np

from limner.arrays import Array


def shaded_discs(size: int, channels: int, rng: np.random.Generator) -> Array:
    """Overlapping shaded discs, every third one striped, with the channel axis first."""
    rows, cols = np.indices((size, size)) / size
    scene = np.full((channels, size, size), 0.5)
    for index, radius in enumerate(np.linspace(0.3, 0.05, 18)):
        down, across = rows - rng.random(), cols - rng.random()
        along = down * np.cos(index) + across * np.sin(index)
        shading = 0.3 * along + (index % 3 == 0) * 0.1 * np.sin(along * size / 2)
        paint = rng.uniform(0.1, 0.7) + rng.uniform(0, 0.3, (channels, 1, 1)) + shading
        scene += np.clip((radius - np.hypot(down, across)) * size + 0.5, 0, 1) * (paint - scene)
    return scene
