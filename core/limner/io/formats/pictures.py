"""Pictures. imagecodecs decodes the pixels; the headers are read here for the limits and for what it leaves out."""

import re
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from limner.arrays import Array, InputError
from limner.io.image import Image, Stored
from limner.io.limits import check_shape
from limner.io.pixels.orientation import exif_orientation, upright

_ANIMATED = ("The file is an animation; its first frame was read.",)
_PNG_PALETTE = 3  # A colour type.
_JPEG_MARKER = re.compile(rb"\xff[^\0\xff]")
_JPEG_PADDING = 2**20  # The most bytes that are passed over to find the next marker.
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_LOSSLESS, _JPEG_SCAN, _JPEG_EXIF = 0xC3, 0xDA, 0xE1
_JXL_CODESTREAM = {b"jxlc": 8, b"jxlp": 12}  # The boxes that hold it, and the bytes in each before it.
_JXL_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))  # Of width to height, in ISO/IEC 18181-1.


def read_png(data: bytes) -> Stored:
    import imagecodecs

    name, cols, rows, depth, colour_type = struct.unpack_from(">4sIIBB", data, 12)
    if name != b"IHDR":
        raise ValueError("it has no header")
    check_shape((rows, cols), (4 if colour_type & 2 else 2) * max(depth // 8, 1))
    chunks: dict[bytes, tuple[int, int]] = {}
    position = 8
    while b"IEND" not in chunks:
        length, name = struct.unpack_from(">I4s", data, position)
        _require_name(name)
        chunks[name] = (position + 8, position + 8 + length)
        position += length + 12
        if position > len(data):
            raise EOFError

    def chunk(name: bytes) -> bytes:
        return data[slice(*chunks.get(name, (0, 0)))]

    exif, notices = chunk(b"eXIf"), _ANIMATED if b"acTL" in chunks else ()
    if colour_type != _PNG_PALETTE:
        return _stored(imagecodecs.png_decode(data), exif, notices)

    colours, opacity = np.frombuffer(chunk(b"PLTE"), np.uint8).reshape(-1, 3), chunk(b"tRNS")
    palette = np.column_stack([colours, np.frombuffer(opacity.ljust(256, b"\xff"), np.uint8, len(colours))])
    # The decoder always applies the palette, so it is given one that maps each index to itself.
    start, stop = chunks[b"PLTE"]
    if struct.pack(">I", zlib.crc32(data[start - 4 : stop])) != data[stop : stop + 4]:
        raise ValueError("the palette fails its checksum")
    ramp = np.arange(len(colours), dtype=np.uint8).repeat(3).tobytes()
    indices = imagecodecs.png_decode(
        data[:start] + ramp + struct.pack(">I", zlib.crc32(b"PLTE" + ramp)) + data[stop + 4 :]
    )
    return _stored(indices[..., 0].copy(), exif, notices, palette=palette)


def read_jpeg(data: bytes) -> Stored:
    import imagecodecs

    segments = list(_jpeg_segments(data))
    kind, frame = next((marker, body) for marker, body in segments if marker in _JPEG_FRAMES)
    depth, rows, cols, samples = struct.unpack_from(">BHHB", frame)
    check_shape((rows, cols), samples * -(-depth // 8))
    exif = next((body for marker, body in segments if marker == _JPEG_EXIF and body.startswith(b"Exif")), b"")
    pixels = imagecodecs.jpeg8_decode(data)
    if samples == 4:  # Adobe's convention, which every writer follows, stores 255 for no ink.
        return Stored(upright(Image(~pixels), exif_orientation(exif)), cmyk=True, lossy=True)
    return _stored(pixels, exif, lossy=kind != _JPEG_LOSSLESS)


def read_jpeg2000(data: bytes) -> Stored:
    import imagecodecs

    if b"LABORATORY IMAGING" in data[-64:]:  # Read as a picture, it would lose all but its first frame.
        raise InputError("This is an ND2 file of the first version, which Limner cannot read. Save it again first.")
    start = data.find(b"\xffO\xffQ")
    if start < 0 or data.find(b"\xff\xd9", start) < 0:
        raise EOFError
    right, bottom, left, top, samples, depth = struct.unpack_from(">4I16xHB", data, start + 8)
    bits = depth % 128 + 1
    check_shape((bottom - top, right - left), samples * (1 if bits <= 8 else 2 if bits <= 16 else 4))
    lossy = data[data.index(b"\xffR", start + 42 + 3 * samples) + 13] == 0  # The irreversible wavelet.
    pixels = np.atleast_3d(imagecodecs.jpeg2k_decode(data, planar=False))
    alpha: Any = "doubtful" if pixels.shape[2] in (2, 4) else None
    return Stored(Image(pixels, rgb=pixels.shape[2] in (3, 4)), alpha=alpha, bits=bits, lossy=lossy)


def read_jpegxl(data: bytes) -> Stored:
    import imagecodecs

    start = 0
    while not data.startswith(b"\xff\x0a", start):  # Pass the boxes before the codestream.
        length, name = struct.unpack_from(">I4s", data, start)
        _require_name(name)
        start += _JXL_CODESTREAM[name] + 8 * (length == 1) if name in _JXL_CODESTREAM else max(length, 8)
    bits = iter(
        np.unpackbits(np.frombuffer(data[start + 2 : start + 16].ljust(14), np.uint8), bitorder="little").tolist()
    )

    def take(count: int) -> int:
        return sum(next(bits) << place for place in range(count))

    def side() -> int:
        return 8 * (take(5) + 1) if small else take((9, 13, 18, 30)[take(2)]) + 1

    small = take(1)
    rows, ratio = side(), take(3)
    check_shape((rows, rows * _JXL_RATIOS[ratio - 1][0] // _JXL_RATIOS[ratio - 1][1] if ratio else side()), 4)
    animated = take(2) == 2 and take(6) >> 3 == 4  # There are extra fields, and the first that is set is animation.
    pixels = imagecodecs.jpegxl_decode(data, index=0)
    if pixels.ndim == 3 and pixels.shape[2] > 4:
        raise NotImplementedError("extra channels")
    return _stored(pixels, notices=_ANIMATED if animated else ())


def read_webp(data: bytes) -> Stored:
    import imagecodecs

    end = 8 + struct.unpack_from("<I", data, 4)[0]
    if end > len(data):
        raise EOFError
    chunks: dict[bytes, bytes] = {}
    position = 12
    while position + 8 <= end:
        name, length = struct.unpack_from("<4sI", data, position)
        _require_name(name)
        chunks[name] = data[position + 8 : position + 8 + min(length, 2**16)]
        position += 8 + length + length % 2
    if b"VP8X" in chunks:
        cols, rows = (int.from_bytes(chunks[b"VP8X"][at : at + 3], "little") + 1 for at in (4, 7))
    elif b"VP8L" in chunks:
        cols, rows = ((int.from_bytes(chunks[b"VP8L"][1:5], "little") >> at & 0x3FFF) + 1 for at in (0, 14))
    else:
        cols, rows = (length & 0x3FFF for length in struct.unpack_from("<HH", chunks[b"VP8 "], 6))
    check_shape((rows, cols), 4)
    notices = _ANIMATED if b"ANIM" in chunks else ()
    return _stored(imagecodecs.webp_decode(data, index=0), chunks.get(b"EXIF", b""), notices, lossy=b"VP8 " in chunks)


def read_bmp(data: bytes) -> Stored:
    import imagecodecs

    start, header, cols, rows, _, depth, compression, _, _, _, used = struct.unpack_from("<IIiiHHIIiiI", data, 10)
    check_shape((abs(rows), cols), 4)
    stride = (cols * depth + 31) // 32 * 4
    if compression in (0, 3) and start + stride * abs(rows) > len(data):
        raise EOFError
    if compression not in (0, 3):
        raise NotImplementedError("run-length or other compression")
    if depth > 8:
        pixels = imagecodecs.bmp_decode(data)
        padded = pixels.shape[-1] == 4 and not pixels[..., 3].any()  # Most writers leave the fourth byte at 0.
        return _stored(pixels[..., :3] if padded else pixels)
    # The decoder gives neither the palette nor depths below 8.
    palette = np.frombuffer(data, np.uint8, 4 * (used or 2**depth), 14 + header).reshape(-1, 4)[:, 2::-1]
    packed = np.frombuffer(data, np.uint8, stride * abs(rows), start).reshape(abs(rows), stride, 1)
    indices = (packed >> np.arange(8 - depth, -1, -depth, dtype=np.uint8)) & (2**depth - 1)
    return _stored(indices.reshape(abs(rows), -1)[:: -1 if rows > 0 else 1, :cols], palette=palette)


def _stored(
    pixels: Array, exif: bytes = b"", notices: tuple[str, ...] = (), palette: Array | None = None, lossy: bool = False
) -> Stored:
    pixels = np.atleast_3d(pixels)
    image = upright(Image(pixels, rgb=pixels.shape[2] >= 3, notices=notices), exif_orientation(exif))
    return Stored(image, palette=palette, alpha="straight" if pixels.shape[2] in (2, 4) else None, lossy=lossy)


def _require_name(name: bytes) -> None:
    """Stop at the first chunk that is none, as in a stretch of zeros, which would pass for millions of empty ones."""
    if not re.fullmatch(rb"[ -~]{4}", name):
        raise ValueError("a chunk has no name")


def _jpeg_segments(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The marker and body of each segment before the first scan."""
    position = 2
    while found := _JPEG_MARKER.search(data, position, position + _JPEG_PADDING):
        marker, length = struct.unpack_from(">BH", data, found.start() + 1)
        if marker == _JPEG_SCAN:
            if data.find(b"\xff\xd9", found.end()) < 0:  # libjpeg would paint the rest grey and say nothing.
                raise EOFError
            return
        position = found.end() + length
        yield marker, data[found.end() + 2 : position]
    raise ValueError("its pixels never begin")
