"""An endless supply of varied training pictures from a few photographs."""

from collections.abc import Sequence

import numpy as np

from limner.arrays import Array
from limner.grid.filters import gaussian
from limner.grid.resample import shrink

_CELL, _CELLS = 60, 2
_BLURRED = 0.2  # The share of pictures whose noise is correlated.
_VIEWS, _VIEW_SIDE, _SUPERSAMPLING = 60, 200, 3


class Collages:
    """Pictures of 2 × 2 cells of overlaid cuttings, each cell divided by a noise level of its own.

    `photographs` have their channels first, and run from 0 to 1.
    """

    def __init__(self, photographs: Sequence[Array], rng: np.random.Generator) -> None:
        self._rng = rng
        self._views = [self._view(photograph) for photograph in photographs for _ in range(_VIEWS)]
        self._views += [self._ground() for _ in range(len(self._views) // 4)]

    def pair(self) -> tuple[Array, Array]:
        """A noisy picture and its clean twin, in units of the noise's σ.

        Some are blurred after the noise is added, as demosaicing, compression and resampling do. Their σ is that of
        white noise of the same power in the lower half of the frequencies, which is how the denoiser measures it.
        """
        rng, clean = self._rng, self._picture()
        noise = rng.standard_normal(clean.shape, np.float32)
        if rng.random() < _BLURRED:
            frequency = np.hypot(np.fft.fftfreq(len(clean))[:, None], np.fft.rfftfreq(len(clean)))
            gain = 1 / np.sqrt(1 + (frequency / rng.uniform(0.12, 0.45)) ** rng.uniform(3, 12))
            unit = np.sqrt((gain[frequency < 0.25] ** 2).mean()) * rng.lognormal(0, 0.15)
            clean, noise = (np.fft.irfft2(np.fft.rfft2(x) * gain / unit).astype(np.float32) for x in (clean, noise))
        return clean + noise, clean

    def _picture(self) -> Array:
        picture = np.block([[self._cell() for _ in range(_CELLS)] for _ in range(_CELLS)]).astype(np.float32)
        return np.roll(picture, self._rng.integers(len(picture), size=2), (0, 1))  # Seams fall anywhere on the grids.

    def _view(self, photograph: Array) -> Array:
        """A square in a random mix of channels, tone and sharpness; two in three are turned and reduced too."""
        rng = self._rng
        grey = np.tensordot(rng.dirichlet(np.ones(len(photograph))), photograph, 1) ** rng.uniform(0.6, 1.3)
        zoom, angle = (1, 0) if rng.random() < 1 / 3 else (rng.uniform(1.2, 2.8), rng.uniform(0, np.pi))
        rows, cols = np.indices((_VIEW_SIDE * _SUPERSAMPLING,) * 2) * zoom / _SUPERSAMPLING + 1e-6
        turned = rows * np.cos(angle) - cols * np.sin(angle), rows * np.sin(angle) + cols * np.cos(angle)
        wrapped = [
            (np.floor(at).astype(int) + rng.integers(n)) % (2 * n) for at, n in zip(turned, grey.shape, strict=True)
        ]
        mirrored = tuple(np.minimum(at, 2 * n - 1 - at) for at, n in zip(wrapped, grey.shape, strict=True))
        view = shrink(grey[mirrored].astype(np.float32), _SUPERSAMPLING)
        return view + rng.uniform(-0.3, 0.9) * (view - gaussian(view, 1))

    def _ground(self) -> Array:
        """A drawn square: flat, or a random texture whose contrast varies from place to place."""
        rng = self._rng
        texture = np.tanh(rng.uniform(0.1, 1.5) * (self._fractal(rng.uniform(0.7, 2)) + rng.normal()))
        texture = (texture - texture.mean()) / texture.std() * np.exp(rng.uniform(0, 0.6) * self._fractal(2.5))
        return (rng.uniform(0.2, 0.8) + rng.integers(2) * rng.lognormal(np.log(0.07), 0.6) * texture).astype(np.float32)

    def _fractal(self, power: float) -> Array:
        """Noise of unit deviation, a little stretched, whose spectrum falls with this `power` of frequency."""
        rng, stretch = self._rng, self._rng.lognormal(0, 0.35)
        frequency = np.hypot(np.fft.fftfreq(_VIEW_SIDE)[:, None] * stretch, np.fft.rfftfreq(_VIEW_SIDE) / stretch)
        spectrum = np.fft.rfft2(rng.normal(size=(_VIEW_SIDE, _VIEW_SIDE)))
        field = np.fft.irfft2(spectrum * (frequency + rng.uniform(0.01, 0.06)) ** -power)
        return (field - field.mean()) / field.std()

    def _cutting(self) -> Array:
        view, row, col, turns, flip = self._rng.integers([len(self._views), *[_VIEW_SIDE - _CELL] * 2, 4, 2])
        return np.rot90(self._views[view][row : row + _CELL, col : col + _CELL], turns)[:: 1 - 2 * flip]

    def _cell(self) -> Array:
        """A cutting with ellipses of others laid over it, which gives outlines and lines at every angle."""
        rng, cell = self._rng, self._cutting()
        for _ in range(rng.poisson(1.5)):
            rows, cols = np.arange(_CELL)[:, None] - rng.uniform(0, _CELL), np.arange(_CELL) - rng.uniform(0, _CELL)
            angle, (width, length) = rng.uniform(0, np.pi), np.exp(rng.uniform([0, 1.5], [3.5, 4.5]))
            u = (rows * np.cos(angle) + cols * np.sin(angle)) / width
            v = (cols * np.cos(angle) - rows * np.sin(angle)) / length
            radius = np.sqrt(u * u + v * v)
            depth = (1 - radius) * radius / np.sqrt((u / width) ** 2 + (v / length) ** 2 + 1e-18)
            cell = cell + np.clip(0.5 + depth / rng.uniform(0.5, 2), 0, 1) * (self._cutting() - cell)
        return (cell - cell.mean()) * rng.choice([-1, 1]) / rng.lognormal(np.log(0.1), 0.7)
