"""A simulated localisation microscopy (STORM) experiment on filaments."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array


@dataclass(frozen=True)
class Filaments:
    """Positions in nanometres, one a row: the observed `points`, and dense samples of the true `curves`."""

    points: Array
    curves: Array


def filaments(
    rng: np.random.Generator,
    *,
    field: float = 10240,
    count: int = 8,
    per_micrometre: float = 120,
    precision: float = 25,
    spurious: float = 0.2,
    depth: float | None = None,
) -> Filaments:
    """Gently bent filaments across a square `field` nm wide, and in 3-D if it has a `depth` in nm (the first column).

    Dye molecules sit at random along them, and each blinks a random number of times, two on average. That gives
    `per_micrometre` localisations, each off by `precision` nm along each axis. The share `spurious` of all points is
    background, scattered evenly.
    """
    size = np.array([field, field] if depth is None else [depth, field, field], float)
    t = np.linspace(0, 1, max(int(field / 5), 2))[:, None]
    curves, molecules = [], []
    for _ in range(count):
        start, bend, end = rng.uniform(0.03, 0.97, (3, len(size))) * size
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
