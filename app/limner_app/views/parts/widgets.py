"""What all Panel widgets share: their options, their help, and how they tell of changes."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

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
