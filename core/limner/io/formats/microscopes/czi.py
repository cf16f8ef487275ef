"""Zeiss CZI. Each scene is a series, and its tiles are joined at the positions that the file gives them."""

import io
import math
import struct
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from xml.etree import ElementTree

import numpy as np

from limner.arrays import Array, InputError
from limner.io.formats.axes import Axes, locate, not_understood, with_spacing
from limner.io.formats.pyramids import Cut, choose_cut, paste
from limner.io.image import Image, Selection, Stored
from limner.io.limits import check_shape
from limner.io.pixels.colour import hex_colour

_OTHER_AXES = {"B": "block", "H": "phase", "I": "illumination", "R": "rotation", "V": "view"}
_LETTERS = "BHIRVTZCYX"
_ROLES = "RRRRRTZCYXC"  # The last axis holds the samples of a colour camera.
_ZSTD, _ZSTD_WITH_HEADER = 5, 6


@dataclass(frozen=True)
class _Tile:
    """A subblock: its `start` and `size` at full resolution, and its `stored` size, along `_LETTERS`."""

    scene: int
    layer: int
    start: list[int]
    size: list[int]
    stored: list[int]
    dtype: Any
    samples: int
    decode: Callable[[], Array]

    @property
    def reduction(self) -> float:
        return sum(self.size[-2:]) / sum(self.stored[-2:])


def read_czi(data: bytes, selection: Selection) -> Stored:
    import czifile

    with warnings.catch_warnings(action="ignore"), czifile.CziFile(io.BytesIO(data)) as czi:
        _require_whole(czi.header, data)
        scenes: dict[int, list[_Tile]] = {}
        for tile in sorted((_tile(czi, entry) for entry in czi.subblock_directory), key=lambda t: (t.scene, t.layer)):
            scenes.setdefault(tile.scene, []).append(tile)
        extents = [_extent(tiles) for tiles in scenes.values()]
        number, series, count = locate(selection.series, [axes for _, axes in extents])
        (origin, axes), pyramid = extents[number], _by_reduction(list(scenes.values())[number])
        levels = [axes.resized(*(-(-length // step) for length in axes.shape[-2:])) for step in pyramid]
        dtype = np.result_type(*{tile.dtype for tile in pyramid[1]})
        cut = choose_cut(levels, dtype.itemsize, selection, list(pyramid))
        index = cut.axes.index(selection.time, series, dtype)
        image = _join(list(pyramid.values())[cut.level], origin, cut, index, dtype)
        xml = ElementTree.fromstring(czi.metadata() if czi.header.metadata_position else "<none/>")
        image = _describe(image, xml, origin[_LETTERS.index("C")])
    others = [name for letter, name in _OTHER_AXES.items() if axes.lengths[_LETTERS.index(letter)] > 1]
    return Stored(cut.describe(image, levels, selection).noting(not_understood(others), series_count=count))


def _require_whole(header: Any, data: bytes) -> None:
    """Without its directory, czifile would return the tiles that it can still find."""
    if header.file_part:
        raise InputError("This is one part of a CZI image in several files. Save it from ZEN as one file.")
    for position, name in ((header.directory_position, b"ZISRAWDIRECTORY"), (header.metadata_position, b"ZISRAWMETA")):
        if position or name == b"ZISRAWDIRECTORY":
            found, _, size = struct.unpack_from("<16sqq", data, position)
            if not found.startswith(name) or position + 32 + size > len(data):
                raise EOFError


def _tile(czi: Any, entry: Any) -> _Tile:
    if hasattr(entry, "dimension_entries"):  # The czifile of Python 3.11.
        along = {one.dimension: (one.start, one.size, one.stored_size) for one in entry.dimension_entries}
        scene, layer = (along.get(letter, (0,))[0] for letter in "SM")
        block, options = entry.data_segment, {"resize": False}
    else:
        along = dict(zip(entry.dims, zip(entry.start, entry.shape, entry.stored_shape, strict=True), strict=True))
        scene, layer = max(entry.scene_index, 0), max(entry.mosaic_index, 0)
        block, options = partial(entry.read_segment_data, czi), {}
    if set(along) - {*_LETTERS, "S", "M"} or min(min(one[1:]) for one in along.values()) < 1:
        raise ValueError("a tile has an unknown axis, or no size")
    own = [letter for letter in along if letter in _LETTERS]
    start, size, stored = map(list, zip(*(along.get(letter, (0, 1, 1)) for letter in _LETTERS), strict=True))

    def in_order() -> Array:
        check_shape(stored, 4 * np.dtype(entry.dtype).base.itemsize)
        pixels = _decode(entry, block(), options).reshape(
            *(along[letter][2] for letter in own), entry.stored_shape[-1]
        )[..., :3]
        return pixels.transpose(*np.argsort([_LETTERS.index(letter) for letter in own]), -1).reshape(*stored, -1)

    return _Tile(
        scene, layer, start, size, stored, np.dtype(entry.dtype).base, min(entry.stored_shape[-1], 3), in_order
    )


def _decode(entry: Any, block: Any, options: dict[str, Any]) -> Array:
    """The pixels of a subblock. Zstandard, which is ZEN's default, is unpacked here.

    The old czifile predates it, and the new one takes a tile that packs to exactly its own size for an unpacked one.
    """
    import imagecodecs

    raw = bytes(block.data(raw=True)) if entry.compression in (_ZSTD, _ZSTD_WITH_HEADER) else b""
    header, dtype = raw[: raw[0]] if entry.compression == _ZSTD_WITH_HEADER else b"", np.dtype(entry.dtype).base
    if not raw.startswith(b"\x28\xb5\x2f\xfd", len(header)):
        return block.data(**options)
    size = math.prod(entry.stored_shape) * dtype.itemsize
    plain = np.frombuffer(imagecodecs.zstd_decode(raw[len(header) :], out=size), np.uint8)
    if header[1:] == b"\1\1" and dtype.itemsize == 2:  # All low bytes come before all high bytes.
        plain = plain.reshape(2, -1).T.ravel()
    return plain.view(dtype).reshape(entry.stored_shape)[..., 2::-1]  # From BGR.


def _extent(tiles: list[_Tile]) -> tuple[list[int], Axes]:
    """The first corner and the axes of a scene."""
    full = [tile for tile in tiles if tile.size == tile.stored]
    if not full or any(tile.reduction < 1 for tile in tiles):
        raise NotImplementedError("tiles that are stored at another resolution than the image's")
    starts, sizes = (np.array([getattr(tile, name) for tile in full], np.int64) for name in ("start", "size"))
    lengths = (starts + sizes).max(0) - starts.min(0)
    return starts.min(0).tolist(), Axes(_ROLES, [*lengths.tolist(), max(tile.samples for tile in full)])


def _by_reduction(tiles: list[_Tile]) -> dict[int, list[_Tile]]:
    """The tiles of each level, finest first. Sizes are rounded, so a small tile takes the nearest known reduction."""
    levels: dict[int, list[_Tile]] = {}
    for tile in sorted(tiles, key=lambda tile: -sum(tile.stored[-2:])):
        near = (step for step in levels if abs(math.log2(tile.reduction / step)) < 0.5)
        levels.setdefault(next(near, round(tile.reduction)), []).append(tile)
    return {step: sorted(levels[step], key=lambda tile: tile.layer) for step in sorted(levels)}


def _join(tiles: list[_Tile], origin: list[int], cut: Cut, index: tuple[Any, ...], dtype: Any) -> Image:
    """Decode the tiles that lie within `cut` at `index`. Later ones cover earlier ones."""
    shape = [n if isinstance(at, slice) else 1 for n, at in zip(cut.axes.lengths, index, strict=True)]
    first = [*(0 if isinstance(at, slice) else at for at in index[:-3]), cut.rows.start, cut.cols.start]
    canvas, recorded = np.zeros(shape, dtype), np.zeros(shape[:-3], bool)
    steps = [1.0] * (len(_LETTERS) - 2) + [*cut.scale[1:]]
    for tile in tiles:
        places = zip(tile.start, origin, steps, first, strict=True)
        corner = [round((start - zero) / step) - at for start, zero, step, at in places]
        touches = [-n < at < length for at, n, length in zip(corner, tile.stored, shape, strict=False)]
        if all(touches[:-2]):
            paste(recorded, np.broadcast_to(True, tile.stored[:-2]), corner[:-2])
        if all(touches):
            paste(canvas, np.broadcast_to(tile.decode(), (*tile.stored, shape[-1])), [*corner, 0])
    image = cut.axes.image(canvas[tuple(at if isinstance(at, slice) else 0 for at in index)])
    notice = (
        f"{(~recorded).sum()} of the {recorded.size} planes of all channels are not in the file, and were set to 0."
    )
    return image.noting("" if recorded.all() else notice, rgb=shape[-1] == image.data.shape[-1] == 3)


def _describe(image: Image, xml: ElementTree.Element, first: int) -> Image:
    """`image` with its calibration and its channels, which the file counts from `first`."""
    chosen = slice(first, first + image.data.shape[-1])
    shown = xml.findall("Metadata/DisplaySetting/Channels/Channel")[chosen]
    listed = xml.findall("Metadata/Information/Image/Dimensions/Channels/Channel")[chosen] or shown
    colours = (one.findtext("Color", "#000000") for one in shown or listed)
    peak = np.iinfo(image.data.dtype).max if image.data.dtype.kind == "u" else 0  # The ends are shares of this.
    ends = [(float(one.findtext("Low") or 0), float(one.findtext("High") or 1)) for one in shown]
    image = image.noting(
        channel_names=tuple(one.get("Name", "") for one in listed),
        channel_colours=tuple(hex_colour(*int(colour[-6:] or "0", 16).to_bytes(3)) for colour in colours),
        windows=tuple((low * peak, high * peak) for low, high in ends if (low, high) != (0, 1)),
    )
    sizes = (xml.findtext(f"Metadata/Scaling/Items/Distance[@Id='{axis}']/Value") for axis in "ZYX")
    depth, height, width = (1e6 * float(size or 0) for size in sizes)
    return with_spacing(image, depth, height, width, "µm")
