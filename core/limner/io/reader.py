"""The one way in for every image file."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from limner.arrays import InputError, describe_shape
from limner.io.appearance import resolve_colours, to_picture
from limner.io.dicom import read_dicom
from limner.io.image import NO_PLANE_SPACING, Image, Stored
from limner.io.limits import check_index, check_shape
from limner.io.nifti import read_nifti
from limner.io.npy import read_npy
from limner.io.pictures import read_bmp, read_jpeg, read_png, read_webp
from limner.io.sources import File, Source, gather
from limner.io.tiff import read_tiff
from limner.steps import Progress, Steps, stepwise

_SINGLE_IMAGES = {"PNG": read_png, "JPEG": read_jpeg, "WebP": read_webp, "BMP": read_bmp, "NumPy": read_npy}


@stepwise
def read_image(source: Source, *, time: int = 0, series: int = 0) -> Steps[Image]:
    """Read a PNG, JPEG, WebP, BMP, TIFF, NIfTI, DICOM or ``.npy`` image. The content decides the format.

    Parameters
    ----------
    source : path, bytes, or a sequence of them
        Several files, or a folder, make one volume. DICOM slices are ordered by position. Other images are stacked
        in the order given, which for a folder is that of their names.
    time, series : int
        Which time point, and which of several separate images, counted from 0. The result says how many there are.
    """
    stored = yield from read_stored(source, time, series)
    with explained(stored.image.format):
        return to_picture(stored)


def read_stored(source: Source, time: int, series: int) -> Steps[Stored]:
    """The samples of `source`, before their colours are interpreted."""
    with explained("image"):
        name, files, skipped = gather(source)
    yield Progress("Reading", 0.0)
    with explained(name):
        if name == "DICOM":
            stored = yield from read_dicom(files, time, series)
        elif len(files) == 1:
            stored = _read_one(name, files[0].read(), time, series)
        else:
            stored = yield from _read_stack(name, files, time, series)
    image = stored.image
    check_index("time", time, image.times)
    check_index("series", series, image.series_count)
    notices = list(image.notices)
    if image.times > 1:
        notices.append(f"This is time point {time}, of 0 to {image.times - 1}.")
    if image.series_count > 1:
        notices.append(f"This is series {series}, of 0 to {image.series_count - 1}.")
    if skipped:
        notices.append(f"{skipped} of the files were left out, since they are not {name} images.")
    return replace(stored, image=replace(image, format=name, time=time, series=series, notices=tuple(notices)))


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn whatever a decoder raises on a bad file into an `InputError`."""
    try:
        yield
    except (InputError, ModuleNotFoundError):
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"{error.filename} cannot be opened: {error.strerror}.") from error
    except (EOFError, struct.error) as error:
        raise InputError(f"This {name} file is truncated: its end is missing. Copy or download it again.") from error
    except NotImplementedError as error:
        raise InputError(
            f"This {name} file uses a feature that Limner cannot read ({error}). Save it again without."
        ) from error
    except MemoryError as error:
        raise InputError(f"There is not enough memory to open this {name} file. Crop it or scale it down.") from error
    except Exception as error:
        raise InputError(f"This {name} file is damaged or truncated ({str(error)[:120]}). Try another copy.") from error


def _read_one(name: str, data: bytes, time: int, series: int) -> Stored:
    if name == "TIFF":
        return read_tiff(data, time, series)
    return read_nifti(data, time) if name == "NIfTI" else _SINGLE_IMAGES[name](data)


def _read_stack(name: str, files: list[File], time: int, series: int) -> Steps[Stored]:
    slices: list[Stored] = []
    for file in files:
        slices.append(_read_one(name, file.read(), time, series))
        first, last = slices[0].image.data, slices[-1].image.data
        if last.ndim > 3:
            raise InputError("These files are volumes themselves, so they cannot be stacked. Open them singly.")
        if (last.shape, last.dtype) != (first.shape, first.dtype):
            sizes = " and ".join(f"{describe_shape(one.shape)} {one.dtype}" for one in (first, last))
            raise InputError(f"These files differ ({sizes}), so they are not one stack. Open them singly.")
        check_shape((len(files), *first.shape[:2]), first[0, 0].nbytes)
        yield Progress("Reading", len(slices) / len(files))
    if len({(one.model, None if one.palette is None else one.palette.tobytes()) for one in slices}) > 1:
        slices = [resolve_colours(one) for one in slices]
    image = slices[0].image
    planes = np.stack(np.broadcast_arrays(*(one.image.data for one in slices)))
    image = replace(image, data=planes, geometry=None)
    if image.spacing:
        image = replace(image, spacing=(image.spacing[1], *image.spacing), notices=(*image.notices, NO_PLANE_SPACING))
    return replace(slices[0], image=image)
