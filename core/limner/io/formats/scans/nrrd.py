"""NRRD, with its voxels in the same file or in a second one. A volume in a patient's space is placed as NIfTI is."""

import bz2
import gzip
import io
import math
import re
from dataclasses import replace
from typing import Any

import numpy as np

from limner.arrays import Array, perpendicular_steps
from limner.io.formats.axes import Axes, not_understood, with_spacing
from limner.io.formats.scans import segments
from limner.io.formats.scans.nifti import RESCALED, header_for, placed, unit_of
from limner.io.formats.streams import read_array
from limner.io.geometry import shear_angle, with_shear
from limner.io.image import Image, Selection, Stored
from limner.io.limits import check_file_size
from limner.io.units import convert, unit_name
from limner.objects.classes import Classes

_TO_RAS = {"ras": (1, 1, 1), "las": (-1, 1, 1), "lps": (-1, -1, 1)}
_CHANNELS = re.compile(r".*(color|vector|gradient|normal|matrix)|complex|quaternion|point|scalar|stub")
_LONGEST_HEADER = 2**26  # Bytes. A segmentation of 65,535 objects needs a third of this.
_UNNAMED = ("none", "???")
_UNPACK: dict[str, Any] = {"gzip": gzip.open, "gz": gzip.open, "bzip2": bz2.open, "bz2": bz2.open}


def read_nrrd(data: bytes, selection: Selection, voxels: bytes | None = None) -> Stored:

    header, start = _header(data)
    stream = io.BytesIO(data if voxels is None else voxels)
    stream.seek(start if voxels is None else 0)
    kinds = [kind.lower() for kind in header.get("kinds", ["none"] * header["dimension"])]
    roles = _roles(header, kinds)
    axes = Axes(roles[::-1], header["sizes"][::-1].tolist())
    dtype = _dtype(header)
    axes.index(selection.time, selection.series, dtype)
    image = axes.take(_decode(header, stream, dtype, axes), selection.time, selection.series)
    others = [kind for kind, role, n in zip(kinds, roles, header["sizes"], strict=True) if role == "R" and n > 1]
    image = image.noting(not_understood(others), rgb="rgb-color" in kinds or "rgba-color" in kinds)

    spatial = [roles.index(role) for role in "XYZ" if role in roles]
    affine = _affine(header, spatial)
    if segments.is_segmentation(header):
        image, affine = segments.flatten(image, header, affine)
    stored = Stored(image, alpha="straight" if "rgba-color" in kinds else None, source_order=True)
    units = header.get("spaceunits") or [unit for at, unit in enumerate(header.get("units", ())) if at in spatial]
    units = [unit_name(unit) for unit in units] or [None]
    if affine is not None:
        unit = "µm" if units[0] in ("µm", "nm") else "mm"
        affine[:3] *= convert(1, units[0], unit) or 1
        return placed(stored, header_for(affine, unit, header.get("content", "")))
    return replace(stored, image=_calibrate(image, header, spatial, units))


def _header(data: bytes) -> tuple[dict[str, Any], int]:
    """The header's fields, and where the voxels begin. An empty line ends it, unless it is a file of its own."""
    import nrrd

    blank = re.compile(rb"\n\r?\n").search(data, 0, _LONGEST_HEADER)
    if not blank and len(data) > _LONGEST_HEADER:
        raise ValueError("its header has no end")
    end, start = blank.span() if blank else (len(data), len(data))
    header = nrrd.read_header(data[:end].decode(errors="replace").split("\n"))  # As bytes, it drops accents.
    return {key.replace(" ", "") if key.islower() else key: value for key, value in header.items()}, start


def _calibrate(image: Image, header: dict[str, Any], spatial: list[int], units: list[str | None]) -> Image:
    """`image` with the spacing of a file that does not place it in a patient."""
    vectors = header["spacedirections"][spatial] if "spacedirections" in header else None
    if vectors is not None and vectors.shape == (3, 3) and np.linalg.det(vectors) and shear_angle(vectors.T):
        width, height, depth = perpendicular_steps(vectors.T)
        return with_shear(with_spacing(image, depth, height, width, units[0]), vectors.T)
    if vectors is not None:
        steps = np.linalg.norm(vectors, axis=1).tolist()
    else:
        steps = [abs(header["spacings"][at]) for at in spatial if "spacings" in header]
    sizes = [convert(step, own, units[0]) for step, own in zip(steps, units * 3, strict=False)]
    width, height, depth = [*sizes, 0, 0, 0][:3]
    return with_spacing(image, depth, height, width, units[0])


def _roles(header: dict[str, Any], kinds: list[str]) -> str:
    """The role of each axis, fastest first. The layers of a segmentation are channels until they are flattened."""
    directions, free, roles = header.get("spacedirections"), list("XYZ"), ""
    for at, kind in enumerate(kinds):
        in_space = kind in ("domain", "space", *_UNNAMED) if directions is None else np.isfinite(directions[at]).all()
        if kind == "time":
            roles += "T"
        elif in_space and free:
            roles += free.pop(0)
        else:
            roles += "C" if _CHANNELS.fullmatch(kind) or segments.is_segmentation(header) else "R"
    return roles


def _dtype(header: dict[str, Any]) -> Any:
    """The type that pynrrd gives to one voxel of this file."""
    import nrrd

    one = {"dimension": 1, "sizes": np.array([1]), "encoding": "raw", "endian": header.get("endian", "little")}
    return nrrd.read_data(one | {"type": header["type"]}, io.BytesIO(bytes(8))).dtype


def _decode(header: dict[str, Any], stream: Any, dtype: Any, axes: Axes) -> Array:
    """Every voxel. pynrrd would unpack a stream of any length, so it is left only the text."""
    import nrrd

    size, encoding = math.prod(axes.lengths) * dtype.itemsize, header["encoding"].lower()
    check_file_size(size)
    if encoding in ("ascii", "text", "txt"):
        return nrrd.read_data({k: v for k, v in header.items() if k != "datafile"}, stream, index_order="C")
    if encoding != "raw" and encoding not in _UNPACK:
        raise NotImplementedError(f"the encoding {encoding[:20]}")
    for _ in zip(range(header.get("lineskip", 0)), stream, strict=False):
        pass
    skip = header.get("byteskip", 0)
    if encoding in _UNPACK:
        return read_array(_UNPACK[encoding](io.BytesIO(stream.read())), max(skip, 0), dtype, axes.lengths)
    start = stream.tell()
    return read_array(stream, start + skip if skip >= 0 else max(stream.seek(0, 2) - size, start), dtype, axes.lengths)


def _affine(header: dict[str, Any], spatial: list[int]) -> Array | None:
    """The matrix from voxels to RAS, if the file has three axes in a patient's space."""
    space = header.get("space", "").lower()
    signs = _TO_RAS.get("".join(word[:1] for word in space.split("-"))[:3] if "-" in space else space[:3])
    if signs is None or len(spatial) < 3 or "spacedirections" not in header:
        return None
    affine = np.eye(4)
    affine[:3] = np.column_stack([*header["spacedirections"][spatial, :3], header.get("spaceorigin", np.zeros(3))[:3]])
    return np.diag([*signs, 1]) @ affine


def write_nrrd(volume: Any, classes: Classes | None) -> bytes:
    """The labels of a NIfTI `volume`, in the same place and voxel order, as a segmentation for 3D Slicer."""
    import nrrd

    labels, affine = np.asarray(volume.dataobj), np.diag([-1, -1, 1, 1]) @ volume.header.get_best_affine()
    header = {"space": "left-posterior-superior", "kinds": ["domain"] * 3}
    header |= {"space directions": affine[:3, :3].T, "space origin": affine[:3, 3]}
    header |= {"space units": [unit.replace("µ", "u")] * 3} if (unit := unit_of(volume.header)) else {}
    header |= {"content": RESCALED.decode()} if volume.header["descrip"] == RESCALED else {}
    nrrd.write(stream := io.BytesIO(), labels, header, compression_level=1)
    # pynrrd writes the time of day into a comment, and can write no accents.
    head, _, voxels = stream.getvalue().partition(b"\n\n")
    lines = [line for line in head.decode().split("\n") if not line.startswith("#")]
    return "\n".join([*lines, *segments.describe(labels, classes), "", ""]).encode(errors="replace") + voxels
