"""Display limits: the values that show as black and as white."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from limner.grid.threshold import inner_range
from limner.io.display.channels import is_colour
from limner.io.image import Image

Limits = tuple[float, float]
# The usual windows of CT as (width, level), in Hounsfield units.
CT_WINDOWS = {"Soft tissue": (400, 40), "Lung": (1500, -600), "Bone": (1800, 400), "Brain": (80, 40)}
_AIR, _TISSUE = (-1100, -900), (-200, 300)  # In Hounsfield units.
_SAMPLE = 2**17
_TAIL = 0.001
_SATURATED = 0.005  # The share of pixels at each end that `stretched_limits` gives up.
_CLEAR = 20  # White stays this many steps of noise above black.


def contrast_limits(data: ArrayLike) -> tuple[float, float]:
    """Choose the range of values to display.

    It is the data's own range, except that an end which lies far beyond the 0.1st or 99.9th percentile (a hot pixel)
    gives way to that percentile.

    Parameters
    ----------
    data : array
        Of any shape. NaN and infinity are ignored. Pass one channel to stretch it on its own.

    Returns
    -------
    low, high : float
        The values to show as black and as white. `low` is always below `high`.

    Examples
    --------
    >>> contrast_limits([*range(100), 65535])
    (0.0, 99.0)
    """
    values = np.asarray(data).ravel()
    if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
        values = values[finite]
    if values.size == 0:
        return 0.0, 1.0
    least, most = float(values.min()), float(values.max())
    if least == most:
        return min(least, 0.0), max(most, 0.0) if least else 1.0
    low, high = _bulk(sample(values).astype(float))
    if low == high:  # A few small objects on a blank background: look at those.
        rest = values[values != low].astype(float)
        low, high = min(low, _bulk(rest)[0]), max(high, _bulk(rest)[1])
    reach = (high - low) / 2
    return least if least >= low - reach else low, most if most <= high + reach else high


def default_limits(image: Image) -> tuple[Limits, ...]:
    """For each channel: the file's own window, or else soft tissue for CT, or else what suits its values.

    The colours of an RGB picture share theirs, which keeps its hues.
    """
    if is_colour(image):
        return (contrast_limits(image.data[..., :3]),) * image.data.shape[-1]
    if image.channel_axis is None:
        if is_ct(image):
            # Converters fill a NIfTI file's window with the whole range, from air to bone. Nobody chose that.
            chosen = image.windows and (
                image.modality or not image.windows[0][0] < _AIR[1] < 1000 < image.windows[0][1]
            )
            return image.windows if chosen else (window(*CT_WINDOWS["Soft tissue"]),)
        return (_own_window(image, 0, image.data) or contrast_limits(image.data),)
    channels = enumerate(np.moveaxis(image.data, -1, 0))
    return tuple(_own_window(image, n, channel) or stretched_limits(channel) for n, channel in channels)


def window(width: float, level: float) -> Limits:
    """The limits of a radiologist's window."""
    return level - width / 2, level + width / 2


def stretched_limits(data: np.ndarray) -> Limits:
    """Limits that let the brightest pixels saturate, so that dim objects show beside debris. Noise stays dark."""
    low, high = contrast_limits(data)
    places = _places(data.size)
    values, beside = (data.flat[at].astype(float) for at in (places, places - 1))
    floor, ceiling = np.quantile(values, [_SATURATED, 1 - _SATURATED]).tolist()
    floor, noise = max(floor, low), float(np.median(abs(values - beside)))
    ceiling = min(max(ceiling, floor + _CLEAR * noise), high)
    return (floor, ceiling) if floor < ceiling else (low, high)


def is_ct(image: Image) -> bool:
    """Whether the values are Hounsfield units. Where the file names no modality, air and soft tissue give that away."""
    if image.channel_axis is not None or image.modality not in ("", "CT"):
        return False
    values = sample(image.data)
    if image.modality:
        return bool(values.min() < 0)  # A scan that was saved without its scale has no use for CT's windows.
    air, tissue = (np.mean((values > low) & (values < high)) for low, high in (_AIR, _TISSUE))
    body = np.mean(values > _AIR[1] / 2)
    cropped = image.geometry is not None and np.mean(values < _TISSUE[0] / 3) > 0.01  # It has fat, if it has no air.
    return bool((air > 0.02 or cropped) and tissue > body / 2)


def sample(data: np.ndarray) -> np.ndarray:
    """Enough of the values to judge their distribution by."""
    return data.flat[_places(data.size)]


def _places(size: int) -> np.ndarray:
    """At random, since a stride can fall in step with the channels or the columns."""
    return np.arange(size) if size <= _SAMPLE else np.random.default_rng(0).integers(size, size=_SAMPLE, dtype=np.intp)


def _own_window(image: Image, index: int, channel: np.ndarray) -> Limits | None:
    """The file's window for a channel, unless it would show next to nothing, as a camera's whole range often does."""
    if not image.windows:
        return None
    (low, high), (least, most) = image.windows[index], contrast_limits(channel)
    return (low, high) if min(high, most) - max(low, least) > (high - low) / 4 else None


def _bulk(values: np.ndarray) -> tuple[float, float]:
    low, high = inner_range(values, max(int(_TAIL * values.size), values.size >= 16)).tolist()
    return low, high
