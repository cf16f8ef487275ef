"""Sliders that also take a typed value.

Each is one Panel widget, whose label reads "Split: 0.5 px". page/parts/sliders.js shows that as a name, a field
and a unit, and sends what is typed there.
"""

from collections.abc import Callable
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import panel as pn

from limner.arrays import InputError
from limner_app.bridge import Shell
from limner_app.state.engine.settings import typed_number
from limner_app.views.messages import Message, listen
from limner_app.views.parts.widgets import SLIDER, WIDE, Bound, helped

_NUMBERS = count()
_MADE: "WeakValueDictionary[int, Slider]" = WeakValueDictionary()


class Slider(Bound):
    """Tells `slid` of the handle's position, and `typed` of a number, which that may refuse with an `InputError`.

    If the value can be `automatic`, `typed` gets None for an empty field, and so asks for the automatic value.
    """

    def __init__(
        self,
        label: str,
        slid: Callable[[Any], object],
        typed: Callable[[Any], object],
        *,
        help: str = "",
        whole: bool = False,
        automatic: bool = False,
    ) -> None:
        self._label, self._typed, self._whole, self._automatic, self._unit = label, typed, whole, automatic, ""
        _MADE[number := next(_NUMBERS)] = self
        options = helped(help) if help else {"css_classes": []}
        options["css_classes"] += ["slider", f"slider-{number}", *["with-auto"] * automatic]
        super().__init__(pn.widgets.FloatSlider(**SLIDER, **WIDE, **options), slid)

    def show(self, reading: str, unit: str = "", *, automatic: bool = False, **values: Any) -> None:
        """Show the `reading`, which is empty while it is unknown, and set the widget's `values`."""
        self._unit = unit
        words = (f"{self._label}:", reading or "–", unit, "(auto)" * automatic)
        self.update(label=" ".join(filter(None, words)), **values)

    def type(self, text: str) -> None:
        value = typed_number(text.strip().removesuffix(self._unit), self._label)
        if value is None:
            if self._automatic:
                self._typed(None)
        elif self._whole and not value.is_integer():
            raise InputError(f"{self._label} takes a whole number.")
        else:
            self._typed(int(value) if self._whole else value)


def within(label: str, value: float, low: float, high: float) -> Any:
    """`value`, unless it lies outside the range."""
    if not low <= value <= high:
        raise InputError(f"{label} cannot be {value:g}. It is at least {low:g} and at most {high:g}.")
    return value


def listen_to_sliders(shell: Shell) -> None:
    """Take in what is typed, and answer with the reason if it is refused."""

    def typed(message: Message) -> None:
        refusal = ""
        try:
            if slider := _MADE.get(message["slider"]):
                slider.type(message["text"])
        except InputError as error:
            refusal = str(error)
        shell.send("typed", {"slider": message["slider"], "refusal": refusal})

    listen(shell, {"typed": typed})
