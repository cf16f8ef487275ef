"""The spectrum of noise that is correlated between pixels, and whether it is noise at all.

Demosaicing, compression, resampling and tomographic reconstruction all leave a grain that is weak between neighbouring
pixels and strong over a few. So is fine texture. The grain is measured in the quietest 8 × 8 blocks, which even a small
image has, and is then taken for noise as far as it looks like filtered white noise.
"""

import math
from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.noise import BLOCK, cosine_transform, is_live, sample_blocks, white_level

OCTAVES = 4
_BLOCKS, _GLANCE, _FEWEST = 2048, 200, 48  # Blocks: those measured, those searched for a pattern, and the least.
_BLANK = 0.6  # A block in which this share of neighbours is equal shows no grain.
_MEDIAN = 0.455  # Of a squared Gaussian value, over its mean.
_QUIET = 5  # One block in so many is measured.
_OUTLIER = 2.5  # A chosen block with this many times the median energy holds an edge after all.

_DOWN, _ACROSS = np.indices((BLOCK, BLOCK)).reshape(2, -1)  # Each cosine's half-waves.
_SLOPE, _DETAIL = _DOWN + _ACROSS == 1, _DOWN + _ACROSS > 1
_RING = np.digitize(np.hypot(_DOWN, _ACROSS) / (2 * BLOCK), (0.15, 0.22, 0.3, 0.42))  # By cycles a pixel.
_FINE = _DOWN + _ACROSS >= 10
_HALF = (_DOWN + (_ACROSS + 1) // 2) % 2 == 0  # Half of the cosines in every ring and direction.

# The weights of the cues in `_evidence`. They were fitted for the most dB on crops of 48 to 256 pixels: of clean
# photographs and micrographs, of photographs with six kinds of correlated noise, and of photographs at high ISO.
_BIAS = -7.4
_WEIGHTS = {"concavity": 21, "rise": -6.4, "shading": -10.4, "strength": -4.1, "unevenness": -4, "sparseness": 13}
_DOUBT = 5  # Trust goes from none to full over so much evidence.
# A grain's share is its slope over the picture's contrast. It is 0.4 in an electron micrograph, and 0.6 or more where
# nothing stands out. Texture that is removed is a worse loss than noise that is left, so a high share counts against.
_NOTABLE, _STRONG, _DOMINANT, _CAUTION = 0.15, 0.25, 0.5, 25
_LEVEL = 1.22, 1.28  # From the second octave to the third, no texture that a lens has drawn rises as little as this.
# A small block flattens a spectrum. At each unevenness, the power of its rise that is lost, less what the image adds.
_LEAKAGE = (1.3, 2), (0.2, 0)
_PERIODIC = 0.55  # Energy varies between blocks by 0.1 to 0.5 times as much in a weave as in Gaussian noise.
_EVEN = 3  # Gaussian noise has an unevenness of 1, and grass and gravel have 5.
_COMPRESSED = 7, 2  # Compression leaves noise weakest where flat. Overall it is sparseness⁷ as strong, at most twice.
# A lesser component's noise is so many times its typical detail, and at most so many times the leading one's noise. A
# camera smooths the fine noise out of colour, and leaves blotches that are wider than a block.
_LESSER, _BLOTCHY = (1.4, 1), (2.5, 1.5)
_STEADY = 1.6  # From quiet blocks to busy ones, the finest detail of a clean texture grows by more than this.


@dataclass(frozen=True)
class Spectrum:
    """For each of four octaves, the finest first, the deviation of the white noise that has the same power there.

    Attributes
    ----------
    noise : what is taken for noise. For white noise all four are equal
    grain : the same, unless a strong and even grain covers the image, which could be noise or texture: then all of it
    share : the size of that grain against the picture's contrast, or 0 if there is none
    """

    noise: Array
    grain: Array
    share: float = 0.0


@dataclass(frozen=True)
class _Grain:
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


def noise_spectrum(stack: Array, *, leading: Array | None = None, whole: Array | None = None) -> Spectrum:
    """Estimate the noise in a (planes, rows, cols) float32 `stack` whose values are of the order of 1.

    If it is a lesser principal component, such as a difference of colours, `leading` is the noise of the first. Unless
    `stack` plainly shows white noise, the `whole` from which it was cut is measured instead, if that is given.
    """
    blocks = sample_blocks(stack, _BLOCKS, odd_step=True)
    white, is_flat = white_level(blocks)
    if whole is not None and not (is_flat and white):
        return noise_spectrum(whole, leading=leading)
    if blocks.shape[:2] != (BLOCK, BLOCK):
        return _white(white)
    if not is_flat and leading is not None and leading[-1] > leading[0]:
        return Spectrum(noise := _lesser_noise(stack, leading), noise)
    few = _live(blocks[..., :: blocks.shape[2] // _GLANCE | 1])
    if few.shape[2] >= _FEWEST and is_periodic(energy := _energies(few)[1:]):
        return _white(min(white, math.sqrt(np.quantile(energy.mean(1), 0.25))))  # The noise lies between the peaks.
    return _white(white) if is_flat or (live := _live(blocks)).shape[2] < _FEWEST else _judge(live, white)


def pixel_deviation(spectrum: Array) -> float:
    """The standard deviation at a pixel of noise with this `spectrum`. Each octave has a quarter of the one before."""
    return math.sqrt(np.average(np.square(spectrum), weights=(48, 12, 3, 1)))


def is_correlated(spectrum: Array) -> bool:
    """Whether noise is clearly stronger over a few pixels than between neighbours."""
    return bool(spectrum[2] > 1.5 * spectrum[0])


def is_periodic(energy: Array) -> bool:
    """Whether blocks are more alike than chance allows, as in a weave or a lattice. `energy` is (cosines, blocks).

    The quieter ones are judged, so the pattern need not cover the whole image.
    """
    totals = energy.sum(0)
    low, high = np.quantile(totals, [0.1, 0.4])  # Of a Gaussian, these lie one deviation apart.
    power = energy[:, totals <= high].mean(1)
    return bool(math.log(high / low) < _PERIODIC * math.sqrt(2) * np.linalg.norm(power / power.sum()))


def _white(level: float) -> Spectrum:
    return Spectrum(np.full(OCTAVES, level), np.full(OCTAVES, level))


def _judge(blocks: Array, white: float) -> Spectrum:
    """How much of the grain in `blocks` is noise. At most `white` of it is white noise."""
    energy, contrast = _energies(blocks), float(np.ptp(np.quantile(blocks.mean((0, 1)), [0.005, 0.995]))) + 1e-9
    grain = _measure(energy)
    spectrum, share = _extended(grain.levels), grain.slope / contrast
    least = white if 2 * white > spectrum[0] or _is_steady(energy) else 0.0  # The noise, if the grain is texture.
    evidence = _evidence(grain, pixel_deviation(spectrum) / contrast) - _CAUTION * max(share - _STRONG, 0)
    trust, is_even = float(np.clip(0.5 + evidence / _DOUBT, 0, 1)), grain.unevenness < _EVEN
    if is_even and share > _DOMINANT:  # A grain as fine as the pixels is noise, even with nothing under it.
        trust = max(trust, float(np.interp(grain.levels[2] / grain.levels[1], _LEVEL, (1, 0))))
    spectrum *= (spectrum / spectrum[0]) ** np.interp(grain.unevenness, *_LEAKAGE)
    spectrum *= np.clip(grain.sparseness ** _COMPRESSED[0], 1, _COMPRESSED[1]) ** trust
    noise = np.maximum(trust * spectrum, white if trust else least)
    if is_even and share > _NOTABLE and is_correlated(spectrum):
        return Spectrum(noise, np.maximum(noise, spectrum), share)
    return Spectrum(noise, noise)


def _lesser_noise(stack: Array, leading: Array) -> Array:
    """The noise of a lesser component, which typically holds little else."""
    if min(stack.shape[1:]) < 4 * BLOCK:
        return leading
    samples = (sample_blocks(stack, _BLOCKS // 4, scale, odd_step=True) for scale in (1, 4))
    fine, coarse = (_octaves(np.median(_energies(blocks), axis=1) / _MEDIAN) for blocks in samples)
    own, most = _BLOTCHY if 2 * fine[0] < leading[0] else _LESSER
    return np.minimum(own * np.append(fine[:2], 4 * coarse[:2]), most * leading)


def _live(blocks: Array) -> Array:
    return blocks[..., is_live(blocks, _BLANK)]


def _energies(blocks: Array) -> Array:
    """The squared coefficient of each cosine in each block, which is never quite 0."""
    return cosine_transform(blocks - blocks[0, 0]).reshape(BLOCK**2, -1) ** 2 + np.float32(1e-14)


def _measure(energy: Array) -> _Grain:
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
    return _Grain(_octaves(power), *np.mean(figures, axis=0).tolist())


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


def _extended(levels: Array) -> Array:
    """A spectrum from three `levels`. That of filtered noise levels off, so a steeper rise is the image's."""
    first, second = levels[0], max(levels[:2])
    third = np.clip(levels[2], second, second * math.sqrt(second / first))
    return np.array([first, second, third, third * math.sqrt(third / second)])


def _evidence(grain: _Grain, strength: float) -> float:
    """Positive if the `grain`, whose deviation is this share of the contrast, is more likely noise than texture.

    A photograph's spectrum rises as a power of scale, and that of noise levels off. Noise is also even, unless
    compression has made it sparse. Less is asked of a faint grain, whose removal can do little harm.
    """
    first, second, third = grain.levels
    cues = {
        "concavity": second**2 / (first * third),
        "rise": third / second,
        "shading": grain.slope / third,
        "strength": strength,
        "unevenness": max(grain.unevenness, 1),
        "sparseness": grain.sparseness,
    }
    return _BIAS + sum(_WEIGHTS[name] * math.log(cue) for name, cue in cues.items())


def _is_steady(energy: Array) -> bool:
    """Whether the finest detail is about as strong in busy blocks as in quiet ones, as white noise on a texture is."""
    order = np.argsort(energy[_DETAIL & (_RING < 3)].sum(0))
    quiet, _, busy, _ = (np.median(each) for each in np.array_split(energy[_FINE].mean(0)[order], 4))
    return bool(busy < _STEADY * quiet)
