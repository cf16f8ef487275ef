"""NIfTI-1 and NIfTI-2, plain or gzipped.

The file's axes (i, j, k) become columns, rows and planes, each flipped if need be to run as DICOM's do. The geometry
holds the "shape" in that order, the "affine" from it to RAS, and under "nifti" what restores the file's own header.
"""

import gzip
import io
import math
from typing import Any

import numpy as np

from limner.arrays import Array, InputError, as_origin, as_spacing
from limner.io.image import Image, Stored
from limner.io.limits import check_file_size, check_index, check_shape
from limner.io.rescale import rescale
from limner.io.units import convert, unit_name

_UNITS = {1: "m", 2: "mm", 3: "µm"}
_NIFTI1_LONGEST = 2**15 - 1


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
    voxels = np.flip(voxels, tuple(2 - axis for axis in geometry["nifti"]["flipped"]))
    steps = tuple(float(str(abs(step))) for step in header["pixdim"][3 if planes > 1 else 2 : 0 : -1])
    calibrated = all(0 < step < math.inf for step in steps)
    image = Image(
        voxels if planes > 1 else voxels[0],
        spacing=steps if calibrated else None,
        unit=_UNITS.get(int(header["xyzt_units"]) & 7, "mm") if calibrated else None,
        rgb=bool(dtype.names),
        geometry=geometry,
        times=times,
    )
    return Stored(image, alpha="straight" if dtype.names and voxels.shape[-1] == 4 else None)


def _geometry(header: Any, lengths: tuple[int, int, int]) -> dict[str, Any]:
    header["pixdim"][0] = -1 if header["pixdim"][0] < 0 else 1
    header["pixdim"][1:4] = np.abs(header["pixdim"][1:4])
    placed = header["sform_code"] > 0 or header["qform_code"] > 0
    affine = header.get_best_affine() if placed else np.diag([*header["pixdim"][1:4], 1.0])
    flipped = []
    for axis, length in enumerate(lengths):
        world = np.abs(affine[:3, axis]).argmax()
        wanted = 1 if axis == world == 2 else -1  # Towards the left, back and feet; but planes rise towards the head.
        if placed and length > 1 and affine[world, axis] * wanted < 0:
            flipped.append(axis)
            affine[:, 3] += affine[:, axis] * (length - 1)
            affine[:, axis] *= -1
    fields = [name for name in header if name.startswith(("qform", "sform", "quatern", "qoffset", "srow", "xyzt"))]
    kept = {name: np.nan_to_num(header[name]).tolist() for name in (*fields, "pixdim")}
    original = {"flipped": flipped, "header": kept}
    return {"affine": np.nan_to_num(affine).tolist(), "shape": list(lengths), "placed": bool(placed), "nifti": original}


def write_nifti(
    array: Array,
    spacing: tuple[float, ...] | None,
    unit: str | None,
    geometry: dict[str, Any] | None,
    origin: Any = None,
) -> bytes:
    """A gzipped NIfTI file of a 2-D or 3-D `array`, placed by `geometry` or else only scaled by `spacing`.

    A `spacing` that differs from the geometry's own (one that was typed in) rescales it.
    """
    import nibabel

    voxels = array.T if array.ndim == 3 else array.T[..., None]
    if geometry and voxels.shape != tuple(geometry["shape"]):
        raise InputError("The geometry belongs to an image of another size. Export the whole image, or leave it out.")
    original = (geometry or {}).get("nifti")
    voxels = np.flip(voxels, original["flipped"]) if original else voxels
    kind: Any = nibabel.Nifti2Image if max(voxels.shape) > _NIFTI1_LONGEST else nibabel.Nifti1Image
    volume = kind(voxels, None, dtype=voxels.dtype)
    header = volume.header
    if original:
        for name, value in original["header"].items():
            header[name] = value
    else:
        # With no geometry, the axes are declared to run the way that `read_nifti` leaves unflipped.
        affine = np.array(geometry["affine"]) if geometry else np.diag([-1.0, -1.0, 1.0, 1.0])
        header.set_qform(affine, "scanner")
        header.set_sform(affine, "scanner")
        header.set_xyzt_units("mm" if geometry else "unknown")
    if spacing is not None:
        _respace(header, spacing[::-1], unit and unit_name(unit))
    if origin is not None and not geometry:
        affine, corner = header.get_sform(), as_origin(origin, array.ndim) / as_spacing(spacing, array.ndim)
        affine[:3, 3] = affine[:3, : array.ndim] @ (corner[::-1] + 0.5)
        header.set_qform(affine)
        header.set_sform(affine)
    return gzip.compress(volume.to_bytes(), compresslevel=1, mtime=0)


def _respace(header: Any, steps: tuple[float, ...], unit: str | None) -> None:
    own, zooms = _UNITS.get(int(header["xyzt_units"]) & 7), header["pixdim"][1 : len(steps) + 1]
    if own is None and not (unit == "mm" and np.allclose(steps, zooms, rtol=1e-4, atol=0)):
        own = "µm" if unit in ("µm", "nm") else "mm"
        header["xyzt_units"] = 0 if unit is None else 3 if own == "µm" else 2
    wanted = np.array([convert(step, unit, own) or step for step in steps])
    if not np.allclose(wanted, zooms, rtol=1e-4, atol=0):
        for row in "xyz":
            header[f"srow_{row}"][: len(steps)] *= wanted / np.where(zooms > 0, zooms, 1)
        zooms[:] = wanted
