"""The transforms that the paper compares the stochastic one with."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_mask, as_spacing, require_shape
from limner.distance.checks import as_coverage, as_d_max
from limner.distance.coverage.kernel import kernel_coverage
from limner.distance.search.nearest import distance_moments
from limner.distance.search.ranking import Rule
from limner.grid.edt import distance_to
from limner.grid.morphology import closing, opening
from limner.options import number, require_choice, whole_number
from limner.steps import Progress, Steps, part, stepwise

RIVALS = ("edt", "opening", "closing", "k-distance", "threshold", "fuzzy")


@stepwise
def rival_distance(
    mask: ArrayLike,
    *,
    method: str = "edt",
    coverage: ArrayLike | None = None,
    radius: float = 1.5,
    k: int = 6,
    levels: int = 15,
    d_max: float | None = None,
    spacing: ArrayLike | None = None,
) -> Steps[Array]:
    """The distance to a mask by one of the baselines that the paper compares the SDT with.

    Parameters
    ----------
    mask : 2-D or 3-D array
        Not zero on the objects.
    method : str
        One of `RIVALS`.
        "edt" is the exact transform, and "opening" and "closing" apply it after that operation. "k-distance" is the
        root mean square distance to the `k` nearest pixels (eq. 6). "threshold" is the exact transform of the pixels
        whose coverage is above ½, and "fuzzy" its mean over all such cuts (eq. 43).
    coverage : array, optional
        For "threshold" and "fuzzy". By default `kernel_coverage` of the mask.
    radius : float
        Of the ball that opens or closes, in pixels along the finest axis. 1.5 is a 3 × 3 square.
    k : int
        For "k-distance". Raise it to ignore more strays.
    levels : int
        The fuzzy distance rounds the coverage to this many levels above 0, unless it has no more values than that.
    d_max : float, optional
        The cap on distances. By default the image's diagonal; but "edt" has none, so an empty mask gives infinity.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Distances are in its units.

    Returns
    -------
    float64 array

    Examples
    --------
    >>> rival_distance([[1, 0, 0, 0]]).tolist()
    [[0.0, 1.0, 2.0, 3.0]]
    """
    mask = as_mask(mask)
    require_choice(method, RIVALS, "method")
    number(radius, "radius")
    k, levels = whole_number(k, "k", 1, 1000), whole_number(levels, "levels", 1)
    steps = as_spacing(spacing, mask.ndim)
    cap = np.inf if method == "edt" and d_max is None else as_d_max(d_max, mask.shape, steps)
    if method == "k-distance":  # Each point uses up 1/k of the mass; the floor absorbs the rounding of their sum.
        rule = Rule(np.subtract, 1e-6, cap)
        mean, variance = yield from distance_moments(mask * (1 / k), steps, rule, spread=True)
        return np.sqrt(mean**2 + variance)
    if method in ("threshold", "fuzzy"):
        if coverage is None:
            coverage = yield from part(kernel_coverage.steps(mask, spacing=steps), 0, 0.1)
        p = as_coverage(coverage)
        require_shape(p, mask.shape, "coverage", "mask")
        if method == "fuzzy":
            return (yield from part(_fuzzy(p, levels, cap, steps), 0.1, 1))
        mask = p > 0.5
    elif method != "edt":
        mask = (opening if method == "opening" else closing)(mask, radius * min(steps), spacing=steps)
    yield Progress("Distances", 0.2)
    return np.minimum(distance_to(mask, spacing=steps), cap)


def _fuzzy(p: Array, levels: int, cap: float, spacing: tuple[float, ...]) -> Steps[Array]:
    cuts = np.unique(p[(p > 0) & (p < 1)])
    if len(cuts) >= levels:
        p, cuts = np.round(p * levels) / levels, np.arange(1, levels) / levels
    total, below = np.zeros(p.shape), 0.0
    for done, alpha in enumerate([*cuts, 1.0], 1):
        total += (alpha - below) * np.minimum(distance_to(p >= alpha, spacing=spacing), cap)
        below = alpha
        yield Progress("Distances", done / (len(cuts) + 1))
    return total
