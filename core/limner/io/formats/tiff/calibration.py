"""What a TIFF's numbers measure: its pixel size, its channel names, and ImageJ's calibration of values.

The resolution tags alone are seldom a pixel size, since most programs fill them with a setting for a screen or a
printer. So the size comes from the maker's own metadata, and a bare resolution is only offered in a notice.
"""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np

from limner.io.formats.axes import with_spacing
from limner.io.image import Image, Stored
from limner.io.pixels.colour import hex_colour
from limner.io.pixels.rescale import rescale
from limner.io.units import NANOMETRES, convert, unit_name

Size = tuple[float | None, float | None, float | None, str | None]  # A voxel's depth, height and width; their unit.

_RESOLUTION_UNITS = {2: "inch", 3: "cm", 4: "mm", 5: "µm"}
_SCREEN_DPI = (1, 72, 96)  # Defaults that are not worth a notice.
_MICROSCOPIC = 2.0  # µm. No printer, scanner or scientific camera's sensor has pixels this small.
_ZEISS_COLUMNS = 1024  # SmartSEM's "Pixel Size" is that of an image of this width, whatever was stored.
_OLYMPUS_SIS, _GATAN_UNIT, _GATAN_WIDTH, _GATAN_HEIGHT = 33560, 65003, 65009, 65010  # Tag codes.

# ImageJ's calibration functions, by the "cf" of its description. 0, a straight line, is applied by `rescale`.
_IMAGEJ_UNCALIBRATED = 20
_IMAGEJ_CURVES: dict[int, Callable[..., Any]] = {
    **dict.fromkeys((1, 2, 3), lambda x, *c: np.polyval(c[::-1], x)),
    4: lambda x, a, b: a * np.exp(b * x),
    5: lambda x, a, b: a * x**b,
    7: lambda x, a, b, c, d: d + (a - d) / (1 + (x / c) ** b),  # Rodbard's.
}


def calibrate(image: Image, tiff: Any, number: int) -> Image:
    """`image`, from series `number` of `tiff`, with its spacing, unit and channels."""
    page, ome = tiff.series[number].keyframe, _ome_pixels(tiff, number)
    image = _with_channels(image, tiff, ome)
    for *steps, unit in (*_ome(ome), *_makers(tiff, page), *_imagej(tiff, page)):
        depth, height, width = (step if isinstance(step, int | float) and 0 < step < math.inf else 0 for step in steps)
        if height and width:
            return with_spacing(image, depth, height, width, unit)
    inches = _imagej_unit((tiff.imagej_metadata or {}).get("unit")) == "inch"
    return _offer_resolution(image, page, "inch" if inches else _RESOLUTION_UNITS.get(page.resolutionunit))


def with_imagej_values(stored: Stored, tags: dict[str, Any]) -> Stored:
    """`stored` with the values that ImageJ measures. It saves signed 16-bit images through a calibration, too."""
    image, function = stored.image, tags.get("cf", _IMAGEJ_UNCALIBRATED)
    if function == _IMAGEJ_UNCALIBRATED or image.rgb or image.data.dtype.kind not in "iu" or image.data.itemsize > 2:
        return stored
    coefficients = [float(tags[name]) for name in ("c0", "c1", "c2", "c3", "c4") if name in tags]
    raw = rescale(image.data, 1, 2**15) if image.data.dtype.kind == "i" else image.data  # As ImageJ holds it.
    if function == 0 and len(coefficients) == 2:
        windows = np.sort(np.reshape(image.windows, (-1, 2)) * coefficients[1] + coefficients[0]).tolist()
        values = rescale(raw, coefficients[1], coefficients[0])
    elif function in _IMAGEJ_CURVES and len(coefficients) >= 2:
        with np.errstate(all="ignore"):
            values = _IMAGEJ_CURVES[function](np.arange(2.0**16), *coefficients).astype(np.float32)[raw]
        windows = []
    else:
        notice = f"ImageJ's calibration function {function} was not understood, so values are as stored."
        return replace(stored, image=image.noting(notice))
    # A falling function turns the order of the values, so the display turns back to look as it does in ImageJ.
    falls = values.flat[raw.argmax()] < values.flat[raw.argmin()]
    image = replace(image, data=values, inverted=image.inverted != falls, windows=tuple(windows))
    return replace(stored, image=image, palette=None, bits=None)


def _with_channels(image: Image, tiff: Any, ome: ElementTree.Element | None) -> Image:
    """`image` with the names, colours and display windows of its channels."""
    if ome is not None:
        channels = ome.findall("{*}Channel")
        colours = [(int(one.get("Color", 0)) % 2**32).to_bytes(4)[:3] for one in channels]
        image = replace(image, channel_names=tuple(one.get("Name", "") for one in channels))
    elif lsm := (tiff.lsm_metadata or {}).get("ChannelColors"):
        image, colours = replace(image, channel_names=tuple(lsm["ColorNames"])), [one[:3] for one in lsm["Colors"]]
    else:
        tags = tiff.imagej_metadata or {}
        colours = np.reshape(tags.get("LUTs", ()), (-1, 3, 256))[..., -1].tolist()
        ends = tags.get("Ranges") or [tags[end] for end in ("min", "max") if {"min", "max"} <= set(tags)]
        image = replace(image, windows=tuple(zip(ends[::2], ends[1::2], strict=False)))
    return replace(image, channel_colours=tuple(hex_colour(*colour) for colour in colours))


def _ome_pixels(tiff: Any, number: int) -> ElementTree.Element | None:
    try:
        found = ElementTree.fromstring(tiff.ome_metadata or "").findall(".//{*}Pixels")
    except ElementTree.ParseError:
        return None
    return found[min(number, len(found) - 1)] if found else None


def _ome(pixels: ElementTree.Element | None) -> Iterator[Size]:
    if pixels is not None:
        units = [unit_name(pixels.get(f"PhysicalSize{axis}Unit", "µm")) for axis in "ZYX"]
        sizes = [float(pixels.get(f"PhysicalSize{axis}", 0)) for axis in "ZYX"]
        yield convert(sizes[0], units[0], units[2]), convert(sizes[1], units[1], units[2]), sizes[2], units[2]


def _makers(tiff: Any, page: Any) -> Iterator[Size]:
    """The sizes in the metadata of microscopes and slide scanners. Thumbnails and labels have none."""
    first = tiff.pages.first
    if (page.imagelength, page.imagewidth) != (first.imagelength, first.imagewidth):
        return
    if lsm := tiff.lsm_metadata:
        yield 1e6 * lsm["VoxelSizeZ"], 1e6 * lsm["VoxelSizeY"], 1e6 * lsm["VoxelSizeX"], "µm"
    if scan := (tiff.fei_metadata or {}).get("Scan"):
        yield _microscopic(scan.get("PixelHeight"), scan.get("PixelWidth"), "m")
    for key, scale in (("ap_image_pixel_size", 1), ("ap_pixel_size", _ZEISS_COLUMNS / page.imagewidth)):
        if len(entry := (tiff.sem_metadata or {}).get(key, ())) == 3:
            yield _microscopic(entry[1] * scale, entry[1] * scale, entry[2])
    if first.is_svs and (found := re.search(r"\bMPP *= *([\d.]+)", first.description)):
        yield None, float(found[1]), float(found[1]), "µm"
    if (plane := (tiff.metaseries_metadata or {}).get("PlaneInfo", {})).get("spatial-calibration-state"):
        yield _microscopic(*(plane.get(f"spatial-calibration-{name}") for name in ("y", "x", "units")))
    for sis in filter(None, (series.keyframe.tags.valueof(_OLYMPUS_SIS) for series in tiff.series[:2])):
        yield _microscopic(sis.get("pixelsizey"), sis.get("pixelsizex"), "m")
    yield _microscopic(*map(page.tags.valueof, (_GATAN_HEIGHT, _GATAN_WIDTH, _GATAN_UNIT)))


def _microscopic(height: Any, width: Any, unit: Any) -> Size:
    """A pixel's size in µm, or in nm if it is under 0.1 µm. It is empty unless `unit` is a unit of length."""
    scale = NANOMETRES.get(unit_name(str(unit)) or "")
    if not (scale and isinstance(height, int | float) and isinstance(width, int | float)):
        return None, None, None, None
    target = "nm" if width * scale < 100 else "µm"
    return None, height * scale / NANOMETRES[target], width * scale / NANOMETRES[target], target


def _imagej(tiff: Any, page: Any) -> Iterator[Size]:
    tags = tiff.imagej_metadata or {}
    unit, depth = _imagej_unit(tags.get("unit", "")), abs(float(tags.get("spacing", 1)))  # It leaves out a depth of 1.
    # ImageJ takes the resolution to be in its own unit, except in files that pair centimetres with "um".
    scale = 1e4 if tags.get("unit") == "um" and _RESOLUTION_UNITS.get(page.resolutionunit) == "cm" else 1
    height, width = (scale * step for step in _resolution_steps(page))
    unitless = unit is None and page.resolutionunit == 1 and not depth == height == width == 1
    if tags and (unitless or unit not in (None, "inch")):  # Its inches come from the dpi of a file that it opened.
        depth_unit, height_unit = (_imagej_unit(tags[key]) if key in tags else unit for key in ("zunit", "yunit"))
        yield convert(depth, depth_unit, unit), convert(height, height_unit, unit), width, unit


def _imagej_unit(text: object) -> str | None:
    return unit_name(re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), str(text)))


def _offer_resolution(image: Image, page: Any, unit: str | None) -> Image:
    """`image` with a notice of the pixel size that its resolution tags would give. A microscope's is used."""
    height, width = (convert(step, unit, "µm") or 0 for step in _resolution_steps(page))
    if not (height and width) or (round(dpi := 25400 / width) in _SCREEN_DPI and height == width):
        return image
    if unit != "inch" and (max(height, width) <= _MICROSCOPIC or page.is_ndpi or page.is_qpi):
        return with_spacing(image.noting("The pixel size is from the resolution tags."), None, height, width, "µm")
    oblong = f" and a height of {height / 1000:.5g} mm" if height != width else ""
    return image.noting(
        f"The file says {dpi:,.0f} dpi, which may only be a setting for print, so sizes are in pixels. If it is the "
        f"true scale, as in a scan, give a pixel width of {width / 1000:.5g} mm{oblong}."
    )


def _resolution_steps(page: Any) -> list[float]:
    """The height and width of a pixel in the resolution's unit, or 0 where the file has none."""
    ratios = (page.tags.valueof(name, (0, 0)) for name in ("YResolution", "XResolution"))
    return [ratio[1] / ratio[0] if isinstance(ratio, tuple) and ratio[0] else 0.0 for ratio in ratios]
