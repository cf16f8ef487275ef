"""Sparse code shrinkage (section 3.2): into the ICA domain, shrink each code, and out again."""

import math

import numpy as np

from limner.arrays import Array
from limner.edges.denoising.patches import CENTRE, shares, subtract_patchwise
from limner.edges.ica.basis import COMPONENTS, Basis
from limner.grid.filters import window_sum
from limner.networks import transform
from limner.steps import Steps

# Of `shrink_by_context`. The two weights were tuned for PSNR on the training photographs.
_STEP = 4
_OWN = 2.4  # A code's own energy counts this much more in the sum over 3 × 3 patches.
_HALF = 60  # The sum, in units of σ², at which a code is halved.


def shrink_codes(plane: Array, sigma: float, basis: Basis, step: int, density: str) -> Steps[None]:
    """The paper's denoiser, in place: ``x ← Wᵀ g(W x)`` for every patch, averaged where patches overlap."""
    # The densities are of clean images of unit deviation, so the codes are scaled to match.
    scale = math.sqrt(max(float(plane.var()) - sigma**2, (0.1 * sigma) ** 2))
    analysis, synthesis = basis.matrix / np.float32(scale), basis.matrix.T * (scale * shares(step))
    densities = basis.densities(density)

    def noise(patches: Array) -> Array:
        codes = transform(analysis, patches).reshape(COMPONENTS, -1)  # Eq. 3.
        codes -= densities.shrink(codes, sigma / scale)  # Eq. 9.
        return transform(synthesis, codes).reshape(patches.shape)  # Eq. 2.

    return subtract_patchwise(plane, noise, step)


def shrink_by_context(plane: Array, sigma: float, basis: Basis) -> Steps[None]:
    """Enhanced's first pass, in place: a code is shrunk by its own energy and that in the eight patches around."""
    analysis = basis.matrix / np.float32(sigma)
    synthesis = basis.matrix.T * shares(_STEP, tapered=True) * np.float32(sigma * _HALF**2)

    def noise(patches: Array) -> Array:
        codes = transform(analysis, patches)
        energy = codes * codes
        pooled = window_sum(window_sum(energy, 3, 1), 3, 2)
        pooled += _OWN * energy[CENTRE]
        pooled *= pooled
        pooled += _HALF**2
        return transform(synthesis, np.divide(codes[CENTRE], pooled, out=pooled))

    return subtract_patchwise(plane, noise, _STEP, halo=1)
