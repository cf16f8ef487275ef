"""Plain arrays within files that may be gzipped."""

import gzip
import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from limner.arrays import Array
from limner.io.limits import check_file_size


def unpacked(data: bytes) -> Any:
    """A stream of `data`, or of its contents if it is gzipped."""
    return gzip.GzipFile(fileobj=io.BytesIO(data)) if data.startswith(b"\x1f\x8b") else io.BytesIO(data)


def read_array(stream: Any, start: int, dtype: Any, shape: Sequence[int]) -> Array:
    """The array at `start`. Nothing after it is unpacked."""
    size = math.prod(shape) * dtype.itemsize
    check_file_size((start + size) // 4)  # Unpacking up to a late time point must end, too.
    stream.seek(start)
    if len(block := stream.read(size)) < size:
        raise EOFError
    if hasattr(stream, "peek"):  # At the end of a compressed stream, this verifies its checksum.
        stream.peek(1)
    return np.frombuffer(block, dtype).reshape(shape)
