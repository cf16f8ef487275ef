"""Paths, folders and bytes as a list of files, and errors that say which file is at fault."""

import io
import os
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from limner.arrays import InputError
from limner.io.formats import HEAD_BYTES, identify
from limner.io.limits import check_file_size

OneSource = str | os.PathLike[str] | bytes | bytearray | memoryview
Source = OneSource | Sequence[OneSource]

_HEADER_BYTES = 2**20
_ANALYZE_ENDINGS = (".hdr", ".img", ".hdr.gz", ".img.gz", ".HDR", ".IMG")


@dataclass(frozen=True)
class File:
    """A file on disk or in memory. If it was given in a list, `index` is its place there."""

    content: Path | bytes
    index: int | None = None

    @classmethod
    def of(cls, source: OneSource, index: int | None = None) -> "File":
        if isinstance(source, bytes | bytearray | memoryview):
            return cls(bytes(source), index)
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"A file is given by its path or as its bytes, not as {type(source).__name__}.")
        return cls(Path(source), index)

    @property
    def name(self) -> str:
        """What messages call it. Bytes that were given on their own need no name."""
        if isinstance(self.content, Path):
            return self.content.name
        return "" if self.index is None else f"File {self.index + 1}"

    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    def head(self, size: int = HEAD_BYTES) -> bytes:
        if isinstance(self.content, bytes):
            return self.content[:size]
        with self.content.open("rb") as stream:
            return stream.read(size)

    def read(self) -> bytes:
        check_file_size(self.size())
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()


class FileError(InputError):
    """A fault in the file called `name`. `index` is its place among the files that were given."""

    def __init__(self, name: str, reason: str, index: int = 0) -> None:
        super().__init__(name, reason, index)
        self.name, self.reason, self.index = name, reason, index

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


def gather(source: Source) -> tuple[str, list[File], int]:
    """The format, the image files of `source` in order, and how many other files were passed over.

    Among several files, those that are no images at all (notes, indexes, thumbnail caches) are passed over.
    A header whose voxels are in a second file comes with that file.
    """
    if isinstance(source, Iterable) and not isinstance(source, str | bytes | bytearray | memoryview | io.IOBase):
        files = [file for index, item in enumerate(source) for file in _expand(File.of(item, index))]
    else:
        files = _expand(File.of(source))
    if pair := _pair(files):
        check_file_size(sum(file.size() for file in pair))
        return identify(pair[0].head()).name, pair, 0
    by_format: dict[str, list[File]] = {}
    refusal = InputError("There are no files to open.")
    for file in files:
        head = file.head()
        try:
            with explained("image", file):
                name = identify(head).name
            by_format.setdefault(name, []).append(file)
        except InputError as error:
            refusal = error
    if not by_format:
        raise refusal
    if len(by_format) > 1 and "DICOM" not in by_format:
        raise InputError(f"These files mix {' and '.join(by_format)}, so they are not one stack. Open them singly.")
    name = "DICOM" if "DICOM" in by_format else next(iter(by_format))
    check_file_size(sum(file.size() for file in by_format[name]))
    return name, by_format[name], len(files) - len(by_format[name])


@contextmanager
def explained(format: str, file: File | None = None) -> Iterator[None]:
    """Turn whatever a decoder of `format` raises into an `InputError`, which names `file` if that is given."""
    try:
        yield
    except (FileError, ModuleNotFoundError):
        raise
    except Exception as error:
        if file and file.name:
            raise FileError(file.name, _reason(error, format), file.index or 0) from error
        if isinstance(error, InputError):
            raise
        raise InputError(_reason(error, format)) from error


def _reason(error: Exception, format: str) -> str:
    match error:
        case InputError():
            return str(error)
        case FileNotFoundError() | PermissionError() | IsADirectoryError() | NotADirectoryError():
            return f"{error.filename} cannot be opened: {error.strerror}."
        case EOFError() | struct.error():
            return f"This {format} file is truncated: its end is missing. Copy or download it again."
        case NotImplementedError():
            return f"This {format} file uses a feature that Limner cannot read ({error}). Save it again without."
        case MemoryError():
            return f"There is not enough memory to open this {format} file. Crop it or scale it down."
    return f"This {format} file is damaged or truncated ({str(error)[:120]}). Try another copy."


def is_header(file: File) -> bool:
    """Whether `file` is a header whose voxels are in a second file."""
    with suppress(InputError):
        name = identify(file.head()).name
        return name == "Analyze" or (name == "NRRD" and _data_file(file.head(_HEADER_BYTES)) is not None)
    return False


def _data_file(head: bytes) -> str | None:
    """The file that an NRRD header names, less its folder: only a file beside the header is ever opened."""
    found = re.search(rb"^data ?file: *(?:.*[/\\])?(.*?)\s*$", re.split(rb"\n\r?\n", head, maxsplit=1)[0], re.MULTILINE)
    return found and os.fsdecode(found[1])


def _pair(files: list[File]) -> list[File]:
    """A header and its voxels, if `files` are these two, or are the path of one that has the other beside it."""
    if len(files) == 1 and isinstance(path := files[0].content, Path):
        named = _data_file(head) if (head := files[0].head(_HEADER_BYTES)).startswith(b"NRRD") else None
        stem, found = re.subn(r"\.(hdr|img)(\.gz)?$", "", path.name, flags=re.IGNORECASE)
        names = [named] if named else [stem + end for end in _ANALYZE_ENDINGS] if found else []
        beside = (other for other in map(path.parent.joinpath, names) if other.is_file() and not other.samefile(path))
        files = [*files, *map(File, islice(beside, 1))]
    headers = [file for file in files if is_header(file)] if len(files) == 2 else []
    return [*headers, *(file for file in files if file is not headers[0])] if len(headers) == 1 else []


def _expand(file: File) -> list[File]:
    if isinstance(file.content, bytes) or not file.content.is_dir():
        return [file]
    entries = file.content.glob("**/*" if (file.content / "DICOMDIR").exists() else "*")
    paths = (path for path in entries if path.is_file() and not path.name.startswith("."))
    return [File(path, file.index) for path in sorted(paths, key=lambda path: natural(path.name))]


def natural(name: str) -> str:
    """A key that puts slice2 before slice10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
