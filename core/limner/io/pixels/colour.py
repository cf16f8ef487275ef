"""From stored samples to an image's values: look-up tables, palettes, inks, transparency and missing values."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from limner.arrays import Array, InputError
from limner.io.image import Image, Stored

_BLOCK = 2**18  # Pixels converted at a time, so that the float copies stay small.
_RAMP_SHARE = 0.75  # Of a look-up table's entries. The rest may mark annotations or saturation in other colours.
_SMOOTH = 8  # The most that the entries of a table such as Fire differ from the next, on average.


def to_image(stored: Stored) -> Image:
    """The image as grey, RGB or plain channels, opaque and finite."""
    stored = resolve_colours(stored)
    image, last = stored.image, stored.image.data[..., -1]
    # Programs that save arrays mark any fourth sample as alpha. True alpha is opaque in most places where it is not 0.
    if stored.alpha == "doubtful" and 2 * np.count_nonzero(last == stored.peak) <= np.count_nonzero(last):
        image = image.noting("The last channel is marked as transparency, but is seldom opaque, so it was kept.")
    elif stored.alpha:
        image = _over_white(stored)
    if image.inverted:
        image = image.noting("The file shows low values as white. Methods and measurements use the values themselves.")
    return _finish(_fill_missing(image))


def hex_colour(red: int, green: int, blue: int) -> str:
    """A channel's colour as "#rrggbb", or "" for black, which files give where none was chosen."""
    return f"#{red:02x}{green:02x}{blue:02x}" if red or green or blue else ""


def without_look_up_table(stored: Stored) -> Stored:
    """`stored` without its palette, if that only tints or inverts intensities for display."""
    if stored.palette is None or len(stored.palette) < 256 or (stored.palette[:, 3:] < 255).any():
        return stored
    table = stored.palette[:, :3].astype(int)
    smooth = stored.imagej and np.abs(np.diff(table, axis=0)).mean() < _SMOOTH
    if not (smooth or _is_ramp(table) or _is_ramp(255 - table) or _is_ramp(table[::-1])):
        return stored
    lower, upper = np.array_split(table, 2)
    falls = bool((lower.mean(0) >= upper.mean(0)).all())
    tint = (hex_colour(*255 * (upper.mean(0) > 128)),) if _is_ramp(table) else ()
    return replace(stored, image=replace(stored.image, inverted=falls, channel_colours=tint), palette=None)


def resolve_colours(stored: Stored) -> Stored:
    """`stored` with its palette applied and its inks turned into RGB. Alpha stays as the last sample."""
    image, peak = stored.image, stored.peak
    if stored.palette is not None:
        indices = image.data.view(np.uint8) if image.data.dtype == bool else image.data
        used = np.zeros(len(stored.palette), bool)
        used[indices] = True
        colours = stored.palette[used]
        grey, clear = (colours[:, :3] == colours[:, :1]).all(), (colours[:, 3:] < 255).any()
        table = stored.palette[:, ([0] if grey else [0, 1, 2]) + ([3] if clear else [])]
        data = _convert(indices, lambda block: table.take(block[:, 0], axis=0))
        notice = "The file's palette was applied, so values are colours." if stored.imagej else ""
        return Stored(image.noting(notice, data=data, rgb=not grey, windows=()), alpha="straight" if clear else None)
    if not stored.cmyk:
        return stored

    def to_rgb(inks: Array) -> Array:
        light = peak - inks[:, :4].astype(np.float32)
        rgb = _like(light[:, :3] * (light[:, 3:] / peak), inks)
        return np.hstack([rgb, inks[:, -1:]]) if stored.alpha else rgb

    image = image.noting("CMYK was converted to RGB.", data=_convert(image.data, to_rgb), rgb=True)
    return replace(stored, image=image, cmyk=False)


def _is_ramp(table: Array) -> bool:
    """Whether `table` rises evenly from black to white, or to a primary or secondary colour."""
    rising = (abs(table - np.linspace(0, 255, len(table))[:, None]) <= 1).mean(0) >= _RAMP_SHARE
    return bool(rising.any() and (rising | ((table == 0).mean(0) >= _RAMP_SHARE)).all())


def _over_white(stored: Stored) -> Image:
    image, peak = stored.image, stored.peak
    if image.data[..., -1].min() >= peak:
        return replace(image, data=image.data[..., :-1])

    def blend(pixels: Array) -> Array:
        opacity = pixels[:, -1:] / np.float32(peak)
        colours = pixels[:, :-1] * (1 if stored.alpha == "premultiplied" else opacity)
        colours = colours + (0 if image.inverted else peak) * (1 - opacity)
        return _like(colours if pixels.dtype.kind == "f" else np.minimum(colours, peak), pixels)

    return image.noting("Transparent parts were laid over white.", data=_convert(image.data, blend))


def _convert(data: Array, function: Callable[[Array], Array]) -> Array:
    """Apply `function`, from ``pixels × samples`` to ``pixels × other samples``, to `data` a block at a time."""
    pixels = data.reshape(-1, data.shape[-1])
    first = function(pixels[:1])
    result = np.empty((len(pixels), first.shape[1]), first.dtype)
    for start in range(0, len(pixels), _BLOCK):
        result[start : start + _BLOCK] = function(pixels[start : start + _BLOCK])
    return result.reshape(*data.shape[:-1], -1)


def _like(values: Array, original: Array) -> Array:
    return (values if original.dtype.kind == "f" else np.rint(values)).astype(original.dtype)


def _fill_missing(image: Image) -> Image:
    if image.data.dtype.kind != "f" or (finite := np.isfinite(image.data)).all():
        return image
    if not finite.any():
        raise InputError("Every value in the image is NaN or infinite.")
    low, high = image.data.min(where=finite, initial=np.inf), image.data.max(where=finite, initial=-np.inf)
    data, missing = _convert(image.data, lambda block: np.fmin(np.fmax(block, low), high)), ~finite.all(-1)
    notice = f"{np.count_nonzero(missing):,} pixels are NaN or infinite. They are masked, and filled in for display."
    return image.noting(notice, data=data, missing=missing)


def _finish(image: Image) -> Image:
    """`image` with contiguous, writable data in native byte order, named channels, and no axis for a lone channel."""
    count = image.data.shape[-1]
    data = image.data[..., 0] if count == 1 else image.data
    data = np.require(data, data.dtype.newbyteorder("="), ["C", "W", "A"])
    windows = tuple((float(low), float(high)) for low, high in image.windows if -np.inf < low < high < np.inf)
    colours = image.channel_colours if len(image.channel_colours) == count and not image.rgb else ()
    image = replace(
        image, windows=windows if len(windows) == count else (), channel_colours=colours if all(colours) else ()
    )
    if count == 1:
        return replace(image, data=data, channel_axis=None, rgb=False, channel_names=())
    rgb, names = image.rgb and count == 3, image.channel_names
    if len(names) != count or len(set(names) - {""}) != count:
        names = ("red", "green", "blue") if rgb else tuple(f"channel {number + 1}" for number in range(count))
    return replace(image, data=data, channel_axis=-1, rgb=rgb, channel_names=names)
