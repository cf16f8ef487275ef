"""Paths, folders and bytes, as a list of files."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from limner.arrays import InputError
from limner.io.formats import HEAD_BYTES, identify
from limner.io.limits import check_file_size

OneSource = str | os.PathLike[str] | bytes | bytearray | memoryview
Source = OneSource | Sequence[OneSource]


@dataclass(frozen=True)
class File:
    """A file on disk or in memory."""

    content: Path | bytes

    @classmethod
    def of(cls, source: OneSource) -> "File":
        return cls(bytes(source) if isinstance(source, bytes | bytearray | memoryview) else Path(source))

    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    def head(self) -> bytes:
        if isinstance(self.content, bytes):
            return self.content[:HEAD_BYTES]
        with self.content.open("rb") as stream:
            return stream.read(HEAD_BYTES)

    def read(self) -> bytes:
        check_file_size(self.size())
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()


def gather(source: Source) -> tuple[str, list[File], int]:
    """The format, the image files of `source` in order, and how many other files were passed over.

    Among several files, those that are no images at all (notes, indexes, thumbnail caches) are passed over.
    """
    items = [source] if isinstance(source, str | os.PathLike | bytes | bytearray | memoryview) else source
    files = [file for item in items for file in _expand(File.of(item))]
    by_format: dict[str, list[File]] = {}
    refusal = InputError("There are no files to open.")
    for file in files:
        try:
            by_format.setdefault(identify(file.head()).name, []).append(file)
        except InputError as error:
            refusal = error
    if not by_format:
        raise refusal
    if len(by_format) > 1 and "DICOM" not in by_format:
        raise InputError(f"These files mix {' and '.join(by_format)}, so they are not one stack. Open them singly.")
    name = "DICOM" if "DICOM" in by_format else next(iter(by_format))
    check_file_size(sum(file.size() for file in by_format[name]))
    return name, by_format[name], len(files) - len(by_format[name])


def _expand(file: File) -> list[File]:
    if isinstance(file.content, bytes) or not file.content.is_dir():
        return [file]
    entries = file.content.glob("**/*" if (file.content / "DICOMDIR").exists() else "*")
    paths = (path for path in entries if path.is_file() and not path.name.startswith("."))
    return [File(path) for path in sorted(paths, key=_natural)]


def _natural(path: Path) -> str:
    """A key that puts slice2 before slice10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold())
