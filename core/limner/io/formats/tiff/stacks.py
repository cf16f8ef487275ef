"""The pixels of a TIFF file: single images, stacks and pyramids. Only the chosen time point is decoded."""

import io
import math
from dataclasses import replace
from typing import Any

import numpy as np

from limner.arrays import Array, InputError, describe_shape
from limner.io.formats.tiff.calibration import calibrate, with_imagej_values
from limner.io.formats.tiff.truncation import require_whole
from limner.io.image import Image, Stored
from limner.io.limits import check_index, check_shape, fits
from limner.io.pixels.orientation import upright

SOURCE_ORDER = "sourceorder"  # A key in the ImageJ description of exports that have their scan's voxel order.

_MIN_IS_WHITE, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 2, 3, 5, 6
_FAX, _JPEG = (2, 3, 4), (6, 7, 33007, 34892)
_ALPHA: dict[tuple[int, ...], Any] = {(1,): "premultiplied", (2,): "doubtful"}  # By the ExtraSamples tag.
_ORIENTATION = 274


def read_tiff(data: bytes, time: int, series: int) -> Stored:
    import tifffile

    # _multifile stops tifffile from opening the other files that OME metadata names.
    with tifffile.TiffFile(io.BytesIO(data), _multifile=False) as tiff:
        require_whole(tiff, data)
        if not (tiff.is_ome and any(page is None for stack in tiff.series for page in stack)):
            return _read(tiff, data, time, series)
    with tifffile.TiffFile(io.BytesIO(data), is_ome=False, is_mmstack=False, is_imagej=False) as tiff:
        stored = _read(tiff, data, time, series)
    notice = "The file is one part of a larger OME data set; its own pages were read as planes."
    return replace(stored, image=stored.image.noting(notice))


def _read(tiff: Any, data: bytes, time: int, series: int) -> Stored:
    counts = [_count(stack, "R") for stack in tiff.series]
    check_index("series", series, sum(counts))
    number, position = [(number, at) for number, count in enumerate(counts) for at in range(count)][series]
    stack = tiff.series[number]
    check_index("time", time, _count(stack, "T"))
    level = next((level for level in stack.levels if _fits(level)), stack.levels[-1])
    pixels = _decode(tiff, level, data, {"T": time, "R": position})
    image = calibrate(Image(pixels, times=_count(stack, "T"), series_count=sum(counts)), tiff, number)
    if level is not stack:
        full, reduced = (np.array([_count(one, role) for role in "ZYX"])[4 - pixels.ndim :] for one in (stack, level))
        notice = f"At {describe_shape([*full])} pixels the image is too large; the largest level that fits was read."
        image = image.noting(notice, spacing=image.spacing and tuple((full / reduced * image.spacing).tolist()))
    image = upright(image, stack.keyframe.tags.valueof(_ORIENTATION, 1))
    return with_imagej_values(_interpret(image, tiff, level.keyframe), tiff.imagej_metadata or {})


def _fits(level: Any) -> bool:
    """Whether one time point of a `level` of a pyramid is within the limits."""
    pixels = math.prod(_count(level, role) for role in "ZYX")
    return fits(pixels, pixels * _count(level, "C") * level.dtype.itemsize)


def _roles(stack: Any) -> str:
    """For each axis: T time, R separate images, Z planes, Y rows, X columns or C channels."""
    roles = ["C" if axis in "CSE" else axis if axis in "TZYX" else "R" for axis in stack.axes]
    # Axes that the file does not name are planes first, then time points, from the innermost outwards.
    unnamed = [at for at, axis in enumerate(stack.axes) if axis in "IQ"]
    for role in "ZT":
        if unnamed and role not in roles:
            roles[unnamed.pop()] = role
    return "".join(roles)


def _count(stack: Any, role: str) -> int:
    return math.prod(length for length, own in zip(stack.shape, _roles(stack), strict=True) if own == role)


def _decode(tiff: Any, stack: Any, data: bytes, choice: dict[str, int]) -> Array:
    """``[planes,] rows, cols, samples`` at the chosen index along the T and R axes."""
    roles, page = _roles(stack), stack.keyframe
    *shape, samples = (_count(stack, role) for role in "ZYXC")
    shape = shape[shape[0] == 1 :]
    if page.dtype is None or page.dtype.kind not in "biuf":
        raise NotImplementedError("complex or unusual samples")
    check_shape(shape, samples * page.dtype.itemsize)
    index: list[Any] = [slice(None)] * len(roles)
    for role, flat in choice.items():
        axes = [at for at, own in enumerate(roles) if own == role]
        for at in reversed(axes):
            flat, index[at] = divmod(flat, stack.shape[at])

    # The first `outer` axes run over pages, and the rest lie within a page.
    outer = next((n for n in range(len(roles) + 1) if math.prod(stack.shape[n:]) == page.size), 0)
    if stack.dataoffset is not None:  # Uncompressed and in one piece.
        if stack.dataoffset + stack.nbytes > len(data):
            raise EOFError
        whole = np.frombuffer(data, page.dtype.newbyteorder(tiff.byteorder), stack.size, stack.dataoffset)
        pixels = whole.reshape(stack.shape)[tuple(index)]
    else:
        numbers = np.arange(len(stack)).reshape(stack.shape[:outer])[tuple(index[:outer])]
        pixels = np.empty((numbers.size, *stack.shape[outer:]), page.dtype)
        for plane, number in zip(pixels, numbers.ravel().tolist(), strict=True):
            plane[...] = _decode_page(stack[number], data).reshape(plane.shape)
        pixels = pixels.reshape(*numbers.shape, *stack.shape[outer:])[(..., *index[outer:])]
    kept = [role for role in roles if role not in choice]
    return pixels.transpose(sorted(range(len(kept)), key=lambda at: "ZYXC".index(kept[at]))).reshape(*shape, samples)


def _decode_page(page: Any, data: bytes) -> Array:
    import imagecodecs

    if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) > len(data):
        raise EOFError
    if page.keyframe.compression in _FAX:  # The decoder that tifffile uses leaves parts of some pages blank.
        return imagecodecs.tiff_decode(data, index=page.index)
    return page.asarray()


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
