"""The image and what lies over it, as a Bokeh plot. The page's script moves its ranges; nothing here does."""

from typing import Any

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, ImageRGBA, Plot
from bokeh.models.annotations.dimensional import Metric
from bokeh.models.annotations.legends import ScaleBar

import limner
from limner.arrays import Array, InputError
from limner.steps import Progress, Steps
from limner_app.bridge import Shell
from limner_app.state.display.pictures import Look
from limner_app.state.display.sheets import Sheet, flatten
from limner_app.state.editing.display import Display
from limner_app.state.editing.workbench import Workbench
from limner_app.state.engine.grid import without
from limner_app.state.output import exports
from limner_app.state.project.document import File
from limner_app.views.charts import bare_plot
from limner_app.views.messages import Message, listen

_ORDER = ("base", "detail", "compared", "result", "marks", "selected")
_METRIC = ("nm", "µm", "mm", "cm", "m")
_BLANK = np.zeros((1, 1), np.uint32)


class Canvas:
    def __init__(self, shell: Shell, bench: Workbench, display: Display) -> None:
        viewer = bench.viewer
        self._bench, self._viewer, self._display = bench, viewer, display
        self._sources = {name: ColumnDataSource(_data(_BLANK, (0, 0), (1, 1)), syncable=False) for name in _ORDER}
        self._rendered: dict[str, tuple[object, Array]] = {}
        self._placed: dict[str, object] = {}
        plot = bare_plot(name="canvas", sizing_mode="stretch_both", min_border=0)
        for name, source in self._sources.items():
            plot.add_glyph(source, ImageRGBA(image="image", x="x", y="y", dw="dw", dh="dh"), name=name)
        self._scale = _scale_bar(plot)
        self.layout = pn.pane.Bokeh(plot, margin=0, sizing_mode="stretch_both")
        viewer.param.watch(self._update, ["plan", "base", "marks", "result", "compared"])
        display.param.watch(self._update, ["opacity", "contrast", "swipe", "selection", "window"])
        listen(shell, {"export-view": self._export})

    def _export(self, _: Message) -> None:
        name, picture = exports.file_name(self._viewer.plan, "view.png"), self.picture()

        def steps() -> Steps[None]:
            yield Progress("Exporting", 0)
            self._bench.host.save(File(name, limner.io.write_picture(picture)))

        self._bench.chores.add("Exporting", steps, ["imagecodecs"])

    def picture(self) -> Array:
        """The whole image and what lies over it, as RGB bytes."""
        if self._viewer.base is None:
            raise InputError("There is no image to export.")
        layers = []
        for name, sheet in self._sheets().items():
            if sheet and name != "detail":
                pixels, shown = sheet.render(self._look(name)), self._columns(name, sheet)
                pixels[:, : shown.start] = pixels[:, shown.stop :] = 0
                layers.append((pixels, sheet))
        return flatten(self._viewer.plan.scene.source.shown_shape, self._viewer.base.cell, layers)

    def _sheets(self) -> dict[str, Sheet | None]:
        viewer, display = self._viewer, self._display
        own = {
            "detail": viewer.base if display.window and viewer.base and viewer.base.stride > 1 else None,
            "selected": display.selection,
        }
        return {name: own[name] if name in own else getattr(viewer, name) for name in _ORDER}

    def _update(self, *_: object) -> None:
        if self._viewer.plan is None:
            return
        source = self._viewer.plan.scene.source
        steps = without(source.steps, source.plane)
        self._scale.update(visible=source.unit in _METRIC, unit=source.unit if source.unit in _METRIC else "m")
        for name, sheet in self._sheets().items():
            # The whole base stays beneath its detail, so that panning never shows a gap.
            window = self._display.window if sheet and sheet.stride > 1 and name != "base" else None
            content = sheet and (sheet, self._look(name), window)
            placement = sheet and (content, self._span(name), steps)
            if self._placed.get(name) == placement:
                continue
            self._placed[name] = placement
            if sheet is None:
                self._rendered.pop(name, None)
                self._sources[name].data = _data(_BLANK, (0, 0), (1, 1))
                continue
            part = sheet.within(window)
            if self._rendered.get(name, (None,))[0] != content:
                self._rendered[name] = content, part.render(self._look(name))
            shown = self._columns(name, part)
            pixels, (top, left) = self._rendered[name][1][:, shown], part.corner
            corner = top * steps[0], (left + shown.start * part.cell[1]) * steps[1]
            cell = tuple(c * step for c, step in zip(part.cell, steps, strict=True))
            self._sources[name].data = _data(pixels if pixels.size else _BLANK, corner, cell)

    def _columns(self, name: str, sheet: Sheet) -> slice:
        """Which of a sheet's rendered columns lie within its span."""
        left, cell = sheet.corner[1], sheet.cell[1]
        width = -(-self._viewer.plan.scene.source.shown_shape[1] // cell)
        return slice(*(max(round(share * width) - left // cell, 0) for share in self._span(name)))

    def _look(self, name: str) -> Look:
        opacity = {"result": self._display.opacity, "compared": self._display.compared_opacity(), "marks": 0.9}
        return self._display.look(opacity.get(name, 1))

    def _span(self, name: str) -> tuple[float, float]:
        """The shares of the width between which a sheet shows."""
        swipe = self._display.swipe if self._viewer.comparing else 0
        return {"compared": (0, swipe), "result": (swipe, 1)}.get(name, (0, 1))


def _data(pixels: Array, corner: tuple[float, float], cell: tuple[float, ...]) -> dict[str, Any]:
    (rows, cols), (top, left), (height, width) = pixels.shape, corner, cell
    return {
        "image": [np.ascontiguousarray(pixels)],
        "x": [left],
        "y": [top],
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
