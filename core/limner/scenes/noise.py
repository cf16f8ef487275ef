"""Seeded noise for any image."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_real
from limner.options import Rng, as_generator, number, require_choice

NOISES = ("gaussian", "poisson", "salt-and-pepper")


def add_noise(image: ArrayLike, *, kind: str = "gaussian", level: float = 0.1, rng: Rng = 0) -> Array:
    """A noisy copy of `image`, on its own scale and not clipped. Every value is drawn on its own, channels included.

    Parameters
    ----------
    image : array
        Any shape. Its range is its maximum less its minimum, or 1 if it is constant.
    kind : {"gaussian", "poisson", "salt-and-pepper"}
        The distribution of the noise.
    level : float
        Gaussian: the standard deviation as a share of the range. Poisson: the same at the brightest value, with photons
        counted from the darkest. Salt and pepper: the share of values set to either end of the range.
    rng : Generator or int
        A random generator, or a seed for one.

    Returns
    -------
    array
        float32 where that holds the image's values exactly, and otherwise float64.

    Examples
    --------
    >>> ramp = np.linspace(0, 100, 10000)
    >>> round((add_noise(ramp, level=0.2, rng=1) - ramp).std())
    20
    """
    image = as_real(image, ndims=None)
    require_choice(kind, NOISES, "kind")
    level = number(level, "The noise level", 0, 1 if kind == "salt-and-pepper" else 10)
    rng = as_generator(rng)
    noisy = image.astype(np.result_type(image.dtype, np.float32))
    darkest = float(noisy.min())
    span = float(noisy.max()) - darkest or 1.0
    if kind == "salt-and-pepper":
        draw = rng.random(image.shape, np.float32)
        noisy[draw < level] = darkest + span
        noisy[draw < level / 2] = darkest
    elif kind == "gaussian":
        noisy += rng.standard_normal(image.shape, np.float32) * noisy.dtype.type(level * span)
    elif level > 0:
        photon = span * max(level**2, 1e-9)  # Counts are 32-bit in the browser.
        noisy[...] = darkest + photon * rng.poisson((noisy - darkest) / photon)
    return noisy
