"""What the U-Net is shown: contrast and colour, in forms that do not depend on the image's units."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from limner.arrays import Array
from limner.grid.filters import gaussian
from limner.grid.resample import enlarge, shrink

INPUTS = 5
_BLOCK = (1, 8, 8)  # Local statistics are taken on the means of blocks of this many pixels,
_WINDOW = 7  # over this many blocks a side, which is about three objects across.
_FAINTEST = 0.003  # Contrast is never measured against less than this share of the image's spread.


def network_input(channels: Array, spread_factor: float = 1) -> Array:
    """The inputs, (planes, rows, cols, 5), for float32 `channels` shaped (channels, planes, rows, cols).

    Three are brightness: above the local median in units of the local median deviation (nearly the signal-to-noise
    ratio); the same in units of the local mean deviation; and above the image's median in units of its spread. Medians
    ignore a frame or debris close by, and asinh tames what is left. The other two are the chromaticity of an RGB
    image, and otherwise 0. Training varies the spread by `spread_factor`, so that the network leans little on it.
    """
    grey = channels.mean(0)
    sample = grey.ravel()[:: grey.size // 2**15 | 1]
    median = np.median(sample)
    deviations = abs(sample - median)
    spread = spread_factor * float(np.quantile(deviations, 0.99) + deviations.mean() or np.ptp(grey) or 1)

    def full(blocks: Array) -> Array:
        return enlarge(blocks, grey.shape, _BLOCK, order=1)

    contrast = grey - full(_local_median(shrink(grey, _BLOCK)))
    activity = shrink(abs(contrast), _BLOCK) + np.float32(_FAINTEST * spread)
    result = np.moveaxis(np.zeros((INPUTS, *grey.shape), np.float32), 0, -1)
    result[..., 0] = np.arcsinh(contrast / full(_local_median(activity))) / 2
    result[..., 1] = np.arcsinh(contrast / full(2 * gaussian(activity, (0, 2, 2), 2.5)))
    result[..., 2] = np.arcsinh((grey - median) * np.float32(3 / spread))
    if len(channels) == 3:
        brightness = abs(grey) + np.float32(abs(sample).mean() / 4 + _FAINTEST * spread)
        for index, channel in ((3, channels[0]), (4, channels[2])):
            result[..., index] = np.clip(2 * (channel - channels[1]) / brightness, -3, 3)
    return result


def _local_median(blocks: Array) -> Array:
    padded = np.pad(blocks, [(0, 0), *[(_WINDOW // 2,) * 2] * 2], "symmetric")
    windows = sliding_window_view(padded, (_WINDOW, _WINDOW), (1, 2)).reshape(*blocks.shape, -1)
    return np.partition(windows, _WINDOW**2 // 2)[..., _WINDOW**2 // 2]
