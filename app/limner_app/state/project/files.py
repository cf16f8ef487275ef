"""Files by name. Their bytes may stay outside Python, in the browser or on disk, and are then read on demand."""

import hashlib
import io
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from limner.arrays import InputError
from limner.io.formats import HEAD_BYTES, Format, identify
from limner.io.limits import check_file_size


class Content(Protocol):
    """Bytes that are kept elsewhere."""

    def __bytes__(self) -> bytes: ...

    def __getitem__(self, part: slice, /) -> "Content": ...

    @property
    def size(self) -> int:
        """The number of bytes. Under WebAssembly it can be more than `len` may return."""


def stem(name: str) -> str:
    """A file's name without its ending, which may be a double one such as ".nii.gz"."""
    return name.removesuffix(".gz").rpartition(".")[0] or name


@dataclass(frozen=True, eq=False)
class File:
    """A file as the user gave it, or as the app would save it. Files of one name and content are equal.

    Attributes
    ----------
    folder : where it was found, with "/" between the parts
    known : its `digest`, if that has been computed elsewhere
    """

    name: str
    content: bytes | Content = field(repr=False)
    folder: str = ""
    known: str = field(default="", repr=False)

    def __eq__(self, other: object) -> bool:
        if not (isinstance(other, File) and self.name == other.name):
            return False
        return self.content is other.content or (self.size == other.size and self.digest == other.digest)

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.size

    @property
    def data(self) -> bytes:
        """All of the bytes. If they are kept elsewhere, each use reads them again."""
        if not isinstance(self.content, bytes):
            check_file_size(self.size)
        return bytes(self.content)

    @property
    def head(self) -> bytes:
        """Enough of the bytes to tell the format."""
        return bytes(self.content[:HEAD_BYTES])

    @cached_property
    def format(self) -> Format | None:
        """Its format, if it is an image that Limner reads."""
        try:
            return identify(self.head)
        except (InputError, OSError):  # Reading it will say why.
            return None

    @cached_property
    def digest(self) -> str:
        return self.known or hashlib.sha256(self.data).hexdigest()[:32]

    @property
    def stem(self) -> str:
        return stem(self.name)

    def open(self) -> io.BufferedReader:
        return io.BufferedReader(_Reader(self))


@dataclass(frozen=True)
class OnDisk:
    """The bytes of the file at `path`, from `start` to `stop` or to its end."""

    path: Path
    start: int = 0
    stop: int | None = None

    @property
    def size(self) -> int:
        return (self.path.stat().st_size if self.stop is None else self.stop) - self.start

    def __bytes__(self) -> bytes:
        if self.stop == self.start:
            return b""
        with self.path.open("rb") as stream:
            if self.start:
                stream.seek(self.start)
            return stream.read(-1 if self.stop is None else self.size)

    def __getitem__(self, part: slice) -> "OnDisk":
        kept = range(self.start, self.start + self.size)[part]
        return OnDisk(self.path, kept.start, kept.stop)


class _Reader(io.RawIOBase):
    def __init__(self, file: File) -> None:
        self._content, self._size, self._position = file.content, file.size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = bytes(self._content[self._position : self._position + len(buffer)])
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
