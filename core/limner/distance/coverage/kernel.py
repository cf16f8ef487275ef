"""The paper's two models of coverage: uniform (§4.4), and kernel density with a soft threshold (§5)."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_mask, as_real
from limner.distance.checks import relative_spacing
from limner.options import number, positive_number, require_choice
from limner.steps import Progress, Steps, stepwise

_PROFILES: dict[str, Callable[[Array], Array]] = {
    "uniform": np.ones_like,
    "triangular": lambda z: 1 - z,
    "epanechnikov": lambda z: 1 - z**2,
    "biweight": lambda z: (1 - z**2) ** 2,
    "triweight": lambda z: (1 - z**2) ** 3,
    "tricube": lambda z: (1 - z**3) ** 3,
    "cosine": lambda z: np.cos(np.pi * z / 2),
}
KERNELS = tuple(_PROFILES)
P_MIN = 0.05  # The paper's: a smaller probability is taken for 0.


def uniform_coverage(mask: ArrayLike, *, rho: float = 0.75) -> Array:
    """The paper's uniform model (eq. 25): each set pixel is kept with the same probability.

    Parameters
    ----------
    mask : 2-D or 3-D array
        Not zero on the objects.
    rho : float
        That probability. Lower it to make stray pixels count for less.

    Returns
    -------
    float64 array

    Examples
    --------
    >>> uniform_coverage([[0, 255]], rho=0.25).tolist()
    [[0.0, 0.25]]
    """
    number(rho, "rho", 0, 1)
    return as_mask(mask) * float(rho)


@stepwise
def kernel_density(
    mask: ArrayLike, *, kernel: str = "triweight", radius: float = 9, spacing: ArrayLike | None = None
) -> Steps[Array]:
    """The weighted share of set pixels around each pixel (eq. 38), with mirrored borders.

    Parameters
    ----------
    mask : 2-D or 3-D array
        Not zero on the objects.
    kernel : str
        One of `KERNELS`: how the weight of a neighbour falls with its distance.
    radius : float
        The kernel's, in pixels along the axis of finest `spacing`. Raise it for more noise, lower it for thin objects.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Only the ratios matter.

    Returns
    -------
    float64 array
        From 0 to 1.

    Examples
    --------
    >>> float(kernel_density(np.pad([[1]], 2), kernel="uniform", radius=1)[2, 2])
    0.2
    """
    mask = as_mask(mask)
    require_choice(kernel, KERNELS, "kernel")
    positive_number(radius, "radius")
    number(radius, "radius", 0, 100)
    steps = relative_spacing(spacing, mask.ndim)
    reach = (radius / steps).astype(int).tolist()
    z = np.sqrt(sum(axis**2 for axis in np.ix_(*(np.arange(-r, r + 1) * s for r, s in zip(reach, steps, strict=True)))))
    weights = np.where(z <= radius, _PROFILES[kernel](np.minimum(z / radius, 1)), 0)
    padded = np.pad(mask, [(r, r) for r in reach], "symmetric")
    size, axes = [-(-length // 32) * 32 for length in padded.shape], range(mask.ndim)
    yield Progress("Density", 0)
    spectrum = np.fft.rfftn(padded.astype(float), size, axes)
    yield Progress("Density", 0.3)
    spectrum *= np.fft.rfftn(weights / weights.sum(), size, axes)
    yield Progress("Density", 0.6)
    density = np.fft.irfftn(spectrum, size, axes)[tuple(map(slice, 2 * np.array(reach), padded.shape))]
    return np.clip(density.round(12), 0, 1)  # Rounding restores the exact zeros and ones that the transform blurs.


def soft_threshold(
    density: ArrayLike, *, crossover: float = 0.315, width: float = 0.13, steepness: float = 2.15
) -> Array:
    """The curve τ (eqs. 39, 40), which turns a density into a probability.

    Parameters
    ----------
    density : array
        Of any shape, such as `kernel_density` gives.
    crossover : float
        The density that gives ½. Raise it if specks remain, and lower it if objects are lost.
    width : float
        The curve rises from 0 to 1 over this range of densities. At 0 it is a hard threshold.
    steepness : float
        1 is a straight ramp, and more nears a hard threshold.

    Returns
    -------
    float64 array

    Examples
    --------
    >>> soft_threshold([0.2, 0.5, 0.6], crossover=0.5, width=0.4, steepness=1).round(2).tolist()
    [0.0, 0.5, 0.75]
    """
    number(crossover, "crossover", 0, 1)
    number(width, "width")
    positive_number(steepness, "steepness")
    above = as_real(density, "density", None).astype(float) - crossover
    if width == 0:
        return (above > 0).astype(float)
    tail = np.asarray(np.maximum(1 - abs(above) * (2 / width), 0))
    np.power(tail, steepness, out=tail, where=tail > 0)
    return np.where(above > 0, 1 - tail / 2, tail / 2)


@stepwise
def kernel_coverage(
    mask: ArrayLike,
    *,
    kernel: str = "triweight",
    radius: float = 9,
    crossover: float = 0.315,
    width: float = 0.13,
    steepness: float = 2.15,
    normalise: bool = False,
    p_min: float = P_MIN,
    within_mask: bool = False,
    spacing: ArrayLike | None = None,
) -> Steps[Array]:
    """The paper's coverage (eq. 41): `kernel_density`, then `soft_threshold`. The defaults are its values for discs.

    Parameters
    ----------
    mask : 2-D or 3-D array
        Not zero on the objects.
    kernel : str
        One of `KERNELS`: how the weight of a neighbour falls with its distance.
    radius : float
        The kernel's, in pixels along the axis of finest `spacing`. Raise it for more noise, lower it for thin objects.
    crossover : float
        The density that gives ½. Raise it if specks remain, and lower it if objects are lost.
    width : float
        The curve rises from 0 to 1 over this range of densities. At 0 it is a hard threshold.
    steepness : float
        1 is a straight ramp, and more nears a hard threshold.
    normalise : bool
        Stretch the density to run from 0 to 1 before the threshold (eq. 46). A constant density is left as it is.
    p_min : float
        Probabilities below this become 0. Raise it for speed.
    within_mask : bool
        Give no probability to pixels outside `mask`.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Only the ratios matter.

    Returns
    -------
    float64 array

    References
    ----------
    Öfverstedt, Lindblad and Sladoje, "Stochastic Distance Transform: Theory, Algorithms and Applications", 2020, §5.

    Examples
    --------
    >>> mask = np.pad(np.ones((20, 20)), 20)
    >>> mask[30, 30], mask[5, 5] = 0, 1  # A hole and a speck.
    >>> kernel_coverage(mask)[[30, 5], [30, 5]].tolist()
    [1.0, 0.0]
    """
    number(p_min, "p_min", 0, 1)
    density = yield from kernel_density.steps(mask, kernel=kernel, radius=radius, spacing=spacing)
    if normalise and (span := np.ptp(density)) > 0:
        density = (density - density.min()) / span
    p = soft_threshold(density, crossover=crossover, width=width, steepness=steepness)
    p *= (p >= p_min) & as_mask(mask) if within_mask else p >= p_min
    return p
