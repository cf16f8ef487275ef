"""Intensities on a scale that exposure, hot pixels, debris and padding hardly change."""

from __future__ import annotations

import numpy as np

from limner.arrays import Array
from limner.grid.resample import shrink

TAIL = 0.02  # The share of pixels at each end that the range leaves out.
SAMPLES = 16_384  # About how many pixels are measured.


def robust_range(channel: Array, *, mask: Array | None = None) -> tuple[float, float]:
    """Find the range that holds most of a channel's values.

    It runs between the 2nd and 98th percentiles of the means of 2 × 2 pixels. Areas of one exact value, such as padding
    and saturation, hardly count.

    Parameters
    ----------
    channel : 2-D or 3-D array
        Of any real dtype.
    mask : bool array, optional
        The pixels to measure. It has the shape of `channel`.

    Returns
    -------
    low, high : float
        In the channel's units. They are equal for a constant channel.

    Examples
    --------
    >>> ramp = np.tile(np.arange(100.0, 200), (100, 1))
    >>> [round(end, -1) for end in robust_range(np.pad(ramp, ((0, 300), (0, 0))))]
    [100.0, 200.0]
    """
    means = shrink(channel, 2).ravel()
    inside = np.ones(len(means), bool) if mask is None else shrink(mask, 2).ravel() == 1
    varies = means != np.roll(means, 1)
    live = inside & (varies | np.roll(varies, -1))
    values = means[live] if live.any() else channel.ravel() if mask is None else channel[mask]
    low, high = np.quantile(values[:: len(values) // SAMPLES | 1].astype(float), [TAIL, 1 - TAIL]).tolist()
    return low, high


def normalise(channel: Array, low: float, high: float) -> Array:
    """Put a channel on a common scale, and compress its outliers.

    Parameters
    ----------
    channel : array
        Of any real dtype.
    low, high : float
        The range of ordinary values, usually from `robust_range`.

    Returns
    -------
    float32 array
        The inverse hyperbolic sine of values that run from −1 at `low` to 1 at `high`. It is nearly linear between
        them and logarithmic beyond.

    Examples
    --------
    >>> normalise(np.array([10, 20, 30, 5000]), 10, 30).astype(float).round(1).tolist()
    [-0.9, 0.0, 0.9, 6.9]
    """
    centred = (channel - np.float64(low / 2 + high / 2)) / (high / 2 - low / 2 or np.inf)
    return np.arcsinh(np.clip(centred, -1e9, 1e9).astype(np.float32))
