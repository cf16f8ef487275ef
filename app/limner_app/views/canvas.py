"""The image and what lies over it, as a Bokeh plot. The page's script moves its ranges; nothing here does."""

from typing import Any

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, ImageRGBA, Plot
from bokeh.models.annotations.dimensional import Metric
from bokeh.models.annotations.legends import ScaleBar

from limner.arrays import Array
from limner_app.state.display import Display
from limner_app.state.grid import without
from limner_app.state.pictures import Look
from limner_app.state.sheets import Sheet, flatten
from limner_app.state.viewer import Viewer
from limner_app.views.charts import bare_plot

_ORDER = ("base", "compared", "result", "marks", "selected")
_METRIC = ("nm", "µm", "mm", "cm", "m")
_BLANK = np.zeros((1, 1), np.uint32)


class Canvas:
    def __init__(self, viewer: Viewer, display: Display) -> None:
        self._viewer, self._display = viewer, display
        self._sources = {name: ColumnDataSource(_data(_BLANK, 0, (1, 1)), syncable=False) for name in _ORDER}
        self._rendered: dict[str, tuple[Sheet, Look, Array]] = {}
        self._placed: dict[str, object] = {}
        plot = bare_plot(name="canvas", sizing_mode="stretch_both", min_border=0)
        for source in self._sources.values():
            plot.add_glyph(source, ImageRGBA(image="image", x="x", y=0, dw="dw", dh="dh"))
        self._scale = _scale_bar(plot)
        self.layout = pn.pane.Bokeh(plot, margin=0, sizing_mode="stretch_both")
        viewer.param.watch(self._update, ["plan", "base", "marks", "result", "compared"])
        display.param.watch(self._update, ["opacity", "contrast", "swipe", "selection"])

    def picture(self) -> Array:
        """What is showing, as RGB bytes."""
        source, base = self._viewer.plan.scene.source, self._viewer.base
        layers = [(self._pixels(name, sheet), sheet.cell, self._span(name)) for name, sheet in self._sheets() if sheet]
        masked = [(pixels * _within(pixels.shape[1], span), cell) for pixels, cell, span in layers]
        return flatten(without(source.shape, source.plane), base.cell, masked)

    def _sheets(self) -> list[tuple[str, Sheet | None]]:
        return [
            (name, self._display.selection if name == "selected" else getattr(self._viewer, name)) for name in _ORDER
        ]

    def _update(self, *_: object) -> None:
        if self._viewer.plan is None:
            return
        source = self._viewer.plan.scene.source
        steps = without(source.steps, source.plane)
        self._scale.update(visible=source.unit in _METRIC, unit=source.unit if source.unit in _METRIC else "m")
        for name, sheet in self._sheets():
            placement = sheet and (sheet, self._look(name), self._span(name), steps)
            if self._placed.get(name) == placement:
                continue
            self._placed[name] = placement
            if sheet is None:
                self._rendered.pop(name, None)
                self._sources[name].data = _data(_BLANK, 0, (1, 1))
                continue
            pixels = self._pixels(name, sheet)
            start, stop = (round(share * pixels.shape[1]) for share in self._span(name))
            cell = tuple(c * step for c, step in zip(sheet.cell, steps, strict=True))
            self._sources[name].data = _data(pixels[:, start:stop] if stop > start else _BLANK, start, cell)

    def _pixels(self, name: str, sheet: Sheet) -> Array:
        look = self._look(name)
        if self._rendered.get(name, ())[:2] != (sheet, look):
            self._rendered[name] = sheet, look, sheet.render(look)
        return self._rendered[name][2]

    def _look(self, name: str) -> Look:
        opacity = {"result": self._display.opacity, "compared": self._display.compared_opacity(), "marks": 0.9}
        contrast = self._display.contrast or self._viewer.limits
        return Look(opacity.get(name, 1), contrast)

    def _span(self, name: str) -> tuple[float, float]:
        """The shares of the width between which a sheet shows."""
        swipe = self._display.swipe if self._viewer.comparing else 0
        return {"compared": (0, swipe), "result": (swipe, 1)}.get(name, (0, 1))


def _within(width: int, span: tuple[float, float]) -> Array:
    return (np.arange(width) >= round(span[0] * width)) & (np.arange(width) < round(span[1] * width))


def _data(pixels: Array, first_column: int, cell: tuple[float, ...]) -> dict[str, Any]:
    (rows, cols), (height, width) = pixels.shape, cell
    return {
        "image": [np.ascontiguousarray(pixels)],
        "x": [first_column * width],
        "dw": [cols * width],
        "dh": [rows * height],
    }


def _scale_bar(plot: Plot) -> ScaleBar:
    bar = ScaleBar(
        visible=False,
        range=plot.x_range,
        dimensional=Metric(base_unit="m"),
        location="bottom_right",
        bar_length=0.08,
        length_sizing="adaptive",
        bar_line_color="white",
        label_text_color="white",
        label_align="center",
        background_fill_color="black",
        background_fill_alpha=0.55,
        border_line_color=None,
        padding=6,
    )
    plot.add_layout(bar)
    return bar
