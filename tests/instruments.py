"""Files of microscopes and slide scanners, built for the tests of the core, the app and the page."""

import gzip
import io
import struct
from pathlib import Path

import imagecodecs
import nibabel
import numpy as np
import tifffile
from mrcfile.mrcinterpreter import MrcInterpreter
from nrrd import write as write_nrrd

from limner.io import write_labels

FIXTURES = Path(__file__).parent / "core/io/fixtures"  # From tests/tools/make_czi.py.


def slide(top, steps=(2, 4), **options):
    """A pyramidal OME-TIFF with pixels of 0.25 µm."""
    options = {"tile": (16, 16), "compression": "zlib", "photometric": "rgb" if top.ndim == 3 else None} | options
    with tifffile.TiffWriter(stream := io.BytesIO(), ome=True) as writer:
        writer.write(top, subifds=len(steps), metadata={"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25}, **options)
        for step in steps:
            writer.write(top[::step, ::step], subfiletype=1, **options)
    return stream.getvalue()


def czi(tiles, compression=0, encode=np.ndarray.tobytes):
    """A CZI file of 8-bit `tiles`, each as (pixels, reduction, {axis: start}). Zeiss's library writes no pyramids."""

    def segment(name, body):
        return struct.pack("<16sqq", name, len(body), len(body)) + body

    blocks, entries, start = b"", b"", 32 + 512
    for pixels, step, starts in tiles:
        stored = {"X": pixels.shape[1], "Y": pixels.shape[0]}
        entry = struct.pack("<2siqiiB5xi", b"DV", 0, start + len(blocks), 0, compression, 2 * (step > 1), len(starts))
        for axis, at in starts.items():
            size = stored.get(axis, 1)
            entry += struct.pack("<4siifi", axis.encode(), at, size * step if axis in stored else 1, 0, size)
        data = bytes(encode(pixels.copy()))
        blocks += segment(b"ZISRAWSUBBLOCK", struct.pack("<iiq", 0, 0, len(data)) + entry.ljust(240, b"\0") + data)
        entries += entry
    head = segment(b"ZISRAWFILE", struct.pack("<ii44xq", 1, 0, start + len(blocks)).ljust(512, b"\0"))
    return head + blocks + segment(b"ZISRAWDIRECTORY", struct.pack("<i124x", len(tiles)) + entries)


def lif(*images):
    """A LIF file of `images`, each as (16-bit or 8-bit array, axes). Steps are 0.5 µm, and 2 µm in depth."""
    elements, blocks = "", b""
    for number, (array, axes) in enumerate(images):
        strides, lengths = (dict(zip(axes, each, strict=True)) for each in (array.strides, array.shape))
        dimensions = "".join(
            f'<DimensionDescription DimID="{"XYZTλA...M".index(axis) + 1}" NumberOfElements="{n}" Origin="0" Unit="m" '
            f'Length="{(n - 1) * (2e-6 if axis == "Z" else 5e-7)}" BitInc="0" BytesInc="{strides[axis]}"/>'
            for axis, n in lengths.items()
            if axis not in "CS"
        )
        channels = "".join(
            f'<ChannelDescription DataType="0" ChannelTag="{3 - c if "S" in axes else 0}" Unit="" Min="0" Max="1" '
            f'Resolution="{8 * array.itemsize}" NameOfMeasuredQuantity="" LUTName="{("Blue", "Green", "Red")[c]}" '
            f'IsLUTInverted="0" BytesInc="{c * strides.get("C", strides.get("S", 0))}" BitInc="0"><ChannelProperty>'
            f"<Key>DyeName</Key><Value>Leica/Dye {c}</Value></ChannelProperty></ChannelDescription>"
            for c in range(lengths.get("C", lengths.get("S", 1)))
        )
        name = f"MemBlock_{number}"
        elements += (
            f'<Element Name="Scan {number}"><Data><Image><ImageDescription><Channels>{channels}</Channels>'
            f"<Dimensions>{dimensions}</Dimensions></ImageDescription></Image></Data>"
            f'<Memory Size="{array.nbytes}" MemoryBlockID="{name}"/><Children/></Element>'
        )
        blocks += struct.pack("<IIBQBI", 0x70, 14 + 2 * len(name), 42, array.nbytes, 42, len(name))
        blocks += name.encode("utf-16-le") + array.tobytes()
    xml = f'<LMSDataContainerHeader Version="2"><Element Name="project"><Children>{elements}</Children></Element>'
    xml += "</LMSDataContainerHeader>"
    return struct.pack("<IIBI", 0x70, 2 * len(xml) + 5, 42, len(xml)) + xml.encode("utf-16-le") + blocks


def nd2(array, *, calibrated=True, recorded=None):
    """An ND2 file of a 16-bit (time, planes, rows, cols, 2) array. Steps are 0.5 µm, and 2 µm in depth."""

    def variant(name, value):
        if isinstance(value, dict):
            return f'<{name} runtype="CLxListVariant">{"".join(variant(*each) for each in value.items())}</{name}>'
        kind = {bool: "bool", int: "lx_uint32", float: "double", str: "CLxStringW"}[type(value)]
        return f'<{name} runtype="{kind}" value="{str(value).lower() if kind == "bool" else value}"/>'

    def chunk(name, body, room):
        return struct.pack("<IIQ", 0x0ABECEDA, room, len(body)) + name.ljust(room, b"\0") + body

    times, planes, rows, cols, count = array.shape
    attributes = {"uiWidth": cols, "uiWidthBytes": 2 * cols * count, "uiHeight": rows, "uiComp": count}
    attributes |= {"uiBpcInMemory": 16, "uiBpcSignificant": 16, "uiSequenceCount": times * planes}
    attributes |= {"uiTileWidth": cols, "uiTileHeight": rows, "eCompression": 2, "dCompressionParam": 0.0}
    depth = {"uiCount": planes, "dZStep": 2.0, "dZLow": 0.0, "dZHigh": 2.0 * (planes - 1), "dZHome": 0.0, "iType": 2}
    clock = {"uiCount": times, "dStart": 0.0, "dPeriod": 1.0, "dDuration": 0.0}
    loops = {"eType": 1, "uLoopPars": clock, "ppNextLevelEx": {"i0": {"eType": 4, "uLoopPars": depth}}}
    light = {"pFluorescentProbe": {"m_sName": "dye"}}
    channels = {
        f"a{c}": {"uiCompCount": 1, "uiSampleIndex": 0, "uiColor": colour, "sDescription": name, "eModality": 0} | light
        for c, (name, colour) in enumerate([("DAPI", 0xFF0000), ("GFP", 0x00FF00)])
    }
    picture = {"dCalibration": 0.5, "dAspect": 1.0, "bCalibrated": calibrated}
    picture |= {"sPicturePlanes": {"uiCount": count, "uiCompCount": count, "sPlaneNew": channels}}
    described = {b"ImageAttributes!": attributes, b"ImageMetadata!": loops, b"ImageMetadataSeq|0!": picture}
    chunks = {name: f"<variant>{variant('no_name', value)}</variant>".encode() for name, value in described.items()}
    for number, frame in enumerate(array.reshape(-1, rows, cols, count)[:recorded]):
        chunks[b"ImageDataSeq|%d!" % number] = bytes(8) + frame.tobytes()
    data, listed = chunk(b"ND2 FILE SIGNATURE CHUNK NAME01!", b"Ver2.1".ljust(64, b"\0"), 32), b""
    for name, body in chunks.items():
        listed += name + struct.pack("<QQ", len(data), len(body))
        data += chunk(name, body, 4072 if name.startswith(b"ImageData") else 32)
    listed += b"ND2 CHUNK MAP SIGNATURE 0000001!" + struct.pack("<Q", len(data))
    return data + chunk(b"ND2 FILEMAP SIGNATURE NAME 0001!", listed, 32)


def mrc(array, **fields):
    """An MRC file with voxels 1.5 Å wide, 2.5 Å high and 4 Å deep."""
    with MrcInterpreter() as file:
        file._create_default_attributes()
        file._iostream = stream = io.BytesIO()
        file.set_data(array)
        file.voxel_size = (1.5, 2.5, 4)
        for name, value in fields.items():
            file.header[name] = value
    return stream.getvalue()


def nrrd(array, **fields):
    """An NRRD file of `array`, whose last axis is the fastest. An underscore in a lower-case field is a space."""
    header = {name.replace("_", " ") if name.islower() else name: value for name, value in fields.items()}
    write_nrrd(stream := io.BytesIO(), array, header, index_order="C")
    return stream.getvalue()


def detached(data, name):
    """The header and the voxels of an NRRD file, as two files."""
    head, _, voxels = data.partition(b"\n\n")
    return head + f"\ndata file: {name}\n".encode(), voxels


_FILM = np.random.default_rng(0).integers(0, 4096, (1, 2, 12, 14, 2), np.uint16)
_VOLUME = _FILM[0, ..., 0].copy()
_NRRD_HEADER = b"NRRD0004\ntype: uint16\ndimension: 3\nsizes: 14 12 2\nendian: little\nencoding: raw\n\n"
SAMPLES = {  # A small file of each format, the same in every run.
    "CZI": (FIXTURES / "mosaic.czi").read_bytes,
    "CZI stack": (FIXTURES / "stack.czi").read_bytes,
    "LIF": lambda: lif((_VOLUME, "ZYX")),
    "ND2": lambda: nd2(_FILM),
    "MRC": lambda: mrc(_VOLUME, label=b""),
    "NRRD": lambda: _NRRD_HEADER + _VOLUME.tobytes(),
    "NRRD of Slicer": lambda: write_labels(_VOLUME % 3, format="nrrd", spacing=(2, 0.5, 0.7), unit="mm"),
    "MGH": lambda: gzip.compress(nibabel.MGHImage(_VOLUME.astype(np.int16), np.eye(4)).to_bytes(), mtime=0),
    "JPEG 2000": lambda: bytes(imagecodecs.jpeg2k_encode(_VOLUME[0], level=0)),
    "JPEG XL": lambda: bytes(imagecodecs.jpegxl_encode(_VOLUME[0], lossless=True)),
}
