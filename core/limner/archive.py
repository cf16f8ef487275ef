"""The versioned zip of JSON and ``.npy`` files behind priors, bases and projects. Nothing in it is ever executed."""

from __future__ import annotations

import io
import json
import math
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from limner.arrays import Array, InputError

MAX_UNPACKED_BYTES = 2**30
_MAX_MANIFEST_BYTES = 2**25
MANIFEST = "limner.json"
_CHUNK = 2**22


class Saveable(ABC):
    """Gives `save` and `load` to a class that turns into bytes and back."""

    @abstractmethod
    def to_bytes(self) -> bytes:
        """The contents of a file."""

    @classmethod
    @abstractmethod
    def from_bytes(cls, data: bytes) -> Self:
        """What `to_bytes` wrote."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write `to_bytes` to a file."""
        Path(path).write_bytes(self.to_bytes())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file that `save` wrote. A damaged or newer one raises `InputError`."""
        return cls.from_bytes(Path(path).read_bytes())


def pack(kind: str, version: int, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> bytes:
    """Encode metadata and arrays as an archive. Equal input gives equal bytes, which `unpack` always opens.

    Parameters
    ----------
    kind : str
        What the archive holds, as a noun for messages, such as "project".
    version : int
        The version of that kind's format, from 1.
    meta : mapping
        JSON data.
    arrays : mapping of str to ndarray
        Numeric arrays by name.

    Returns
    -------
    bytes
        The contents of the file.

    Examples
    --------
    >>> kind_of(pack("prior", 1, {}, {"counts": np.arange(3)}))
    'prior'
    """
    members = {MANIFEST: manifest(kind, version, meta, arrays)}
    members |= {f"arrays/{index}.npy": _to_npy(array) for index, array in enumerate(arrays.values())}
    unpacked = sum(map(len, members.values()))
    if unpacked > MAX_UNPACKED_BYTES:
        raise InputError(f"This {kind} is too large to save: it holds {unpacked / 2**20:,.0f} MiB.")
    data = _zip(members, zipfile.ZIP_DEFLATED)
    return data if unpacked <= _allowance(len(data)) else _zip(members, zipfile.ZIP_STORED)


def manifest(kind: str, version: int, meta: Mapping[str, Any], arrays: Iterable[str]) -> bytes:
    """The contents of an archive's member `MANIFEST`, given the names of its `arrays`."""
    text = json.dumps({"kind": kind, "version": version, "arrays": list(arrays), "meta": meta}, default=_plain)
    if len(text) > _MAX_MANIFEST_BYTES:
        raise InputError(f"This {kind} is too large to save: it holds {len(text) / 2**20:,.0f} MiB.")
    return text.encode()


@contextmanager
def opened(stream: IO[bytes], kind: str, newest_version: int) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """An archive's zip and its checked manifest. Whatever goes wrong within the block is damage to the file."""
    if stream.read(2) != b"PK":
        raise InputError(f"This is not a Limner {kind} file.")
    try:
        with zipfile.ZipFile(stream) as archive:
            _check_members(archive, kind, _allowance(stream.seek(0, io.SEEK_END)))
            listed = json.loads(_read(archive, MANIFEST))
            _check_manifest(listed, kind, newest_version)
            yield archive, listed
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, json and NumPy's header parser raise a dozen types between them.
        raise InputError(f"This {kind} file is damaged or incomplete; try another copy of it.") from error


def unpack(data: bytes, kind: str, newest_version: int) -> tuple[int, dict[str, Any], dict[str, Array]]:
    """Decode an archive. What its metadata and arrays must hold is for the caller to check.

    Parameters
    ----------
    data : bytes
        What `pack` returned.
    kind : str
        The kind that it must be.
    newest_version : int
        The highest version that the caller can read.

    Returns
    -------
    version : int
    meta : dict
    arrays : dict of str to ndarray

    Raises
    ------
    InputError
        For another kind of file, damage, a newer version, or a file that would unpack to an implausible size.

    Examples
    --------
    >>> unpack(pack("prior", 1, {"name": "leaves"}, {}), "prior", 1)
    (1, {'name': 'leaves'}, {})
    """
    with opened(io.BytesIO(data), kind, newest_version) as (archive, listed):
        names = enumerate(listed["arrays"])
        arrays = {name: from_npy(_read(archive, f"arrays/{index}.npy")) for index, name in names}
    return listed["version"], listed["meta"], arrays


def kind_of(data: bytes | IO[bytes]) -> str | None:
    """Tell what an archive holds, without decoding its arrays.

    Parameters
    ----------
    data : bytes or stream
        The contents of any file.

    Returns
    -------
    str or None
        The `kind` that was given to `pack`, or None if this is not one of Limner's archives.

    Examples
    --------
    >>> kind_of(pack("basis", 1, {}, {})), kind_of(b"some text")
    ('basis', None)
    """
    stream = io.BytesIO(data) if isinstance(data, bytes | bytearray | memoryview) else data
    if stream.read(2) != b"PK":
        return None
    try:
        with zipfile.ZipFile(stream) as archive:
            if MANIFEST not in archive.namelist():
                return None
            _check_members(archive, "file", _allowance(stream.seek(0, io.SEEK_END)))
            return str(json.loads(_read(archive, MANIFEST))["kind"])
    except InputError:
        raise
    except Exception as error:
        raise InputError("This file is damaged or incomplete; try another copy of it.") from error


def from_npy(data: bytes | bytearray) -> Array:
    """The array in the bytes of a ``.npy`` file, as a view: a false header cannot make it allocate memory."""
    stream = io.BytesIO(data[: 2**16])
    version = np.lib.format.read_magic(stream)
    read_header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    shape, fortran, dtype = read_header(stream)
    if dtype.hasobject:
        raise InputError("The file holds pickled Python objects, which are not safe to load; save an array of numbers.")
    if min(shape, default=0) < 0:
        raise ValueError("an axis has a negative length")
    return np.frombuffer(data, dtype, math.prod(shape), stream.tell()).reshape(shape, order="F" if fortran else "C")


def _plain(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"{type(value).__name__} is not JSON data")


def _to_npy(array: Array) -> bytes:
    stream = io.BytesIO()
    np.save(stream, np.asarray(array, order="C"), allow_pickle=False)
    return stream.getvalue()


def _zip(members: Mapping[str, bytes], method: int) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            entry = zipfile.ZipInfo(name)  # A fixed date and system keep the bytes the same everywhere.
            entry.create_system = 3
            archive.writestr(entry, content, method, compresslevel=1)
    return stream.getvalue()


def _allowance(size: int) -> int:
    """The most bytes that a file of this `size` may unpack to. `pack` compresses a blank image 230 to 1."""
    return max(size, min(MAX_UNPACKED_BYTES, 2**26 + 256 * size))


def _check_members(archive: zipfile.ZipFile, kind: str, allowance: int) -> None:
    entries = archive.infolist()
    if MANIFEST not in archive.namelist():
        raise InputError(f"This is a zip file, but not a Limner {kind}.")
    unpacked = sum(entry.file_size for entry in entries)
    if unpacked > allowance or archive.getinfo(MANIFEST).file_size > _MAX_MANIFEST_BYTES:
        raise InputError(f"This file would unpack to {unpacked / 2**20:,.0f} MiB, too much for a {kind} of its size.")
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise ValueError("only Deflate can be unpacked within a bound")


def _check_manifest(manifest: Any, kind: str, newest_version: int) -> None:
    for key, expected in {"kind": str, "version": int, "arrays": list, "meta": dict}.items():
        if type(manifest[key]) is not expected:
            raise ValueError(f"{key} is not a {expected.__name__}")
    if manifest["version"] < 1 or not all(isinstance(name, str) for name in manifest["arrays"]):
        raise ValueError("the version or an array's name is invalid")
    if manifest["kind"] != kind:
        raise InputError(f"This is a Limner {manifest['kind'][:40]} file, not a {kind} file.")
    if manifest["version"] > newest_version:
        raise InputError(
            f"This {kind} was saved by a newer Limner (format {manifest['version']}; this one reads up to "
            f"{newest_version}). Update Limner to open it."
        )


def _read(archive: zipfile.ZipFile, name: str) -> bytearray:
    """A member, in pieces, so that one that understates its size is cut off there and fails its checksum."""
    content = bytearray()
    with archive.open(name) as member:
        while piece := member.read(_CHUNK):
            content += piece
    return content
