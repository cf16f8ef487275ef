"""The eight orientations that EXIF and TIFF share."""

import struct
from dataclasses import replace

import numpy as np

from limner.io.image import Image

_TAG = 274


def exif_orientation(exif: bytes) -> int:
    """The orientation in an EXIF block, or 1 if it has none. A damaged block does not spoil the picture."""
    exif = exif.removeprefix(b"Exif\0\0")
    order = "<" if exif.startswith(b"II") else ">"
    try:
        (start,) = struct.unpack_from(f"{order}I", exif, 4)
        (count,) = struct.unpack_from(f"{order}H", exif, start)
        for entry in range(start + 2, start + 2 + 12 * count, 12):
            tag, kind = struct.unpack_from(f"{order}HH", exif, entry)
            if tag == _TAG:
                return struct.unpack_from(order + ("I" if kind == 4 else "H"), exif, entry + 8)[0]
    except (struct.error, OverflowError):
        pass
    return 1


def upright(image: Image, orientation: int) -> Image:
    """`image`, whose data ends in rows, columns and samples, as it is meant to be seen."""
    data, spacing = image.data, image.spacing
    if orientation in (5, 6, 7, 8):
        data = data.swapaxes(-3, -2)
        spacing = spacing and (*spacing[:-2], spacing[-1], spacing[-2])
    if orientation in (2, 3, 6, 7):
        data = np.flip(data, -2)
    if orientation in (3, 4, 7, 8):
        data = np.flip(data, -3)
    return replace(image, data=data, spacing=spacing)
