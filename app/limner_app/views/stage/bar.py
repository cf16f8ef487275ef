"""The bar under the image: layer, opacity and comparison."""

from collections.abc import Callable
from typing import Any

import panel as pn
from markupsafe import Markup

from limner_app.state.display.pictures import Legend, number
from limner_app.state.editing.viewing.comparison import OTHER, PINNED, PLAIN
from limner_app.state.editing.viewing.display import Display
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.views.parts.markup import pane, show, tag
from limner_app.views.parts.sliders import Slider, within
from limner_app.views.parts.widgets import WIDE, Bound, helped
from limner_app.views.sidebar.method import other_variant

_SHORT_NAME = 13  # So many letters of a layer's name fit beside the labels, on a screen 1,280 pixels wide.


class LayerBar:
    def __init__(self, viewer: Viewer, display: Display) -> None:
        self._viewer, self._display = viewer, display
        self._layer = _select("Layer", "What is drawn over the image.", display.choose_layer)
        self._opacity = _share(display, "opacity", display.choose_opacity)
        self._compare = _select(
            "Compare with", "Shows something else left of a line that you can drag.", self._set_compare
        )
        self._swipe = _share(display, "swipe", lambda share: display.param.update(swipe=share))
        parts = (self._layer, self._opacity, self._compare, self._swipe)
        self.layout = pn.Row(*(part.widget for part in parts), **WIDE)
        self.legend = pane()
        viewer.param.watch(self._update, "plan")
        viewer.param.watch(self._update_legend, ["result", "compared"])
        display.param.watch(self._update, ["opacity", "swipe"])
        self._update()

    def _set_compare(self, name: str) -> None:
        self._viewer.compare = name

    def _update(self, *_: object) -> None:
        viewer = self._viewer
        names, shown = list(viewer.plan.recipe.drawing.layers if viewer.plan else ()), viewer.layer_name()
        self._layer.update(options=names or ["None"], value=shown or "None", disabled=not names)
        others = [PLAIN, *([PINNED] if viewer.pinned else []), *names]
        variant = {other_variant(viewer.plan): OTHER} if viewer.plan and viewer.plan.workspace.variants else {}
        nothing = "Nothing" if viewer.comparing else "Compare…"  # Until then, it stands for the label too.
        options = {nothing: ""} | variant | dict(zip(others, others, strict=True))
        self._compare.update(options=options, value=viewer.comparing)
        states = {"comparing": viewer.comparing, "long-name": len(shown or "") > _SHORT_NAME}
        self.layout.css_classes = ["bar", "layers", *(name for name, holds in states.items() if holds)]
        opacity, swipe = self._display.opacity, self._display.swipe
        self._opacity.show(f"{100 * opacity:.3g}", "%", value=opacity)
        self._swipe.show(f"{100 * swipe:.3g}", "%", value=swipe, visible=bool(viewer.comparing))

    def _update_legend(self, *_: object) -> None:
        sheets = filter(None, (self._viewer.compared, self._viewer.result))
        show(self.legend, *dict.fromkeys(_legend(legend) for sheet in sheets if (legend := sheet.legend())))


def _legend(legend: Legend) -> Markup:
    if legend.keys:
        keys = (tag("li", tag("i", style=f"background:{colour}"), name) for name, colour in legend.keys.items())
        return tag("ul", *keys, class_="legend keys")
    ramp = tag("i", class_="ramp", style=f"background:linear-gradient(90deg,{','.join(legend.ramp)})")
    low, high = (tag("span", number(float(limit))) for limit in legend.limits)
    return tag("div", tag("b", legend.title), low, ramp, high, class_="legend")


def _select(label: str, help: str, changed: Any) -> Bound:
    return Bound(pn.widgets.Select(label=label, **WIDE, **helped(help)), changed)


def _share(display: Display, name: str, changed: Callable[[float], object]) -> Slider:
    declared: Any = display.param[name]
    slider = Slider(
        declared.label,
        lambda share: changed(min(max(share, 0), 1)),
        lambda percent: changed(within(declared.label, percent, 0, 100) / 100),
        help=declared.doc,
    )
    slider.update(step=0.01)
    return slider
