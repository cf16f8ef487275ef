"""Labels, maps and pictures as the bytes of a file."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels, as_origin, as_spacing, describe_shape
from limner.grid.labels import as_labels
from limner.io.formats.scans.nifti import as_nifti, write_nifti
from limner.io.formats.scans.nrrd import write_nrrd
from limner.io.formats.tiff.stacks import SOURCE_ORDER
from limner.io.geometry import Geometry, flipped_axes
from limner.objects.classes import Classes
from limner.options import require_choice

SUFFIXES = {"png": ".png", "tiff": ".tif", "nifti": ".nii.gz", "nrrd": ".seg.nrrd"}


def write_labels(
    labels: ArrayLike,
    *,
    format: str = "png",
    spacing: Sequence[float] | None = None,
    unit: str | None = None,
    origin: Sequence[float] | None = None,
    geometry: Geometry | None = None,
    classes: Classes | None = None,
) -> bytes:
    """Encode a label image as a 16-bit file.

    Parameters
    ----------
    labels : (rows, cols) or (planes, rows, cols) array of int
        Past 65,535, PNG refuses, and the other formats widen to 32 bits.
    format : {"png", "tiff", "nifti", "nrrd"}
        PNG holds no volume and no calibration. NIfTI is gzipped. NRRD is a segmentation for 3D Slicer.
    spacing : float or sequence of float, optional
        The step along each axis, in `unit`.
    unit : str, optional
        Such as "µm".
    origin : sequence of float, optional
        The position of the first pixel's outer corner, such as `Raster.origin`.
    geometry : dict, optional
        The `Image.geometry` of the scan that was segmented. With it, a NIfTI or NRRD file overlays the scan, and a
        TIFF file has the voxel order of the scan's file.
    classes : limner.objects.Classes, optional
        The names and colours of the labels. Only NRRD keeps them.

    Returns
    -------
    bytes
        The contents of the file. `SUFFIXES` gives its usual ending.

    Examples
    --------
    >>> from limner import read_labels
    >>> read_labels(write_labels([[0, 7], [300, 7]], format="tiff", spacing=0.5, unit="µm")).tolist()
    [[0, 7], [300, 7]]
    """
    require_choice(format, SUFFIXES, "format")
    labels = as_labels(labels)
    highest = int(labels.max())
    labels = labels.astype(np.uint16 if highest < 2**16 else np.int32)
    steps = None if spacing is None else as_spacing(spacing, labels.ndim)
    if format in ("nifti", "nrrd"):
        volume = as_nifti(_in_source_order(labels, labels.shape, geometry), steps, unit, origin, geometry)
        return write_nifti(volume) if format == "nifti" else write_nrrd(volume, classes)
    if format == "tiff":
        # ImageJ's only wide type is float32, which holds whole numbers exactly up to 2**24.
        labels = labels.astype(np.float32) if 2**16 <= highest <= 2**24 else labels
        return _write_tiff(labels, steps, unit, origin, geometry)
    if labels.ndim == 3:
        raise InputError("A PNG file cannot hold a volume. Save these labels as TIFF or NIfTI.")
    if highest >= 2**16:
        raise InputError(f"A PNG file holds labels up to 65,535, and these reach {highest:,}. Save them as TIFF.")
    return _write_png(labels)


def write_map(
    values: ArrayLike,
    *,
    channel_axis: int | None = None,
    spacing: Sequence[float] | None = None,
    unit: str | None = None,
    origin: Sequence[float] | None = None,
    geometry: Geometry | None = None,
) -> bytes:
    """Encode a map, such as distances or probabilities, as a float32 TIFF file.

    Parameters
    ----------
    values : (rows, cols) or (planes, rows, cols) array
        NaN and infinity are kept.
    channel_axis : int, optional
        Give it for a 2-D image of several channels, such as a denoised photograph.
    spacing, unit, origin, geometry : optional
        As for `write_labels`.

    Returns
    -------
    bytes
        The contents of the file.

    Examples
    --------
    >>> from limner import read_image
    >>> read_image(write_map([[0.25, 0.5]])).data.tolist()
    [[0.25, 0.5]]
    """
    if channel_axis is not None:
        channels = as_channels(values, channel_axis, (2,), np.float32)
        steps = None if spacing is None else as_spacing(spacing, 2)
        return _write_tiff(channels, steps, unit, origin, geometry, "channels")
    values = np.asarray(values)
    if values.dtype.kind not in "biuf" or values.ndim not in (2, 3) or values.size == 0:
        raise InputError(f"A map must be 2-D or 3-D and real, not {describe_shape(values.shape)} {values.dtype}.")
    steps = None if spacing is None else as_spacing(spacing, values.ndim)
    return _write_tiff(values.astype(np.float32), steps, unit, origin, geometry)


def write_picture(picture: ArrayLike) -> bytes:
    """Encode an 8-bit picture as a PNG file.

    Parameters
    ----------
    picture : (rows, cols), (rows, cols, 3) or (rows, cols, 4) array of uint8
        Grey, RGB or RGBA.

    Returns
    -------
    bytes
        The contents of the file.

    Examples
    --------
    >>> write_picture(np.zeros((4, 6, 3), np.uint8))[1:4]
    b'PNG'
    """
    picture = np.asarray(picture)
    if picture.dtype != np.uint8 or picture.ndim < 2 or picture.shape[2:] not in ((), (3,), (4,)) or not picture.size:
        raise InputError(
            f"A picture must be uint8 grey, RGB or RGBA, not {describe_shape(picture.shape)} {picture.dtype}."
        )
    return _write_png(picture)


def _in_source_order(array: Array, shape: tuple[int, ...], geometry: Geometry | None) -> Array:
    """`array`, whose spatial axes have `shape` and come last, flipped back to run as in its source's file."""
    if geometry and [*shape[::-1], 1][:3] != list(geometry["shape"]):
        raise InputError("The geometry belongs to an image of another size. Export the whole image, or leave it out.")
    return np.flip(array, flipped_axes(geometry))


def _write_png(pixels: Array) -> bytes:
    import imagecodecs

    return bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=3, filter=imagecodecs.PNG.FILTER.UP))


def _write_tiff(
    array: Array,
    spacing: tuple[float, ...] | None,
    unit: str | None,
    origin: Any,
    geometry: Geometry | None,
    pages: str = "slices",
) -> bytes:
    """Calibrated the way ImageJ does it, which Fiji, napari and Bio-Formats all read."""
    import tifffile

    tags: dict[str, Any] = {"images": len(array), pages: len(array)} if array.ndim == 3 else {}
    if flipped_axes(geometry):
        array, tags[SOURCE_ORDER] = _in_source_order(array, array.shape[pages == "channels" :], geometry), "true"
    if spacing is not None:
        tags["unit"] = "".join(c if c.isascii() and c.isalnum() else f"\\u{ord(c):04X}" for c in unit or "pixel")
        tags |= {"spacing": spacing[0]} if len(spacing) == 3 else {}
    if origin is not None:  # ImageJ notes where 0 lies: in pixels from the corner, and in slices from the first.
        ndim = array.ndim - (pages == "channels")
        zero = -as_origin(origin, ndim) / as_spacing(spacing, ndim) - (0.5, 0, 0)[-ndim:]
        tags |= dict(zip(("xorigin", "yorigin", "zorigin"), zero[::-1].tolist(), strict=False))
    stream = io.BytesIO()
    tifffile.imwrite(
        stream,
        array,
        photometric="minisblack",
        description="ImageJ=1.11a\n" + "".join(f"{key}={value}\n" for key, value in tags.items()),
        metadata=None,
        resolution=None if spacing is None else (1 / spacing[-1], 1 / spacing[-2]),
        resolutionunit="NONE",
        compression="zlib",
        compressionargs={"level": 1},
        maxworkers=1,
    )
    return stream.getvalue()
