"""Colour deconvolution: the amount of each histological stain, from the light that it absorbs."""

from __future__ import annotations

import numpy as np

from limner.arrays import Array

STAINS = ("haematoxylin", "eosin", "DAB")
# Each stain's optical density in red, green and blue, as Ruifrok and Johnston measured it.
_ABSORBANCES = np.array([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11], [0.27, 0.57, 0.78]])
_STRAY_LIGHT = 1 / 64  # Added to every channel, as a share of white, so that noise in black has a finite density.


def separate_stains(rgb: Array, *, white: float = 255) -> Array:
    """Unmix a bright-field image into haematoxylin, eosin and DAB.

    Parameters
    ----------
    rgb : (3, ...) array
        Red, green and blue on the first axis, with black at 0.
    white : float
        The value of a pixel with no stain. A wrong one only adds a constant to each result.

    Returns
    -------
    (3, ...) float32 array
        Each stain's amount in units of optical density, in the order of `STAINS`. A stain that is absent can be
        slightly negative.

    References
    ----------
    Ruifrok and Johnston, "Quantification of histochemical staining by color deconvolution", 2001.

    Examples
    --------
    >>> STAINS[separate_stains(np.array([150, 90, 50])).argmax()]
    'DAB'
    """
    transmitted = np.clip(rgb / white, 0, 1e9).astype(np.float32)
    density = -np.log((transmitted + _STRAY_LIGHT) / (1 + _STRAY_LIGHT))
    return np.einsum("cs,c...->s...", np.linalg.inv(_ABSORBANCES).astype(np.float32), density)
