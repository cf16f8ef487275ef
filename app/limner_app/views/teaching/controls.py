"""A step's own controls, for its card. They are twins of those in the side bar and under the image."""

from typing import Any

import panel as pn

from limner_app.state.editing.viewing.display import Display
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.project.document import IMAGE
from limner_app.state.teaching.lessons import LessonStep
from limner_app.state.teaching.scenes import OF_IMAGE, value_of
from limner_app.views.parts.markup import button, pane, show, tag
from limner_app.views.parts.widgets import WIDE, Bound, arrange
from limner_app.views.sidebar.controls import Controls
from limner_app.views.sidebar.method import variant_name
from limner_app.views.stage.timeline import Timeline


class StepControls:
    def __init__(self, viewer: Viewer, display: Display) -> None:
        self._viewer = viewer
        self._step: LessonStep | None = None
        self._own, self._image = Controls(viewer, folded=True), Controls(viewer, key=IMAGE, folded=True)
        self._layer = Bound(pn.widgets.Select(label="Layer", **WIDE), display.choose_layer)
        variants = {variant_name(each): each for each in (True, False)}
        self._variant = Bound(pn.widgets.RadioButtonGroup(options=variants, css_classes=["tabs"], **WIDE), self._switch)
        self._press = pane()
        self._parts: dict[str, Any] = {
            "published": self._variant.widget,
            "image": self._image.layout,
            "parameters": self._own.layout,
            "layer": self._layer.widget,
            "timeline": pn.Column(Timeline(viewer).layout, css_classes=["flush"], **WIDE),
            "press": self._press,
        }
        self.layout = pn.Column(css_classes=["controls"], **WIDE)
        viewer.param.watch(self._update, "plan")

    def show(self, step: LessonStep | None) -> None:
        if step is not self._step:
            self._step = step
            self._update()

    def _switch(self, published: bool) -> None:
        self._viewer.session.set(self._viewer.session.key, published=published)

    def _update(self, *_: object) -> None:
        viewer, step = self._viewer, self._step
        names = step.own_controls if step and viewer.plan else ()
        own = [name for name in names if name in viewer.plan.workspace.controls()]
        of_image = [name.removeprefix(OF_IMAGE) for name in names if name.startswith(OF_IMAGE)]
        for controls, wanted in ((self._own, own), (self._image, of_image)):
            controls.only = wanted
            controls.fold(not wanted)
        if "layer" in names:
            self._layer.update(options=[*viewer.plan.recipe.drawing.layers], value=viewer.layer_name())
        if "published" in names:
            self._variant.update(value=value_of(viewer.session.document, viewer.session.key, "published"))
        label = step and step.solution and step.solution.press
        show(self._press, tag("div", button(label, "act", label), class_="buttons") if label else None)
        shown = {*names, *["parameters"] * bool(own), *["image"] * bool(of_image)}
        arrange(self.layout, [*self._parts.values()], [part for name, part in self._parts.items() if name in shown])
