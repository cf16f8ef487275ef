"""Coverage with no tuning: the noise is measured, and the smoothing and the threshold follow from it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_spacing
from limner.distance.coverage.kernel import P_MIN, kernel_coverage
from limner.distance.coverage.masks.detail import restore_detail
from limner.distance.coverage.masks.detection import smooth_coverage
from limner.distance.coverage.masks.noise import is_clean
from limner.distance.coverage.probabilities import mask_and_probabilities, without_background
from limner.options import optional_number, refuse_options
from limner.steps import Steps, part, stepwise


@dataclass(frozen=True)
class CoverageFit:
    """A coverage with the values that gave it. Those that vary across the image are reported as their means.

    Attributes
    ----------
    coverage : array
        The probability that each pixel belongs to an object.
    salt, pepper : float
        The share of background pixels that are set, and of object pixels that are cleared.
    smoothing : float
        The Gaussian's sigma in pixels; 0 if the mask passed through unchanged.
    crossover, width : float
        The `soft_threshold` of the smoothed mask, at a steepness of 1.
    notices : tuple of str
        Sentences for the user, where the result is in doubt.
    """

    coverage: Array
    salt: float = 0.0
    pepper: float = 0.0
    smoothing: float = 0.0
    crossover: float = 0.5
    width: float = 0.0
    notices: tuple[str, ...] = ()


@stepwise
def estimate_coverage(
    mask: ArrayLike,
    *,
    published: bool = False,
    salt: float | None = None,
    pepper: float | None = None,
    smoothing: float | None = None,
    spacing: ArrayLike | None = None,
) -> Steps[Array]:
    """The probability that each pixel belongs to an object, from a noisy mask. A clean mask comes back unchanged.

    Options that are left out are estimated from the mask, and may then vary across it; `fit_coverage` reports them.

    Parameters
    ----------
    mask : 2-D or 3-D array
        Not zero on the objects. Floats that vary between 0 and 1 are a classifier's probabilities. They are kept, but
        for the small ones of the background, which `sdt` would count, and for specks and pinholes.
    published : bool
        Give the paper's `kernel_coverage` instead, with its values for discs; call that to set others. Of
        probabilities, the paper only sets those under 0.05 to zero.
    salt : float, optional
        The share of background pixels that are set. Raise it if false objects remain.
    pepper : float, optional
        The share of object pixels that are cleared. Raise it if faint objects are lost.
    smoothing : float, optional
        A Gaussian's sigma, in pixels. Raise it for rounder outlines, lower it for detail.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Only the ratios matter.

    Returns
    -------
    float64 array
        From 0 to 1, for `sdt`.

    References
    ----------
    Öfverstedt, Lindblad and Sladoje, "Stochastic Distance Transform: Theory, Algorithms and Applications", 2020, §5.

    Examples
    --------
    >>> mask = np.pad(np.ones((20, 20)), 20)
    >>> mask[30, 30], mask[5, 5] = 0, 1  # A hole and a speck.
    >>> estimate_coverage(mask)[[30, 5], [30, 5]].round().tolist()
    [1.0, 0.0]
    """
    if published:
        refuse_options("in the published coverage", salt=salt, pepper=pepper, smoothing=smoothing)
        mask, given = mask_and_probabilities(mask)
        return (yield from kernel_coverage.steps(mask, spacing=spacing)) if given is None else given * (given >= P_MIN)
    fit = yield from fit_coverage.steps(mask, salt=salt, pepper=pepper, smoothing=smoothing, spacing=spacing)
    return fit.coverage


@stepwise
def fit_coverage(
    mask: ArrayLike,
    *,
    salt: float | None = None,
    pepper: float | None = None,
    smoothing: float | None = None,
    spacing: ArrayLike | None = None,
) -> Steps[CoverageFit]:
    """`estimate_coverage`, with the values that it chose.

    Parameters
    ----------
    mask, salt, pepper, smoothing, spacing
        See `estimate_coverage`.

    Returns
    -------
    CoverageFit

    Examples
    --------
    >>> rates = np.where(np.pad(np.ones((40, 40)), 20), 0.7, 0.1)
    >>> fit = fit_coverage(np.random.default_rng(0).random(rates.shape) < rates)
    >>> round(fit.salt, 1), round(fit.pepper, 1)
    (0.1, 0.3)
    """
    mask, given = mask_and_probabilities(mask)
    if given is not None:
        fit = yield from fit_coverage.steps(mask, salt=salt, pepper=pepper, smoothing=smoothing, spacing=spacing)
        return replace(fit, coverage=np.where((fit.coverage > 0.5) == mask, without_background(given), fit.coverage))
    mask = np.ascontiguousarray(mask)
    optional_number(salt, "salt", 0, 0.8)
    optional_number(pepper, "pepper", 0, 0.99)
    optional_number(smoothing, "smoothing", 0, 50)
    if (salt or 0) + (pepper or 0) >= 1:
        raise InputError("With salt + pepper of 1 or more, objects are no denser than the background; lower one.")
    steps = as_spacing(spacing, mask.ndim)
    if not (salt or pepper or smoothing) and (salt == pepper == 0 or is_clean(mask)):
        return CoverageFit(mask.astype(float))

    p, noise, threshold = yield from part(smooth_coverage(mask, steps, salt, pepper, smoothing), 0, 0.6)
    if smoothing is None:  # Smoothing that the user asked for is not undone.
        p = yield from part(restore_detail(p, mask, noise, salt), 0.6, 1)
    p[p < P_MIN] = 0

    if mask.any() and not (p > 0.5).any() and salt is None and pepper is None:
        notice = "No part of the mask is denser than its surroundings, so every pixel of it was kept."
        return CoverageFit(mask.astype(float), notices=(notice,))
    chosen = (noise.salt, 1 - noise.fill, threshold.sigma, threshold.crossover, threshold.width)
    salt, pepper, smoothing, crossover, width = (round(float(np.mean(field, dtype=float)), 6) for field in chosen)
    return CoverageFit(p.astype(float), salt, pepper, smoothing, crossover, width)
