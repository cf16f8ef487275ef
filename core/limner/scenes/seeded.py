"""Synthetic scenes with seeds, which show the random walker's properties. Intensities are about 0 to 1."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.filters import gaussian
from limner.options import Rng, as_generator


@dataclass(frozen=True)
class Scene:
    """An image, its seeds (0 is unmarked) and the right label of each pixel. Label 1 is the object."""

    image: Array
    seeds: Array
    truth: Array


def weak_boundary(size: int = 96, gap: float = 0.2) -> Scene:
    """Draw two white halves, parted by a black line with a gap. Each holds one small seed.

    Parameters
    ----------
    size : int
        The side of the square image.
    gap : float
        The share of the line that is missing.

    Returns
    -------
    Scene
        The image, its seeds and its true labels.

    Examples
    --------
    >>> np.unique(weak_boundary(32).seeds).tolist()
    [0, 1, 2]
    """
    rows, cols = np.indices((size, size))
    middle = size // 2
    image = 1.0 - ((cols == middle) & (abs(rows + 0.5 - size / 2) > gap * size / 2))
    truth = np.where(cols < middle, 1, 2).astype(np.uint8)
    near = (
        np.hypot(rows - size * row, cols - size * col) <= max(size / 64, 1) for row, col in ((0.7, 0.35), (0.3, 0.8))
    )
    return Scene(image, np.select(list(near), [1, 2]).astype(np.uint8), truth)


def noisy_regions(size: int = 128, noise: float = 0.15, rng: Rng = None) -> Scene:
    """Draw a disc, a square and a wavy band on a background: four grey levels in noise, with a stroke in each.

    Parameters
    ----------
    size : int
        The side of the square image.
    noise : float
        The standard deviation of the Gaussian noise.
    rng : Generator or int, optional
        A random generator, or a seed for one.

    Returns
    -------
    Scene
        The image, its seeds and its true labels.

    Examples
    --------
    >>> np.unique(noisy_regions(32, rng=0).truth).tolist()
    [1, 2, 3, 4]
    """
    y, x = (np.indices((size, size)) + 0.5) / size
    shapes = [np.hypot(y - 0.3, x - 0.27) < 0.19, np.maximum(abs(y - 0.33), abs(x - 0.74)) < 0.16]
    truth = np.select([*shapes, y > 0.75 + 0.07 * np.sin(12 * x)], [1, 3, 4], 2).astype(np.uint8)
    image = np.array([0, 1, 0, 0.67, 0.33])[truth] + as_generator(rng).normal(0, noise, truth.shape)
    seeds = np.zeros_like(truth)
    for row, left, right in ((0.3, 0.2, 0.34), (0.6, 0.3, 0.6), (0.33, 0.68, 0.8), (0.92, 0.4, 0.6)):
        stroke = slice(int(row * size), int(row * size) + 2), slice(int(left * size), int(right * size) + 1)
        seeds[stroke] = truth[stroke]
    return Scene(image, seeds, truth)


def scattered_cells(size: int = 128, noise: float = 0.2, rng: Rng = None) -> Scene:
    """Draw sixteen bright cells in noise, of which only one has seeds. A walker needs a prior to find the rest.

    Parameters
    ----------
    size : int
        The side of the square image.
    noise : float
        The standard deviation of the Gaussian noise.
    rng : Generator or int, optional
        A random generator, or a seed for one.

    Returns
    -------
    Scene
        The image, its seeds and its true labels.

    Examples
    --------
    >>> scattered_cells(48, rng=0).image.shape
    (48, 48)
    """
    generator, (y, x) = as_generator(rng), (np.indices((size, size)) + 0.5) / size
    centres = (np.indices((4, 4)).reshape(2, -1).T + generator.uniform(0.38, 0.62, (16, 2))) / 4
    distances = np.array([np.hypot(y - row, x - col) for row, col in centres])
    truth = np.where((distances < generator.uniform(0.05, 0.08, (16, 1, 1))).any(0), 1, 2).astype(np.uint8)
    stroke = (abs(y - 0.5) <= 1 / size) & (abs(x - 0.5) < 0.25) & (truth == 2)
    seeds = np.select([distances[5] < 0.03, stroke], [1, 2]).astype(np.uint8)
    return Scene((truth == 1) + generator.normal(0, noise, truth.shape), seeds, truth)


def blob(shape: tuple[int, ...] = (64, 64), noise: float = 0.15, rng: Rng = None) -> Scene:
    """Draw a random, soft-edged organ on an uneven background, seeded at its centre and along the border.

    Parameters
    ----------
    shape : tuple of int
        That of the image or volume.
    noise : float
        The standard deviation of the Gaussian noise.
    rng : Generator or int, optional
        A random generator, or a seed for one.

    Returns
    -------
    Scene
        The image, its seeds and its true labels.

    Examples
    --------
    >>> scene = blob((16, 16, 16), rng=0)
    >>> int(scene.seeds[8, 8, 8]), int(scene.seeds[0, 0, 0])
    (1, 2)
    """
    generator, sizes = as_generator(rng), np.array(shape)

    def waves() -> Array:
        field = gaussian(generator.standard_normal(shape), (sizes / 10).tolist())
        return np.clip((field - field.mean()) / field.std(), -2, 2)

    radius = np.sqrt(sum(axis**2 for axis in np.ix_(*((np.arange(n) + 0.5) / n - 0.5 for n in shape))))
    inside = radius < 0.28 + 0.06 * waves()
    image = gaussian(inside, 0.7) + 0.15 * waves() + generator.normal(0, noise, shape)
    seeds = np.full(shape, 2, np.uint8)
    seeds[(slice(1, -1),) * len(shape)] = 0
    seeds[radius <= max(0.06 * (len(shape) - 1), radius.min())] = 1
    return Scene(image, seeds, np.where(inside, 1, 2).astype(np.uint8))
