"""Python's side of the pointer: what the page's script must know to draw, and the strokes that come back."""

from dataclasses import asdict, replace

from limner.strokes import Stroke
from limner_app.bridge import Shell
from limner_app.state.editing.viewing.comparison import OTHER, PINNED
from limner_app.state.editing.viewing.display import Display
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.editing.workbench import Workbench
from limner_app.state.engine.grid import without
from limner_app.state.pipeline.planning import Plan
from limner_app.views.messages import Message, listen
from limner_app.views.sidebar.method import variant_name


class Stage:
    """`last_stroke` names the newest stroke that each piece of work has taken, so that the page can drop its ink."""

    def __init__(self, shell: Shell, bench: Workbench, display: Display) -> None:
        viewer = bench.viewer
        self._shell, self._bench, self._viewer, self._display = shell, bench, viewer, display
        self.last_stroke: dict[str, object] = {}
        session = viewer.session
        viewer.param.watch(self._describe, "plan")
        display.param.watch(self._describe, "swipe")
        listen(
            shell,
            {
                "hover": self._hover,
                "click": lambda m: display.click(*m["pixel"]),
                "swipe": lambda m: display.param.update(swipe=m["value"]),
                "window": lambda m: display.look_at(*m["visible"]),
                "select": self._select,
                "correct": self._correct,
                "clear-corrections": lambda _: session.edit(session.document.with_corrections(session.key, ())),
                "whole-image": lambda _: session.edit(replace(session.document, region=None)),
            },
        )

    def receive(self, message: Message) -> None:
        """Take a stroke from the journal."""
        session = self._viewer.session
        image = message.get("image", session.project.current)
        if message["work"] != session.work or image not in session.project.by_id:
            return  # It was drawn on an image that has since been closed.
        session.turn_to(image)  # The next image may have opened while it was being drawn.
        before, stroke, key = session.document, Stroke(**message["stroke"]), message["workspace"]
        if message["correction"] == "region":
            self._viewer.corrector.confine(stroke)
        elif message["correction"]:
            self._viewer.corrector.correct(message["correction"], stroke, key)
            self._viewer.show_correction(message["correction"])
        else:
            self._bench.draw(stroke, key, alone=message["alone"])
            if not before.step(key).strokes:
                self._display.crosshair.meet(stroke)
        if session.document is not before:
            self.last_stroke[session.work] = message["id"]

    def _correct(self, message: Message) -> None:
        self._viewer.corrector.correct(message["value"], None, self._viewer.session.key)
        self._viewer.show_correction(message["value"])

    def _hover(self, message: Message) -> None:
        self._shell.send("readout", {"pixel": message["pixel"], "text": self._display.read(*message["pixel"])})

    def _select(self, message: Message) -> None:
        if pixel := self._display.select(int(message["value"])):
            self._shell.send("reveal", {"pixel": pixel})

    def _describe(self, *_: object) -> None:
        viewer = self._viewer
        plan: Plan = viewer.plan
        source, history = plan.scene.source, viewer.session.history
        editable = ["edit"] if plan.objects or plan.workspace.tools else []
        description = {
            "work": viewer.session.work,
            "image": viewer.session.project.current,
            "workspace": plan.key,
            "title": plan.document.title,
            "shape": source.shown_shape,
            "steps": without(source.steps, source.plane),
            "plane": source.plane,
            "tools": [] if plan.unread else [*plan.workspace.tools, *editable, "region"],
            "marks": plan.workspace.marks.capitalize(),
            "region": plan.document.region and asdict(plan.document.region),
            "reduced": plan.scene.grid.factors if plan.scene.grid.reduced else None,
            "unread": plan.unread,
            "swipe": self._display.swipe if viewer.comparing else None,
            "sides": _sides(viewer),
            "undo": bool(history.past),
            "redo": bool(history.future),
            "drawn": self.last_stroke.get(viewer.session.work) if plan.document is viewer.session.document else None,
        }
        self._shell.send("stage", description)


def _sides(viewer: Viewer) -> tuple[str, str | None]:
    """What shows left of the swipe, and right of it."""
    if viewer.comparing == OTHER:
        return variant_name(not viewer.plan.workspace.published), variant_name(viewer.plan.workspace.published)
    if viewer.comparing == PINNED:  # In a lesson it is the step that pins, not the student.
        return "Before" if viewer.session.history.present.is_lesson_step else PINNED, "Now"
    return viewer.comparing, viewer.layer_name()
