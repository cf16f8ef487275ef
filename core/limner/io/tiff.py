"""TIFF, with ImageJ, OME and other stacks. Only the chosen time point is decoded."""

import io
import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from limner.arrays import Array, InputError
from limner.io.image import Image, Stored
from limner.io.limits import check_index, check_shape
from limner.io.orientation import upright
from limner.io.tiff_checks import require_whole
from limner.io.tiff_metadata import describe

_MIN_IS_WHITE, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 2, 3, 5, 6
_FAX, _JPEG = (2, 3, 4), (6, 7, 33007, 34892)
_ALPHA: dict[int, Literal["straight", "premultiplied"]] = {1: "premultiplied", 2: "straight"}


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
    return replace(stored, image=replace(stored.image, notices=(*stored.image.notices, notice)))


def _read(tiff: Any, data: bytes, time: int, series: int) -> Stored:
    counts = [_count(stack, "R") for stack in tiff.series]
    check_index("series", series, sum(counts))
    number, position = [(number, at) for number, count in enumerate(counts) for at in range(count)][series]
    stack = tiff.series[number]
    check_index("time", time, _count(stack, "T"))
    pixels = _decode(tiff, stack, data, {"T": time, "R": position})
    image = Image(pixels, times=_count(stack, "T"), series_count=sum(counts))
    image = upright(describe(image, tiff, number), stack.keyframe.tags.valueof(274, 1))
    return _interpret(image, tiff, stack.keyframe)


def _roles(stack: Any) -> str:
    """For each axis: T time, R separate images, Z planes, Y rows, X columns or C channels."""
    roles = ["C" if axis in "CSE" else axis if axis in "TZYX" else "R" for axis in stack.axes]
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

    outer = next((n for n in range(len(roles) + 1) if math.prod(stack.shape[n:]) == page.size), 0)
    if stack.dataoffset is not None:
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
    colours, lossy = page.photometric, page.compression in _JPEG
    if colours > _YCBCR or (colours == _YCBCR and not lossy) or page.is_dng:
        raise InputError("This TIFF holds Lab, YCbCr or raw sensor values. Save it as RGB or grey first.")
    alpha = _ALPHA.get(page.extrasamples[0]) if len(page.extrasamples) == 1 else None
    bits = page.bitspersample if isinstance(page.bitspersample, int) else None
    stored = Stored(
        replace(image, rgb=colours in (_RGB, _YCBCR)),
        "inverted" if colours == _MIN_IS_WHITE else "cmyk" if colours == _CMYK else "plain",
        alpha=alpha if image.data.shape[-1] == page.samplesperpixel else None,
        bits=bits,
        lossy=lossy,
        display_only=tiff.is_imagej,
    )
    if stored.alpha and tiff.is_shaped and image.data[..., -1].max() != stored.peak:
        return replace(
            stored, alpha=None
        )  # tifffile marks any fourth channel as alpha; true alpha is opaque somewhere.
    if colours == _PALETTE and page.colormap is not None and image.data.shape[-1] == 1:
        table = page.colormap.T
        return replace(stored, palette=(table >> 8 if table.max() > 255 else table).astype(np.uint8))
    return stored
