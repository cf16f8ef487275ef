"""The timeline of a result that evolves."""

import asyncio
from typing import Any

import panel as pn

from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.views.parts.sliders import Slider, within
from limner_app.views.parts.widgets import WIDE

_SECONDS_A_REPLAY, _MOST_FRAMES_A_SECOND = 4, 12


class Timeline:
    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self._playing: asyncio.Task[None] | None = None
        self._timeline: tuple[Any, ...] = ()
        self.layout = pn.Row(css_classes=["bar"], visible=False, **WIDE)
        viewer.param.watch(self._update, ["plan", "report"])
        viewer.session.param.watch(lambda _: self._pause(), "document")

    def _update(self, *_: object) -> None:
        plan, report = self._viewer.plan, self._viewer.report
        self.layout.visible = bool(plan and plan.recipe.drawing.frames)
        if self.layout.visible:
            *buttons, scrubber = self._timeline = self._timeline or self._make_timeline()
            last, frame = max(report.frames - 1, 1), self._viewer.focus.frame
            frame = last if frame is None else min(frame, last)
            scrubber.show(str(frame), f"of {last}", end=last, value=frame, step=1)
            if not self.layout.objects:
                self.layout.objects = [*buttons, scrubber.widget]

    def _make_timeline(self) -> tuple[Any, ...]:
        buttons = []
        for label, act in (("Play", self._play), ("Back", lambda: self._step(-1)), ("Step", lambda: self._step(1))):
            buttons.append(
                pn.widgets.Button(label=label, width=58, margin=0, align="center", on_click=lambda _, f=act: f())
            )
        return *buttons, Slider("Step", lambda frame: self._scrub(round(frame)), self._typed, whole=True)

    def _typed(self, frame: int) -> None:
        self._scrub(within("Step", frame, 0, self._timeline[-1].widget.end))

    def _scrub(self, frame: int) -> None:
        self._pause()
        self._viewer.look(frame=frame if frame < self._viewer.report.frames - 1 else None)

    def _step(self, frames: int) -> None:
        self._scrub(max(0, round(self._timeline[-1].widget.value) + frames))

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
