"""Masks, seeds and label images, however they were saved."""

from dataclasses import replace

import numpy as np

from limner.arrays import Array, InputError, describe_shape
from limner.grid.labels import as_labels, compact
from limner.io.appearance import resolve_colours
from limner.io.geometry import reorient
from limner.io.image import Image, Stored
from limner.io.reader import explained, read_stored
from limner.io.soft_masks import WHITE, harden, is_soft, pack_colours
from limner.io.sources import Source
from limner.steps import Steps, stepwise

_GREY = 0x010101
_HARDENED = "The mask had compression noise or soft edges; each pixel took the nearest of its main colours."


@stepwise
def read_labels(source: Source, *, like: Image | None = None, time: int = 0, series: int = 0) -> Steps[Array]:
    """Read a mask or label image as int32, with 0 for the background.

    Grey values and palette indices are kept, except that a mask of 0 and 255 becomes 0 and 1. Colours are numbered
    from 1 (red, then green, then blue). JPEG noise and anti-aliased edges are removed.

    Parameters
    ----------
    source, time, series
        As for `read_image`.
    like : Image, optional
        The image that the labels belong to. A volume is turned to match it, and another size is refused.
    """
    return (yield from read_label_image.steps(source, like=like, time=time, series=series)).data


@stepwise
def read_label_image(source: Source, *, like: Image | None = None, time: int = 0, series: int = 0) -> Steps[Image]:
    """`read_labels` as an `Image`, with the file's spacing and notices of what was changed."""
    stored = yield from read_stored(source, time, series)
    with explained(stored.image.format):
        labels, notices = _to_labels(stored)
    image = replace(stored.image, data=labels, rgb=False, channel_names=(), notices=stored.image.notices + notices)
    if like is not None:
        image = reorient(image, like)
        if image.shape != like.shape:
            turned = " Its rows and columns seem to be swapped." if image.shape[::-1] == like.shape else ""
            raise InputError(
                f"The image is {describe_shape(like.shape)} but this mask is {describe_shape(image.shape)}; "
                f"they must be the same size.{turned}"
            )
    return replace(image, data=np.array(image.data, np.int32, order="C"))


def _to_labels(stored: Stored) -> tuple[Array, tuple[str, ...]]:
    if stored.palette is not None and _indices_are_labels(stored, stored.palette):
        return stored.image.data[..., 0], ()
    if stored.model == "inverted" and stored.display_only:  # ImageJ's binary images show their objects, 255, as black.
        stored = replace(stored, model="plain")
    stored = resolve_colours(stored)
    data, peak, opaque = stored.image.data, stored.peak, None
    if stored.alpha is not None:
        data, alpha = data[..., :-1], data[..., -1]
        if alpha.min() <= alpha.max() / 2:
            opaque = alpha > alpha.max() / 2
            if stored.alpha == "premultiplied":
                data = np.minimum(data * (peak / np.where(opaque, alpha, peak))[..., None], peak).astype(data.dtype)
    if all(np.array_equal(data[..., 0], data[..., at], equal_nan=True) for at in range(1, data.shape[-1])):
        return _from_grey(data[..., 0], opaque, peak, stored.lossy)
    if data.shape[-1] != 3:
        raise InputError(f"This file has {data.shape[-1]} channels, but a mask has one. Save the mask on its own.")
    if data.dtype != np.uint8:
        data = np.rint(np.nan_to_num(data).clip(0) * (255 / (peak if data.max() <= peak else data.max())))
    return _from_colours(pack_colours(data.astype(np.uint8, copy=False)), opaque, stored.lossy)


def _indices_are_labels(stored: Stored, palette: Array) -> bool:
    """False where an encoder chose the palette: then the indices say nothing that the colours do not."""
    if stored.display_only:
        return True
    indices = stored.image.data[..., 0].astype(np.intp)
    used, colours = np.flatnonzero(np.bincount(indices.ravel())), pack_colours(palette[:, :3])
    clear = (palette[:, 3:] == 0).any(axis=1)
    usual = np.bincount(_frame(indices)).argmax()
    if usual != 0 and (clear[usual] or colours[usual] == 0) and not (clear[0] or colours[0] == 0):
        return False
    if sorted(colours[used].tolist()) == [0, WHITE] and not clear[used].any():
        return False
    return not (stored.image.format != "TIFF" and is_soft(colours.take(indices)))


def _from_grey(values: Array, opaque: Array | None, peak: int, lossy: bool) -> tuple[Array, tuple[str, ...]]:
    notices: tuple[str, ...] = ()
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), 0, values)
        if (values != np.rint(values)).any() and values.min() >= 0 and values.max() <= 1:
            values, notices = values > 0.5, ("The file holds fractions; those above one half count as the object.",)
    labels = as_labels(values, "mask")
    if opaque is not None:
        if _black_is_drawn(labels, opaque):
            return _from_colours(_to_bytes(labels, peak) * _GREY, opaque, lossy)
        labels = np.where(opaque, labels, 0)
    if lossy or peak == 255 or (peak > 255 and 2 * np.count_nonzero(labels == peak) > np.count_nonzero(labels)):
        colours = _to_bytes(labels, peak) * _GREY
        if lossy or is_soft(colours):
            labels, peak, notices = harden(colours) & 255, 255, (_HARDENED,)
            labels[labels <= 16] = 0  # JPEG can lift a black background.
            if np.isin(labels, (0, labels.max())).all():
                return labels > 0, notices
    if labels.max() == peak and np.isin(labels, (0, peak)).all():
        return labels > 0, notices
    return labels, notices


def _from_colours(colours: Array, opaque: Array | None, lossy: bool) -> tuple[Array, tuple[str, ...]]:
    background = None
    if opaque is not None:
        unused = (colour for colour in (WHITE, 0x808080) if not (colours[opaque] == colour).any())
        background = next(unused, 0x404040) if _black_is_drawn(colours, opaque) else 0
        colours = np.where(opaque, colours, background)
    soft = lossy or is_soft(colours)
    colours = harden(colours) if soft else colours
    present, numbers = compact(colours.ravel())
    numbers = numbers.reshape(colours.shape)
    if background is None:
        # Black or white, whichever has more of the frame; failing both, the frame's commonest colour.
        plain = (present & 0xF0F0F0 == 0) | (present & 0xF0F0F0 == 0xF0F0F0) if soft else np.isin(present, (0, WHITE))
        share = np.bincount(_frame(numbers), minlength=len(present)) + plain * float(colours.size)
        background = present[share.argmax()]
    objects = present != background
    # Ordered first by a coarse colour, so that JPEG noise does not change the numbers.
    order = np.lexsort([-present, *(-(((present >> shift & 255) + 64) // 128) for shift in (0, 8, 16))])
    renumbered = np.zeros(len(present), np.int32)
    renumbered[order] = np.cumsum(objects[order]) * objects[order]
    notice = f"Colour #{background:06x} is the background, and {objects.sum()} other colours became labels."
    return renumbered.take(numbers), (_HARDENED, notice) if soft else (notice,)


def _black_is_drawn(values: Array, opaque: Array) -> bool:
    """Whether black is a stroke on a transparent layer, rather than the background."""
    black = opaque & (values == 0)
    return bool(black.any() and (_frame(black).mean() <= 0.5 or np.array_equal(black, opaque)))


def _to_bytes(values: Array, peak: int) -> Array:
    return values.astype(np.int32) // max((peak + 1) // 256, 1)


def _frame(array: Array) -> Array:
    return np.concatenate([array[..., (0, -1), :].ravel(), array[..., (0, -1)].ravel()])
