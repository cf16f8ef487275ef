"""Leica LIF. Each image of the project, and each tile of a mosaic, is a series."""

import io
from typing import Any

import numpy as np

from limner.arrays import Array, InputError
from limner.io.formats.axes import Axes, locate, not_understood, with_spacing
from limner.io.image import Image, Selection, Stored
from limner.io.units import convert, unit_name

_WAVELENGTHS = "λΛ"  # Of emission and of excitation.
_OTHER_AXES = {"A": "rotation", "N": "XT slice", "Q": "T slice", "L": "loop"}
_COLOURS = {"Red": "#ff0000", "Green": "#00ff00", "Blue": "#0000ff", "Gray": "#ffffff"}
_COLOURS |= {"Cyan": "#00ffff", "Magenta": "#ff00ff", "Yellow": "#ffff00"}
_SETTINGS = "Data/Image/Attachment[@Name='HardwareSetting']"
_DETECTORS = ("ATLConfocalSettingDefinition", "LDM_Block_Sequential/LDM_Block_Sequential_List")  # At once; in turn.


def read_lif(data: bytes, selection: Selection) -> Stored:
    import liffile

    if 2 * int.from_bytes(data[9:13], "little") > len(data):  # The length of its description, in UTF-16.
        raise EOFError
    with liffile.LifFile(io.BytesIO(data)) as lif:
        scans: list[Any] = [scan for scan in lif.images if not scan.is_flim]
        if not scans:
            raise InputError("This LIF file holds no image, or only raw lifetime data. Export an image from LAS X.")
        number, series, count = locate(selection.series, [_axes(scan) for scan in scans])
        scan, axes = scans[number], _axes(scans[number])
        block = lif.memory_blocks.get(scan.xml_element.find("Memory").get("MemoryBlockID"))
        if block is None or block.offset + block.size > len(data):
            raise EOFError
        outer = scan.dims[: scan.ndim - len(scan.frames.frame_dims)]

        def frame(at: int) -> Array:
            return scan.frame(**dict(zip(outer, map(int, np.unravel_index(at, scan.shape[: len(outer)])), strict=True)))

        image = _with_channels(axes.gather(len(outer), frame, scan.dtype, selection.time, series), scan)
        steps = {role: _step(scan, label) for label, role in zip(scan.dims, axes.roles, strict=True)}
    others = [_OTHER_AXES.get(n, n) for n, role in zip(scan.dims, axes.roles, strict=True) if role == "R" and n != "M"]
    image = image.noting(
        f"The series is called “{scan.name}”." if count > 1 else "",
        "This is a vertical section: its rows run in depth." if "Z" in scan.dims and "Y" not in scan.dims else "",
        _tile_notice(scan, axes, series),
        not_understood(others),
        series_count=count,
    )
    return Stored(with_spacing(image, steps.get("Z"), steps.get("Y"), steps.get("X"), "µm"))


def _tile_notice(scan: Any, axes: Axes, series: int) -> str:
    """Which tile of a mosaic a `series` of this `scan` is, or "" if it is no mosaic."""
    if "M" not in scan.dims:
        return ""
    tile = axes.index(0, series, scan.dtype)[scan.dims.index("M")]
    return (
        f"This is tile {tile + 1} of {scan.sizes['M']} of a mosaic. Each tile is a series, and objects where tiles "
        "overlap are in both. For the whole field, merge the mosaic in LAS X, and choose that series."
    )


def _axes(scan: Any) -> Axes:
    roles = "".join("C" if n[0] in f"CS{_WAVELENGTHS}" else n if n in ("T", "Z", "Y", "X") else "R" for n in scan.dims)
    return Axes(roles if "Y" in roles else roles.replace("Z", "Y"), scan.shape)


def _step(scan: Any, label: str) -> float | None:
    """The step along an axis in µm, if it is a length."""
    own = f"Data/Image/ImageDescription/Dimensions/DimensionDescription[@DimID='{'XYZ'.find(label) + 1}']"
    if (axis := scan.xml_element.find(own)) is None:
        return None
    return convert(abs(float(axis.get("Length"))) / (scan.sizes[label] - 1), unit_name(axis.get("Unit")), "µm")


def _with_channels(image: Image, scan: Any) -> Image:
    """Channels are named for their dyes, else for their colours; the steps of a spectrum, for their wavelengths."""
    xml = scan.xml_element
    if "S" in scan.dims:
        return image.noting(rgb=True)
    channels = xml.findall("Data/Image/ImageDescription/Channels/ChannelDescription")
    shown = xml.findall("Data/Image/Attachment/ChannelScalingInfo")
    windows = [
        tuple(float(one.get(end, 0)) * (2 ** int(own.get("Resolution")) - 1) for end in ("BlackValue", "WhiteValue"))
        for own, one in zip(channels, shown if scan.dtype.kind == "u" else (), strict=False)
    ]
    order = np.argsort([int(one.get("BytesInc")) for one in channels])
    tables = [channels[at].get("LUTName") for at in order]
    dyes = [[channels[at].findtext("ChannelProperty[Key='DyeName']/Value") for at in order]]
    dyes += [[band.get("DyeName") for band in xml.iterfind(f"{_SETTINGS}/{part}//MultiBand")] for part in _DETECTORS]
    given = ([name.removeprefix("Leica/") for name in names if name] for names in dyes)
    names = next((names for names in given if len(set(names)) == len(names) == len(channels)), tables)
    labels = [""]
    for axis in (axis for axis in scan.dims if axis in f"C{_WAVELENGTHS}"):
        steps = names if axis == "C" else [f"{1e9 * length:.5g} nm" for length in scan.coords.get(axis, ())]
        labels = [f"{label} {step}".strip() for label in labels for step in steps]
    return image.noting(
        channel_names=tuple(labels),
        channel_colours=tuple(_COLOURS.get(table, "") for table in tables),
        windows=tuple(windows[at] for at in order if len(windows) == len(order)),
    )
