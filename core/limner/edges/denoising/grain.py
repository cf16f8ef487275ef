"""The fine grain of an image, be it noise or texture, from the energies of the cosines in 8 × 8 blocks."""

import math
from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.noise import BLOCK, cosine_transform

_MEDIAN = 0.455  # Of a squared Gaussian value, over its mean.
_QUIET = 5  # One block in so many is measured.
_OUTLIER = 2.5  # A chosen block with this many times the median energy holds an edge after all.
_PERIODIC = 0.55  # Energy varies between blocks by 0.1 to 0.5 times as much in a weave as in Gaussian noise.
_STEADY = 1.6  # From quiet blocks to busy ones, the finest detail of a clean texture grows by more than this.

_DOWN, _ACROSS = np.indices((BLOCK, BLOCK)).reshape(2, -1)  # Each cosine's half-waves.
_SLOPE, _DETAIL = _DOWN + _ACROSS == 1, _DOWN + _ACROSS > 1
_RING = np.digitize(np.hypot(_DOWN, _ACROSS) / (2 * BLOCK), (0.15, 0.22, 0.3, 0.42))  # By cycles a pixel.
_FINE = _DOWN + _ACROSS >= 10
_HALF = (_DOWN + (_ACROSS + 1) // 2) % 2 == 0  # Half of the cosines in every ring and direction.


@dataclass(frozen=True)
class Grain:
    """What the quietest blocks hold.

    Attributes
    ----------
    levels : its strength in the three finest octaves
    slope : the typical size of the two coarsest cosines
    unevenness : the variance of log energy from block to block, over that of Gaussian noise
    sparseness : the RMS of the coefficients over their mean size, over that of Gaussian noise
    """

    levels: Array
    slope: float
    unevenness: float
    sparseness: float


def energies(blocks: Array) -> Array:
    """The squared coefficient of each cosine in each block, which is never quite 0."""
    return cosine_transform(blocks - blocks[0, 0]).reshape(BLOCK**2, -1) ** 2 + np.float32(1e-14)


def measure_grain(energy: Array) -> Grain:
    """The grain in (cosines, blocks) of `energy`.

    Each half of the cosines is measured in the blocks where the other half is quietest. Noise is nearly independent
    between the two, so the choice does not bias the result.
    """
    power, figures = np.zeros(len(energy)), []
    for half in (_HALF, ~_HALF):
        rings = [energy[half & _DETAIL & (ring == _RING)].mean(0) for ring in range(4)]
        quiet = _quietest(np.array([*rings, energy[_SLOPE].mean(0)]))
        other, chosen = ~half & _DETAIL, energy[:, quiet]
        judged = chosen[other & (_RING < 4)]  # The finest cosines may hold nothing but rounding.
        overall = (judged / judged.mean(1, keepdims=True)).mean(0)
        sound = overall < _OUTLIER * np.median(overall)
        power[other] = chosen[other][:, sound].mean(1)
        whitened = judged / judged[:, sound].mean(1, keepdims=True)
        unevenness = np.log(whitened.mean(0)).var() * len(judged) / 2
        sparseness = math.sqrt(2 / math.pi) / np.sqrt(whitened[:, sound]).mean()
        figures.append((math.sqrt(np.median(chosen[_SLOPE].mean(0))), unevenness, sparseness))
    return Grain(_octaves(power), *np.mean(figures, axis=0).tolist())


def typical_levels(blocks: Array) -> Array:
    """The level of the three finest octaves in the median one of `blocks`."""
    return _octaves(np.median(energies(blocks), axis=1) / _MEDIAN)


def is_periodic(energy: Array) -> bool:
    """Whether blocks are more alike than chance allows, as in a weave or a lattice. `energy` is (cosines, blocks).

    The quieter ones are judged, so the pattern need not cover the whole image.
    """
    totals = energy.sum(0)
    low, high = np.quantile(totals, [0.1, 0.4])  # Of a Gaussian, these lie one deviation apart.
    power = energy[:, totals <= high].mean(1)
    return bool(math.log(high / low) < _PERIODIC * math.sqrt(2) * np.linalg.norm(power / power.sum()))


def is_steady(energy: Array) -> bool:
    """Whether the finest detail is about as strong in busy blocks as in quiet ones, as white noise on a texture is."""
    order = np.argsort(energy[_DETAIL & (_RING < 3)].sum(0))
    quiet, _, busy, _ = (np.median(each) for each in np.array_split(energy[_FINE].mean(0)[order], 4))
    return bool(busy < _STEADY * quiet)


def _quietest(bands: Array) -> Array:
    """The indices of the quietest blocks. The energy of each of the `bands` counts against that in those blocks."""
    count, weights = max(bands.shape[1] // _QUIET, 16), np.array([1, 1, 1, 1, 0.5])
    quiet = np.argpartition(bands[0] + bands[1], count)[:count]
    for _ in range(2):
        quiet = np.argpartition((weights / bands[:, quiet].mean(1)) @ bands, count)[:count]
    return quiet


def _octaves(power: Array) -> Array:
    """The level of the three finest octaves, from the `power` of each cosine.

    An octave is what a blur of one pixel takes from the image, once that is reduced by 1, 2 or 4.
    """
    frequency, factor = np.array([_DOWN, _ACROSS])[:, None] / (2 * BLOCK), np.array([[1], [2], [4]])
    reduced = np.prod(np.sinc(factor * frequency) / np.sinc(frequency), axis=0)
    aliased = np.square((factor * frequency + 0.5) % 1 - 0.5).sum(0)
    weights = (reduced * -np.expm1(-2 * np.pi**2 * aliased)) ** 2 * _DETAIL * np.where(_DOWN * _ACROSS, 1, 0.5)
    return np.sqrt(weights @ power / weights.sum(1))
