"""The spectrum of noise that is correlated between pixels, and whether it is noise at all.

Demosaicing, compression, resampling and tomographic reconstruction all leave a grain that is weak between neighbouring
pixels and strong over a few. So is fine texture. The grain is measured in the quietest 8 × 8 blocks, which even a small
image has, and is then taken for noise as far as it looks like filtered white noise.
"""

import math
from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.edges.denoising.grain import Grain, energies, is_periodic, is_steady, measure_grain, typical_levels
from limner.grid.noise import BLOCK, is_live, sample_blocks, white_level

OCTAVES = 4
_BLOCKS, _GLANCE, _FEWEST = 2048, 200, 48  # Blocks: those measured, those searched for a pattern, and the least.
_BLANK = 0.6  # A block in which this share of neighbours is equal shows no grain.

# The weights of the cues in `_evidence`. They were fitted for the most dB on crops of 48 to 256 pixels: of clean
# photographs and micrographs, of photographs with six kinds of correlated noise, and of photographs at high ISO.
_BIAS = -7.4
_WEIGHTS = {"concavity": 21, "rise": -6.4, "shading": -10.4, "strength": -4.1, "unevenness": -4, "sparseness": 13}
_DOUBT = 5  # Trust goes from none to full over so much evidence.
# A grain's share is its slope over the picture's contrast. It is 0.4 in an electron micrograph, and 0.6 or more where
# nothing stands out. Texture that is removed is a worse loss than noise that is left, so a high share counts against.
_NOTABLE, _STRONG, _DOMINANT, _CAUTION = 0.15, 0.25, 0.5, 30
_LEVEL = 1.22, 1.28  # From the second octave to the third, no texture that a lens has drawn rises as little as this.
# A small block flattens a spectrum. At each unevenness, the power of its rise that is lost, less what the image adds.
_LEAKAGE = (1.3, 2), (0.2, 0)
_WHITE = 0.6  # White noise that makes this share of the finest octave needs no other evidence.
_CUT, _NEARLY_WHITE = 0.35, (1.4, 1.55)  # What JPEG leaves of the finest noise, and its rise to the second octave.
_EVEN, _UNEVEN = 3, 12  # Gaussian noise has an unevenness of 1, and grass 5. More than the last comes of blank blocks.
_COMPRESSED = 7, 2  # Compression leaves noise weakest where flat. Overall it is sparseness⁷ as strong, at most twice.
# A lesser component's noise is so many times its typical detail, and at most so many times the leading one's noise. A
# camera smooths the fine noise out of colour, and leaves blotches that are wider than a block.
_LESSER, _BLOTCHY = (1.4, 1), (2.5, 1.5)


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
    if few.shape[2] >= _FEWEST and is_periodic(energy := energies(few)[1:]):
        return _white(min(white, math.sqrt(np.quantile(energy.mean(1), 0.25))))  # The noise lies between the peaks.
    return _white(white) if is_flat or (live := _live(blocks)).shape[2] < _FEWEST else _judge(live, white)


def pixel_deviation(spectrum: Array) -> float:
    """The standard deviation at a pixel of noise with this `spectrum`. Each octave has a quarter of the one before."""
    return math.sqrt(np.average(np.square(spectrum), weights=(48, 12, 3, 1)))


def is_correlated(spectrum: Array) -> bool:
    """Whether noise is clearly stronger over a few pixels than between neighbours."""
    return bool(spectrum[2] > 1.5 * spectrum[0])


def _white(level: float) -> Spectrum:
    return Spectrum(np.full(OCTAVES, level), np.full(OCTAVES, level))


def _judge(blocks: Array, white: float) -> Spectrum:
    """How much of the grain in `blocks` is noise. At most `white` of it is white noise."""
    energy, contrast = energies(blocks), float(np.ptp(np.quantile(blocks.mean((0, 1)), [0.005, 0.995]))) + 1e-9
    grain = measure_grain(energy)
    spectrum, share = _extended(grain.levels), grain.slope / contrast
    least = white if white > _WHITE * spectrum[0] or is_steady(energy) else 0.0  # If the rest is texture.
    evidence = _evidence(grain, pixel_deviation(spectrum) / contrast) - _CAUTION * max(share - _STRONG, 0)
    trust, is_even = float(np.clip(0.5 + evidence / _DOUBT, 0, 1)), grain.unevenness < _EVEN
    if is_even and share > _DOMINANT:  # A grain as fine as the pixels is noise, even with nothing under it.
        trust = max(trust, float(np.interp(grain.levels[2] / grain.levels[1], _LEVEL, (1, 0))))
    if is_even and white < _CUT * spectrum[0]:  # Nearly white noise, whose finest detail compression has cut off.
        trust = max(trust, float(np.interp(spectrum[1] / spectrum[0], _NEARLY_WHITE, (1, 0))))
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
    fine, coarse = (typical_levels(sample_blocks(stack, _BLOCKS // 4, scale, odd_step=True)) for scale in (1, 4))
    own, most = _BLOTCHY if 2 * fine[0] < leading[0] else _LESSER
    return np.minimum(own * np.append(fine[:2], 4 * coarse[:2]), most * leading)


def _live(blocks: Array) -> Array:
    return blocks[..., is_live(blocks, _BLANK)]


def _extended(levels: Array) -> Array:
    """A spectrum from three `levels`. That of filtered noise levels off, so a steeper rise is the image's."""
    first, second = levels[0], max(levels[:2])
    third = np.clip(levels[2], second, second * math.sqrt(second / first))
    return np.array([first, second, third, third * math.sqrt(third / second)])


def _evidence(grain: Grain, strength: float) -> float:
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
        "unevenness": min(max(grain.unevenness, 1), _UNEVEN),
        "sparseness": grain.sparseness,
    }
    return _BIAS + sum(_WEIGHTS[name] * math.log(cue) for name, cue in cues.items())
