"""The Monte Carlo transform: draw sets, take the exact distance to each, and average."""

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
    """The `mean` (eq. 15) and `variance` of the distance over `samples` sets, and its 95% `margin` (eq. 16)."""

    mean: Array
    variance: Array
    margin: Array
    samples: int


def realisation(coverage: ArrayLike, *, rng: Rng = 0) -> Array:
    """One random set, as a mask: each pixel is in it with its own probability. `rng` is a generator or a seed."""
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
    """Estimate the exact transform (`sdt` at ``p_max=1``) from random sets. Four times the `samples` halve the error.

    Each preview is the result so far. From one sample the margin is infinite.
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
