"""Colour spaces. Channels are on the first axis."""

import numpy as np

from limner.arrays import Array

LUMA = (0.2125, 0.7154, 0.0721)
_CHUNK = 2**15  # Pixels converted at once: they stay in the cache.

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
    pixels = rgb.reshape(3, -1)
    lab = np.empty(pixels.shape, np.float32)
    for start in range(0, pixels.shape[1], _CHUNK):
        chunk = np.s_[:, start : start + _CHUNK]
        xyz = _mix(_LINEAR_BYTES.take(pixels[chunk]) if rgb.dtype == np.uint8 else _linear(pixels[chunk]), _TO_XYZ)
        x, y, z = _patched(np.cbrt(xyz), xyz, 0.008856, 7.787, 16 / 116)
        lab[chunk] = 116 * y - 16, 500 * (x - y), 200 * (y - z)
    return lab.reshape(rgb.shape)


def _linear(rgb: Array) -> Array:
    rgb = np.asarray(rgb, np.float32)
    return _patched(((np.abs(rgb) + 0.055) / 1.055) ** 2.4, rgb, 0.04045, 1 / 12.92, 0)


def _patched(curve: Array, values: Array, knee: float, slope: float, intercept: float) -> Array:
    """`curve`, with a straight line in place of it where `values` are at most `knee`."""
    dark = values <= knee
    curve[dark] = slope * values[dark] + intercept
    return curve


def _mix(channels: Array, matrix: Array) -> Array:
    """``matrix @ channels`` over the first axis. WebAssembly has no BLAS, and there einsum is faster."""
    return np.einsum("ij,j...->i...", matrix.astype(np.float32), np.ascontiguousarray(channels, np.float32))


_LINEAR_BYTES = _linear(np.arange(256) / 255)
