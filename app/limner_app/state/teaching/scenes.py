"""A scene is a document and how to look at it. A step's task is whatever differs between two of them."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

from limner_app.state.editing.viewing.comparison import PINNED
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.editing.workbench import Workbench
from limner_app.state.pipeline.planning import settings_class
from limner_app.state.project.document import IMAGE, Document

OF_IMAGE = f"{IMAGE}."  # Before the name of one of the image's settings.
GESTURES = {
    "workspace": "Another workspace",
    "layer": "Layer",
    "timeline": "Timeline",
    "probe": "A click on the image",
    "drawing": "Drawing tools",
    "press": "The method's button",
}
"""The labels of the controls that are not parameters."""
_FAR_ENOUGH = 0.75  # Of the way to the solution's value. A slider that is dragged seldom lands on it exactly.


@dataclass(frozen=True)
class Setting:
    """A document and how to look at it. With `pin` the result before it is pinned; `press` names a button."""

    document: Document
    layer: str | None = None
    compare: str | None = None
    probe: tuple[int, ...] | None = None
    frame: int | None = None
    pin: bool = False
    press: str | None = None

    @classmethod
    def showing(cls, viewer: Viewer) -> "Setting":
        pinned, focus = viewer.compare == PINNED, viewer.focus
        compare = None if pinned else viewer.compare
        return cls(viewer.session.document, viewer.layer, compare, focus.probe, focus.frame, pinned)

    def arrange(self, bench: Workbench, before: "Setting") -> None:
        """Look at the open document in this way. `before` is what it may pin."""
        viewer = bench.viewer
        viewer.param.update(layer=self.layer, compare=self.compare, pinned=None)
        viewer.look(probe=self.probe, frame=self.frame)
        if self.pin and before is not self:
            viewer.pin(before.document, before.layer)
        if self.press:
            bench.act(self.press)


@cache
def declared(key: str) -> dict[str, Any]:
    """The parameters that a student can set in the step `key` and on the image, by their names in a lesson."""
    found = {"published": settings_class(key).param["published"]}
    for step, prefix in ((key, ""), (IMAGE, OF_IMAGE)):
        found |= {prefix + name: settings_class(step).param[name] for name in settings_class(step).controls()}
    return found


def offered_controls(viewer: Viewer) -> list[str]:
    """The controls that a card could hold for what is showing."""
    plan = viewer.plan
    image = settings_class(IMAGE).of(plan.document.step(IMAGE).parameters)
    own = (name for name in plan.workspace.controls() if plan.workspace.applies(name, plan.scene))
    of_image = (OF_IMAGE + name for name in image.controls() if image.applies(name, plan.scene.source))
    switch, timeline = ["published"] * bool(plan.workspace.variants), ["timeline"] * bool(viewer.report.frames)
    return [*switch, *own, "layer", *timeline, "drawing", "probe", *of_image]


def control_label(key: str, name: str) -> str:
    if name == "published":
        return "Published or Enhanced"
    return GESTURES.get(name) or "Image: " * name.startswith(OF_IMAGE) + str(declared(key)[name].label)


def value_of(document: Document, key: str, name: str) -> Any:
    stored = document.step(IMAGE if name.startswith(OF_IMAGE) else key).parameters
    return stored.get(name.removeprefix(OF_IMAGE), declared(key)[name].default)


def changes(before: Setting, after: Setting) -> tuple[str, ...]:
    """The controls that lead from one to the other: parameters by name, and then `GESTURES`."""
    old, new, key = before.document, after.document, after.document.workspace
    gestures = {
        "workspace": old.workspace != key,
        "layer": after.layer not in (None, before.layer),
        "timeline": before.frame != after.frame,
        "probe": before.probe != after.probe,
        "drawing": _drawn(old, key) != _drawn(new, key),
        "press": before.press != after.press or old.step(key).files != new.step(key).files,
    }
    parameters = (name for name in declared(key) if value_of(old, key, name) != value_of(new, key, name))
    return (*parameters, *(name for name in GESTURES if gestures[name]))


def is_tried(scene: Setting, solution: Setting | None, now: Setting) -> bool:
    """Whether a student has done about what the `solution` does, or if that says nothing, anything at all."""
    done, asked = changes(scene, now), solution and changes(scene, solution)
    if not (solution and asked):
        return bool(done) or now.compare != scene.compare
    key = solution.document.workspace

    def reached(name: str) -> bool:
        if name in GESTURES:
            return {"layer": now.layer == solution.layer, "timeline": now.frame in (None, solution.frame)}.get(
                name, True
            )
        start, goal, value = (value_of(each.document, key, name) for each in (scene, solution, now))
        control = (declared(key)[name].metadata or {}).get("control")
        if not (control and control.kind in ("slider", "field")) or None in (goal, value):
            return bool(value == goal)
        if start is None:  # An automatic value is no place to measure from.
            return bool(abs(value) >= _FAR_ENOUGH * abs(goal))
        scale = math.log if control.log else float
        return (scale(value) - scale(start)) / (scale(goal) - scale(start)) >= _FAR_ENOUGH

    return now.document.workspace == key and all(name in done and reached(name) for name in asked)


def _drawn(document: Document, key: str) -> tuple[object, ...]:
    return document.step(key).strokes, document.corrections(key), document.region
