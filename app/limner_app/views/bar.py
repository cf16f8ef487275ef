"""The bar under the image: layer, opacity and comparison, the slice of a volume, and the timeline."""

import asyncio
from typing import Any

import panel as pn
from markupsafe import Markup

from limner_app.bridge import Shell
from limner_app.state.display.pictures import Legend, number
from limner_app.state.editing.display import Display
from limner_app.state.editing.viewer import OTHER, PINNED, PLAIN, Viewer
from limner_app.state.project.document import IMAGE
from limner_app.views.markup import pane, show, tag
from limner_app.views.messages import Message, listen
from limner_app.views.sidebar import other_variant
from limner_app.views.widgets import SLIDER, WIDE, Bound, arrange, helped

_AXES = {"Planes": 0, "Rows": 1, "Columns": 2}
_SECONDS_A_REPLAY, _MOST_FRAMES_A_SECOND = 4, 12


class LayerBar:
    def __init__(self, viewer: Viewer, display: Display) -> None:
        self._viewer, self._display = viewer, display
        self._layer = _select("Layer", "What is drawn over the image.", lambda name: viewer.param.update(layer=name))
        self._opacity = _share(display, "opacity")
        self._compare = _select(
            "Compare with", "Shows something else left of a line that you can drag.", self._set_compare
        )
        self._swipe = _share(display, "swipe")
        parts = (self._layer, self._opacity, self._compare, self._swipe)
        self.layout = pn.Row(*(part.widget for part in parts), css_classes=["bar"], **WIDE)
        self.legend = pane()
        viewer.param.watch(self._update, "plan")
        viewer.param.watch(self._update_legend, ["result", "compared"])
        display.param.watch(self._update, ["opacity", "swipe"])
        self._update()

    def _set_compare(self, name: str) -> None:
        self._viewer.compare = name

    def _update(self, *_: object) -> None:
        viewer = self._viewer
        names, shown = list(viewer.plan.recipe.drawing.layers if viewer.plan else ()), viewer.layer_name()
        self._layer.update(options=names or ["None yet"], value=shown or "None yet", disabled=not names)
        others = [PLAIN, *([PINNED] if viewer.pinned else []), *names]
        variant = {other_variant(viewer.plan): OTHER} if viewer.plan and viewer.plan.workspace.variants else {}
        options = {"Nothing": ""} | variant | dict(zip(others, others, strict=True))
        self._compare.update(options=options, value=viewer.comparing)
        self._opacity.update(value=self._display.opacity, label=f"Opacity: {self._display.opacity:.0%}")
        self._swipe.update(value=self._display.swipe, visible=bool(viewer.comparing))

    def _update_legend(self, *_: object) -> None:
        sheets = filter(None, (self._viewer.compared, self._viewer.result))
        show(self.legend, *dict.fromkeys(_legend(legend) for sheet in sheets if (legend := sheet.legend())))


def _legend(legend: Legend) -> Markup:
    if legend.keys:
        keys = (tag("li", tag("i", style=f"background:{colour}"), name) for name, colour in legend.keys.items())
        return tag("ul", *keys, class_="legend keys")
    ramp = tag("i", class_="ramp", style=f"background:linear-gradient(90deg,{','.join(legend.ramp)})")
    low, high = (tag("span", number(float(limit))) for limit in legend.limits)
    return tag("div", tag("b", legend.title), low, ramp, high, class_="legend")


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


def _share(display: Display, name: str) -> Bound:
    declared: Any = display.param[name]
    slider = pn.widgets.FloatSlider(
        label=declared.label, start=0, end=1, step=0.01, **SLIDER, **WIDE, **helped(declared.doc)
    )
    return Bound(slider, lambda value: display.param.update(**{name: min(max(value, 0), 1)}))
