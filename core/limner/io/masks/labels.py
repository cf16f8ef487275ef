"""From the samples of a mask's file to integer labels."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from limner.arrays import Array, InputError
from limner.grid.labels import as_labels
from limner.io.image import Image, Selection, Stored
from limner.io.masks.alignment import is_placed, match_voxels, require_same_size, resample
from limner.io.masks.soft_edges import WHITE, distinct, harden, is_soft, pack_colours
from limner.io.pixels.colour import resolve_colours
from limner.io.reader import read_with
from limner.io.sources import Source
from limner.steps import Steps, stepwise

_GREY = 0x010101  # Times a level, this is that grey as a packed colour.
_FLOAT_ERROR = 1e-3  # How far from a whole number a label may be after arithmetic in float32.
_HARDENED = "The mask had compression noise or soft edges; each pixel took the nearest of its main colours."


@stepwise
def read_labels(source: Source, *, like: Image | None = None, time: int = 0, series: int = 0) -> Steps[Array]:
    """Read a mask or a label image.

    Grey values and palette indices are kept, except that a mask of 0 and 255 becomes 0 and 1. Colours are numbered
    from 1 (red, then green, then blue). JPEG noise and anti-aliased edges are removed.

    Parameters
    ----------
    source, time, series
        As for `read_image`.
    like : Image, optional
        The image that the labels belong to. If both have a position in the scanner, the labels are laid on its
        grid by that. Otherwise they must have its size.

    Returns
    -------
    ndarray of int32
        ``[planes,] rows, cols``, with 0 for the background.

    See Also
    --------
    read_label_image : The same, with notices of what was changed.

    Examples
    --------
    >>> from limner.io import write_picture
    >>> read_labels(write_picture(np.array([[0, 255, 255]], np.uint8))).tolist()
    [[0, 1, 1]]
    """
    return (yield from read_label_image.steps(source, like=like, time=time, series=series)).data


@stepwise
def read_label_image(source: Source, *, like: Image | None = None, time: int = 0, series: int = 0) -> Steps[Image]:
    """Read a mask or a label image, with its spacing and notices.

    Parameters
    ----------
    source, like, time, series
        As for `read_labels`.

    Returns
    -------
    Image
        Its `data` is what `read_labels` gives, and its `notices` say what was changed. A segmentation of 3D Slicer
        gives the names and colours of its `classes`.

    Examples
    --------
    >>> from limner.io import write_map
    >>> read_label_image(write_map([[0.1, 0.9]])).notices
    ('The file holds fractions; those above one half count as the object.',)
    """
    if not isinstance(like, Image | None):
        raise InputError("like must be the Image that read_image gives, not its array.")

    def interpret(stored: Stored) -> Image:
        by_position = like is not None and is_placed(like) and is_placed(stored.image)
        if like is not None and not by_position:
            require_same_size(stored.image.data.shape[:-1], like.shape)
        labels, notices = _to_labels(stored)
        mask = stored.image.noting(*notices, data=labels, rgb=False, channel_names=(), inverted=False, windows=())
        if like is not None:
            mask = resample(mask, like) if by_position else match_voxels(mask, like, stored.source_order)
        return replace(mask, data=np.require(mask.data, np.int32, ["C", "W", "O"]))

    return (yield from read_with(interpret, source, Selection(time, series)))


def _to_labels(stored: Stored) -> tuple[Array, tuple[str, ...]]:
    if stored.palette is not None and _indices_are_labels(stored, stored.palette):
        return stored.image.data[..., 0], ()
    stored = resolve_colours(stored)
    data, peak, opaque = stored.image.data, stored.peak, None
    if stored.alpha is not None:
        data, alpha = data[..., :-1], data[..., -1]
        if alpha.min() <= alpha.max() / 2:
            opaque = alpha > alpha.max() / 2
            if stored.alpha == "premultiplied":
                data = np.minimum(data * (peak / np.where(opaque, alpha, peak))[..., None], peak).astype(data.dtype)
    if all(np.array_equal(data[..., 0], data[..., at], equal_nan=True) for at in range(1, data.shape[-1])):
        return _from_grey(data[..., 0], opaque, stored)
    if data.shape[-1] != 3:
        raise InputError(f"This file has {data.shape[-1]} channels, but a mask has one. Save the mask on its own.")
    if data.dtype != np.uint8:
        data = np.rint(np.nan_to_num(data).clip(0) * (255 / (peak if data.max() <= peak else data.max())))
    return _from_colours(pack_colours(data.astype(np.uint8, copy=False)), opaque, stored.lossy)


def _indices_are_labels(stored: Stored, palette: Array) -> bool:
    """Whether the palette indices are the labels. If an encoder chose them, only the colours have a meaning."""
    if stored.imagej:
        return True
    indices = stored.image.data[..., 0].astype(np.uint16)
    used, colours = distinct(indices), pack_colours(palette[:, :3])
    clear = (palette[:, 3:] == 0).any(axis=1)
    # An encoder chose them if the background is not index 0, if there is only black and white, or if edges are soft.
    usual = np.bincount(_frame(indices)).argmax()
    if usual != 0 and (clear[usual] or colours[usual] == 0) and not (clear[0] or colours[0] == 0):
        return False
    if sorted(colours[used].tolist()) == [0, WHITE] and not clear[used].any():
        return False
    return not (stored.image.format != "TIFF" and is_soft(colours[indices]))


def _from_grey(values: Array, opaque: Array | None, stored: Stored) -> tuple[Array, tuple[str, ...]]:
    peak, lossy = stored.peak, stored.lossy
    notices: tuple[str, ...] = ()
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), 0, values)
        slack, whole = min(stored.rounding, 0.25) + _FLOAT_ERROR, np.rint(values)
        if np.allclose(values, whole, rtol=0, atol=slack):
            values = whole
        elif values.min() >= -slack and values.max() <= 1 + slack:
            values, notices = values > 0.5, ("The file holds fractions; those above one half count as the object.",)
    labels = as_labels(values, "mask")
    if opaque is not None:
        if _black_is_drawn(labels, opaque):
            return _from_colours(_to_bytes(labels, peak) * _GREY, opaque, lossy)
        labels = np.where(opaque, labels, 0)
    # Only pictures have soft edges. A file of more than 8 bits is taken for one if its objects are mostly full white.
    if lossy or peak == 255 or (peak > 255 and 2 * np.count_nonzero(labels == peak) > np.count_nonzero(labels)):
        colours = _to_bytes(labels, peak) * _GREY
        if lossy or is_soft(colours):
            labels, peak, notices = harden(colours) & 255, 255, (_HARDENED,)
            labels[labels <= 16] = 0  # JPEG can lift a black background.
            if np.isin(labels, (0, labels.max())).all():
                return labels > 0, notices
    if 0 < np.count_nonzero(labels == peak) == np.count_nonzero(labels):
        return labels > 0, notices
    return labels, notices


def _from_colours(colours: Array, opaque: Array | None, lossy: bool) -> tuple[Array, tuple[str, ...]]:
    background = None
    if opaque is not None:  # Transparent pixels get a colour that no stroke has.
        unused = (colour for colour in (WHITE, 0x808080) if not (colours[opaque] == colour).any())
        background = next(unused, 0x404040) if _black_is_drawn(colours, opaque) else 0
        colours[~opaque] = background
    soft = lossy or is_soft(colours)
    colours = harden(colours) if soft else colours
    present = distinct(colours)
    if background is None:
        # Black or white, whichever has more of the frame; failing both, the frame's commonest colour.
        plain = (present & 0xF0F0F0 == 0) | (present & 0xF0F0F0 == 0xF0F0F0) if soft else np.isin(present, (0, WHITE))
        on_frame = np.bincount(np.searchsorted(present, _frame(colours)), minlength=len(present))
        background = present[(on_frame + plain * float(colours.size)).argmax()]
    objects = present != background
    # Ordered first by a coarse colour, so that JPEG noise does not change the numbers.
    order = np.lexsort([-present, *(-(((present >> shift & 255) + 64) // 128) for shift in (0, 8, 16))])
    label_of = np.zeros(present[-1] + 1, np.min_scalar_type(len(present)))
    label_of[present[order]] = np.cumsum(objects[order]) * objects[order]
    notice = f"Colour #{background:06x} is the background, and {objects.sum()} other colours became labels."
    return label_of[colours], (_HARDENED, notice) if soft else (notice,)


def _black_is_drawn(values: Array, opaque: Array) -> bool:
    """Whether black is a stroke on a transparent layer, rather than the background."""
    black = opaque & (values == 0)
    return bool(black.any() and (_frame(black).mean() <= 0.5 or np.array_equal(black, opaque)))


def _to_bytes(values: Array, peak: int) -> Array:
    return values.astype(np.int32) // max((peak + 1) // 256, 1)


def _frame(array: Array) -> Array:
    """The pixels of the first and last rows and columns."""
    return np.concatenate([array[..., (0, -1), :].ravel(), array[..., (0, -1)].ravel()])
