"""The controls of a set of declared parameters. Each widget is made when it is first needed, and kept."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn

from limner_app.state.editing.session import Session
from limner_app.state.editing.viewer import Viewer
from limner_app.state.pipeline.planning import Plan, settings_class
from limner_app.views.widgets import WIDE, ParameterWidget, arrange


class Controls:
    """The main or the `advanced` controls of the step `key`, or else of whichever workspace is showing."""

    def __init__(self, viewer: Viewer, *, key: str | None = None, advanced: bool = False, folded: bool = False) -> None:
        self.layout = pn.Column(css_classes=["controls"], **WIDE)
        self._viewer, self._key, self._advanced, self._folded = viewer, key, advanced, folded
        self._widgets: dict[tuple[str, int], ParameterWidget] = {}
        viewer.param.watch(self._update, ["plan", "report"])

    def fold(self, folded: bool) -> None:
        self._folded = folded
        self._update()

    def _update(self, *_: object) -> None:
        plan: Plan | None = self._viewer.plan
        if plan is None or self._folded:
            return
        session: Session = self._viewer.session
        key = self._key or plan.key
        settings, shown = settings_class(key).of(session.document.step(key).parameters), []
        for place, (name, control) in enumerate(settings.controls().items()):
            if settings.is_advanced(name) == self._advanced and settings.applies(name, plan.scene):
                if (key, place) not in self._widgets:
                    changed: Callable[[Any], None] = partial(_set, session, key, name)
                    self._widgets[key, place] = ParameterWidget(type(settings).param[name], control, changed)
                chosen = None if self._key else self._viewer.report.chosen.get(name)
                chosen = chosen and chosen * settings.grid_scale(name, plan.scene) if control.kind == "slider" else None
                widget = self._widgets[key, place]
                widget.update(getattr(settings, name), control.offer and control.offer(plan.scene), chosen)
                shown.append(widget.layout)
        arrange(self.layout, [self._widgets[at].layout for at in sorted(self._widgets)], shown)


def _set(session: Session, key: str, name: str, value: Any) -> None:
    session.set(key, **{name: value})
