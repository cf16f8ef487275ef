"""Binary scenes for distance transforms and for splitting, and the noise that spoils them."""

import numpy as np

from limner.arrays import Array
from limner.grid.morphology import dilate


def discs(rng: np.random.Generator, shape: tuple[int, ...] = (128, 128), count: int | None = None) -> Array:
    """Discs, or balls, of radius 4 to 8 that may overlap. By default 1 to 20 for each 128 × 128 pixels."""
    if count is None:
        count = max(round(int(rng.integers(1, 21)) * (np.prod(shape) / 128 ** len(shape))), 1)
    mask = np.zeros(shape, bool)
    for _ in range(count):
        mask |= ball(shape, rng.uniform(0, np.array(shape) - 1), rng.uniform(4, 8))
    return mask


def ball(shape: tuple[int, ...], centre: Array, radius: float) -> Array:
    """The pixels within `radius` of `centre`."""
    axes = np.ix_(*(np.arange(length) - at for length, at in zip(shape, centre, strict=True)))
    return np.asarray(sum(axis**2 for axis in axes) <= radius**2)


def lines(
    rng: np.random.Generator, shape: tuple[int, ...] = (128, 128), count: int | None = None, radius: float = 2
) -> Array:
    """Segments between random pixels (1 to 4 by default), dilated by `radius`; 0 leaves them one pixel wide."""
    mask = np.zeros(shape, bool)
    for _ in range(rng.integers(1, 5) if count is None else count):
        start, end = rng.integers(0, shape, (2, len(shape)))
        mask[tuple(np.linspace(start, end, abs(end - start).max() + 1).round().astype(np.intp).T)] = True
    return dilate(mask, radius)


def corrupt(rng: np.random.Generator, mask: Array, salt: float | None = None, pepper: float | None = None) -> Array:
    """`mask` with the share `salt` of its background set and the share `pepper` of its objects cleared.

    A share that is left out rises or falls with the distance from the centre: salt within 1-20%, pepper within 25-75%.
    """
    axes = np.ix_(*(np.arange(length) - length / 2 for length in mask.shape))
    radius = np.sqrt(sum(axis**2 for axis in axes))
    radius /= radius.max()

    def rate(given: float | None, low: float, high: float) -> Array | float:
        return low + (high - low) * (radius if rng.random() < 0.5 else 1 - radius) if given is None else given

    added, removed = rate(salt, 0.01, 0.2), rate(pepper, 0.25, 0.75)
    return rng.random(mask.shape) < np.where(mask, 1 - removed, added)


def disc_pair(rng: np.random.Generator, separation: float, noise: float = 0, size: int = 32) -> tuple[Array, Array]:
    """Two discs of one radius, from π to 2π, with centres `separation` apart; and the pixels (2, 2) of those centres.

    Pixels on either side of the outline flip with probability `noise`, which makes cavities and protrusions.
    """
    angle, radius = rng.uniform(0, 2 * np.pi), rng.uniform(np.pi, 2 * np.pi)
    half = separation / 2 * np.array([np.sin(angle), np.cos(angle)])
    centres = size / 2 - rng.random(2) + np.array([half, -half])
    mask = ball((size, size), centres[0], radius) | ball((size, size), centres[1], radius)
    outline = dilate(mask) & dilate(~mask)
    return mask ^ (outline & (rng.random(mask.shape) < noise)), centres.round().astype(np.intp)
