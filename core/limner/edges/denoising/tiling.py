"""A denoiser applied to each tile of each slice apart, so that tiles show as they finish, and share the cores."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product, zip_longest
from typing import Any

import numpy as np

from limner.arrays import Array
from limner.edges.denoising.adaptive import adaptive_jobs
from limner.edges.denoising.noise_model import Planes
from limner.edges.denoising.nonlocal_means import nonlocal_means
from limner.edges.denoising.shrinkage import shrink_codes
from limner.edges.denoising.spectrum import pixel_deviation
from limner.edges.ica.basis import SIZE, Basis
from limner.edges.planes import tiles
from limner.parallel import centre, spread
from limner.steps import Progress, Steps, part

_SIDE = 1100  # The longest side of a tile. Smaller ones would spend more on their halos.
_UNTILED = 1.25  # An image of up to so many tiles' area stays whole, and its passes are shown instead.
_HALO = 16  # More than a patch reaches. Enhanced's passes reach further in turn, but with next to no effect.
_PERIOD = 24  # Enhanced's grids of patches all repeat after so many pixels.
_STAGE = "Denoising"


@dataclass(frozen=True)
class Denoiser:
    """A `method` among `DENOISERS`, with its options."""

    method: str
    basis: Basis
    step: int
    density: str

    def run(self, noisy: Array, spectra: Array, variances: list[float]) -> Steps[Array]:
        """The (components, rows, cols) of one tile without their noise. Previews are the same array, so far."""
        components = noisy.copy()
        jobs = list(self._jobs(components, spectra, variances))
        for done, job in enumerate(jobs):
            # Half an adaptive pass looks worse than the whole one before it; the other methods fill in piece by piece.
            for now in part(job, done / len(jobs), (done + 1) / len(jobs)):
                yield Progress(_STAGE, now.fraction, None if self.method == "adaptive" else lambda: components)
            yield Progress(_STAGE, (done + 1) / len(jobs), lambda: components)
        return components

    def _jobs(self, components: Array, spectra: Array, variances: list[float]) -> Iterator[Steps[None]]:
        noisy = [each for each in zip(components, spectra, variances, strict=True) if each[1].all()]
        if self.method == "adaptive":  # The planes advance together, pass by pass, so that each preview is even.
            rounds = zip_longest(*(adaptive_jobs(*each[:2], self.basis, at > 0) for at, each in enumerate(noisy)))
            yield from (job for each in rounds for job in each if job)
        elif self.method == "nlm":
            yield nonlocal_means(components, pixel_deviation(spectra[0]))
        else:
            for plane, spectrum, variance in noisy:
                yield shrink_codes(plane, pixel_deviation(spectrum), variance, self.basis, self.step, self.density)


def denoise_planes(planes: Planes, denoiser: Denoiser, stack: Array) -> Steps[None]:
    """Denoise `planes` in place, and write the image into `stack`. Asking for a preview brings `stack` up to date."""
    count, depth, *shape = planes.values.shape
    # A patch holds the pixels of a thinner image several times over, mirrored, and so their noise adds up in its codes.
    spectra = planes.spectra * math.prod(max(SIZE / length, 1) for length in shape) ** 0.5
    spectra = np.tile(planes.spectrum, (count, 1)) if denoiser.method == "nlm" else spectra
    adaptive, stale = denoiser.method == "adaptive", set[int]()
    windows = tiles(tuple(shape), _SIDE if math.prod(shape) > _UNTILED * _SIDE**2 else max(shape))
    halo = 2 * _HALO if adaptive and planes.is_correlated else _HALO  # Coarse grain is removed on reduced copies.
    period = _PERIOD if adaptive else denoiser.step
    wide: list[Any] = [[slice(max(s.start - halo, 0) // period * period, s.stop + halo) for s in w] for w in windows]
    jobs, noisy = list(product(range(depth), range(len(windows)))), planes.values.copy() if wide[1:] else planes.values
    variances = [[0.0 if adaptive else float(plane.var()) for plane in noisy[:, place]] for place in range(depth)]
    calls = [partial(denoiser.run, noisy[:, place][:, *wide[at]], spectra, variances[place]) for place, at in jobs]

    def write() -> None:
        while stale:
            planes.write(stack, windows[stale.pop()])

    def take(index: int, cleaned: Array) -> None:
        place, at = jobs[index]
        core = (slice(s.start - w.start, s.stop - w.start) for s, w in zip(windows[at], wide[at], strict=True))
        planes.values[:, place][:, *windows[at]] = cleaned[:, *core]
        stale.add(at)
        if depth == 1:  # While the other tiles are still being worked on.
            write()

    if len(calls) == 1:
        take(0, (yield from part(calls[0](), 0, 1, partial(take, 0))))
    else:
        yield from spread(calls, _STAGE, take, places=[centre(windows[at], shape) for _, at in jobs], preview=write)
        write()
