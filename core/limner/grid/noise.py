"""The strength of the white noise in an image or a volume, from its flattest parts.

Blocks are chosen by their coarse cosine coefficients and measured by their fine ones. The noise is independent between
the two, so choosing the flattest blocks does not bias the result.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.lib.stride_tricks import as_strided

from limner.arrays import Array
from limner.grid.resample import shrink
from limner.grid.threshold import inner_range

BLOCK = 8  # The side of a block.
_BANDS = (0.8, 1.2)  # Where middle and fine frequencies begin, as the sum over both axes, each from 0 to 1.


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
    return scale * white_level(blocks)[0]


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


def white_level(blocks: Array) -> tuple[float, bool]:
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


def sample_blocks(image: Array, count: int, scale: int = 1, *, odd_step: bool = False) -> Array:
    """About `count` blocks, spread evenly over `image` after it is reduced by `scale`, as floats (height, width, n).

    They are 8 × 8, or as near 64 pixels as a thin image allows. With an `odd_step` they fall on a JPEG's own blocks,
    which are quieter, no more often than by chance.
    """
    planes = image[None] if image.ndim == 2 else np.moveaxis(image, int(np.argmin(image.shape)), 0)
    skip = max(len(planes) // 8, 1)
    planes = planes[skip // 2 :: skip]
    if scale > 1:
        planes = shrink(planes[:, planes.shape[1] % scale :, planes.shape[2] % scale :], (1, scale, scale))
    depth, rows, cols = planes.shape
    width = min(cols, BLOCK**2 // min(rows, BLOCK))
    height, step = min(rows, BLOCK**2 // width), max(round(math.sqrt(planes.size / count)), 2) | odd_step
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


def is_live(blocks: Array, equal: float = 0.4) -> Array:
    """Which `blocks` can show noise. Saturation, a border or ink hides it where this share of neighbours is `equal`."""
    pixels = blocks.reshape(-1, blocks.shape[2])
    return (pixels[1:] == pixels[:-1]).mean(0) < equal


def _flattest(coarse: Array, detail: Array) -> Array:
    """The indices of the blocks that are no busier than noise alone would make them, or of the flattest twentieth."""
    order, count = np.argsort(coarse, kind="stable"), len(coarse)
    for _ in range(5):
        count = max(int(np.count_nonzero(coarse <= detail[order[:count]].mean())), len(coarse) // 20, 16)
    return order[:count]


def _typical(energy: Array) -> float:
    """The mean of (frequencies, blocks) of squared Gaussian values, by way of the median over blocks."""
    return float(np.median(energy.mean(0))) / (1 - 2 / (9 * len(energy))) ** 3 if len(energy) else 0.0
