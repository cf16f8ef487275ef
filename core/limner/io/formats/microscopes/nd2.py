"""Nikon ND2. Each stage position is a series."""

import io
import re
import warnings

from limner.arrays import Array, InputError
from limner.io.formats.axes import Axes, not_understood, with_spacing
from limner.io.image import Selection, Stored
from limner.io.pixels.colour import hex_colour

_ROLES = {"T": "T", "Z": "Z", "Y": "Y", "X": "X", "C": "C", "S": "C", "P": "R"}
_LAST_CHUNK = b"ND2 CHUNK MAP SIGNATURE 0000001!"


def read_nd2(data: bytes, selection: Selection) -> Stored:
    import nd2

    recorded = _recorded_frames(data)
    with warnings.catch_warnings(action="ignore"), nd2.ND2File(io.BytesIO(data)) as file:

        def frame(number: int) -> Array:
            if number not in recorded:
                raise InputError(f"Frame {number} is not in this ND2 file: it is damaged, or its acquisition stopped.")
            return file.read_frame(number)

        sizes, channels = dict(file.sizes), file.metadata.channels or []
        axes = Axes("".join(_ROLES.get(axis, "R") for axis in sizes), list(sizes.values()))
        outer = sum(axis not in "CYXS" for axis in sizes)
        image = axes.gather(outer, frame, file.dtype, selection.time, selection.series).noting(
            not_understood([axis for axis in sizes if axis not in _ROLES]),
            rgb=file.is_rgb,
            channel_names=tuple(one.channel.name for one in channels),
            channel_colours=tuple(hex_colour(*one.channel.color[:3]) for one in channels),
        )
    if channels:  # Where there is no calibration, the library gives 1 µm.
        steps = zip(channels[0].volume.axesCalibration, channels[0].volume.axesCalibrated, strict=True)
        width, height, depth = (abs(step) * known for step, known in steps)
        image = with_spacing(image, depth, height, width, "µm")
    return Stored(image)


def _recorded_frames(data: bytes) -> set[int]:
    """The frames that are where the file's map says. The library would fill the others with zeros."""
    if data[-40:-8] != _LAST_CHUNK:
        raise EOFError
    entries = re.findall(rb"ImageDataSeq\|(\d+)!(.{8})", data[int.from_bytes(data[-8:], "little") :], re.DOTALL)
    return {
        int(number) for number, at in entries if data.startswith(data[:4], min(int.from_bytes(at, "little"), len(data)))
    }
