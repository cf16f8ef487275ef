"""The pixels of a TIFF file: single images, stacks and pyramids. Only the chosen part is decoded."""

import io
import itertools
import math
from dataclasses import replace
from functools import partial
from typing import Any
from xml.etree import ElementTree

import numpy as np

from limner.arrays import Array, InputError
from limner.io.formats.axes import Axes, locate
from limner.io.formats.pyramids import Cut, choose_cut, paste
from limner.io.formats.tiff.calibration import calibrate, with_imagej_values
from limner.io.formats.tiff.truncation import require_whole
from limner.io.image import Image, Selection, Stored
from limner.io.limits import check_shape
from limner.io.pixels.orientation import upright

SOURCE_ORDER = "sourceorder"  # A key in the ImageJ description of exports that have their scan's voxel order.

_MIN_IS_WHITE, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 2, 3, 5, 6
_FAX, _JPEG = (2, 3, 4), (6, 7, 33007, 34892)
_ALPHA: dict[tuple[int, ...], Any] = {(1,): "premultiplied", (2,): "doubtful"}  # By the ExtraSamples tag.
_TAKEN_AS = {"Z": "planes", "T": "time points", "R": "series"}
_ORIENTATION = 274


def read_tiff(data: bytes, selection: Selection) -> Stored:
    import tifffile

    # _multifile stops tifffile from opening the other files that OME metadata names.
    opened = partial(tifffile.TiffFile, _multifile=False)
    with opened(io.BytesIO(data)) as tiff:
        own = _own_images(tiff.ome_metadata)
    with opened(io.BytesIO(data), omexml=own) as tiff:
        require_whole(tiff, data)
        if not (tiff.is_ome and any(page is None for stack in tiff.series for page in stack)):
            return _read(tiff, data, selection)
    with opened(io.BytesIO(data), is_ome=False, is_mmstack=False, is_imagej=False) as tiff:
        stored = _read(tiff, data, selection)
    notice = "The file is one part of a larger OME data set; its own pages were read as planes."
    return replace(stored, image=stored.image.noting(notice))


def _own_images(ome: str | None) -> str | None:
    """The `ome` metadata without the images that lie wholly in other files of its set. None if there are none."""
    try:
        root = ElementTree.fromstring(ome or "")
    except ElementTree.ParseError:
        return None
    files = {image: {uuid.text for uuid in image.iterfind(".//{*}UUID")} for image in root.iterfind("{*}Image")}
    others = [image for image, uuids in files.items() if uuids and root.get("UUID") not in uuids]
    for image in others:
        root.remove(image)
    return ElementTree.tostring(root, "unicode") if 0 < len(others) < len(files) else None


def _read(tiff: Any, data: bytes, selection: Selection) -> Stored:
    number, series, count = locate(selection.series, [_axes(stack) for stack in tiff.series])
    stack = tiff.series[number]
    levels, orientation = [_axes(level) for level in stack.levels], stack.keyframe.tags.valueof(_ORIENTATION, 1)
    if selection.region is not None and orientation != 1:
        raise NotImplementedError("an orientation, with which it cannot be read in parts")
    cut = choose_cut(levels, stack.dtype.itemsize, selection)
    level = stack.levels[cut.level]
    image = replace(_decode(tiff, level, data, cut, selection.time, series), series_count=count)
    axes = zip(stack.axes, levels[0].roles, stack.shape, strict=True)
    if taken := [f"{length} {_TAKEN_AS[role]}" for axis, role, length in axes if axis in "IQ" and length > 1]:
        image = image.noting(f"The file does not say what its pages are, so they are taken as {' of '.join(taken)}.")
    image = upright(cut.describe(calibrate(image, tiff, number), levels, selection), orientation)
    return with_imagej_values(_interpret(image, tiff, level.keyframe), tiff.imagej_metadata or {})


def _axes(stack: Any) -> Axes:
    roles = ["C" if axis in "CSE" else axis if axis in "TZYX" else "R" for axis in stack.axes]
    # Axes that the file does not name are planes first, then time points, from the innermost outwards.
    unnamed = [at for at, axis in enumerate(stack.axes) if axis in "IQ"]
    for role in "ZT":
        if unnamed and role not in roles:
            roles[unnamed.pop()] = role
    return Axes("".join(roles), stack.shape)


def _decode(tiff: Any, stack: Any, data: bytes, cut: Cut, time: int, series: int) -> Image:
    page = stack.keyframe
    if page.dtype is None:
        raise NotImplementedError("complex or unusual samples")
    index = cut.axes.index(time, series, page.dtype)
    if stack.dataoffset is not None:  # Uncompressed and in one piece.
        if stack.dataoffset + stack.nbytes > len(data):
            raise EOFError
        whole = np.frombuffer(data, page.dtype.newbyteorder(tiff.byteorder), stack.size, stack.dataoffset)
        window = tuple({"Y": cut.rows, "X": cut.cols}.get(role, slice(None)) for role in cut.axes.roles)
        return cut.axes.image(whole.reshape(stack.shape)[window][index])
    # The first `outer` axes run over pages, and the rest lie within a page.
    outer = next((n for n in range(stack.ndim + 1) if math.prod(stack.shape[n:]) == page.size), 0)
    decode = _decode_page if tuple(cut.axes.lengths) == stack.shape else partial(_decode_tiles, cut)
    return cut.axes.gather(outer, lambda at: decode(_whole(stack[at], data), data), page.dtype, time, series)


def _whole(page: Any, data: bytes) -> Any:
    if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) > len(data):
        raise EOFError
    return page


def _decode_page(page: Any, data: bytes) -> Array:
    import imagecodecs

    if page.keyframe.compression in _FAX:  # The decoder that tifffile uses leaves parts of some pages blank.
        return imagecodecs.tiff_decode(data, index=page.index)
    return page.asarray()


def _decode_tiles(cut: Cut, page: Any, data: bytes) -> Array:
    """The part of `page` within `cut`, from only the tiles or strips that touch it."""
    key, rows, cols = page.keyframe, cut.rows, cut.cols
    planes, depth, height, width, samples = key.shaped
    tile = (key.tiledepth, key.tilelength, key.tilewidth) if key.is_tiled else (1, key.rowsperstrip, width)
    check_shape((height, width) if key.compression in _FAX else tile, samples * key.dtype.itemsize)
    if key.compression in _FAX:
        return _decode_page(page, data).reshape(key.shaped)[:, :, rows, cols]
    deep, down, across = (-(-length // step) for length, step in zip((depth, height, width), tile, strict=True))
    touched = (range(part.start // n, -(-part.stop // n)) for part, n in zip((rows, cols), tile[1:], strict=True))
    canvas = np.zeros((planes, depth, rows.stop - rows.start, cols.stop - cols.start, samples), key.dtype)
    for layer, row, col in itertools.product(range(planes * deep), *touched):
        at = (layer * down + row) * across + col
        start, size = page.dataoffsets[at], page.databytecounts[at]
        if start and size:
            options = {"jpegtables": page.jpegtables, "jpegheader": key.jpegheader}
            pixels, (plane, front, top, left, _), _ = key.decode(data[start : start + size], at, **options)
            paste(canvas[plane], pixels, (front, top - rows.start, left - cols.start, 0))
    return canvas


def _interpret(image: Image, tiff: Any, page: Any) -> Stored:
    """Say what the samples of `image` stand for, from the tags of its `page`."""
    colours, lossy, samples = page.photometric, page.compression in _JPEG, image.data.shape[-1]
    if colours > _YCBCR or (colours == _YCBCR and not lossy) or page.is_dng:
        raise InputError("This TIFF holds Lab, YCbCr or raw sensor values. Save it as RGB or grey first.")
    image = replace(image, rgb=colours in (_RGB, _YCBCR), inverted=colours == _MIN_IS_WHITE)
    if image.inverted and image.data.dtype == bool:  # One bit holds a colour, not a measurement: true is white.
        image = replace(image, data=~image.data, inverted=False)
    palette = page.colormap.T if colours == _PALETTE and page.colormap is not None and samples == 1 else None
    return Stored(
        image,
        cmyk=colours == _CMYK,
        palette=None if palette is None else (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8),
        alpha=_ALPHA.get(tuple(page.extrasamples)) if samples == page.samplesperpixel else None,
        bits=page.bitspersample if isinstance(page.bitspersample, int) else None,
        lossy=lossy,
        imagej=tiff.is_imagej,
        source_order=SOURCE_ORDER in (tiff.imagej_metadata or {}),
    )
