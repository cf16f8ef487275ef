"""The controls of a set of declared parameters. Each widget is made when it is first needed, and kept."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import panel as pn

from limner_app.state.editing.session import Session
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.engine.settings import Settings
from limner_app.state.pipeline.planning import Plan, settings_class
from limner_app.state.project.document import IMAGE
from limner_app.views.parts.widgets import WIDE, arrange
from limner_app.views.sidebar.parameters import ParameterWidget


class Controls:
    """The main or the `advanced` controls of the step `key`, or else of whichever workspace is showing.

    Set `only` to show the parameters of those names instead.
    """

    def __init__(self, viewer: Viewer, *, key: str | None = None, advanced: bool = False, folded: bool = False) -> None:
        self.layout = pn.Column(css_classes=["controls"], **WIDE)
        self._viewer, self._key, self._advanced, self._folded = viewer, key, advanced, folded
        self.only: Collection[str] = ()
        self._widgets: dict[tuple[str, int, str], ParameterWidget] = {}
        viewer.param.watch(self._update, ["plan", "report"])

    def fold(self, folded: bool) -> None:
        self._folded = folded
        self._update()

    def _update(self, *_: object) -> None:
        plan: Plan | None = self._viewer.plan
        if plan is None or self._folded:
            return
        key = self._key or plan.key
        settings = settings_class(key).of(self._viewer.session.document.step(key).parameters)
        subject, shown = plan.scene.source if key == IMAGE else plan.scene, []
        if not (self._key or self._advanced or self.only):
            shown += self._channel_of_input(plan)
        for place, (name, control) in enumerate(settings.controls().items()):
            wanted = name in self.only if self.only else settings.is_advanced(name) == self._advanced
            if wanted and settings.applies(name, subject):
                chosen = None if self._key or control.kind != "slider" else self._viewer.report.chosen.get(name)
                chosen = chosen and chosen * plan.workspace.grid_scale(name, plan.scene)
                widget = self._widget((key, place, key), settings, name)
                widget.update(getattr(settings, name), control.offer and control.offer(subject), chosen)
                shown.append(widget.layout)
        arrange(self.layout, [self._widgets[at].layout for at in sorted(self._widgets)], shown)

    def _channel_of_input(self, plan: Plan) -> list[Any]:
        """The channel of the step that this one builds on, such as that of the nuclei for cells."""
        role = plan.workspace.channel_from
        feed = plan.feeds.get(role or "")
        if not (role and feed and feed.workspace.applies("channel", feed.scene)) or feed.workspace.channel_from:
            return []
        offer, widget = (
            feed.workspace.controls()["channel"].offer,
            self._widget((plan.key, -1, feed.key), feed.workspace, "channel"),
        )
        widget.layout.label = f"Channel of the {plan.workspace.input_name(role)}"
        widget.update(feed.workspace.channel, offer and offer(feed.scene), None)
        return [widget.layout]

    def _widget(self, at: tuple[str, int, str], settings: Settings, name: str) -> ParameterWidget:
        """The widget `at` a place among one step's controls, for a parameter of the step that is named last."""
        if at not in self._widgets:
            changed: Callable[[Any], None] = partial(_set, self._viewer.session, at[2], name)
            self._widgets[at] = ParameterWidget(type(settings).param[name], settings.controls()[name], changed)
            if settings.controls()[name].kind == "slider":  # By these, the page journals its moves.
                self._widgets[at].layout.tags = [at[2], name]
        return self._widgets[at]


def _set(session: Session, key: str, name: str, value: Any) -> None:
    session.set(key, **{name: value})
