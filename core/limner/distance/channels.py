"""Which of an image's channels the objects are found in."""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_image, require_float32_span
from limner.io import Image, default_channel
from limner.options import require_choice

ALL = "all"


def as_intensities(image: ArrayLike, channel_axis: int | None, channel: int | str | None) -> Array:
    """The `channel` of `image`, or `ALL` but alpha, as float32 with the channels first. None chooses as the page does.

    A large offset is taken off, to keep the precision.
    """
    channels = as_image(image, channel_axis)
    require_choice(channel, (None, ALL, *(() if channel_axis is None else range(len(channels)))), "channel")
    if channel is None and len(channels) > 1:
        channel = _nuclear_stain(channels)
    if channel not in (None, ALL):
        channels = channels[int(channel)][None]
    low, high = float(channels.min()), float(channels.max())
    require_float32_span(span := high - low)
    if not -span < low < 100 * span:
        channels = channels - np.float64(low)
    return np.ascontiguousarray(channels, np.float32)


def _nuclear_stain(channels: Array) -> int | None:
    """`default_channel` of an array, which unlike a file does not say whether three channels are RGB."""
    data = np.moveaxis(channels if channels.ndim == 3 else channels[:, channels.shape[1] // 2], 0, -1)
    if data.dtype.kind in "iu" and data.itemsize > 1:  # A camera's offset would hide that the background is dark.
        data = data - np.array([plane.min() for plane in np.moveaxis(data, -1, 0)], np.float32)
    return default_channel(Image(data, channel_axis=-1, rgb=len(channels) == 3))
