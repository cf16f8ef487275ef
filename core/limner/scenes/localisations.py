"""A simulated localisation microscopy (STORM) experiment on filaments."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.options import Rng, as_generator


@dataclass(frozen=True)
class Filaments:
    """Positions in nanometres, one a row: the observed `points`, and dense samples of the true `curves`."""

    points: Array
    curves: Array


def filaments(
    rng: Rng,
    *,
    field: float = 10240,
    count: int = 8,
    per_micrometre: float = 120,
    precision: float = 25,
    spurious: float = 0.2,
    depth: float | None = None,
) -> Filaments:
    """Simulate the localisations of dye molecules on gently bent filaments.

    The molecules sit at random along the filaments, and each blinks a random number of times, two on average.

    Parameters
    ----------
    rng : Generator or int
        A random generator, or a seed for one.
    field : float
        The side of the square field, in nm.
    count : int
        The number of filaments.
    per_micrometre : float
        The mean number of localisations on each micrometre of filament.
    precision : float
        The standard deviation of a localisation's error along each axis, in nm.
    spurious : float
        The share of all points that is background, scattered evenly.
    depth : float, optional
        The depth of a 3-D field, in nm. It becomes the first column.

    Returns
    -------
    Filaments
        The observed points and the true curves.

    Examples
    --------
    >>> filaments(0, field=1000, count=2).points.shape[1]
    2
    """
    rng = as_generator(rng)
    size = np.array([field, field] if depth is None else [depth, field, field], float)
    t = np.linspace(0, 1, max(int(field / 5), 2))[:, None]
    curves, molecules = [], []
    for _ in range(count):
        start, bend, end = rng.uniform(0.03, 0.97, (3, len(size))) * size
        # A quadratic Bézier curve that crosses the field along y or x.
        across = -int(rng.integers(1, 3))
        start[across], end[across] = 0.03 * field, 0.97 * field
        curves.append((1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end)
        lengths = np.linalg.norm(np.diff(curves[-1], axis=0), axis=1)
        dyes = rng.poisson(lengths.sum() / 1000 * per_micrometre / 2)
        molecules.append(rng.choice(curves[-1][1:], dyes, p=lengths / lengths.sum()))
    sites = np.concatenate(molecules)
    blinks = np.repeat(sites, rng.geometric(0.5, len(sites)).astype(np.intp), 0)
    background = rng.random((round(len(blinks) * spurious / (1 - spurious)), len(size))) * size
    points = np.concatenate([blinks + rng.normal(0, precision, blinks.shape), background])
    return Filaments(rng.permutation(points[((points >= 0) & (points < size)).all(1)]), np.concatenate(curves))
