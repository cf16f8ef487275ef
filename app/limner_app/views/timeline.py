"""The slice of a volume, and the timeline of a result that evolves."""

import asyncio
from typing import Any

import panel as pn

from limner_app.bridge import Shell
from limner_app.state.editing.viewer import Viewer
from limner_app.state.project.document import IMAGE
from limner_app.views.messages import Message, listen
from limner_app.views.widgets import SLIDER, WIDE, Bound, arrange, helped

_AXES = {"Planes": 0, "Rows": 1, "Columns": 2}
_SECONDS_A_REPLAY, _MOST_FRAMES_A_SECOND = 4, 12


class PositionBar:
    """Where the view stands in a volume, and in the history of a result that evolves."""

    def __init__(self, shell: Shell, viewer: Viewer) -> None:
        self._viewer = viewer
        self._playing: asyncio.Task[None] | None = None
        self._volume: tuple[Bound, ...] = ()
        self._timeline: tuple[Any, ...] = ()
        self.layout = pn.Row(css_classes=["bar"], visible=False, **WIDE)
        viewer.param.watch(self._update, ["plan", "report"])
        viewer.session.param.watch(lambda _: self._pause(), "document")
        listen(shell, {"slice": self._nudge})

    def _nudge(self, message: Message) -> None:
        plan, session = self._viewer.plan, self._viewer.session
        if plan and (plane := plan.scene.source.plane):
            last = plan.scene.source.shape[plane[0]] - 1
            asked = session.document.step(IMAGE).parameters.get("slice")  # It can be ahead of what is showing.
            session.go_to(slice=min(max((plane[1] if asked is None else asked) + message["value"], 0), last))

    def _update(self, *_: object) -> None:
        plan, shown = self._viewer.plan, []
        if plan and (plane := plan.scene.source.plane):
            axis, index = self._volume = self._volume or self._make_volume()
            last = plan.scene.source.shape[plane[0]] - 1
            axis.update(value=plane[0])
            index.update(end=max(last, 1), value=plane[1], label=f"Slice: {plane[1]} of 0–{last}")
            shown += [axis.widget, index.widget]
        if plan and plan.recipe.drawing.frames:
            *buttons, scrubber = self._timeline = self._timeline or self._make_timeline()
            last, frame = max(self._viewer.report.frames - 1, 1), self._viewer.focus.frame
            frame = last if frame is None else min(frame, last)
            scrubber.update(end=last, value=frame, label=f"Step: {frame} of {last}")
            shown += [*buttons, scrubber.widget]
        made = [getattr(part, "widget", part) for part in (*self._volume, *self._timeline)]
        arrange(self.layout, made, shown)
        self.layout.visible = bool(shown)

    def _make_volume(self) -> tuple[Bound, ...]:
        session = self._viewer.session
        axis = _select("Slice through", "The axis that you look along.", lambda n: session.go_to(axis=n, slice=None))
        axis.update(options=_AXES, value=0)
        return axis, _counter("Slice", lambda index: session.go_to(slice=index))

    def _make_timeline(self) -> tuple[Any, ...]:
        buttons = []
        for label, act in (("Play", self._play), ("Back", lambda: self._step(-1)), ("Step", lambda: self._step(1))):
            buttons.append(
                pn.widgets.Button(label=label, width=58, margin=0, align="end", on_click=lambda _, f=act: f())
            )
        return *buttons, _counter("Step", self._scrub)

    def _scrub(self, frame: int) -> None:
        self._pause()
        self._viewer.look(frame=frame if frame < self._viewer.report.frames - 1 else None)

    def _step(self, frames: int) -> None:
        self._scrub(max(0, self._timeline[-1].widget.value + frames))

    def _play(self) -> None:
        if self._playing:
            return self._pause()
        self._timeline[0].label = "Pause"
        self._playing = asyncio.ensure_future(self._replay())
        return None

    def _pause(self) -> None:
        if self._playing:
            self._playing.cancel()
            self._playing, self._timeline[0].label = None, "Play"

    async def _replay(self) -> None:
        viewer = self._viewer
        await viewer.runner.finished()
        stride = 1 + viewer.report.frames // (_SECONDS_A_REPLAY * _MOST_FRAMES_A_SECOND)
        for frame in range(viewer.focus.frame or 0, viewer.report.frames - 1, stride):
            viewer.look(frame=frame)
            await asyncio.gather(viewer.runner.finished(), asyncio.sleep(1 / _MOST_FRAMES_A_SECOND))
        viewer.look(frame=None)
        self._pause()


def _select(label: str, help: str, changed: Any) -> Bound:
    return Bound(pn.widgets.Select(label=label, **WIDE, **helped(help)), changed)


def _counter(label: str, changed: Any) -> Bound:
    return Bound(pn.widgets.IntSlider(label=label, start=0, end=1, **SLIDER, **WIDE), changed)
