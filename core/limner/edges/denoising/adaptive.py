"""Enhanced's denoiser: an ICA pass and the network's passes, at as many scales as the noise needs."""

from collections.abc import Iterator

import numpy as np

from limner.arrays import Array
from limner.edges.denoising.network import GRIDS, network_pass
from limner.edges.denoising.shrinkage import shrink_by_context
from limner.edges.ica.basis import Basis
from limner.grid.filters import correlate_symmetric, gaussian
from limner.grid.resample import enlarge, shrink
from limner.steps import Steps, part

_REDUCTIONS = (2, 4)  # Of the copies on which coarse grain is removed.
_BLEND = 0.7  # The blur, in a copy's pixels, that keeps its own finest and least certain detail out of the result.
# A code's noise level is a weighted geometric mean of that at its own frequencies, with this weight, and the coarse
# level. The network was trained with one level for all codes, and at a weight of 1 it leaves fine noise behind.
_OWN_LEVEL = 0.3
# A lesser component is denoised at half size unless its fine detail holds energy beyond the noise's: in squares of 16
# pixels, on average `_EXCESS` above `_CHANCE` times that. On colour photographs, half size loses little up to there.
_CHANCE, _EXCESS = 1.3, 0.002
_STRIKING = 4  # Even then, fine detail is kept where it has this many times the noise's energy, as a lone spot has.
_SHARPEN = 1.2, -0.1  # The filter that makes up for the blur of reducing and enlarging.


def adaptive_jobs(plane: Array, spectrum: Array, basis: Basis, lesser: bool) -> list[Steps[None]]:
    """The jobs that, run in order, denoise `plane` in place. White noise needs no reduced copies.

    A `lesser` principal component, such as a difference of colours, often holds only coarse detail.
    """
    noisy, factors = plane.copy(), list(_REDUCTIONS) if spectrum[-1] > spectrum[0] else []
    jobs = list(_passes(plane, noisy, spectrum, basis))
    if lesser and min(plane.shape) >= 64:
        fine = noisy - _doubled(shrink(noisy, 2), noisy.shape)
        energy = shrink(fine * fine, 2) / np.float32(0.75 * _levels(spectrum)[0] ** 2)
        if np.maximum(shrink(energy, 8) - _CHANCE, 0).mean() < _EXCESS:
            jobs, factors = [_at_half_size(plane, fine, energy, spectrum, basis)], factors[1:]
    return [*jobs, *(_coarse_pass(plane, noisy, spectrum, basis, factor) for factor in factors)]


def _levels(spectrum: Array) -> Array:
    return spectrum[:3] ** _OWN_LEVEL * spectrum[:3][-1] ** (1 - _OWN_LEVEL)


def _passes(plane: Array, noisy: Array, spectrum: Array, basis: Basis) -> Iterator[Steps[None]]:
    yield shrink_by_context(plane, _levels(spectrum), basis)
    yield from (network_pass(plane, noisy, _levels(spectrum), index) for index in range(len(GRIDS)))


def _reduced(noisy: Array, spectrum: Array, basis: Basis, factor: int) -> Steps[Array]:
    """A copy of `noisy` that is reduced and then denoised."""
    reduced = shrink(noisy, factor)
    for job in _passes(reduced, reduced.copy(), spectrum[int(np.log2(factor)) :] / factor, basis):
        yield from part(job, 0, 0)
    return reduced


def _coarse_pass(plane: Array, noisy: Array, spectrum: Array, basis: Basis, factor: int) -> Steps[None]:
    """Replace the low frequencies of `plane` with those of the `_reduced` copy."""
    reduced = yield from _reduced(noisy, spectrum, basis, factor)
    plane += enlarge(gaussian(reduced - shrink(plane, factor), _BLEND), plane.shape, factor, 1)


def _at_half_size(plane: Array, fine: Array, energy: Array, spectrum: Array, basis: Basis) -> Steps[None]:
    """Replace `plane` with its `_reduced` copy, and the part of its `fine` detail whose `energy` is striking."""
    reduced = yield from _reduced(plane, spectrum, basis, 2)
    odds = np.square(np.square(np.minimum(gaussian(energy, 0.8, 2) / _STRIKING, 100)))
    plane[...] = _doubled(reduced, plane.shape) + enlarge(odds / (1 + odds), plane.shape, 2) * fine


def _doubled(reduced: Array, shape: tuple[int, ...]) -> Array:
    return enlarge(correlate_symmetric(correlate_symmetric(reduced, _SHARPEN, 0), _SHARPEN, 1), shape, 2, 1)
