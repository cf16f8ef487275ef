"""NIfTI-1 and NIfTI-2, plain or gzipped.

The file's axes (i, j, k) become columns, rows and planes, each flipped if need be to run as DICOM's do.
"""

import gzip
import math
from dataclasses import replace
from typing import Any

import numpy as np

from limner.arrays import Array, as_origin, as_spacing, perpendicular_steps
from limner.io.formats.streams import read_array, unpacked
from limner.io.geometry import Geometry, evenly_spaced, flipped_axes, shear_angle, with_shear
from limner.io.image import Image, Selection, Stored
from limner.io.limits import check_index, check_shape
from limner.io.pixels.rescale import rescale
from limner.io.units import convert, unit_name

_UNITS = {1: "m", 2: "mm", 3: "µm"}
_NIFTI1_LONGEST = 2**15 - 1
# Describes an export whose voxel size was typed in. It matches its scan voxel for voxel, but no longer by position.
RESCALED = b"Limner: rescaled to a given spacing"


def read_nifti(data: bytes, selection: Selection) -> Stored:
    import nibabel

    stream = unpacked(data)
    head = stream.read(540)
    kind: Any = nibabel.Nifti2Header if head[4:7] == b"n+2" else nibabel.Nifti1Header
    header = kind(head[: kind.sizeof_hdr], check=False)
    start = max(header.get_data_offset(), kind.single_vox_offset)
    return placed(read_voxels(header, stream, start, selection.time), header)


def read_voxels(header: Any, stream: Any, start: int, time: int) -> Stored:
    """One time point, in the order of the file, of the voxels that any of nibabel's headers describes."""
    cols, rows, planes, times, *rest = (*map(int, header.get_data_shape()), 1, 1, 1, 1)
    dtype, channels = header.get_data_dtype(), math.prod(rest)
    if dtype.kind == "c":
        raise NotImplementedError("complex values")
    check_shape((planes, rows, cols), channels * dtype.itemsize)
    check_index("time", time, times)
    size, shape = planes * rows * cols * dtype.itemsize, (planes, rows, cols, len(dtype.names or "1"))
    sample = np.dtype(np.uint8) if dtype.names else dtype
    places = range(time, times * channels, times)
    volumes = [read_array(stream, start + size * at, sample, shape, last=at == times * channels - 1) for at in places]
    slope, intercept = (None, None) if dtype.names else header.get_slope_inter()
    voxels = rescale(np.concatenate(volumes, -1) if channels > 1 else volumes[0], slope or 1, intercept or 0)
    windows = ((header["cal_min"], header["cal_max"]),) * channels if "cal_min" in header else ()
    image = Image(voxels if planes > 1 else voxels[0], rgb=bool(dtype.names), times=times, windows=windows)
    alpha: Any = "straight" if dtype.names and voxels.shape[-1] == 4 else None
    return Stored(image, alpha=alpha, rounding=abs(slope) / 2 if slope and dtype.kind != "f" else 0, source_order=True)


def placed(stored: Stored, header: Any, notice: str = "") -> Stored:
    """`stored` flipped, calibrated and placed in the scanner by a NIfTI `header`."""
    geometry = _geometry(header, (*stored.image.data.shape[-2::-1], 1)[:3])
    voxels = np.flip(stored.image.data, tuple(axis - 1 for axis in flipped_axes(geometry)))
    image = stored.image.noting(notice, data=voxels, geometry=geometry)
    return replace(stored, image=_calibrate(image, header, geometry))


def header_for(affine: Array | None, unit: str = "mm", description: str = "") -> Any:
    """A NIfTI header that stands in for that of another format, which gives this `affine` to RAS."""
    import nibabel

    header = nibabel.Nifti2Header()
    header["xyzt_units"] = next(code for code, name in _UNITS.items() if name == unit)
    header["descrip"] = description.encode()[:80]
    if affine is not None:
        header.set_sform(affine, "scanner")
        header["pixdim"][1:4] = np.linalg.norm(affine[:3, :3], axis=0)
    return header


def _geometry(header: Any, lengths: tuple[int, ...]) -> Geometry:
    header["pixdim"][0] = -1 if header["pixdim"][0] < 0 else 1
    header["pixdim"][1:4] = np.abs(header["pixdim"][1:4])
    affine = np.nan_to_num(header.get_best_affine())
    oriented = (header["sform_code"] > 0 or header["qform_code"] > 0) and np.linalg.det(affine) != 0
    affine = affine if oriented else np.diag([*np.nan_to_num(header["pixdim"][1:4]), 1.0])
    flipped = []
    for axis, length in enumerate(lengths):
        world = np.abs(affine[:3, axis]).argmax()
        wanted = 1 if axis == world == 2 else -1  # Towards the left, back and feet; but planes rise towards the head.
        if oriented and length > 1 and affine[world, axis] * wanted < 0:
            flipped.append(axis)
            affine[:, 3] += affine[:, axis] * (length - 1)
            affine[:, axis] *= -1
    fields = [name for name in header if name.startswith(("qform", "sform", "quatern", "qoffset", "srow", "xyzt"))]
    kept = {name: np.nan_to_num(header[name]).tolist() for name in (*fields, "pixdim")}
    return {
        "shape": list(lengths),
        "affine": affine.tolist(),
        "unit": unit_of(header) or "mm",
        "placed": bool(oriented and header["descrip"] != RESCALED),
        "nifti": {"flipped": flipped, "header": kept},
    }


def _calibrate(image: Image, header: Any, geometry: Geometry) -> Image:
    """`image` with the spacing of its affine, which outranks the header's pixdim."""
    affine, count = np.array(geometry["affine"]), image.data.ndim - 1
    steps, pixdim = perpendicular_steps(affine)[:count], header["pixdim"][1 : count + 1]
    if not all(0 < step < 1e30 for step in steps):
        return image
    if np.allclose(steps, pixdim, rtol=1e-4, atol=0):
        steps = pixdim
    elif not shear_angle(affine):
        image = image.noting("The header's sform and pixdim give different voxel sizes; the sform was used.")
    spacing = tuple(float(str(np.float32(step))) for step in steps[::-1])  # So that 0.3 is not 0.30000001.
    return with_shear(image.noting(spacing=spacing, unit=geometry["unit"]), affine)


def unit_of(header: Any) -> str | None:
    return _UNITS.get(int(header["xyzt_units"]) & 7)


def write_nifti(volume: Any) -> bytes:
    return gzip.compress(volume.to_bytes(), compresslevel=1, mtime=0)


def as_nifti(
    array: Array, spacing: tuple[float, ...] | None, unit: str | None, origin: Any, geometry: Geometry | None
) -> Any:
    """nibabel's image of a 2-D or 3-D `array` in its source's voxel order.

    It is placed by `geometry`, or else by `spacing` and `origin`. A `spacing` that differs from the geometry's own
    rescales it.
    """
    import nibabel

    geometry = geometry or {}
    voxels = evenly_spaced(array.reshape(-1, *array.shape[-2:]), geometry).T
    kind: Any = nibabel.Nifti2Image if max(voxels.shape) > _NIFTI1_LONGEST else nibabel.Nifti1Image
    volume = kind(voxels, None, dtype=voxels.dtype)
    header = volume.header
    # With no geometry, the axes are declared to run the way that `read_nifti` leaves unflipped.
    affine = np.array(geometry["affine"]) if geometry else np.diag([-1.0, -1.0, 1.0, 1.0])
    if "nifti" in geometry:
        for name, value in geometry["nifti"]["header"].items():
            header[name] = value
    else:
        header.set_qform(affine, "unknown" if shear_angle(affine) else "scanner")  # A qform cannot hold shear.
        header.set_sform(affine, "scanner")
        header.set_xyzt_units("mm" if geometry else "unknown")
    if spacing is not None and "planes" not in geometry:
        rescaled = _respace(
            header, perpendicular_steps(affine)[: len(spacing)], spacing[::-1], unit and unit_name(unit)
        )
        header["descrip"] = RESCALED if rescaled and geometry else b""
    if origin is not None and not geometry:
        affine, corner = header.get_sform(), as_origin(origin, array.ndim) / as_spacing(spacing, array.ndim)
        affine[:3, 3] = affine[:3, : array.ndim] @ (corner[::-1] + 0.5)
        header.set_qform(affine)
        header.set_sform(affine)
    return volume


def _respace(header: Any, present: Array, wanted: tuple[float, ...], unit: str | None) -> bool:
    """Change the `header`'s voxel size from `present`, in its own unit, to `wanted`. True if they differ."""
    before = unit_of(header)
    if before is None:
        header["xyzt_units"] = 0 if unit is None else 3 if unit in ("µm", "nm", "Å") else 2
    steps = np.array([convert(step, unit, unit_of(header)) or step for step in wanted])
    if np.allclose(steps, present, rtol=1e-4, atol=0):
        return (before or "mm") != (unit_of(header) or "mm")
    for row in "xyz":
        header[f"srow_{row}"][: len(steps)] *= steps / np.where(present > 0, present, 1)
    header["pixdim"][1 : len(steps) + 1] = steps
    return True
