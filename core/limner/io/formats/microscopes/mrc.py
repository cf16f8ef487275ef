"""MRC and CCP4 maps, plain or gzipped. Rows and planes keep the order of the file."""

import math

import numpy as np

from limner.io.formats.axes import Axes, with_spacing
from limner.io.formats.streams import read_array, unpacked
from limner.io.image import Selection, Stored

_IMOD_STAMP, _IMOD_AT = 1146047817, 152  # In the word after it, the lowest bit says that bytes have a sign.


def read_mrc(data: bytes, selection: Selection) -> Stored:
    from mrcfile import dtypes, utils

    stream = unpacked(data)
    head = stream.read(dtypes.HEADER_DTYPE.itemsize)
    order = ">" if head[212] == 0x11 or head[15] else "<"  # By the machine stamp, or by the mode if that is unset.
    header = np.frombuffer(head, dtypes.HEADER_DTYPE.newbyteorder(order), 1).reshape(()).view(np.recarray)
    if header.mode in (16, 101):
        raise NotImplementedError("colour or 4-bit samples")
    dtype, shape = utils.data_dtype_from_header(header), tuple(map(int, utils.data_shape_from_header(header)))
    stamp, flags = np.frombuffer(head, f"{order}i4", 2, _IMOD_AT)
    dtype = np.dtype(np.uint8) if header.mode == 0 and stamp == _IMOD_STAMP and not flags & 1 else dtype
    axes = Axes("RZYX"[-len(shape) :], shape)
    axes.index(selection.time, selection.series, dtype)
    start = len(head) + int(header.nsymbt) + selection.series * math.prod(axes.shape) * dtype.itemsize
    image = axes.image(read_array(stream, start, dtype, shape[-3:], last=selection.series == axes.count("R") - 1))
    cell = {n: float(header.cella[x]) / max(int(header[f"m{x}"]), 1) for n, x in enumerate("xyz", 1)}
    along = [int(header[name]) for name in ("maps", "mapr", "mapc")]
    depth, height, width = (float(str(np.float32(cell[n]))) for n in (along if set(along) == set(cell) else (3, 2, 1)))
    stack = header.ispg == 0 and len(axes.shape) == 3
    image = image.noting("The file calls its planes separate images, as in a tilt series." if stack else "")
    return Stored(with_spacing(image, depth, height, width, "Å"))
