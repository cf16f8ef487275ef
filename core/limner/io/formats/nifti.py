"""NIfTI-1 and NIfTI-2, plain or gzipped.

The file's axes (i, j, k) become columns, rows and planes, each flipped if need be to run as DICOM's do.
"""

import gzip
import io
import math
from typing import Any

import numpy as np

from limner.arrays import Array, as_origin, as_spacing
from limner.io.geometry import Geometry, evenly_spaced, flipped_axes, perpendicular_steps, shear_angle, with_shear
from limner.io.image import Image, Stored
from limner.io.limits import check_file_size, check_index, check_shape
from limner.io.pixels.rescale import rescale
from limner.io.units import convert, unit_name

_UNITS = {1: "m", 2: "mm", 3: "µm"}
_NIFTI1_LONGEST = 2**15 - 1
# Describes an export whose voxel size was typed in. It matches its scan voxel for voxel, but no longer by position.
_RESCALED = b"Limner: rescaled to a given spacing"


def read_nifti(data: bytes, time: int) -> Stored:
    import nibabel

    stream = gzip.GzipFile(fileobj=io.BytesIO(data)) if data.startswith(b"\x1f\x8b") else io.BytesIO(data)
    head = stream.read(540)
    kind: Any = nibabel.Nifti2Header if head[4:7] == b"n+2" else nibabel.Nifti1Header
    header = kind(head[: kind.sizeof_hdr], check=False)
    cols, rows, planes, times, *rest = (*map(int, header.get_data_shape()), 1, 1, 1, 1)
    dtype, channels = header.get_data_dtype(), math.prod(rest)
    if dtype.kind == "c":
        raise NotImplementedError("complex values")
    check_shape((planes, rows, cols), channels * dtype.itemsize)
    check_index("time", time, times)
    size, start = planes * rows * cols * dtype.itemsize, max(header.get_data_offset(), kind.single_vox_offset)
    check_file_size((start + size * times * channels) // 4)  # Unpacking up to a late time point must end, too.

    volumes = []
    for channel in range(channels):
        stream.seek(start + size * (channel * times + time))
        if len(block := stream.read(size)) < size:
            raise EOFError
        volumes.append(np.frombuffer(block, np.uint8 if dtype.names else dtype).reshape(planes, rows, cols, -1))
    stream.read(1)  # At the end of a gzip stream, this verifies its checksum.
    slope, intercept = (None, None) if dtype.names else header.get_slope_inter()
    voxels = rescale(np.concatenate(volumes, -1), slope or 1, intercept or 0)

    geometry = _geometry(header, (cols, rows, planes))
    voxels = np.flip(voxels, tuple(axis - 1 for axis in flipped_axes(geometry)))
    image = Image(voxels if planes > 1 else voxels[0], rgb=bool(dtype.names), geometry=geometry, times=times)
    image = image.noting(windows=((header["cal_min"], header["cal_max"]),) * channels)
    alpha: Any = "straight" if dtype.names and voxels.shape[-1] == 4 else None
    rounding = abs(slope) / 2 if slope and dtype.kind != "f" else 0
    return Stored(_calibrate(image, header, geometry), alpha=alpha, rounding=rounding, source_order=True)


def _geometry(header: Any, lengths: tuple[int, int, int]) -> Geometry:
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
        "unit": _unit(header) or "mm",
        "placed": bool(oriented and header["descrip"] != _RESCALED),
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


def _unit(header: Any) -> str | None:
    return _UNITS.get(int(header["xyzt_units"]) & 7)


def write_nifti(
    array: Array, spacing: tuple[float, ...] | None, unit: str | None, origin: Any, geometry: Geometry | None
) -> bytes:
    """A gzipped NIfTI file of a 2-D or 3-D `array` in its source's voxel order.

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
        header["descrip"] = _RESCALED if rescaled and geometry else b""
    if origin is not None and not geometry:
        affine, corner = header.get_sform(), as_origin(origin, array.ndim) / as_spacing(spacing, array.ndim)
        affine[:3, 3] = affine[:3, : array.ndim] @ (corner[::-1] + 0.5)
        header.set_qform(affine)
        header.set_sform(affine)
    return gzip.compress(volume.to_bytes(), compresslevel=1, mtime=0)


def _respace(header: Any, present: Array, wanted: tuple[float, ...], unit: str | None) -> bool:
    """Change the `header`'s voxel size from `present`, in its own unit, to `wanted`. True if they differ."""
    before = _unit(header)
    if before is None:
        header["xyzt_units"] = 0 if unit is None else 3 if unit in ("µm", "nm") else 2
    steps = np.array([convert(step, unit, _unit(header)) or step for step in wanted])
    if np.allclose(steps, present, rtol=1e-4, atol=0):
        return (before or "mm") != (_unit(header) or "mm")
    for row in "xyz":
        header[f"srow_{row}"][: len(steps)] *= steps / np.where(present > 0, present, 1)
    header["pixdim"][1 : len(steps) + 1] = steps
    return True
