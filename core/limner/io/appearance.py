"""From stored samples to the picture: palettes, inks, inversion, transparency and missing values."""

from dataclasses import replace

import numpy as np

from limner.arrays import Array, InputError
from limner.io.image import Image, Stored


def to_picture(stored: Stored) -> Image:
    """The image as grey, RGB or plain channels, opaque and finite."""
    stored = resolve_colours(stored)
    image = stored.image
    if stored.alpha is not None:
        image = _over_white(image, stored.peak, stored.alpha == "premultiplied")
    return finish(_fill_missing(image))


def resolve_colours(stored: Stored) -> Stored:
    """`stored` in the plain model, with no palette. Alpha stays as the last sample."""
    image, data = stored.image, stored.image.data
    if stored.palette is not None:
        return _apply_palette(stored, stored.palette)
    if stored.model == "inverted":
        inverse = np.nanmax(data) + np.nanmin(data) - data if data.dtype.kind == "f" else _invert(data, stored.peak)
        if stored.alpha is not None:
            inverse[..., -1] = data[..., -1]
        notice = "The file shows its lowest value as white, so its values were inverted."
        image = replace(image, data=inverse, notices=(*image.notices, notice))
    elif stored.model == "cmyk":
        light = _invert(data[..., :4], stored.peak)
        rgb = _like(light[..., :3] * (light[..., 3:] / np.float32(stored.peak)), data)
        data = rgb if stored.alpha is None else np.concatenate([rgb, data[..., -1:]], -1)
        image = replace(image, data=data, rgb=True, notices=(*image.notices, "CMYK was converted to RGB."))
    return replace(stored, image=image, model="plain")


def finish(image: Image) -> Image:
    """`image` with contiguous, writable data in native byte order, named channels, and no axis for a lone channel."""
    count = image.data.shape[-1]
    data = image.data[..., 0] if count == 1 else image.data
    data = np.require(data, data.dtype.newbyteorder("="), ["C", "W", "A"])
    if count == 1:
        return replace(image, data=data, channel_axis=None, rgb=False, channel_names=())
    rgb, names = image.rgb and count == 3, image.channel_names
    if len(names) != count or len(set(names) - {""}) != count:
        names = ("red", "green", "blue") if rgb else tuple(f"channel {number + 1}" for number in range(count))
    return replace(image, data=data, channel_axis=-1, rgb=rgb, channel_names=names)


def _apply_palette(stored: Stored, palette: Array) -> Stored:
    image = stored.image
    if stored.display_only and np.abs(np.diff(palette.astype(int), axis=0)).mean() < 8:
        return replace(stored, palette=None)  # A smooth look-up table, such as Green or Fire, only tints intensities.
    indices = image.data[..., 0].astype(np.uint8) if image.data.dtype == bool else image.data[..., 0]
    used = palette[np.flatnonzero(np.bincount(indices.ravel()))]
    grey, clear = (used[:, :3] == used[:, :1]).all(), (used[:, 3:] < 255).any()
    columns = [0] * bool(grey) or [0, 1, 2]
    data = palette[:, columns + [3] * bool(clear)].take(indices, axis=0)
    return Stored(replace(image, data=data, rgb=not grey), alpha="straight" if clear else None)


def _invert(data: Array, peak: int) -> Array:
    return ~data if data.dtype.kind in "bi" else peak - data


def _like(values: Array, original: Array) -> Array:
    return (values if original.dtype.kind == "f" else np.rint(values)).astype(original.dtype)


def _over_white(image: Image, peak: int, premultiplied: bool) -> Image:
    colour, alpha = image.data[..., :-1], image.data[..., -1]
    clear = alpha < peak
    if not clear.any():
        return replace(image, data=colour)
    colour, opacity = colour.copy(), alpha[clear][:, None] / np.float32(peak)
    blend = colour[clear] * (1 if premultiplied else opacity) + peak * (1 - opacity)
    colour[clear] = _like(blend if colour.dtype.kind == "f" else np.minimum(blend, peak), colour)
    return replace(image, data=colour, notices=(*image.notices, "Transparent parts were laid over white."))


def _fill_missing(image: Image) -> Image:
    if image.data.dtype.kind != "f" or (finite := np.isfinite(image.data)).all():
        return image
    if not finite.any():
        raise InputError("Every value in the image is NaN or infinite.")
    values, missing = image.data[finite], np.logical_not(finite.all(-1))
    data = np.nan_to_num(image.data, nan=values.min(), neginf=values.min(), posinf=values.max())
    notice = f"{np.count_nonzero(missing):,} pixels are NaN or infinite. They are masked, and filled in for display."
    return replace(image, data=data, missing=missing, notices=(*image.notices, notice))
