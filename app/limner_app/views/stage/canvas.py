"""The image and what lies over it, as Bokeh plots. The page's script moves their ranges; nothing here does."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, ImageRGBA, Plot
from bokeh.models.annotations.dimensional import Metric
from bokeh.models.annotations.legends import ScaleBar

from limner.arrays import Array
from limner_app.state.display.orientation import Orientation, orientations
from limner_app.state.display.pictures import Look
from limner_app.state.display.sheets import Sheet, Window
from limner_app.state.editing.viewing.display import Display
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.engine.grid import Plane
from limner_app.state.engine.source import Source
from limner_app.views.parts.charts import bare_plot

_ORDER = ("base", "detail", "compared", "result", "marks", "selected")
_SLOTS = ("canvas", "canvas-1", "canvas-2")
_FILLING: dict[str, Any] = {"margin": 0, "sizing_mode": "stretch_both"}
_METRIC = ("nm", "µm", "mm", "cm", "m")
_BLANK = np.zeros((1, 1), np.uint32)


class Canvas:
    """A flat image takes the first of the `slots`. A volume takes one for the plane across each axis."""

    def __init__(self, viewer: Viewer, display: Display) -> None:
        self._viewer, self._display = viewer, display
        self._panes = {0: _Pane(_SLOTS[0])}  # The others are made when a volume first needs them.
        self.slots: dict[str, Any] = {name: pn.Column(**_FILLING) for name in _SLOTS[1:]}
        self.slots[_SLOTS[0]] = self._panes[0].layout
        viewer.param.watch(self._update, ["plan", "base", "marks", "result", "compared"])
        display.param.watch(self._update, ["opacity", "swipe", "selection", "window"])
        display.contrast.param.watch(self._update, ["settings", "dragging"])
        display.crosshair.param.watch(self._update, "position")

    def _layers(self, view: Orientation) -> "dict[str, _Layer | None]":
        viewer, display = self._viewer, self._display
        plane, swipe = display.crosshair.plane(view.axis), display.swipe if viewer.comparing else 0
        window = display.window if view.axis in (None, display.crosshair.axis) else None
        own = {"detail": viewer.base if window and viewer.base and viewer.base.stride > 1 else None}
        own["selected"] = display.selection
        opacities = {"result": display.opacity, "compared": display.compared_opacity(), "marks": 0.9}
        spans = {"compared": (0, swipe), "result": (swipe, 1)}

        def layer(name: str) -> _Layer | None:
            if not (sheet := own[name] if name in own else getattr(viewer, name)):
                return None
            # The whole base stays beneath its detail, so that panning never shows a gap.
            part = window if sheet.stride > 1 and name != "base" else None
            if display.contrast.dragging and sheet.shows_intensities:
                sheet = replace(sheet, draft=True)
            return _Layer(sheet, plane, display.look(opacities.get(name, 1), sheet), part, spans.get(name, (0, 1)))

        return {name: layer(name) for name in _ORDER}

    def _update(self, *_: object) -> None:
        if self._viewer.plan is None:
            return
        source, sliced = self._viewer.plan.scene.source, self._viewer.plan.scene.grid.plane
        views = {view.axis or 0: view for view in orientations(source.facts)}
        for place in views.keys() - self._panes.keys():
            self._panes[place] = _Pane(_SLOTS[place])
            self.slots[_SLOTS[place]].append(self._panes[place].layout)
        for place, pane in self._panes.items():
            if place in views and (sliced is None or place == self._display.crosshair.axis):
                pane.show(self._layers(views[place]), views[place], source)
            else:
                pane.show(dict.fromkeys(_ORDER), Orientation(), source)


class _Layer(NamedTuple):
    """A `sheet` on a `plane`: the part of it in a `window`, between the shares of the width that are its `span`."""

    sheet: Sheet
    plane: Plane | None
    look: Look
    window: Window | None
    span: tuple[float, float]


class _Pane:
    """One plot. Its coordinates are lengths on the screen, from the top left corner of the image as it is turned."""

    def __init__(self, name: str) -> None:
        self._sources = {name: ColumnDataSource(_data(_BLANK, (0, 0), (1, 1)), syncable=False) for name in _ORDER}
        self._rendered: dict[str, tuple[object, Array]] = {}
        self._placed: dict[str, object] = {}
        suffix = name.removeprefix(_SLOTS[0])
        plot = bare_plot(name=name, sizing_mode="stretch_both", min_border=0)
        for layer, source in self._sources.items():
            plot.add_glyph(source, ImageRGBA(image="image", x="x", y="y", dw="dw", dh="dh"), name=layer + suffix)
        self._scale = _scale_bar(plot)
        self.layout = pn.pane.Bokeh(plot, **_FILLING)

    def show(self, layers: Mapping[str, _Layer | None], view: Orientation, source: Source) -> None:
        self._scale.update(visible=source.unit in _METRIC, unit=source.unit if source.unit in _METRIC else "m")
        for name, layer in layers.items():
            placement = layer and (layer, view, source.steps)
            if self._placed.get(name) == placement:
                continue
            self._placed[name] = placement
            if not (layer and (sheet := layer.sheet.across(layer.plane))):
                if self._rendered.pop(name, None):
                    self._sources[name].data = _data(_BLANK, (0, 0), (1, 1))
                continue
            part, content = sheet.within(layer.window), layer._replace(span=(0, 1))
            if self._rendered.get(name, (None,))[0] != content:
                self._rendered[name] = content, part.render(layer.look)
            shown, (top, left) = _columns(part, layer.span, view, source), _corner(part, view, source)
            pixels, (down, across) = view.turn(self._rendered[name][1])[:, shown], part.cell[view.order]
            height, width = (source.steps[axis] for axis in view.axes)
            corner = top * height, (left + shown.start * across) * width
            self._sources[name].data = _data(pixels if pixels.size else _BLANK, corner, (down * height, across * width))


def _corner(part: Sheet, view: Orientation, source: Source) -> list[int]:
    """The pixel at which a `part` of a sheet begins, counted from the top and the left of the screen."""
    starts, cells = part.corner[view.order], part.cell[view.order]
    counts = (-(-n // part.stride) for n in part.pictures[0].array.shape[:2][view.order])
    sides = zip(view.axes, view.flips, starts, cells, counts, strict=True)
    return [source.shape[axis] - start - cell * n if flip else start for axis, flip, start, cell, n in sides]


def _columns(part: Sheet, span: tuple[float, float], view: Orientation, source: Source) -> slice:
    """Which of its rendered columns, once they are turned, lie within a `span`."""
    left, cell = max(_corner(part, view, source)[1], 0), part.cell[view.order][1]
    width = -(-source.shape[view.axes[1]] // cell)
    return slice(*(max(round(share * width) - left // cell, 0) for share in span))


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
