"""The plots beside the image. A few Bokeh plots are made, and then given whatever there is to show."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import panel as pn
from bokeh import models
from bokeh.models.annotations.geometry import Span

from limner_app.state.display import colours
from limner_app.state.display.charts import Chart, Curve, Tile
from limner_app.views.parts.markup import pane, show, tag
from limner_app.views.parts.widgets import WIDE, arrange

_INK = "#767e89"  # Of lines, under either theme. The style sheet gives the colour and the size of text.
_FONT = "Inter, system-ui, sans-serif"


def bare_plot(**options: Any) -> Any:
    """A plot with nothing on it, whose ranges stay where they are put."""
    colourless: Any = dict.fromkeys(("background_fill_color", "border_fill_color", "outline_line_color"))
    ranges: Any = {"x_range": models.Range1d(), "y_range": models.Range1d()}
    return models.Plot(toolbar_location=None, **colourless, **ranges, **options)


class Charts:
    def __init__(self, height: int = 160) -> None:
        self.layout = pn.Column(css_classes=["charts"], **WIDE)
        self._made: dict[str, list[Any]] = {"tile": [], "named": [], "numeric": []}  # BokehJS keeps an axis's names.
        self._height = height

    def show(self, charts: Sequence[Chart | Tile]) -> None:
        used: list[Any] = []
        for chart in charts:
            pool = self._made["tile" if isinstance(chart, Tile) else "named" if chart.names else "numeric"]
            if all(view in used for view in pool):
                pool.append(_ChartView(self._height) if isinstance(chart, Chart) else _TileView())
            used.append(next(view for view in pool if view not in used))
            used[-1].show(chart)
        made = [view.layout for pool in self._made.values() for view in pool]
        arrange(self.layout, made, [view.layout for view in used])


class _ChartView:
    def __init__(self, height: int) -> None:
        self._caption, self._shown = pane(), None
        self._names: tuple[str, ...] = ()
        self._lines = _source("xs", "ys", "colour", "dash")
        self._bars = _source("left", "right", "top", "colour")
        self._dots = _source("x", "y", "colour")
        plot = bare_plot(height=height, sizing_mode="stretch_width", min_border=6, min_border_right=14)
        self._ranges = plot.x_range, plot.y_range
        bars = models.Quad(left="left", right="right", top="top", bottom=0, fill_color="colour", line_color=None)
        plot.add_glyph(self._bars, bars)
        plot.add_glyph(self._dots, models.Scatter(x="x", y="y", size=6, fill_color="colour", line_color=None))
        lines = models.MultiLine(xs="xs", ys="ys", line_color="colour", line_dash="dash", line_width=2)
        plot.add_glyph(self._lines, lines)
        self._marker = Span(dimension="height", line_color=_INK, line_dash="dotted", line_width=2, visible=False)
        self._x_axis, self._y_axis = _axis(5), _axis(4)
        grid = models.Grid(dimension=1, axis=self._y_axis, grid_line_color=_INK, grid_line_alpha=0.2)
        for part, place in ((grid, "center"), (self._marker, "center"), (self._x_axis, "below")):
            plot.add_layout(part, place)
        plot.add_layout(self._y_axis, "left")
        self.layout = pn.Column(self._caption, pn.pane.Bokeh(plot, **WIDE), **WIDE)

    def show(self, chart: Any) -> None:
        if chart is self._shown:
            return
        self._shown = chart
        coloured = [(curve, curve.colour or colours.label_colour(n)) for n, curve in enumerate(chart.curves, 1)]
        keys = (tag("li", tag("i", style=f"background:{colour}"), curve.name) for curve, colour in coloured)
        title = tag("h3", chart.title) if chart.title else None
        show(self._caption, title, tag("ul", *keys, class_="keys") if len(coloured) > 1 else None)
        lines = [(curve, colour) for curve, colour in coloured if curve.style in ("line", "dashed")]
        self._lines.data = {
            "xs": [np.asarray(curve.x, np.float64) for curve, _ in lines],
            "ys": [np.asarray(curve.y, np.float64) for curve, _ in lines],
            "colour": [colour for _, colour in lines],
            "dash": ["dashed" if curve.style == "dashed" else "solid" for curve, _ in lines],
        }
        x, y, colour = _points(coloured, "bars")
        half = 0.45 * float(np.median(np.diff(x))) if len(x) > 1 else 0.5
        self._bars.data = {"left": x - half, "right": x + half, "top": y, "colour": colour}
        self._dots.data = dict(zip(("x", "y", "colour"), _points(coloured, "dots"), strict=True))
        xs, ys = ([getattr(curve, axis) for curve in chart.curves] for axis in "xy")
        self._ranges[0].update(**_reach([*xs, x - half, x + half], 0.02))
        self._ranges[1].update(**_reach([*ys, 0 * y], 0.06))
        self._ticks(chart.names)
        self._x_axis.axis_label, self._y_axis.axis_label = chart.x_label, chart.y_label
        self._marker.update(visible=chart.marker is not None, location=float(chart.marker or 0))

    def _ticks(self, names: tuple[str, ...]) -> None:
        if names != self._names:
            self._names = names
            self._x_axis.update(
                ticker=models.FixedTicker(ticks=list(range(len(names)))),
                major_label_policy=models.AllLabels(),
                major_label_overrides=dict(enumerate(names)),
                major_label_orientation=0.6 * (len(names) > 4 or sum(map(len, names)) > 28),
            )


class _TileView:
    def __init__(self) -> None:
        self._caption, self._source = pane(), _source("image")
        plot = bare_plot(width=219, height=219, min_border=0)
        plot.y_range.update(start=1, end=0)
        plot.add_glyph(self._source, models.ImageRGBA(image="image", x=0, y=0, dw=1, dh=1))
        self.layout = pn.Column(self._caption, pn.pane.Bokeh(plot, margin=(4, 0), align="center"), **WIDE)

    def show(self, tile: Tile) -> None:
        show(self._caption, tag("h3", tile.title))
        levels = (np.clip(tile.array, 0, 1) * 255).astype(np.uint8)
        self._source.data = {"image": [colours.pack(colours.ramp("grey"), 1).take(levels)]}


def _source(*columns: str) -> models.ColumnDataSource:
    return models.ColumnDataSource({column: [] for column in columns}, syncable=False)


def _points(coloured: list[tuple[Curve, str]], style: str) -> tuple[Any, Any, list[str]]:
    chosen = [(curve, colour) for curve, colour in coloured if curve.style == style]
    x, y = (np.concatenate([[], *(getattr(curve, axis) for curve, _ in chosen)]) for axis in "xy")
    return x, y, [colour for curve, colour in chosen for _ in range(np.size(curve.x))]


def _reach(series: list[Any], margin: float) -> dict[str, float]:
    values = np.concatenate([[], *series])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0, 1)
    margin *= high - low or 10 * abs(high) or 1
    return {"start": low - margin, "end": high + margin}


def _axis(ticks: int) -> models.LinearAxis:
    plain: Any = models.PrintfTickFormatter(format="%.8g")
    return models.LinearAxis(
        ticker=models.BasicTicker(desired_num_ticks=ticks, num_minor_ticks=0),
        formatter=plain,
        major_label_policy=models.NoOverlap(min_distance=6),
        axis_line_color=_INK,
        major_tick_line_color=_INK,
        major_tick_in=0,
        major_tick_out=3,
        major_label_text_font=_FONT,
        axis_label_text_font=_FONT,
        axis_label_text_font_style="normal",
        axis_label_standoff=3,
    )
