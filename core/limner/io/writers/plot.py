"""The plot of one measurement by condition: each image's value over its objects, with the mean and its interval.

Positions are percentages of the plot's area, so the same marks fill a panel of the page and a file.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from limner.arrays import Array, InputError
from limner.io.writers.figure import round_down
from limner.io.writers.svg import LETTER, WIDTHS, document, element, plain, text
from limner.measure.summaries import CONDITION, IMAGE, STATISTICS, measurements, summarise_conditions
from limner.options import whole_number
from limner.table import Table

CAPTION = "Large dots are images. Bars are the mean of the images and its 95% confidence interval."
MOST_OBJECTS = 3000  # More dots would only darken the cloud.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # Okabe and Ito's.
_SPREAD = 0.5  # The share of a condition's column over which its images are spread.
_TAIL = 0.005  # The share of objects that may lie beyond each end of the axis. They are drawn at that end.
_SIZE = (640, 420)  # The units in which a file is laid out.
_FONT = 12

Scale = Callable[[float], str]


def write_plot(
    images: Table, measurement: str, objects: Table | None = None, *, width: int = 1600, format: str = "svg"
) -> bytes:
    """Plot a measurement by condition, with images as the replicates.

    Parameters
    ----------
    images : Table
        From `limner.measure.summarise_images`.
    measurement : str
        One of its columns, such as "% positive" or "mean of area".
    objects : Table, optional
        From `limner.measure.pool_objects`. For a mean or a median, up to 3,000 of them show behind their images.
    width : int
        In pixels, from 200 to 8,000.
    format : {"svg", "png"}
        PNG needs the package resvg-py.

    Returns
    -------
    bytes
        The contents of the file.

    Examples
    --------
    >>> images = Table.from_rows({"image": name, "condition": "a", "objects": n} for name, n in [("x", 8), ("y", 9)])
    >>> b"n = 2 images" in write_plot(images, "objects")
    True
    """
    width, marks = whole_number(width, "The width", *WIDTHS), plot_marks(images, measurement, objects)
    across, down = max(_SIZE[0], 90 * len({*images[CONDITION].tolist()})), _SIZE[1]
    left, top, right, bottom = 72, 16, 12, 72
    parts = (
        element("rect", width=across + 1, height=down + 1, fill="#ffffff"),
        element(
            "svg", marks, x=left, y=top, width=across - left - right, height=down - top - bottom, overflow="visible"
        ),
        text(measurement, -(down - bottom + top) / 2, 16, transform="rotate(-90)", text_anchor="middle"),
        text(CAPTION, left, down - 10, font_size=10, opacity=0.7),
    )
    scaled = element("g", *parts, transform=f"scale({width / across})")
    return document(width, round(width * down / across), scaled, format=format, font_size=_FONT, color="#000000")


def plot_marks(images: Table, measurement: str, objects: Table | None = None) -> str:
    """SVG elements that fill their parent, with the axes' labels outside it. Each dot names its row of `images`."""
    if measurement not in measurements(images) or not len(images):
        raise InputError(
            f"The summary of the images has no values of “{measurement}” to plot.{images.suggest(measurement)}"
        )
    values = images[measurement].astype(float)
    summary = summarise_conditions(Table({CONDITION: images[CONDITION], measurement: values}))
    column = np.array([summary[CONDITION].tolist().index(name) for name in images[CONDITION].tolist()])
    peers = np.bincount(column)[column]
    rank = np.array([np.count_nonzero(column[:row] == own) for row, own in enumerate(column)])
    places = (column + 0.45 + _SPREAD * ((rank + 0.5) / peers - 0.5)) / len(summary)
    rows, numbers, cloud = _cloud(images, measurement, objects)
    tails = np.quantile(cloud, [_TAIL, 1 - _TAIL]) if len(cloud) else [0]
    ticks = _ticks(np.concatenate([values, tails]), np.append(summary["ci_low"], summary["ci_high"]))

    def height(value: float) -> str:
        return _percent(1 - min(max((value - ticks[0]) / (ticks[-1] - ticks[0]), 0), 1))

    marks = [*_axis(ticks, height)]
    jitter = (np.arange(len(rows)) * 0.618034 % 1 - 0.5) * 0.85 * _SPREAD / peers[rows] / len(summary)
    for place in range(len(summary)):
        own = column[rows] == place
        dots = zip(*(each[own].tolist() for each in (places[rows] + jitter, cloud, rows, numbers)), strict=True)
        circles = (
            f'<circle cx="{_percent(x)}" cy="{height(y)}" r="2" data-image="{row}" data-object="{number}"/>'
            for x, y, row, number in dots
        )
        marks.append(element("g", *circles, fill=_COLOURS[place % len(_COLOURS)], fill_opacity=0.22))
    for row in np.flatnonzero(np.isfinite(values)).tolist():
        title = element("title", plain(f"{images[IMAGE][row]}: {values[row]:.4g}"))
        look = {
            "r": 5.5 if peers[row] < 30 else 3.5,
            "fill": _COLOURS[column[row] % len(_COLOURS)],
            "stroke": "currentColor",
        }
        marks.append(element("circle", title, cx=_percent(places[row]), cy=height(values[row]), data_image=row, **look))
    marks += _conditions(summary, height, ticks)
    return element("g", *marks, fill="currentColor")


def _cloud(images: Table, measurement: str, objects: Table | None) -> tuple[Array, Array, Array]:
    """The image's row, the number and the value of the objects to draw: even in rank, so with the extremes."""
    statistic, _, name = measurement.partition(" of ")
    if objects is None or statistic not in STATISTICS.keys() - {"total"} or name not in objects.columns:
        return np.zeros(0, int), np.zeros(0, int), np.zeros(0)
    shown = np.flatnonzero(np.isfinite(objects[name]))
    if len(shown) > MOST_OBJECTS:
        shown = np.sort(
            shown[np.argsort(objects[name][shown])[np.linspace(0, len(shown) - 1, MOST_OBJECTS, dtype=int)]]
        )
    row_of = {image: row for row, image in enumerate(images[IMAGE].tolist())}
    rows = np.array([row_of.get(image, -1) for image in objects[IMAGE][shown].tolist()], int)
    numbers = next(values for key, values in objects.columns.items() if key not in (IMAGE, CONDITION))
    return rows[rows >= 0], numbers[shown[rows >= 0]], objects[name][shown[rows >= 0]]


def _ticks(values: Array, intervals: Array) -> list[float]:
    """Round numbers that span `values`, and the `intervals` too unless these would flatten everything else."""
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 1)
    span = high - low or abs(high) or 1
    ends = intervals[np.isfinite(intervals)].clip(low - span if low < 0 else max(low - span, 0), high + span)
    low, high = ends.min(initial=low), ends.max(initial=high)
    step = round_down((high - low or span) / 3)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _axis(ticks: list[float], height: Scale) -> Iterator[str]:
    for tick in ticks:
        y = height(tick)
        yield element("line", x1=0, x2="100%", y1=y, y2=y, stroke="currentColor", stroke_opacity=0.12)
        yield text(f"{tick:.8g}", -6, y, dy="0.35em", text_anchor="end")


def _conditions(summary: Table, height: Scale, ticks: list[float]) -> Iterator[str]:
    """Each condition's name, its number of images, and beside its dots the mean and the interval."""
    pen = {"stroke": "currentColor", "stroke_width": 1.5}
    longest = max(12, int(_SIZE[0] / len(summary) / LETTER / _FONT))
    for place, row in enumerate(summary.rows()):
        middle, beside = (_percent((place + share) / len(summary)) for share in (0.5, 0.8))
        name, count = row[CONDITION] or ("all images" if len(summary) == 1 else "no condition"), row["images"]
        name = name if len(name) <= longest else f"{name[: longest - 1]}…"
        yield text(name, middle, "100%", dy="1.4em", text_anchor="middle", font_weight="bold")
        yield text(f"n = {count} image{'s' * (count != 1)}", middle, "100%", dy="2.7em", text_anchor="middle")
        if count > 1:
            yield element("line", x1=beside, x2=beside, y1=height(row["ci_low"]), y2=height(row["ci_high"]), **pen)
        for end, half in (("mean", 9), ("ci_low", 4), ("ci_high", 4)):
            if ticks[0] <= row[end] <= ticks[-1]:  # An interval that leaves the plot has no cap.
                cap = element("line", x1=-half, x2=half, **pen | {"stroke_width": 2.5 if end == "mean" else 1.5})
                yield element("svg", cap, x=beside, y=height(row[end]), overflow="visible")


def _percent(share: float) -> str:
    return f"{100 * share:.2f}%"
