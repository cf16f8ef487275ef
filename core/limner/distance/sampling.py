"""The Monte Carlo transform: draw sets, take the exact distance to each, and average."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_spacing
from limner.distance.checks import as_coverage, as_d_max
from limner.grid.edt import distance_to
from limner.options import Rng, as_generator, whole_number
from limner.steps import Progress, Steps, stepwise


@dataclass(frozen=True)
class MonteCarlo:
    """Maps estimated from random sets, in the units of the spacing.

    Attributes
    ----------
    mean, variance : array
        Of the distance; the mean is eq. 15.
    margin : array
        The mean's margin of error at 95% confidence (eq. 16). From one sample it is infinite.
    samples : int
        The number of sets.
    """

    mean: Array
    variance: Array
    margin: Array
    samples: int


def realisation(coverage: ArrayLike, *, rng: Rng = 0) -> Array:
    """Draw one random set, which holds each pixel with its own probability.

    Parameters
    ----------
    coverage : 2-D or 3-D array
        The probability, from 0 to 1, that each pixel belongs to the set.
    rng : Generator or int, optional
        A generator or a seed; None draws afresh.

    Returns
    -------
    bool array

    Examples
    --------
    >>> round(float(realisation(np.full((100, 100), 0.3)).mean()), 1)
    0.3
    """
    p = as_coverage(coverage)
    return as_generator(rng).random(p.shape) < p


@stepwise
def monte_carlo(
    coverage: ArrayLike,
    *,
    samples: int = 16,
    d_max: float | None = None,
    spacing: ArrayLike | None = None,
    rng: Rng = 0,
) -> Steps[MonteCarlo]:
    """Estimate the exact transform (`sdt` at ``p_max=1``) as the mean of the distance maps of random sets.

    Parameters
    ----------
    coverage : 2-D or 3-D array
        The probability, from 0 to 1, that each pixel belongs to the set.
    samples : int
        The number of sets. Four times as many halve the error.
    d_max : float, optional
        The cap on distances, and the distance to an empty set. By default the image's diagonal.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Distances are in its units.
    rng : Generator or int, optional
        A generator or a seed; None draws afresh.

    Returns
    -------
    MonteCarlo
        Each preview of ``monte_carlo.steps`` is the result so far.

    Examples
    --------
    >>> monte_carlo([[0.5, 0, 0, 0, 1]], samples=200).mean.round().tolist()
    [[2.0, 2.0, 2.0, 1.0, 0.0]]
    """
    p = as_coverage(coverage)
    steps, generator, samples = as_spacing(spacing, p.ndim), as_generator(rng), whole_number(samples, "samples", 1)
    cap = as_d_max(d_max, p.shape, steps)
    mean, squares, count = np.zeros(p.shape), np.zeros(p.shape), 0

    def so_far() -> MonteCarlo:
        variance = squares / max(count - 1, 1)
        return MonteCarlo(mean, variance, 2 * np.sqrt(variance / count) + (0 if count > 1 else np.inf), count)

    while count < samples:
        count += 1
        change = np.minimum(distance_to(realisation(p, rng=generator), spacing=steps), cap) - mean
        mean = mean + change / count  # Welford's update.
        squares += change**2 * (1 - 1 / count)
        yield Progress("Sampling", count / samples, so_far)
    return so_far()
