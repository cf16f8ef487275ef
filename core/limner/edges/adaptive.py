"""The default denoiser: sparse code shrinkage whose strength follows each patch's surroundings."""

from collections.abc import Sequence

import numpy as np

from limner.arrays import Array
from limner.edges.basis import Basis
from limner.edges.patches import SIZE, shares, subtract_patchwise
from limner.edges.products import transform
from limner.grid.filters import window_sum
from limner.steps import Progress, Steps


def shrink_adaptively(noisy: Sequence[tuple[Array, float]], basis: Basis) -> Steps[None]:
    """Denoise each (plane, σ) in place."""
    for plane, sigma in noisy:
        yield from first_pass(plane, sigma, basis)
        yield Progress("Denoising", 1, lambda: None)


def first_pass(plane: Array, sigma: float, basis: Basis) -> Steps[None]:
    """Shrink each code by its own energy and that of the same code in the eight patches around."""
    hill = np.sin(np.pi * (np.arange(SIZE) + 0.5) / SIZE) ** 2
    analysis = basis.matrix / np.float32(sigma)
    synthesis = (basis.matrix.T * (sigma * np.outer(hill, hill).reshape(-1, 1))).astype(np.float32)

    def noise(patches: Array) -> Array:
        codes = transform(analysis, patches)
        energy = codes * codes
        pooled = 0.15 * energy[:, 1:-1, 1:-1] + (0.1 / 9) * window_sum(window_sum(energy, 3, 1), 3, 2)
        return transform(synthesis, codes[:, 1:-1, 1:-1] / (1 + pooled * pooled * pooled))

    return subtract_patchwise(plane, noise, 4, halo=1)
