"""Colour spaces. Channels are on the first axis."""

import numpy as np

from limner.arrays import Array

LUMA = (0.2125, 0.7154, 0.0721)

# Linear sRGB to XYZ, each row divided by its D65 white.
_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
) / np.array([[0.95047], [1.0], [1.08883]])


def to_grey(channels: Array) -> Array:
    """Luma of three channels, and the mean of any other number, as float32 on the input's scale."""
    weights = LUMA if len(channels) == 3 else (1 / len(channels),) * len(channels)
    return _mix(channels, np.array([weights]))[0]


def to_lab(rgb: Array) -> Array:
    """CIE L*a*b* (D65, L from 0 to 100) as float32, from sRGB that is uint8 or runs from 0 to 1."""
    linear = _linear(np.arange(256, dtype=np.float32) / 255)[rgb] if rgb.dtype == np.uint8 else _linear(rgb)
    xyz = _mix(linear, _TO_XYZ)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def _linear(rgb: Array) -> Array:
    rgb = np.asarray(rgb, np.float32)
    return np.where(rgb > 0.04045, ((np.maximum(rgb, 0) + 0.055) / 1.055) ** 2.4, rgb / 12.92)


def _mix(channels: Array, matrix: Array) -> Array:
    """``matrix @ channels`` over the first axis, as sums of planes: WebAssembly has no BLAS."""
    mixed = np.zeros((len(matrix), *channels.shape[1:]), np.float32)
    for plane, row in zip(mixed, matrix.astype(np.float32), strict=True):
        for channel, weight in zip(channels, row, strict=True):
            plane += channel * weight
    return mixed
