"""One Panel widget for each kind of declared parameter."""

import asyncio
import math
from collections.abc import Callable
from typing import Any

import panel as pn
import param

from limner.arrays import InputError
from limner_app.state.display.pictures import number
from limner_app.state.engine.settings import Control, rounded, slid_value, typed_number
from limner_app.views.parts.markup import pane, show, tag
from limner_app.views.parts.sliders import Slider, within
from limner_app.views.parts.widgets import SECONDS_TO_ECHO, WIDE, Bound, helped


class ParameterWidget:
    """`layout` shows a `parameter`, and tells `changed` of each value that the user gives it."""

    def __init__(self, parameter: Any, control: Control, changed: Callable[[Any], None]) -> None:
        self._parameter, self._control, self._changed = parameter, control, changed
        self._shown: Any = None
        self._offer: Any = None
        label = f"{parameter.label}, {control.unit}" if control.unit else parameter.label
        options = {"label": label, **WIDE, **helped(parameter.doc)}
        self._main: Bound
        if control.kind == "slider":
            kind = {"whole": isinstance(parameter, param.Integer), "automatic": parameter.default is None}
            self._main = Slider(parameter.label, self._slid, self._typed_beside, help=parameter.doc, **kind)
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

    def update(self, value: Any, offer: Any, chosen: Any) -> None:
        """Show `value`, or the `chosen` one in place of None. `offer` is the slider's range or the choice's options."""
        if isinstance(self._main, Slider):
            self._offer = offer
            self._update_slider(self._main, value, offer or self._parameter.bounds, chosen)
        elif self._control.kind == "choice":
            options = offer or self._parameter.names
            self._main.update(
                options=options, value=value if value in options.values() else next(iter(options.values()))
            )
        elif self._control.kind == "field":
            before, self._shown = self._shown, "" if value is None else f"{value:.12g}"
            self._main.update(value=self._shown)
            if self._shown != before:
                show(self._refusal)
        else:
            self._main.update(value=value)

    def _update_slider(self, slider: Slider, value: Any, bounds: tuple[float, float], chosen: float | None) -> None:
        known = chosen if value is None else value
        shown = rounded(self._parameter, bounds[0] if known is None else known)
        scale = math.log10 if self._control.log else float
        place = scale(shown or bounds[0] if self._control.log else shown)  # A logarithmic track shows 0 at its start.
        low, high = min(scale(bounds[0]), place), max(scale(bounds[1]), place)
        step = self._parameter.step or 10 ** math.floor(math.log10((high - low or 1) / 100))
        reading = "" if known is None else number(shown) if value is None else f"{shown:.12g}"
        moved = {} if slid_value(self._parameter, slider.widget.value) == shown else {"value": place}
        reach = {"start": low, "end": max(high, low + step), "step": step}
        slider.show(reading, self._control.unit, automatic=value is None, **reach, **moved)

    def _typed(self, text: str) -> None:
        try:
            self._changed(typed_number(text, self._parameter.label))
            show(self._refusal)
        except InputError as error:
            show(self._refusal, tag("p", str(error), class_="notice error", role="alert"))
        finally:  # The field shows the value that holds, also if the text was refused.
            asyncio.get_running_loop().call_later(SECONDS_TO_ECHO, lambda: self._main.update(value=self._shown))

    def _typed_beside(self, value: float | None) -> None:
        """A typed value may pass the slider's ends, as far as the parameter allows."""
        if value is not None and self._control.strict:
            within(self._parameter.label, value, *self._offer)
        self._changed(value)

    def _slid(self, position: float) -> None:
        self._changed(slid_value(self._parameter, position))
