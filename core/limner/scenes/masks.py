"""Binary scenes for distance transforms and for splitting, and the noise that spoils them."""

from __future__ import annotations

import numpy as np

from limner.arrays import Array
from limner.grid.morphology import dilate
from limner.options import Rng, as_generator


def discs(rng: Rng, shape: tuple[int, ...] = (128, 128), count: int | None = None) -> Array:
    """Scatter discs, or balls, of radius 4 to 8. They may overlap.

    Parameters
    ----------
    rng : Generator or int
        A random generator, or a seed for one.
    shape : tuple of int
        That of the image or volume.
    count : int, optional
        By default, 1 to 20 for each 128 × 128 pixels.

    Returns
    -------
    ndarray of bool
        True inside a disc.

    Examples
    --------
    >>> discs(0, (32, 48), count=3).shape
    (32, 48)
    """
    rng = as_generator(rng)
    if count is None:
        count = max(round(int(rng.integers(1, 21)) * (np.prod(shape) / 128 ** len(shape))), 1)
    mask = np.zeros(shape, bool)
    for _ in range(count):
        mask |= ball(shape, rng.uniform(0, np.array(shape) - 1), rng.uniform(4, 8))
    return mask


def ball(shape: tuple[int, ...], centre: Array, radius: float) -> Array:
    """Draw one disc or ball.

    Parameters
    ----------
    shape : tuple of int
        That of the image or volume.
    centre : sequence of float
        In pixels, one coordinate an axis.
    radius : float
        In pixels.

    Returns
    -------
    ndarray of bool
        True within `radius` of `centre`.

    Examples
    --------
    >>> ball((3, 3), (1, 1), 1).astype(int).tolist()
    [[0, 1, 0], [1, 1, 1], [0, 1, 0]]
    """
    axes = np.ix_(*(np.arange(length) - at for length, at in zip(shape, centre, strict=True)))
    return np.asarray(sum(axis**2 for axis in axes) <= radius**2)


def lines(rng: Rng, shape: tuple[int, ...] = (128, 128), count: int | None = None, radius: float = 2) -> Array:
    """Draw straight segments between random pixels.

    Parameters
    ----------
    rng : Generator or int
        A random generator, or a seed for one.
    shape : tuple of int
        That of the image or volume.
    count : int, optional
        By default, 1 to 4.
    radius : float
        How far each is dilated. 0 leaves it one pixel wide.

    Returns
    -------
    ndarray of bool
        True on a line.

    Examples
    --------
    >>> lines(0, (32, 48), count=2).shape
    (32, 48)
    """
    rng, mask = as_generator(rng), np.zeros(shape, bool)
    for _ in range(rng.integers(1, 5) if count is None else count):
        start, end = rng.integers(0, shape, (2, len(shape)))
        mask[tuple(np.linspace(start, end, abs(end - start).max() + 1).round().astype(np.intp).T)] = True
    return dilate(mask, radius)


def corrupt(rng: Rng, mask: Array, salt: float | None = None, pepper: float | None = None) -> Array:
    """Flip random pixels of a mask.

    Parameters
    ----------
    rng : Generator or int
        A random generator, or a seed for one.
    mask : ndarray of bool
        It is not modified.
    salt, pepper : float, optional
        The share of the background that is set, and the share of the objects that is cleared. One that is left out
        rises or falls with the distance from the centre: salt within 1-20%, pepper within 25-75%.

    Returns
    -------
    ndarray of bool
        The noisy mask.

    Examples
    --------
    >>> corrupt(0, np.array([[True, False]]), salt=1, pepper=0).tolist()
    [[True, True]]
    """
    rng = as_generator(rng)
    axes = np.ix_(*(np.arange(length) - length / 2 for length in mask.shape))
    radius = np.sqrt(sum(axis**2 for axis in axes))
    radius /= radius.max()

    def rate(given: float | None, low: float, high: float) -> Array | float:
        return low + (high - low) * (radius if rng.random() < 0.5 else 1 - radius) if given is None else given

    added, removed = rate(salt, 0.01, 0.2), rate(pepper, 0.25, 0.75)
    return rng.random(mask.shape) < np.where(mask, 1 - removed, added)


def disc_pair(rng: Rng, separation: float, noise: float = 0, size: int = 32) -> tuple[Array, Array]:
    """Draw two discs of one random radius, from π to 2π, as a test of splitting.

    Parameters
    ----------
    rng : Generator or int
        A random generator, or a seed for one.
    separation : float
        The distance between their centres, in pixels.
    noise : float
        The probability that a pixel on either side of the outline flips, which makes cavities and protrusions.
    size : int
        The side of the square image.

    Returns
    -------
    mask : (size, size) ndarray of bool
    centres : (2, 2) ndarray of int
        The (row, column) of each centre.

    Examples
    --------
    >>> mask, centres = disc_pair(0, separation=10)
    >>> mask[tuple(centres.T)].tolist()
    [True, True]
    """
    rng = as_generator(rng)
    angle, radius = rng.uniform(0, 2 * np.pi), rng.uniform(np.pi, 2 * np.pi)
    half = separation / 2 * np.array([np.sin(angle), np.cos(angle)])
    centres = size / 2 - rng.random(2) + np.array([half, -half])
    mask = ball((size, size), centres[0], radius) | ball((size, size), centres[1], radius)
    outline = dilate(mask) & dilate(~mask)
    return mask ^ (outline & (rng.random(mask.shape) < noise)), centres.round().astype(np.intp)
