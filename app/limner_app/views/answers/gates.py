"""Filters, classifications and ratios, beside the image. One is open at a time, with its threshold on its histogram."""

import asyncio
from collections.abc import Callable
from typing import Any

import numpy as np
import panel as pn
from markupsafe import Markup

from limner.arrays import InputError
from limner_app.bridge import Shell
from limner_app.state.answers.findings import Answers
from limner_app.state.answers.gating import Gating, Histogram
from limner_app.state.display.pictures import number
from limner_app.state.engine.settings import typed_number
from limner_app.state.project.gates import CLASSIFY, FILTER, RATIO, Gate
from limner_app.views.messages import listen
from limner_app.views.parts.markup import button, cross, pane, show, tag
from limner_app.views.parts.widgets import SECONDS_TO_ECHO, SLIDER, WIDE, Bound

_USES = {
    FILTER: ("Filter", "Drop objects by a measurement, such as debris by its area."),
    CLASSIFY: ("Classify", "Call objects positive or negative by a measurement."),
    RATIO: ("Ratio", "Divide one measurement by another, such as two channels."),
}
_SIDES = {"at least": ">=", "below": "<"}
_NARROW = {"flex": "0 0 7.4rem"}
_STEP = 0.005  # Of the histogram's width.


class GatePanel:
    def __init__(self, shell: Shell, answers: Answers) -> None:
        self._answers, self._gating = answers, Gating(answers)
        self._list, self._adding = pane(), pane()
        self.layout = pn.Column(self._list, self._adding, **WIDE)
        self._editor: _Editor | None = None
        self._open: int | None = None
        answers.param.watch(self._update, "changed")
        listen(
            shell,
            {
                "gate-add": lambda m: self._add(m["value"]),
                "gate-open": lambda m: self._show(None if self._open == int(m["value"]) else int(m["value"])),
                "gate-remove": lambda m: self._remove(int(m["value"])),
            },
        )

    def _add(self, use: str) -> None:
        self._gating.add(use)
        self._show(len(self._gating.gates) - 1)

    def _remove(self, place: int) -> None:
        self._gating.remove(place)
        self._show(None)

    def _show(self, place: int | None) -> None:
        self._open = place
        self._update()

    def _change(self, **changes: Any) -> None:
        try:
            if self._open is not None and self._open < len(self._gating.gates):
                self._gating.change(self._open, **changes)
        except InputError as error:
            self._answers.bench.host.tell(str(error), error=True)

    def _update(self, *_: object) -> None:
        gates, plan = self._gating.gates, self._answers.bench.viewer.plan
        place = self._open if self._open is not None and self._open < len(gates) else None
        items = (_item(at, gate, at == place) for at, gate in enumerate(gates))
        adding = (button(f"+ {title}", "gate-add", use, title=about) for use, (title, about) in _USES.items())
        offered = bool(gates or (plan and plan.objects))
        show(
            self._list,
            *((tag("h3", "Filter and classify"), tag("ul", *items, class_="gates")) if offered else ()),
        )
        show(self._adding, tag("div", *adding, class_="buttons") if offered else None)
        if place is not None and (names := self._gating.measurements()):
            if not self._editor:
                self._editor = _Editor(self._change)
                self.layout.insert(1, self._editor.layout)
            self._editor.update(gates[place], names, self._gating.histogram(place, gates[place]))
        if self._editor:  # It stays while the next image is computed.
            self._editor.layout.visible = place is not None and self._editor.gate == gates[place]


def _item(place: int, gate: Gate, is_open: bool) -> Markup:
    column = gate.column.replace("_", " ")
    test = f"{column} {'≥' if gate.side == '>=' else '<'} {gate.threshold:.6g}"
    words = {FILTER: f"Keep {test}", CLASSIFY: f"{gate.name}: {test}", RATIO: column}[gate.use]
    opener = button(words, "gate-open", place, aria_expanded=str(is_open).lower(), title=words)
    return tag("li", opener, cross("gate-remove", place, f"Remove {words}"))


class _Editor:
    def __init__(self, change: Callable[..., None]) -> None:
        def bound(kind: Any, label: str, name: str) -> Bound:
            return Bound(kind(label=label, **WIDE), lambda value: change(**{name: value}))

        self._change, select, field = change, pn.widgets.Select, pn.widgets.TextInput
        self._measurement = bound(select, "Measurement", "measurement")
        self._over = Bound(select(label="Divided by", styles=_NARROW, **WIDE), lambda name: change(over=name or None))
        self._side = bound(select, "Passes if", "side")
        self._name = Bound(field(label="Name", **WIDE), lambda text: self._typed(lambda: {"name": text.strip()}))
        self._threshold = Bound(field(label="Value", **WIDE), lambda text: self._typed(lambda: _threshold(text)))
        slider = pn.widgets.FloatSlider(
            label="Threshold", end=1, step=_STEP, css_classes=["threshold"], **SLIDER, **WIDE
        )
        self._line = Bound(slider, lambda share: change(threshold=self._histogram.value(share), dragged=True))
        self._bars, self._counts = pane(), pane()
        rows = ((self._measurement, self._over), (self._side, self._threshold, self._name))
        what, test = (pn.Row(*(each.widget for each in row), css_classes=["gate-fields"], **WIDE) for row in rows)
        self.layout = pn.Column(what, self._bars, slider, self._counts, test, css_classes=["gate"], **WIDE)

    def update(self, gate: Gate, names: list[str], histogram: Histogram) -> None:
        self.gate, self._histogram, decides = gate, histogram, gate.use != RATIO
        options = {name.replace("_", " "): name for name in [*names, gate.measurement, gate.over] if name}
        self._measurement.update(options=options, value=gate.measurement)
        self._over.update(options=({"nothing": ""} if decides else {}) | options, value=gate.over or "")
        self._side.update(options=_SIDES, value=gate.side, visible=decides)
        self._echo()
        moved = histogram.value(self._line.widget.value) != gate.threshold
        self._line.update(visible=decides, **({"value": histogram.share(gate.threshold)} if moved else {}))
        show(self._bars, _bars(gate, histogram))
        passing, count = np.count_nonzero(gate.rule.passes(histogram.values)), len(histogram.values)
        said = f"{passing:,} of {count:,} ({passing / max(count, 1):.1%})" if decides else f"{count:,} objects"
        said += ", all images" if histogram.images > 1 else ""
        ends = (tag("span", number(end)) for end in (histogram.low, histogram.high))
        show(self._counts, tag("p", next(ends), tag("b", said), next(ends), class_="tally"))

    def _typed(self, changes: Callable[[], dict[str, Any]]) -> None:
        try:
            self._change(**changes())
        finally:  # The fields show what holds, also if the text was refused.
            asyncio.get_running_loop().call_later(SECONDS_TO_ECHO, self._echo)

    def _echo(self) -> None:
        self._threshold.update(value=f"{self.gate.threshold:.12g}", visible=self.gate.use != RATIO)
        self._name.update(value=self.gate.name, visible=self.gate.use == CLASSIFY)


def _threshold(text: str) -> dict[str, float]:
    return {} if (value := typed_number(text, "Threshold")) is None else {"threshold": value}


def _bars(gate: Gate, histogram: Histogram) -> Markup:
    """The bars, in the colour of their class on each side of the threshold. What a filter drops is grey."""
    heights = (100 - 96 * histogram.counts / max(histogram.counts.max(), 1)).tolist()
    path = "".join(f"M{n + 0.05} 100V{min(top, 98):.1f}h.9V100" for n, top in enumerate(heights) if top < 100)
    cut = 100 * histogram.share(gate.threshold) * (gate.use != RATIO)
    sides = ("fails", "passes") if gate.side == ">=" else ("passes", "fails")
    box = {"viewBox": f"0 0 {len(heights)} 100", "preserveAspectRatio": "none"}
    parts = (
        tag("svg", tag("path", d=path), class_=side, style=f"clip-path:inset(0 {right:.2f}% 0 {left:.2f}%)", **box)
        for side, left, right in zip(sides, (0, cut), (100 - cut, 0), strict=True)
    )
    return tag("div", *parts, class_=f"gate-bars {gate.use}", role="img", aria_label=f"Histogram of {gate.column}")
