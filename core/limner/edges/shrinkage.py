"""The paper's sparse code shrinkage."""

import math

import numpy as np

from limner.arrays import Array
from limner.edges.basis import COMPONENTS, Basis
from limner.edges.patches import shares, subtract_patchwise
from limner.edges.products import transform
from limner.steps import Steps


def shrink_codes(plane: Array, sigma: float, basis: Basis, step: int, density: str) -> Steps[None]:
    """Denoise `plane` in place: ``x ← Wᵀ g(W x)`` for every patch, averaged where patches overlap."""
    # The densities are of clean images of unit deviation, so the codes are scaled to match.
    scale = math.sqrt(max(float(plane.var()) - sigma**2, (0.1 * sigma) ** 2))
    analysis, synthesis = basis.matrix / np.float32(scale), basis.matrix.T * (scale * shares(step))
    densities = basis.densities(density)

    def noise(patches: Array) -> Array:
        codes = transform(analysis, patches).reshape(COMPONENTS, -1)
        codes -= densities.shrink(codes, sigma / scale)
        return transform(synthesis, codes).reshape(patches.shape)

    return subtract_patchwise(plane, noise, step)
