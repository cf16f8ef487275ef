"""The strength and the spectrum of the noise in an image or a volume, from its flattest parts.

For white noise, blocks are chosen by their coarse cosine coefficients and measured by their fine ones. The noise is
independent between the two, so choosing the flattest blocks does not bias the result.
"""

from __future__ import annotations

import math
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import as_strided

from limner.arrays import Array
from limner.grid.filters import gaussian
from limner.grid.resample import shrink
from limner.grid.threshold import inner_range

BLOCK = 8  # The side of a block.
_BANDS = (0.8, 1.2)  # Where middle and fine frequencies begin, as the sum over both axes, each from 0 to 1.
OCTAVES = 4
_BLANK = 1e-12  # An energy that rounding alone can give.
_WINDOWS = (16, 12, 8, 6)  # For each octave, the side of a window in its own pixels.
_DETAIL_OF_WHITE = 0.873  # The deviation of unit white noise less its Gaussian blur of 1 pixel.
# At each unevenness, how much stronger noise is overall than in the quietest windows, which hold a little texture
# too, unless most of the image is plain. Compression makes a camera's noise uneven, and weakest where flat.
_OVERALL = (0.1, 0.2), (0.95, 1.2)
_LEVEL = 1.3  # From the second octave to the third, textures seldom rise by less than 1.7, and noise often by 1.
# Gaussian noise has an unevenness of 0.04 to 0.2, by its grain, and grass and gravel have 0.3.
_EVEN, _DOUBT = 0.25, 0.06
_GAUSSIAN = 2.6, 0.025  # Its least kurtosis and unevenness. Gratings and two-level patterns have less.
_FAINT = 0.004  # Noise of this share of the range is believed up to an unevenness that is higher by 1.


def noise_level(image: Array, *, mask: Array | None = None, scale: int = 1, count: int = 2048) -> float:
    """Estimate the standard deviation of the noise in one channel.

    Outlines, texture, shading, hot pixels, blank borders and saturated areas hardly affect the result.

    Parameters
    ----------
    image : 2-D or 3-D array
        Of any real dtype. A volume is measured within the planes of its two longest axes.
    mask : bool array, optional
        The pixels to measure. It has the shape of `image`.
    scale : int
        Above 1, the result is the deviation of the white noise that would leave as much in the means of `scale` ×
        `scale` pixels. That is the same figure for white noise, and a higher one for noise that is correlated between
        pixels. Use 2 to 4 to predict what a blur will leave of the noise in a compressed or resampled image. It is
        lowered if the image is too small for it.
    count : int
        About how many blocks to measure. The default gives the result to within 2%.

    Returns
    -------
    float
        In the image's units. It is 0 for a drawing, and where there are too few pixels to tell.

    Examples
    --------
    >>> noisy = np.tri(128) * 100 + np.random.default_rng(0).normal(0, 5, (128, 128))
    >>> round(noise_level(noisy))
    5
    """
    scale = max(min(scale, sorted(image.shape)[-2] // (2 * BLOCK)), 1)
    blocks = sample_blocks(image, count, scale)
    if mask is not None:
        blocks = blocks[..., sample_blocks(mask, count, scale).min((0, 1)) == 1]
    return scale * _white_level(blocks)[0]


def relative_noise(channels: Array, mask: Array) -> float:
    """The noise in the pixels of `mask`, as a share of the contrast between regions. It is at most 4, as in pure noise.

    Contrast is taken between block means, which have little noise left, and from their range: objects may be rare.
    """
    noise = math.hypot(*(noise_level(plane, mask=None if mask.all() else mask, count=256) for plane in channels))
    factors = [min(n, 4 if mask.ndim == 2 else 3) for n in mask.shape]
    whole = shrink(mask, factors) == 1
    if np.count_nonzero(whole) < 4:
        return 0.0
    means = shrink(channels, [1, *factors])[:, whole]
    low, high = inner_range(means, means.shape[1] // 200)
    contrast = math.hypot(*(high - low)) - 4 * noise / math.prod(factors) ** 0.5
    return noise / max(contrast, noise / 4, 1e-30)


def noise_spectrum(stack: Array, *, leading: Array | None = None) -> Array:
    """Estimate the noise in each of four octaves, the finest first.

    Demosaicing, compression, resampling and tomographic reconstruction all leave noise that is weak between
    neighbouring pixels and strong over a few. So is fine texture, but the energy of a texture varies from place to
    place more than that of Gaussian noise does.

    Parameters
    ----------
    stack : (planes, rows, cols) float32 array
        Planes with the same noise, and values of the order of 1.
    leading : (4,) array, optional
        If `stack` is a lesser principal component, such as a difference of colours, the result for the first. Where
        that is not white, whatever `stack` typically holds below it is taken for noise.

    Returns
    -------
    (4,) array
        The deviation of the white noise that has the same power in each octave. For white noise all four are equal.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=(1, 128, 128)).astype(np.float32)
    >>> noise_spectrum(noise).round().tolist()
    [1.0, 1.0, 1.0, 1.0]
    >>> finest, *_, coarsest = noise_spectrum(gaussian(noise, (0, 1, 1)))
    >>> bool(coarsest > 3 * finest)
    True
    """
    white, is_flat = _white_level(sample_blocks(stack, 2048))
    if is_flat or min(stack.shape[1:]) < 2 * _WINDOWS[0]:
        return np.full(OCTAVES, white)
    tiles = _sample_tiles(stack)
    energies = [_window_energies(tiles, octave) for octave in range(OCTAVES)]
    if not all(map(len, energies)):
        return np.full(OCTAVES, white)
    if leading is not None and leading[-1] > leading[0]:
        return np.minimum(_OVERALL[1][1] * np.sqrt([np.median(each) for each in energies]), leading)
    levels = np.sqrt([each[_quietest(each)].mean() for each in energies])
    kurtosis, unevenness = _shape_of_detail(tiles)
    if kurtosis < _GAUSSIAN[0] or unevenness < _GAUSSIAN[1]:
        return np.full(OCTAVES, white)
    is_plain = np.median(energies[1]) < 1.5 * levels[1] ** 2
    trust = _trust(tiles, levels, white, unevenness)
    for octave in range(2, OCTAVES):  # The spectrum of filtered noise levels off, so a steeper rise is the image's.
        rise = max(levels[octave - 1] / levels[octave - 2], 1)
        levels[octave] = np.clip(levels[octave], levels[octave - 1], levels[octave - 1] * math.sqrt(rise))
    levels *= _OVERALL[1][1] if is_plain else np.interp(unevenness, *_OVERALL)
    return np.maximum(trust * levels, white if trust or 2 * white > levels[0] else 0)


def pixel_deviation(spectrum: Array) -> float:
    """The standard deviation at a pixel of noise with this `spectrum`. Each octave has a quarter of the one before."""
    return math.sqrt(np.average(np.square(spectrum), weights=(48, 12, 3, 1)))


def _white_level(blocks: Array) -> tuple[float, bool]:
    """The deviation of white noise in `blocks`, and whether the flattest of them hold nothing else."""
    height, width, count = blocks.shape
    if count == 0 or height * width < 16:
        return 0.0, True
    blocks = blocks - blocks[0, 0]
    unit = float(np.abs(blocks).max()) or 1.0  # Squares of values in this unit neither overflow nor vanish.
    energy = cosine_transform((blocks / unit).astype(np.float32)).reshape(-1, count)[1:] ** 2
    band = np.digitize(np.add.outer(np.arange(height) / height, np.arange(width) / width).ravel()[1:], _BANDS)
    coarse, detail = energy[band == 0].mean(0), energy[band > 0].mean(0)
    live = is_live(blocks)
    if live.mean() > 0.05:
        energy, coarse, detail = energy[:, live], coarse[live], detail[live]
    elif np.median(coarse - 2 * detail) >= 0:  # A drawing. In counts of few photons the spectrum is flat instead.
        return 0.0, False
    flattest = _flattest(coarse, detail)
    middle, fine = (_typical(energy[band == index][:, flattest]) for index in (1, 2))
    # Noise is as strong in both bands. Texture fades, so an excess in the middle tells of some in the fine band too.
    variance = max(fine - 0.75 * max(middle - 1.2 * fine, 0), fine / 4) if fine else middle
    return unit * math.sqrt(variance), max(middle / 1.2, float(np.median(coarse[flattest])) / 2) < fine


def _sample_tiles(stack: Array) -> Array:
    """Up to 12 tiles that are spread over `stack`, stacked."""
    sides = [min(length // 8 * 8, 256) for length in stack.shape[1:]]
    starts = (np.linspace(0, n - s, round(n / s + 0.3), dtype=int) for n, s in zip(stack.shape[1:], sides, strict=True))
    corners = list(product(range(len(stack)), *starts))
    chosen = np.random.default_rng(0).permutation(len(corners))[: 12 * 256**2 // math.prod(sides)]
    return np.stack([stack[at, top:, left:][: sides[0], : sides[1]] for at, top, left in np.take(corners, chosen, 0)])


def _trust(tiles: Array, levels: Array, white: float, unevenness: float) -> float:
    """How far `levels`, the strengths of the quietest windows in each octave, are of noise and not of texture."""
    if levels[2 if unevenness < _EVEN else 3] < _LEVEL * levels[1]:  # The spectrum levels off, as no photograph's does.
        return 1.0
    if 2 * white > levels[0]:  # White noise on texture: a filter would have taken away the finest noise first.
        return 0.0
    # A spectrum that rises ever faster holds some of the image, even in the quietest windows.
    concavity = np.clip(levels[1] ** 2 / (levels[0] * levels[2]), 0.8, 1)
    # Less evidence is asked of faint noise, whose removal can do little harm, and more where white noise may be all.
    span, whiteness = np.ptp(np.quantile(tiles[:, ::4, ::4], [0.005, 0.995])), 2 * white / levels[0]
    allowed = concavity**2 * (_EVEN * (1 - whiteness**2) + _FAINT * span / levels[:2].mean())
    return float(concavity**2 * np.clip((allowed - unevenness) / _DOUBT + 0.5, 0, 1))


def _window_energies(tiles: Array, octave: int) -> Array:
    """For each window that is not blank, the variance of the white noise that has as much detail in this `octave`."""
    reduced, side = shrink(tiles, (1, 2**octave, 2**octave)), _WINDOWS[octave]
    energies = shrink((reduced - gaussian(reduced, (0, 1, 1), 3)) ** 2, (1, side, side))
    return energies[energies > _BLANK].astype(float) * (2**octave / _DETAIL_OF_WHITE) ** 2


def _shape_of_detail(tiles: Array) -> tuple[float, float]:
    """The kurtosis of fine detail in the quietest windows, and its unevenness: its energy's relative variance."""
    energy = (gaussian(tiles, (0, 0.7, 0.7), 3) - gaussian(tiles, (0, 1.1, 1.1), 3)) ** 2
    local = gaussian(energy, (0, 2.5, 2.5), 2)
    moments = np.array([shrink(each, (1, 24, 24)).ravel() for each in (energy, energy**2, local, local**2)], float)
    moments = moments[:, moments[0] > _BLANK]
    quiet = moments[:, _quietest(moments[0])]
    kurtosis, spread = np.median(quiet[1::2] / quiet[::2] ** 2, axis=1) if quiet.size else (0, 0)
    return float(kurtosis), float(spread) - 1


def _quietest(energies: Array) -> Array:
    """The indices of the lowest fifth of `energies`."""
    return np.argsort(energies, kind="stable")[: max(len(energies) // 5, 3)]


def sample_blocks(image: Array, count: int, scale: int = 1) -> Array:
    """About `count` blocks, spread evenly over `image` after it is reduced by `scale`, as floats (height, width, n).

    They are 8 × 8, or as near 64 pixels as a thin image allows.
    """
    planes = image[None] if image.ndim == 2 else np.moveaxis(image, int(np.argmin(image.shape)), 0)
    skip = max(len(planes) // 8, 1)
    planes = planes[skip // 2 :: skip]
    if scale > 1:
        planes = shrink(planes[:, planes.shape[1] % scale :, planes.shape[2] % scale :], (1, scale, scale))
    depth, rows, cols = planes.shape
    width = min(cols, BLOCK**2 // min(rows, BLOCK))
    height, step = min(rows, BLOCK**2 // width), max(round(math.sqrt(planes.size / count)), 2)
    # `sliding_window_view` would first describe the blocks at every pixel, which for a large image overflows 32 bits.
    shape = height, width, depth, (rows - height) // step + 1, (cols - width) // step + 1
    between, down, across = planes.strides
    view = as_strided(planes, shape, (down, across, between, step * down, step * across), writeable=False)
    return view.astype(np.result_type(planes.dtype, np.float32), order="C").reshape(height, width, -1)


def cosines(length: int) -> Array:
    """The orthonormal DCT-II of `length` values, one frequency a row."""
    waves = np.cos(np.pi * np.outer(np.arange(length), np.arange(length) + 0.5) / length)
    return (waves / np.linalg.norm(waves, axis=1, keepdims=True)).astype(np.float32)


def cosine_transform(blocks: Array) -> Array:
    """The 2-D DCT of (height, width, n) `blocks`."""
    down = np.einsum("ui,ijn->ujn", cosines(blocks.shape[0]), blocks)
    return np.einsum("vj,ujn->uvn", cosines(blocks.shape[1]), down)


def is_live(blocks: Array) -> Array:
    """Which `blocks` can show noise. Where many neighbours are equal, saturation, a blank border or ink hides it."""
    pixels = blocks.reshape(-1, blocks.shape[2])
    return (pixels[1:] == pixels[:-1]).mean(0) < 0.4


def _flattest(coarse: Array, detail: Array) -> Array:
    """The indices of the blocks that are no busier than noise alone would make them, or of the flattest twentieth."""
    order, count = np.argsort(coarse, kind="stable"), len(coarse)
    for _ in range(5):
        count = max(int(np.count_nonzero(coarse <= detail[order[:count]].mean())), len(coarse) // 20, 16)
    return order[:count]


def _typical(energy: Array) -> float:
    """The mean of (frequencies, blocks) of squared Gaussian values, by way of the median over blocks."""
    return float(np.median(energy.mean(0))) / (1 - 2 / (9 * len(energy))) ** 3 if len(energy) else 0.0
