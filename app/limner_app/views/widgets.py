"""One Panel widget for each kind of declared parameter."""

import asyncio
import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import panel as pn
import param

from limner.arrays import InputError
from limner_app.state.display.pictures import number
from limner_app.state.engine.settings import Control, typed_number
from limner_app.views.markup import pane, show, tag

WIDE: dict[str, Any] = {"margin": 0, "sizing_mode": "stretch_width"}
SLIDER: dict[str, Any] = {"show_value": False, "tooltips": False}  # Its label shows the value, with the unit.
SECONDS_TO_ECHO = 0.05  # Panel drops a change that is made while it takes in the same widget's value.


def helped(text: str) -> dict[str, Any]:
    """Options that give a widget its help, which the style sheet shows on hover and on focus."""
    return {"css_classes": ["helped"], "styles": {"--help": json.dumps(text, ensure_ascii=False)}}


def arrange(layout: Any, made: list[Any], shown: list[Any]) -> None:
    """Keep all that was `made` in `layout`, and hide what is not `shown`: BokehJS leaks the views that it removes."""
    for part in made:
        part.visible = part in shown
    if made != layout.objects:
        layout.objects = made


class Bound:
    """A widget that tells `changed` of the user's changes, and not of those made by `update`."""

    def __init__(self, widget: Any, changed: Callable[[Any], object]) -> None:
        self.widget, self._updating = widget, False
        widget.param.watch(lambda event: self._updating or changed(event.new), "value")

    def update(self, **values: Any) -> None:
        with self._quietly():
            self.widget.param.update(**{k: v for k, v in values.items() if getattr(self.widget, k) != v})

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        self._updating = True
        try:
            yield
        finally:
            self._updating = False


class ParameterWidget:
    """`layout` shows a `parameter`, and tells `changed` of each value that the user gives it."""

    def __init__(self, parameter: Any, control: Control, changed: Callable[[Any], None]) -> None:
        self._parameter, self._control, self._changed = parameter, control, changed
        self._auto: Bound | None = None
        self._shown: Any = None
        label = f"{parameter.label}, {control.unit}" if control.unit else parameter.label
        options = {"label": label, **WIDE, **helped(parameter.doc)}
        if control.kind == "slider":
            self._main = Bound(pn.widgets.FloatSlider(**SLIDER, **options), self._slid)
        elif control.kind == "field":
            self._main = Bound(pn.widgets.TextInput(placeholder="not set", **options), self._typed)
        elif control.kind == "choice":
            self._main = Bound(pn.widgets.Select(**options), changed)
        else:
            self._main = Bound(pn.widgets.Checkbox(**options), changed)
        self.layout = self._main.widget
        if control.kind == "field":
            self._refusal = pane()
            self.layout = pn.Column(self._main.widget, self._refusal, **WIDE)
        if control.kind == "slider" and parameter.default is None:
            box = pn.widgets.Checkbox(label="auto", margin=0, css_classes=["auto"])
            self._auto = Bound(box, lambda automatic: changed(None if automatic else self._shown))
            self.layout = pn.Column(self._main.widget, box, css_classes=["with-auto"], **WIDE)

    def update(self, value: Any, offer: Any, chosen: Any) -> None:
        """Show `value`, or the `chosen` one in place of None. `offer` is the slider's range or the choice's options."""
        if self._control.kind == "slider":
            self._update_slider(value, offer or self._parameter.bounds, chosen)
        elif self._control.kind == "choice":
            options = offer or self._parameter.names
            self._main.update(
                options=options, value=value if value in options.values() else next(iter(options.values()))
            )
        elif self._control.kind == "field":
            self._shown = "" if value is None else f"{value:.12g}"
            self._main.update(value=self._shown)
        else:
            self._main.update(value=value)

    def _update_slider(self, value: float | None, bounds: tuple[float, float], chosen: float | None) -> None:
        if self._auto:
            self._auto.update(value=value is None)
        known = chosen if value is None else value
        self._shown = self._plain(bounds[0] if known is None else known)
        scale = math.log10 if self._control.log else float
        low, high = scale(min(bounds[0], self._shown)), scale(max(bounds[1], self._shown))
        step = self._parameter.step or 10 ** math.floor(math.log10((high - low or 1) / 100))
        reading = "" if known is None else f": {number(self._shown)} {self._control.unit}".rstrip()
        moved = {} if self._read(self._main.widget.value) == self._shown else {"value": scale(self._shown)}
        label = self._parameter.label + reading
        self._main.update(start=low, end=max(high, low + step), step=step, label=label, **moved)

    def _typed(self, text: str) -> None:
        try:
            self._changed(typed_number(text, self._parameter.label))
            show(self._refusal)
        except InputError as error:
            show(self._refusal, tag("p", str(error), class_="notice error", role="alert"))
        finally:  # The field shows the value that holds, also if the text was refused.
            asyncio.get_running_loop().call_later(SECONDS_TO_ECHO, lambda: self._main.update(value=self._shown))

    def _slid(self, position: float) -> None:
        self._changed(self._read(position))

    def _read(self, position: float) -> float:
        return self._plain(float(f"{10 ** min(position, 300):.3g}") if self._control.log else position)

    def _plain(self, value: float) -> float:
        return round(value) if isinstance(self._parameter, param.Integer) else float(f"{value:.6g}")
