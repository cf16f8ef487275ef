"""The one way in for every image file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from limner.arrays import InputError, describe_shape
from limner.io.formats.dicom.series import read_dicom
from limner.io.formats.nifti import read_nifti
from limner.io.formats.npy import read_npy
from limner.io.formats.pictures import read_bmp, read_jpeg, read_png, read_webp
from limner.io.formats.tiff.stacks import read_tiff
from limner.io.image import NO_PLANE_SPACING, Image, Stored
from limner.io.limits import check_index, check_shape
from limner.io.pixels.colour import resolve_colours, to_image, without_look_up_table
from limner.io.sources import File, Source, explained, gather
from limner.steps import Progress, Steps, stepwise

_SINGLE_IMAGES = {"PNG": read_png, "JPEG": read_jpeg, "WebP": read_webp, "BMP": read_bmp, "NumPy": read_npy}


@stepwise
def read_image(source: Source, *, time: int = 0, series: int = 0, unjoined: bool = False) -> Steps[Image]:
    """Read a PNG, JPEG, WebP, BMP, TIFF, NIfTI, DICOM or ``.npy`` image. The content decides the format.

    Parameters
    ----------
    source : path, bytes, or a sequence of them
        Several files, or a folder, make one volume. DICOM slices are ordered by position. Other images are stacked
        in the order given, which for a folder is that of their names.
    time, series : int
        Which time point, and which of several separate images, counted from 0. The result says how many there are.
    unjoined : bool
        Whether to give a DICOM mosaic, or the tiles of a slide, as they are stored. Otherwise they are refused.

    Returns
    -------
    Image
        The values in `data`, with their `spacing` and `unit`. Its `notices` say what was assumed or not understood.

    Raises
    ------
    InputError
        If a file is damaged, too large or of another format. The message names the file and the cause.

    Examples
    --------
    >>> from limner.io import write_map
    >>> image = read_image(write_map([[1, 2, 3], [4, 5, 6]], spacing=0.5, unit="µm"))  # Bytes, or a path.
    >>> image.data.shape, image.spacing, image.unit
    ((2, 3), (0.5, 0.5), 'µm')
    """
    return (yield from read_with(to_image, source, time, series, unjoined))


def read_with(
    interpret: Callable[[Stored], Image], source: Source, time: int, series: int, unjoined: bool = False
) -> Steps[Image]:
    """Decode `source`, and `interpret` its samples as an image or as labels."""
    with explained("image"):
        name, files, skipped = gather(source)
    yield Progress("Reading", 0.0)
    with explained(name, files[0] if len(files) == 1 else None):
        if name == "DICOM":
            stored = yield from read_dicom(files, time, series, unjoined)
        elif len(files) == 1:
            stored = _read_one(name, files[0].read(), time, series)
        else:
            stored = yield from _read_stack(name, files, time, series)
        times, series_count = stored.image.times, stored.image.series_count
        check_index("time", time, times)
        check_index("series", series, series_count)
        notices = (
            f"This is time point {time}, of 0 to {times - 1}." if times > 1 else "",
            f"This is series {series}, of 0 to {series_count - 1}." if series_count > 1 else "",
            f"{skipped} of the files were left out, since they are not {name} images." if skipped else "",
        )
        return interpret(replace(stored, image=stored.image.noting(*notices, format=name, time=time, series=series)))


def _read_one(name: str, data: bytes, time: int, series: int) -> Stored:
    if name == "NIfTI":
        return read_nifti(data, time)
    return without_look_up_table(read_tiff(data, time, series) if name == "TIFF" else _SINGLE_IMAGES[name](data))


def _read_stack(name: str, files: list[File], time: int, series: int) -> Steps[Stored]:
    """One volume from files that hold a plane each."""
    slices: list[Stored] = []
    for file in files:
        with explained(name, file):
            slices.append(_read_one(name, file.read(), time, series))
            first, last = slices[0].image.data, slices[-1].image.data
            if last.ndim > 3:
                raise InputError("This file is a volume itself, so it cannot be stacked. Open the files singly.")
            if (last.shape, last.dtype) != (first.shape, first.dtype):
                sizes = " and ".join(f"{describe_shape(one.shape)} {one.dtype}" for one in (last, first))
                raise InputError(f"This file and the first differ ({sizes}), so they are not one stack.")
        check_shape((len(files), *first.shape[:2]), first[0, 0].nbytes)
        yield Progress("Reading", len(slices) / len(files))
    if len({(one.cmyk, None if one.palette is None else one.palette.tobytes()) for one in slices}) > 1:
        slices = [resolve_colours(one) for one in slices]
    planes = np.stack(np.broadcast_arrays(*(one.image.data for one in slices)))
    image = replace(slices[0].image, data=planes, geometry=None, voxel_edges=None)
    if len({(one.image.spacing, one.image.unit) for one in slices}) > 1:
        image = image.noting("The files differ in pixel size, so none is used.", spacing=None, unit=None)
    elif image.spacing:
        image = image.noting(NO_PLANE_SPACING, spacing=(image.spacing[1], *image.spacing))
    return replace(slices[0], image=image)
