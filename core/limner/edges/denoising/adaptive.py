"""Enhanced's denoiser: an ICA pass and the network's passes, at as many scales as the noise needs."""

from collections.abc import Iterator

import numpy as np

from limner.arrays import Array
from limner.edges.denoising.network import GRIDS, network_pass
from limner.edges.denoising.shrinkage import shrink_by_context
from limner.edges.ica.basis import Basis
from limner.grid.filters import gaussian
from limner.grid.resample import enlarge, shrink
from limner.steps import Steps, part

_REDUCTIONS = (2, 4)  # Of the copies on which coarse grain is removed.
_BLEND = 0.7  # The blur, in a copy's pixels, that keeps its own finest and least certain detail out of the result.
# A code's noise level is a weighted geometric mean of that at its own frequencies, with this weight, and the coarse
# level. The network was trained with one level for all codes, and at a weight of 1 it leaves fine noise behind.
_OWN_LEVEL = 0.3


def adaptive_jobs(plane: Array, spectrum: Array, basis: Basis) -> list[Steps[None]]:
    """The jobs that, run in order, denoise `plane` in place. White noise needs no reduced copies."""
    noisy, factors = plane.copy(), _REDUCTIONS if spectrum[-1] > spectrum[0] else ()
    return [*_passes(plane, noisy, spectrum, basis), *(_coarse_pass(plane, noisy, spectrum, basis, n) for n in factors)]


def _passes(plane: Array, noisy: Array, spectrum: Array, basis: Basis) -> Iterator[Steps[None]]:
    levels = spectrum[:3] ** _OWN_LEVEL * spectrum[:3][-1] ** (1 - _OWN_LEVEL)
    yield shrink_by_context(plane, levels, basis)
    yield from (network_pass(plane, noisy, levels, index) for index in range(len(GRIDS)))


def _coarse_pass(plane: Array, noisy: Array, spectrum: Array, basis: Basis, factor: int) -> Steps[None]:
    """Replace the low frequencies of `plane` with those of a copy of `noisy` that is reduced and then denoised."""
    reduced = shrink(noisy, factor)
    for job in _passes(reduced, reduced.copy(), spectrum[int(np.log2(factor)) :] / factor, basis):
        yield from part(job, 0, 0)
    plane += enlarge(gaussian(reduced - shrink(plane, factor), _BLEND), plane.shape, factor, 1)
