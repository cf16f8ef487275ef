"""A figure for a paper or a slide: a picture with outlines, a scale bar and a legend."""

from __future__ import annotations

import math
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_spacing
from limner.grid.labels import as_labels
from limner.io.writers.images import write_picture
from limner.io.writers.svg import LETTER, WIDTHS, document, element, text
from limner.measure.polygons import trace_polygons
from limner.options import whole_number

_TYPE = 1 / 40  # The size of text, as a share of the width: 6 points in a journal's column of 85 mm.
_LINE = 1 / 640  # The width of an outline, likewise.
_LONGEST_BAR = 1 / 4
_PLATE = {"fill": "#000000", "fill_opacity": 0.6}


@dataclass(frozen=True)
class ColourBar:
    """A legend's entry for a map: its `colours`, as "#rrggbb", run evenly from the value `low` to `high`."""

    colours: Sequence[str]
    low: float
    high: float


def write_figure(
    picture: ArrayLike,
    outlines: Iterable[tuple[ArrayLike, str | Sequence[str]]] = (),
    *,
    width: int = 1600,
    spacing: ArrayLike | None = None,
    unit: str | None = None,
    legend: Mapping[str, str | ColourBar] | None = None,
    format: str = "svg",
) -> bytes:
    """Draw a picture at a chosen size, with outlines, a scale bar and a legend.

    Parameters
    ----------
    picture : (rows, cols), (rows, cols, 3) or (rows, cols, 4) array of uint8
        The image in the colours that it should have.
    outlines : iterable of (array of int, str or sequence of str)
        Label images that span the picture, each with one "#rrggbb", or one for each of its labels 1, 2, ... in turn.
    width : int
        In pixels, from 200 to 8,000. Text and lines grow with it. The height follows from the picture and `spacing`.
    spacing : float or (float, float), optional
        The size of the picture's pixels.
    unit : str, optional
        That of `spacing`, such as "µm", or "px". The scale bar is drawn only if it is given.
    legend : mapping of str to str or ColourBar, optional
        Names, each with its colour.
    format : {"svg", "png"}
        In SVG, outlines and text can be edited. PNG needs the package resvg-py.

    Returns
    -------
    bytes
        The contents of the file.

    Examples
    --------
    >>> disc = np.hypot(*np.mgrid[-20:20, -20:20]) < 9
    >>> b">5 \\xc2\\xb5m<" in write_figure(np.uint8(200) * disc, [(disc, ["#e69f00"])], spacing=0.5, unit="µm")
    True
    """
    picture, width = np.asarray(picture), whole_number(width, "The width", *WIDTHS)
    data = b64encode(write_picture(picture)).decode()
    down, across = np.multiply(picture.shape[:2], as_spacing(spacing, 2)).tolist()
    if (height := max(1, round(width * down / across))) > WIDTHS[1]:
        raise InputError(
            f"The figure would be {height:,} pixels high, and the most is {WIDTHS[1]:,}. Make it narrower."
        )
    # Enlarged pixels stay square. Renderers differ in which of these two ways of saying so they know.
    square = {"image_rendering": "optimizeSpeed", "style": "image-rendering:pixelated"}
    source = {"xlink:href": "@"} | (square if width > picture.shape[1] else {})
    image = element("image", width=width, height=height, preserveAspectRatio="none", **source)
    parts = [image.replace("@", f"data:image/png;base64,{data}")]
    parts += [path for labels, colours in outlines for path in _outlines(as_labels(labels), colours, width, height)]
    parts += _scale_bar(across, unit, width, height) if unit else ()
    parts += _legend(legend, width * _TYPE) if legend else ()
    return document(width, height, *parts, format=format, font_size=width * _TYPE, fill="#ffffff")


def _outlines(labels: Array, colours: str | Sequence[str], width: int, height: int) -> Iterator[str]:
    """One path for each colour."""
    colours = [colours] if isinstance(colours, str) else colours
    if labels.ndim != 2 or not colours:
        raise InputError("Outlines need a 2-D label image and at least one colour.")
    scale, paths = np.divide((height, width), labels.shape), dict[str, list[str]]()
    for label, rings in trace_polygons(labels).items():
        for ring in rings:  # Its edges run across and down in turn.
            corners = (ring * scale).round(2)
            steps = "".join(f"H{x:g}V{y:g}" for y, x in np.roll(corners[::2], -1, 0).tolist())
            start = f"M{corners[0, 1]:g} {corners[0, 0]:g}"
            paths.setdefault(colours[(label - 1) % len(colours)], []).append(f"{start}{steps}Z")
    line = {"fill": "none", "stroke_width": max(1.0, width * _LINE), "stroke_linejoin": "round"}
    return (element("path", d="@", stroke=colour, **line).replace("@", "".join(d), 1) for colour, d in paths.items())


def round_down(value: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is no more than `value`."""
    power = 10.0 ** math.floor(math.log10(value))
    return power * next((factor for factor in (5, 2) if factor * power <= value), 1)


def _scale_bar(across: float, unit: str, width: int, height: int) -> list[str]:
    size, length = width * _TYPE, round_down(across * _LONGEST_BAR)
    bar, words = width * length / across, f"{length:g} {unit}"
    plate = max(bar, LETTER * size * len(words)) + size
    middle, top = width - size / 2 - plate / 2, height - 2.8 * size
    return [
        element("rect", x=middle - plate / 2, y=top, width=plate, height=2.3 * size, rx=size / 4, **_PLATE),
        text(words, middle, top + 1.2 * size, text_anchor="middle"),
        element("rect", id="scale-bar", x=middle - bar / 2, y=top + 1.6 * size, width=bar, height=size / 4),
    ]


def _legend(legend: Mapping[str, str | ColourBar], size: float) -> list[str]:
    parts, widest, pitch = [], 0.0, 1.35 * size
    for place, (name, key) in enumerate(legend.items()):
        top, swatch = 0.95 * size + place * pitch, 0.9 * size
        if isinstance(key, ColourBar):
            last = max(len(key.colours) - 1, 1)
            stops = (element("stop", offset=n / last, stop_color=colour) for n, colour in enumerate(key.colours))
            parts.append(element("linearGradient", *stops, id=f"ramp-{place}"))
            name, key, swatch = f"{name}: {key.low:.3g} to {key.high:.3g}", f"url(#ramp-{place})", 4 * size
        parts.append(element("rect", x=size, y=top, width=swatch, height=0.9 * size, fill=key))
        parts.append(text(name, 1.4 * size + swatch, top + 0.8 * size))
        widest = max(widest, swatch + LETTER * size * len(name))
    box = {"width": widest + 1.4 * size, "height": len(legend) * pitch + 0.45 * size}
    return [element("rect", x=size / 2, y=size / 2, rx=size / 4, **box, **_PLATE), *parts]
