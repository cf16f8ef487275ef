"""Sparse code shrinkage (section 3.2): into the ICA domain, shrink each code, and out again."""

import math

import numpy as np

from limner.arrays import Array
from limner.edges.denoising.patches import CENTRE, shares, subtract_patchwise
from limner.edges.ica.basis import COMPONENTS, Basis
from limner.grid.filters import window_sum
from limner.networks import transform
from limner.steps import Steps

_FINEST = 0.4  # The middle of the finest octave, in cycles a pixel.
# Of `shrink_by_context`. The two weights were tuned for PSNR on the training photographs.
_STEP = 4
_OWN = 2.4  # A code's own energy counts this much more in the sum over 3 × 3 patches.
_HALF = 60  # The sum, in units of σ², at which a code is halved.


def shrink_codes(plane: Array, sigma: float, variance: float, basis: Basis, step: int, density: str) -> Steps[None]:
    """The paper's denoiser, in place: ``x ← Wᵀ g(W x)`` for every patch, averaged where patches overlap.

    `variance` is that of the whole noisy image, of which `plane` may be a tile.
    """
    # The densities are of clean images of unit deviation, so the codes are scaled to match.
    scale = math.sqrt(max(variance - sigma**2, (0.1 * sigma) ** 2))
    analysis, synthesis = basis.matrix / np.float32(scale), basis.matrix.T * (scale * shares(step))
    densities = basis.densities(density)

    def noise(patches: Array) -> Array:
        codes = transform(analysis, patches).reshape(COMPONENTS, -1)  # Eq. 3.
        codes -= densities.shrink(codes, sigma / scale)  # Eq. 9.
        return transform(synthesis, codes).reshape(patches.shape)  # Eq. 2.

    return subtract_patchwise(plane, noise, step)


def shrink_by_context(plane: Array, spectrum: Array, basis: Basis) -> Steps[None]:
    """Enhanced's first pass, in place: a code is shrunk by its own energy and that in the eight patches around."""
    levels = component_noise(basis.matrix, spectrum)
    analysis = basis.matrix / levels[:, None]
    synthesis = basis.matrix.T * shares(_STEP, tapered=True) * levels * _HALF**2

    def noise(patches: Array) -> Array:
        codes = transform(analysis, patches)
        energy = codes * codes
        pooled = window_sum(window_sum(energy, 3, 1), 3, 2)
        pooled += _OWN * energy[CENTRE]
        pooled *= pooled
        pooled += _HALF**2
        return transform(synthesis, np.divide(codes[CENTRE], pooled, out=pooled))

    return subtract_patchwise(plane, noise, _STEP, halo=1)


def component_noise(filters: Array, spectrum: Array) -> Array:
    """The deviation of the noise in the code of each of `filters`, per unit of its norm, given that in each octave."""
    if spectrum.min() == spectrum.max():
        return np.full(len(filters), spectrum[0], np.float32)
    size, frequency = math.isqrt(filters.shape[1]), np.fft.fftfreq(16)
    power = np.abs(np.fft.fft2(filters.reshape(-1, size, size), (16, 16))).reshape(len(filters), -1) ** 2
    octave = np.log2(_FINEST / (np.hypot(frequency[:, None], frequency).ravel() + 1e-3))
    variance = np.interp(octave, np.arange(len(spectrum)), spectrum**2)
    return np.sqrt((power * variance).sum(1) / power.sum(1)).astype(np.float32)
