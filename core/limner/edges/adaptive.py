"""The default denoiser: sparse code shrinkage whose strength follows each patch's surroundings."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from limner.arrays import Array
from limner.edges.basis import Basis
from limner.edges.gates import CENTRE, Gate
from limner.edges.patches import shares, subtract_patchwise
from limner.edges.products import transform
from limner.grid.filters import window_sum
from limner.steps import Steps

_STEP = 4
_OWN = 2.4  # A code's own energy counts this much more in the sum over 3 × 3 patches.
_HALF = 60  # The sum, in units of σ², at which a code is halved.


def adaptive_passes(noisy: Sequence[tuple[Array, float]], basis: Basis, gates: Sequence[Gate]) -> list[Steps[None]]:
    """The jobs that, run in order, denoise each (plane, σ) in place. The planes advance together, pass by pass."""
    originals = [plane.copy() for plane, _ in noisy]
    return [first_pass(plane, sigma, basis) for plane, sigma in noisy] + [
        gated_pass(plane, original, sigma, gate)
        for gate in gates
        for (plane, sigma), original in zip(noisy, originals, strict=True)
    ]


def first_pass(plane: Array, sigma: float, basis: Basis) -> Steps[None]:
    """Shrink each ICA code by its own energy and that of the same code in the patches around."""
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


def gated_pass(
    plane: Array, original: Array, sigma: float, gate: Gate, trace: dict[str, Array] | None = None
) -> Steps[None]:
    """Put back part of what `plane` has lost from `original`, and shrink it again with `gate`."""
    plane += gate.weights["feedback"] * (original - plane)
    noise = partial(gate.noise, sigma=sigma, trace=trace)
    yield from subtract_patchwise(plane, noise, gate.step, size=gate.size, offset=gate.offset, halo=1)
