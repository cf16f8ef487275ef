"""The deterministic stochastic distance transform: its bounds, its variance, and the distribution behind one pixel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_spacing, describe_shape
from limner.distance.checks import as_coverage, as_d_max
from limner.distance.search.nearest import distance_moments
from limner.distance.search.pooling import pool_faint_points
from limner.distance.search.ranking import Rule
from limner.grid.edt import distance_to
from limner.options import number
from limner.steps import Progress, Steps, stepwise

_NEGLIGIBLE = 1e-9  # Mass that even the exact transform leaves out: it moves a distance by under 1e-9 d_max.


@dataclass(frozen=True)
class DistanceMaps:
    """Maps of the coverage's shape, in the units of the spacing.

    Attributes
    ----------
    lower, upper : array
        The bounds d_L (eq. 24) and d_U (eq. 22) on the expected distance. They meet at ``p_max=1``.
    variance : array
        The variance over the same first `p_max` of mass; at ``p_max=1`` it is the variance transform (eq. 11).
    d_max : float
        The cap that was used.
    """

    lower: Array
    upper: Array
    variance: Array
    d_max: float


@dataclass(frozen=True)
class DistanceDistribution:
    """The distribution of one pixel's distance to a random set.

    Attributes
    ----------
    distances, probabilities : 1-D array
        The distances that the pixel can have, ascending, and the probability of each.
    mean, variance : float
        The exact transform (eq. 10) and variance transform (eq. 11) at the pixel.
    """

    distances: Array
    probabilities: Array
    mean: float
    variance: float


@stepwise
def sdt(
    coverage: ArrayLike, *, p_max: float = 0.95, d_max: float | None = None, spacing: ArrayLike | None = None
) -> Steps[Array]:
    """The expected distance from each pixel to a random set, as the paper's lower bound d_L (eq. 24).

    Parameters
    ----------
    coverage : 2-D or 3-D array
        The probability, from 0 to 1, that each pixel belongs to the set; see `estimate_coverage`.
    p_max : float
        The share of each pixel's distance distribution that is averaged, nearest first. 1 is exact; less is faster,
        and ignores the rare realisations in which every near point is missing. Below 1, a map that is mostly tiny
        probabilities has those pooled in blocks, which moves distances by a fraction of a pixel.
    d_max : float, optional
        The cap on distances, and the distance to an empty set. By default the image's diagonal.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Distances are in its units.

    Returns
    -------
    float64 array
        Of the coverage's shape.

    References
    ----------
    Öfverstedt, Lindblad and Sladoje, "Stochastic Distance Transform: Theory, Algorithms and Applications", 2020, §4.

    Examples
    --------
    >>> sdt([[0.5, 0, 0, 0, 1]], p_max=1).round(2).tolist()
    [[2.0, 2.0, 2.0, 1.0, 0.0]]
    """
    (mean,), _ = yield from _transform(coverage, p_max, d_max, spacing, spread=False)
    return mean


@stepwise
def distance_maps(
    coverage: ArrayLike, *, p_max: float = 0.95, d_max: float | None = None, spacing: ArrayLike | None = None
) -> Steps[DistanceMaps]:
    """Both bounds on the expected distance and its variance, from one pass (the paper's algorithm 1).

    Parameters
    ----------
    coverage : 2-D or 3-D array
        The probability, from 0 to 1, that each pixel belongs to the set.
    p_max, d_max, spacing
        See `sdt`. Raise `p_max` to bring the bounds together.

    Returns
    -------
    DistanceMaps

    Examples
    --------
    >>> distance_maps([[0.5, 0, 0, 0, 1]], p_max=1).variance.round(2).tolist()
    [[4.0, 1.0, 0.0, 0.0, 0.0]]
    """
    (lower, variance), cap = yield from _transform(coverage, p_max, d_max, spacing, spread=True)
    return DistanceMaps(lower, p_max * lower + (1 - p_max) * cap, variance, cap)


def distance_distribution(
    coverage: ArrayLike, pixel: Sequence[int], *, d_max: float | None = None, spacing: ArrayLike | None = None
) -> DistanceDistribution:
    """The whole distribution of the distance from one pixel to the random set (eq. 18).

    Parameters
    ----------
    coverage : 2-D or 3-D array
        The probability, from 0 to 1, that each pixel belongs to the set.
    pixel : sequence of int
        Its position: (row, column), or (plane, row, column).
    d_max : float, optional
        The cap on distances, and the distance to an empty set. By default the image's diagonal.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Distances are in its units.

    Returns
    -------
    DistanceDistribution

    Examples
    --------
    >>> found = distance_distribution([[0.5, 0, 0, 0, 1]], (0, 1))
    >>> found.distances.tolist(), found.probabilities.tolist()
    ([1.0, 3.0], [0.5, 0.5])
    """
    p = as_coverage(coverage)
    steps = as_spacing(spacing, p.ndim)
    cap = as_d_max(d_max, p.shape, steps)
    if len(pixel) != p.ndim or not all(0 <= i < n and i == int(i) for i, n in zip(pixel, p.shape, strict=True)):
        raise InputError(f"{tuple(pixel)} is not a pixel of a {describe_shape(p.shape)} image.")
    axes = np.ix_(*((np.arange(n) - i) * step for n, i, step in zip(p.shape, pixel, steps, strict=True)))
    squared, radius = np.asarray(sum(axis**2 for axis in axes)), 8 * min(steps)
    while True:  # Look no further than it takes to use up the mass.
        near = (squared < min(radius, cap) ** 2) & (p > 0)
        if radius >= cap or np.prod(1 - p[near]) <= _NEGLIGIBLE:
            break
        radius *= 2
    order = np.argsort(squared[near])
    distances = np.append(np.sqrt(squared[near][order]), cap)
    left = np.append(np.cumprod(1 - p[near][order]), 0)
    left[left <= _NEGLIGIBLE] = 0
    last = np.append(np.diff(distances) > 1e-12 * cap, True)
    mass = -np.diff(left[last], prepend=1)
    distances, mass = distances[last][mass > 0], mass[mass > 0]
    mean = float(mass @ distances)
    return DistanceDistribution(distances, mass, mean, float(mass @ (distances - mean) ** 2))


def _transform(
    coverage: ArrayLike, p_max: float, d_max: float | None, spacing: ArrayLike | None, spread: bool
) -> Steps[tuple[Array, float]]:
    p = as_coverage(coverage)
    number(p_max, "p_max", 0.001, 1)
    steps = as_spacing(spacing, p.ndim)
    cap = as_d_max(d_max, p.shape, steps)
    yield Progress("Distances", 0)
    certain = p >= p_max
    if np.count_nonzero(certain) == np.count_nonzero(p):  # The nearest point always ends the walk.
        result = np.zeros((1 + spread, *p.shape))
        np.minimum(distance_to(certain, spacing=steps), cap, out=result[0])
        return result, cap
    if p_max < 1:
        p = pool_faint_points(p, steps)
    rule = Rule(np.multiply, max(1 - p_max, _NEGLIGIBLE), cap)
    return (yield from distance_moments(1 - p, steps, rule, spread=spread)), cap
