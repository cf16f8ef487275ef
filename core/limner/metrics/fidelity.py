"""How close a restored image is to the clean one. All channels count together."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels, as_real, require_shape
from limner.grid.filters import window_sum
from limner.options import positive_number

_WINDOW = 7
_UNLIKE = 8  # Scales are unlike from this ratio on: half that between 8 and 12 bits.
_STRIP_PIXELS = 2**15


def rms_error(image: ArrayLike, clean: ArrayLike) -> float:
    """The root of the mean squared difference (eRMS).

    Parameters
    ----------
    image, clean : array
        Of one shape.

    Returns
    -------
    float
        In the images' units.

    Examples
    --------
    >>> rms_error([3, 1], [1, 3])
    2.0
    """
    image, clean = _pair(image, clean)
    return _rms(np.subtract(image, clean, dtype=float))


def snr(image: ArrayLike, clean: ArrayLike) -> float:
    """The signal-to-noise ratio: the power of `clean` over the power of the error.

    Parameters
    ----------
    image, clean : array
        Of one shape.

    Returns
    -------
    float
        In dB. It is infinite for equal images.

    Examples
    --------
    >>> snr([11, 9], [10, 10])
    20.0
    """
    return _decibels(_rms(_pair(image, clean)[1].astype(float)), rms_error(image, clean))


def peak(clean: ArrayLike) -> float:
    """The range of values against which PSNR and SSIM measure an error.

    Parameters
    ----------
    clean : array

    Returns
    -------
    float
        For integers of 8 or 16 bits, the dtype's greatest value, or its whole range if `clean` has negative values.
        For any other dtype, the range of `clean` itself, or 1 if it is constant.

    Examples
    --------
    >>> peak(np.array([10, 245], np.uint8)), peak([10.0, 245.0])
    (255.0, 235.0)
    """
    clean = as_real(clean, "clean image", None)
    if clean.dtype.kind in "iu" and clean.dtype.itemsize <= 2:
        limits = np.iinfo(clean.dtype)
        return float(limits.max - (limits.min if clean.min() < 0 else 0))
    return float(clean.max()) - float(clean.min()) or 1.0


def psnr(image: ArrayLike, clean: ArrayLike, *, data_range: float | None = None) -> float:
    """The peak signal-to-noise ratio: the squared `data_range` over the power of the error.

    Parameters
    ----------
    image, clean : array
        Of one shape.
    data_range : float, optional
        By default the `peak` of `clean`. Images on unlike scales, such as 8 and 16 bits, are then refused.

    Returns
    -------
    float
        In dB. It is infinite for equal images.

    Examples
    --------
    >>> psnr([1, 99], [0, 100])
    40.0
    """
    return _decibels(_range(*_pair(image, clean), data_range), rms_error(image, clean))


def ssim(
    image: ArrayLike, clean: ArrayLike, *, data_range: float | None = None, channel_axis: int | None = None
) -> float:
    """The mean structural similarity (Wang et al., 2004) over every 7 × 7 window.

    Parameters
    ----------
    image, clean : 2-D or 3-D array
        Of one shape. The window narrows to fit a smaller image, and lies within the slices of a volume.
    data_range : float, optional
        As for `psnr`.
    channel_axis : int, optional
        The axis that holds channels.

    Returns
    -------
    float
        1 for equal images, and about 0 for unrelated ones.

    Examples
    --------
    >>> round(ssim(np.eye(8), np.eye(8)), 6)
    1.0
    """
    image, clean = (as_channels(array, channel_axis) for array in _pair(image, clean))
    image, clean = (array.reshape(-1, *array.shape[-2:]) for array in (image, clean))
    unit = _range(image, clean, data_range)
    _, rows, cols = clean.shape
    window = min(_WINDOW, rows), min(_WINDOW, cols)
    height = max(_STRIP_PIXELS // cols, 32)
    total = 0.0
    for top in range(0, rows - window[0] + 1, height):
        strip = np.s_[:, top : top + height + window[0] - 1]
        total += _similarity(image[strip].astype(float) / unit, clean[strip].astype(float) / unit, window).sum()
    return float(total / (len(clean) * (rows - window[0] + 1) * (cols - window[1] + 1)))


def _similarity(x: Array, y: Array, window: tuple[int, int]) -> Array:
    count = math.prod(window)

    def mean(values: Array) -> Array:
        return window_sum(window_sum(values, window[0], 1), window[1], 2) / count

    mean_x, mean_y, unbiased = mean(x), mean(y), count / max(count - 1, 1)
    product, squares = mean_x * mean_y, mean_x**2 + mean_y**2
    covariance, variances = unbiased * (mean(x * y) - product), unbiased * (mean(x * x + y * y) - squares)
    return (2 * product + 0.01**2) * (2 * covariance + 0.03**2) / ((squares + 0.01**2) * (variances + 0.03**2))


def _pair(image: ArrayLike, clean: ArrayLike) -> tuple[Array, Array]:
    image, clean = as_real(image, ndims=None), as_real(clean, "clean image", None)
    require_shape(clean, image.shape, "clean image")
    return image, clean


def _range(image: Array, clean: Array, data_range: float | None) -> float:
    if data_range is not None:
        return positive_number(data_range, "data_range")
    ours, theirs = (array.flat[:: array.size // 10_000 | 1].astype(float) for array in (image, clean))
    sizes = _rms(ours.copy()), _rms(theirs.copy())
    # One is nearly a multiple of the other. Heavy noise or smoothing also changes the size, but not in proportion.
    if min(sizes) and max(sizes) > _UNLIKE * min(sizes) and np.mean(ours / sizes[0] * theirs / sizes[1]) > 0.7:
        raise InputError(
            f"The clean image's values are about {sizes[1] / sizes[0]:.3g} times the image's, so the two are on "
            "unlike scales. Convert one to the other's scale or bit depth."
        )
    return peak(clean)


def _rms(values: Array) -> float:
    return math.sqrt(np.square(values, out=values).mean())


def _decibels(signal: float, error: float) -> float:
    if error == 0:
        return math.inf
    return 20 * math.log10(signal / error) if signal else -math.inf
