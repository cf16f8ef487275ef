"""From intensities to the colours of a screen, through lookup tables."""

import re
from collections.abc import Sequence

import numpy as np

from limner.arrays import Array, InputError, as_real
from limner.io.display.channels import channel_colours, default_channel
from limner.io.display.contrast import Limits, default_limits
from limner.io.image import Image

COLOUR = re.compile(r"#[0-9a-fA-F]{6}")


def composite(
    image: Image, *, limits: Sequence[Limits] | None = None, colours: Sequence[str | None] | None = None
) -> Array:
    """Draw an image as the page shows it: each channel in its own colour and contrast, added together.

    Parameters
    ----------
    image : Image
        From `read_image`, or from `max_projection`.
    limits : sequence of (low, high), optional
        For each channel, the values that show as black and as its full colour. A window of width W at level L is
        ``(L - W / 2, L + W / 2)``. By default the file's own, or a soft-tissue window for CT, or what suits the values.
    colours : sequence of str or None, optional
        For each channel, a "#rrggbb", or None to hide it. By default the file's own, or the usual ones for the names.

    Returns
    -------
    (..., 3) uint8 array
        Red, green and blue for each pixel, which `write_picture` takes for a 2-D image.

    Examples
    --------
    >>> image = Image(np.array([[[100, 0], [100, 50]]]), channel_axis=-1)
    >>> composite(image, limits=[(0, 100), (0, 50)], colours=["#00ff00", "#ff00ff"]).tolist()
    [[[0, 255, 0], [255, 255, 255]]]
    """
    data = as_real(image.data, ndims=None)
    channels = [data] if image.channel_axis is None else list(np.moveaxis(data, -1, 0))
    limits = default_limits(image) if limits is None else limits
    colours = channel_colours(image, default_channel(image)) if colours is None else colours
    if not len(channels) == len(limits) == len(colours):
        raise InputError(f"The image needs {len(channels)} of the limits and of the colours: one for each channel.")
    if wrong := [colour for colour in colours if colour and not COLOUR.fullmatch(colour)]:
        raise InputError(f'A colour is written as "#rrggbb", and {wrong[0]!r} is not.')
    packed = blend(channels, limits, colours, inverted=image.inverted)
    return np.ascontiguousarray(packed[..., None].view(np.uint8)[..., :3])


def blend(
    channels: Sequence[Array], limits: Sequence[Limits], colours: Sequence[str | None], *, inverted: bool = False
) -> Array:
    """The sum of the `channels` that have a colour, as 32-bit numbers whose bytes are red, green, blue and 0."""
    total, most = None, np.zeros(4, int)
    for channel, ends, colour in zip(channels, limits, colours, strict=True):
        if not colour:
            continue
        tint = np.array([*bytes.fromhex(colour[1:]), 0])
        ramp = ((np.arange(256)[:, None] * tint + 127) // 255).astype(np.uint8).view(np.uint32)[:, 0]
        shaded, most = shade(channel, ends, ramp[::-1] if inverted else ramp), most + tint
        if total is not None:
            if most.max() > 255:  # No byte may carry into the next.
                added = shaded.view(np.uint8)
                np.minimum(added, (~total).view(np.uint8), out=added)
            shaded += total
        total = shaded
    return np.zeros(channels[0].shape, np.uint32) if total is None else total


def shade(values: Array, limits: Limits, ramp: Array) -> Array:
    """The entry for each value in a `ramp` of 256 that runs between the `limits`."""
    width = values.dtype.itemsize
    if values.dtype.kind in "iu" and width <= 2 and values.size > 256**width:  # One table serves every possible value.
        codes = np.dtype(f"u{width}")
        table = ramp.take(levels(np.arange(256**width, dtype=codes).view(values.dtype), limits))
        return table.take(values.view(codes), mode="clip")
    return ramp.take(levels(values, limits), mode="clip")


def levels(values: Array, limits: Limits) -> Array:
    """Bytes that run from 0 to 255 between the `limits`."""
    low, high = limits
    scaled = values.astype(np.result_type(values, np.float32))
    scaled -= low
    scaled *= 255 / ((high - low) or 1)
    scaled = scaled.astype(np.float32, copy=False)
    scaled += 0.5
    bits = scaled.view(np.int32)  # Whatever is NaN or infinite lands at one end.
    np.clip(bits, 0, np.float32(255).view(np.int32), out=bits)
    return scaled.astype(np.uint8)
