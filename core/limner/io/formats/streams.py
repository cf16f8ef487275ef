"""Plain arrays within files that may be gzipped."""

import gzip
import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from limner.arrays import Array
from limner.io.limits import check_file_size

_LONGEST_TAIL = 2**24  # Bytes after the voxels, where MGH keeps its tags.


def unpacked(data: bytes) -> Any:
    """A stream of `data`, or of its contents if it is gzipped."""
    return gzip.GzipFile(fileobj=io.BytesIO(data)) if data.startswith(b"\x1f\x8b") else io.BytesIO(data)


def read_array(stream: Any, start: int, dtype: Any, shape: Sequence[int], *, last: bool = True) -> Array:
    """The array at `start`. If it is the `last` in a compressed stream, that is read to its checksum."""
    size = math.prod(shape) * dtype.itemsize
    check_file_size((start + size) // 4)  # Unpacking up to a late time point must end, too.
    stream.seek(start)
    if len(block := stream.read(size)) < size:
        raise EOFError
    if last and not isinstance(stream, io.BytesIO) and len(stream.read(_LONGEST_TAIL)) == _LONGEST_TAIL:
        raise ValueError("it unpacks to more than its header says")
    return np.frombuffer(block, dtype).reshape(shape)
