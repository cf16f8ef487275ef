"""The one way in for every image file."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from limner.arrays import InputError, describe_shape
from limner.io.formats import identify
from limner.io.formats.dicom.series import read_dicom
from limner.io.formats.microscopes.czi import read_czi
from limner.io.formats.microscopes.lif import read_lif
from limner.io.formats.microscopes.mrc import read_mrc
from limner.io.formats.microscopes.nd2 import read_nd2
from limner.io.formats.npy import read_npy
from limner.io.formats.pictures import read_bmp, read_jpeg, read_jpeg2000, read_jpegxl, read_png, read_webp
from limner.io.formats.scans.nifti import read_nifti
from limner.io.formats.scans.nrrd import read_nrrd
from limner.io.formats.scans.relatives import read_analyze, read_mgh
from limner.io.formats.tiff.stacks import read_tiff
from limner.io.image import NO_PLANE_SPACING, Image, Selection, Stored
from limner.io.limits import check_index, check_shape
from limner.io.pixels.colour import resolve_colours, to_image, without_look_up_table
from limner.io.sources import File, Source, explained, gather, is_header
from limner.steps import Progress, Steps, stepwise

_SINGLE_IMAGES = {"PNG": read_png, "JPEG": read_jpeg, "WebP": read_webp, "BMP": read_bmp, "NumPy": read_npy}
_SINGLE_IMAGES |= {"JPEG 2000": read_jpeg2000, "JPEG XL": read_jpegxl}
_COLLECTIONS: dict[str, Callable[..., Stored]] = {"TIFF": read_tiff, "CZI": read_czi, "LIF": read_lif, "ND2": read_nd2}
_COLLECTIONS |= {"MRC": read_mrc, "NIfTI": read_nifti, "NRRD": read_nrrd, "MGH": read_mgh, "Analyze": read_analyze}
_IN_PARTS = ("TIFF", "CZI")
_HEADER_FIRST = ("PNG", "BMP", "NIfTI", "MGH", "MRC")  # Their readers check all of a header before they want more.
_LARGE_FILE = 2**24  # Bytes. A smaller one is read in no time.


@stepwise
def read_image(
    source: Source,
    *,
    time: int = 0,
    series: int = 0,
    level: int | None = None,
    region: Sequence[int] | None = None,
    unjoined: bool = False,
) -> Steps[Image]:
    """Read a picture, a microscope's file or a medical scan. The content decides the format.

    The formats are PNG, JPEG, JPEG 2000, JPEG XL, WebP, BMP and ``.npy``; TIFF, CZI, LIF, ND2 and MRC; and DICOM,
    NIfTI, NRRD, MGH and Analyze.

    Parameters
    ----------
    source : path, bytes, or a sequence of them
        Several files, or a folder, make one volume. DICOM slices are ordered by position. Other images are stacked
        in the order given, which for a folder is that of their names. A .hdr or .nhdr header needs its second file,
        which is found beside it if the header is given as a path.
    time, series : int
        Which time point, and which of several separate images, counted from 0. The result says how many there are.
    level : int, optional
        Which level of a pyramid, where 0 is the full resolution. By default it is the largest within the limits.
    region : (top, left, bottom, right), optional
        A part of a TIFF or CZI image, in pixels at full resolution. Only the tiles that it touches are decoded.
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
    if region is not None and not (np.shape(region) == (4,) and np.asarray(region).dtype.kind in "iu"):
        raise InputError(f"A region is four whole numbers, its top, left, bottom and right, not {region}.")
    selection = Selection(time, series, level, None if region is None else tuple(map(int, region)), unjoined)
    return (yield from read_with(to_image, source, selection))


def read_with(interpret: Callable[[Stored], Image], source: Source, selection: Selection) -> Steps[Image]:
    """Decode `source`, and `interpret` its samples as an image or as labels."""
    with explained("image"):
        name, files, skipped = gather(source)
    yield Progress("Reading", 0.0)
    time, series = selection.time, selection.series
    paired = len(files) == 2 and is_header(files[0]) and not is_header(files[1])
    with explained(name, files[0] if len(files) == 1 or paired else None):
        if name not in _IN_PARTS and (selection.level or selection.region):
            raise InputError(f"A level or a region can be chosen in TIFF and CZI files, and this is {name}.")
        check_header(files[0].head(), files[0].size())
        if name == "DICOM":
            stored = yield from read_dicom(files, selection)
        elif paired:
            stored = _COLLECTIONS[name](files[0].read(), selection, files[1].read())
        elif len(files) == 1:
            stored = _read_one(name, files[0].read(), selection)
        else:
            stored = yield from _read_stack(name, files, selection)
        times, series_count = stored.image.times, stored.image.series_count
        check_index("time", time, times)
        check_index("series", series, series_count)
        notices = (
            f"This is time point {time}, of 0 to {times - 1}." if times > 1 else "",
            f"This is series {series}, of 0 to {series_count - 1}." if series_count > 1 else "",
            f"{skipped} of the files were left out, since they are not {name} images." if skipped else "",
        )
        return interpret(replace(stored, image=stored.image.noting(*notices, format=name, time=time, series=series)))


def check_header(head: bytes, size: int) -> None:
    """Refuse a large file of this `size` by its `head` alone, if that shows it to be damaged or past the limits."""
    if size > _LARGE_FILE and (name := identify(head).name) in _HEADER_FIRST:
        with explained(name), suppress(EOFError, struct.error):  # The rest of the file is not missing, only unread.
            _read_one(name, head, Selection())


def _read_one(name: str, data: bytes, selection: Selection) -> Stored:
    if is_header(File(data)):
        raise InputError(f"This {name} file is only a header. Open it together with the one file of its voxels.")
    return without_look_up_table(
        _SINGLE_IMAGES[name](data) if name in _SINGLE_IMAGES else _COLLECTIONS[name](data, selection)
    )


def _read_stack(name: str, files: list[File], selection: Selection) -> Steps[Stored]:
    """One volume from files that hold a plane each."""
    slices: list[Stored] = []
    for file in files:
        with explained(name, file):
            slices.append(_read_one(name, file.read(), selection))
            first, last = slices[0].image.data, slices[-1].image.data
            if last.ndim > 3:
                raise InputError("This file is a volume itself, so it cannot be stacked. Open the files singly.")
            if (last.shape, last.dtype) != (first.shape, first.dtype):
                sizes = " and ".join(f"{describe_shape(one.squeeze().shape)} {one.dtype}" for one in (last, first))
                raise InputError(f"This file and the first differ ({sizes}), so they are not one stack.")
        check_shape((len(files), *first.shape[:2]), first[0, 0].nbytes)
        yield Progress("Reading", len(slices) / len(files))
    if len({(one.cmyk, None if one.palette is None else one.palette.tobytes()) for one in slices}) > 1:
        slices = [resolve_colours(one) for one in slices]
    planes = np.stack(np.broadcast_arrays(*(one.image.data for one in slices)))
    image = replace(slices[0].image, data=planes, geometry=None)
    if len({(one.image.spacing, one.image.unit) for one in slices}) > 1:
        image = image.noting("The files differ in pixel size, so none is used.", spacing=None, unit=None)
    elif image.spacing:
        image = image.noting(NO_PLANE_SPACING, spacing=(image.spacing[1], *image.spacing))
    return replace(slices[0], image=image)
