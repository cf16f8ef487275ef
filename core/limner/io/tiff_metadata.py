"""Pixel size and channel names, from a TIFF's OME, ImageJ, Zeiss or plain tags."""

import math
import re
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

from limner.io.image import NO_PLANE_SPACING, Image
from limner.io.units import convert, unit_name

# Software writes these whatever the picture shows.
_DEFAULT_DPI = (1, 72, 96, 100, 120, 144, 150, 180, 240, 300)
_MILLIMETRES = {2: 25.4, 3: 10.0, 4: 1.0, 5: 0.001}

Calibration = tuple[list[float | None], str | None]


def describe(image: Image, tiff: Any, number: int) -> Image:
    """`image`, from series `number` of `tiff`, with its spacing, unit and channel names."""
    page, pixels = tiff.series[number].keyframe, _ome_pixels(tiff, number)
    if pixels is not None:
        image = replace(image, channel_names=tuple(c.get("Name", "") for c in pixels.iterfind("{*}Channel")))
    for steps, unit in (_ome(pixels), _zeiss(tiff), _imagej(tiff, page), _resolution(page)):
        depth, height, width = (step if step and math.isfinite(step) and step > 0 else None for step in steps)
        if height is None or width is None:
            continue
        if image.data.ndim == 3:
            return replace(image, spacing=(height, width), unit=unit)
        notices = () if depth else (NO_PLANE_SPACING,)
        return replace(image, spacing=(depth or width, height, width), unit=unit, notices=notices)
    return image


def _ome_pixels(tiff: Any, number: int) -> ElementTree.Element | None:
    try:
        found = ElementTree.fromstring(tiff.ome_metadata or "").findall(".//{*}Pixels")
    except ElementTree.ParseError:
        return None
    return found[min(number, len(found) - 1)] if found else None


def _ome(pixels: ElementTree.Element | None) -> Calibration:
    tags = {} if pixels is None else pixels.attrib
    units = [unit_name(tags.get(f"PhysicalSize{axis}Unit", "µm")) for axis in "ZYX"]
    sizes = [float(tags.get(f"PhysicalSize{axis}", 0)) for axis in "ZYX"]
    return [convert(size, unit, units[-1]) for size, unit in zip(sizes, units, strict=True)], units[-1]


def _zeiss(tiff: Any) -> Calibration:
    tags = tiff.lsm_metadata or {}
    return [1e6 * tags.get(f"VoxelSize{axis}", 0) for axis in "ZYX"], "µm"


def _imagej(tiff: Any, page: Any) -> Calibration:
    tags = tiff.imagej_metadata or {}
    sizes = [abs(float(tags.get("spacing", 1))), *_steps(page)]  # ImageJ leaves out a spacing of 1.
    unit = _imagej_unit(tags.get("unit", ""))
    if not tags or (unit is None and (page.resolutionunit != 1 or len(set(sizes)) == 1 == sizes[0])):
        return [None] * 3, None
    units = [_imagej_unit(tags[key]) if key in tags else unit for key in ("zunit", "yunit", "unit")]
    return [convert(size, own, unit) for size, own in zip(sizes, units, strict=True)], unit


def _imagej_unit(text: object) -> str | None:
    return unit_name(re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), str(text)))


def _resolution(page: Any) -> Calibration:
    height, width = (step * _MILLIMETRES.get(page.resolutionunit, 0) for step in _steps(page))
    if not width or (height == width and any(math.isclose(25.4 / width, dpi, rel_tol=1e-3) for dpi in _DEFAULT_DPI)):
        return [None] * 3, None
    return ([None, height, width], "mm") if width >= 0.01 else ([None, 1000 * height, 1000 * width], "µm")


def _steps(page: Any) -> list[float]:
    """The height and width of a pixel, or 0 where the file has none."""
    ratios = (page.tags.valueof(name, (0, 0)) for name in ("YResolution", "XResolution"))
    return [ratio[1] / ratio[0] if isinstance(ratio, tuple) and ratio[0] else 0.0 for ratio in ratios]
