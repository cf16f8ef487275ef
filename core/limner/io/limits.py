"""The largest input that is read. Every reader checks its header against these before it decodes."""

from __future__ import annotations

import math
from collections.abc import Sequence

from limner.arrays import InputError, describe_shape

MAX_FILE_BYTES = 2**30
MAX_PIXELS = 150_000_000
MAX_DECODED_BYTES = 2**30  # A browser tab has 4 GiB at most, for the file, the image and its copies.


def check_file_size(size: int) -> None:
    """Refuse a file, or a series of files, that is too large to read.

    Parameters
    ----------
    size : int
        In bytes.

    Raises
    ------
    InputError
        If `size` is above `MAX_FILE_BYTES`.

    Examples
    --------
    >>> check_file_size(2**31)
    Traceback (most recent call last):
    limner.arrays.InputError: The input is 2,048 MiB, and the limit is 1,024 MiB. Crop it or split it first.
    """
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"The input is {size / 2**20:,.0f} MiB, and the limit is {MAX_FILE_BYTES // 2**20:,} MiB. "
            "Crop it or split it first."
        )


def check_shape(shape: Sequence[int], bytes_per_pixel: int) -> None:
    """Refuse an image whose spatial `shape` is empty or past the limits."""
    pixels, size = math.prod(map(int, shape)), describe_shape(shape)
    if min(shape) < 1:
        raise InputError(f"The image is empty: its size is {size}.")
    if pixels > MAX_PIXELS:
        raise InputError(
            f"The image is too large: {size} is {pixels / 1e6:,.0f} million pixels, and the limit is "
            f"{MAX_PIXELS / 1e6:.0f} million. Crop it or scale it down first."
        )
    if pixels * bytes_per_pixel > MAX_DECODED_BYTES:
        raise InputError(
            f"The image is too large: it would take {pixels * bytes_per_pixel / 2**20:,.0f} MiB, and the limit is "
            f"{MAX_DECODED_BYTES // 2**20:,} MiB. Crop it or drop some channels first."
        )


def fits(shape: Sequence[int], bytes_per_pixel: int) -> bool:
    """Whether an image of this spatial `shape` is within the limits."""
    return math.prod(shape) <= min(MAX_PIXELS, MAX_DECODED_BYTES / bytes_per_pixel)


def check_index(name: str, index: int, count: int) -> None:
    """Refuse a choice of time point, series or level that the file does not have."""
    if index not in range(count):
        raise InputError(f"{name}={index} is not in this file, which has {count}; they are counted from 0.")
