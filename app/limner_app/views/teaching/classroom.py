"""Connects the tutor and the recorder to the page. Their views are made when they first show."""

from collections.abc import Callable
from typing import Any

import panel as pn

from limner.arrays import InputError
from limner_app.bridge import Shell
from limner_app.state.editing.viewing.display import Display
from limner_app.state.editing.workbench import Workbench
from limner_app.state.pipeline.opening import naming
from limner_app.state.project.document import File
from limner_app.state.teaching.lessons import lesson_files
from limner_app.state.teaching.recorder import Recorder
from limner_app.state.teaching.tutor import Tutor
from limner_app.views.messages import Message, listen, picked
from limner_app.views.parts.widgets import WIDE
from limner_app.views.teaching.recorder import RecorderPanel

PREFIX = "#lesson="


class Classroom:
    def __init__(self, shell: Shell, bench: Workbench, display: Display) -> None:
        self._shell, self._bench, self._display = shell, bench, display
        tutor, recorder = self._tutor, self._recorder = Tutor(bench), Recorder(bench)
        self._card: Any = None
        self._described: dict[str, Any] = {}
        self.slots: dict[str, Any] = {
            "lesson": pn.Column(**WIDE),
            "lesson-plot": pn.Column(**WIDE),
            "recorder": RecorderPanel(shell, bench, recorder).layout,
        }
        tutor.param.watch(self._describe, ["lesson", "index", "unsaved"])
        recorder.param.watch(self._describe, ["drafts", "unsaved"])
        display.param.watch(self._unselect, "selected", precedence=1)
        listen(
            shell,
            {
                "lesson": lambda m: self.follow(m["value"]),
                "lesson-file": lambda m: self.open(_lesson_in(m)),
                "lesson-step": lambda m: tutor.go(int(m["value"])),
                "lesson-again": lambda _: tutor.go(tutor.index, afresh=True),
                "lesson-forward": lambda _: tutor.forward(),
                "lesson-backward": lambda _: tutor.backward(),
                "lesson-choose": lambda m: tutor.predict(int(m["value"])),
                "lesson-write": lambda m: tutor.predict(m["text"]),
                "lesson-solve": lambda _: tutor.solve(),
                "lesson-check": lambda _: tutor.check(),
                "lesson-name": self._name,
                "lesson-report": lambda _: self._save_report(),
                "lesson-close": lambda _: self._leaving(tutor.close),
                "unkept": lambda _: None,
                "record": lambda _: self._leaving(self._record),
                "record-open": self._continue,
                "record-preview": self._preview,
            },
        )

    async def follow(self, name: str) -> None:
        """Begin a bundled lesson by its key, or have the page fetch one that is published beside the site."""
        if "." in name:
            return self._shell.send("lesson-fetch", {"path": name})
        return await self.open(await self._tutor.bundled(name))

    async def open(self, files: tuple[File, ...]) -> None:
        lesson = await self._tutor.read(files)
        self._leaving(lambda: self._tutor.start(lesson))

    def _leaving(self, go_on: Callable[[], None]) -> None:
        """Ask before `go_on` ends a lesson whose answers are in no report."""

        def save_first() -> None:
            self._save_report()
            go_on()

        if self._tutor.unsaved and self._recorder.drafts is None:
            question = "Your answers in this lesson are not saved."
            return self._bench.host.ask(question, {"Save the report and leave": save_first, "Leave": go_on})
        return go_on()

    def _unselect(self, *_: object) -> None:
        """A step that asks for a click is about that pixel, which the outline of its object could cover."""
        if self._tutor.lesson and "probe" in self._tutor.step.own_controls:
            self._display.selected = 0

    def _name(self, message: Message) -> None:
        self._card.student = message["text"]

    def _save_report(self) -> None:
        from limner_app.views.teaching.report import report  # Its packages load with the first lesson.

        if self._tutor.lesson:
            self._bench.host.save(report(self._tutor.lesson, self._tutor.attempts, self._card.student))
            self._tutor.unsaved = False

    def _record(self) -> None:
        self._tutor.close()
        if self._recorder.drafts is None:
            self._recorder.begin()

    async def _continue(self, message: Message) -> None:
        self._recorder.begin(await self._tutor.read(_lesson_in(message)))

    async def _preview(self, _: Message) -> None:
        """It goes through the lesson's files, so it shows just what students will get."""
        self._tutor.start(await self._tutor.read(self._recorder.files()), self._recorder.index)

    def _describe(self, *_: object) -> None:
        tutor, recorder = self._tutor, self._recorder
        if tutor.lesson and not self._card:
            from limner_app.views.teaching.card import LessonCard

            self._card = LessonCard(self._bench, self._display, tutor)
            self.slots["lesson"].objects, self.slots["lesson-plot"].objects = self._card.parts, [self._card.plot.layout]
        step = tutor.step if tutor.lesson else None
        described = {
            "step": step and f"{id(tutor.lesson)} {tutor.index}",
            "controls": step and step.own_controls,
            "recording": recorder.drafts is not None,
            "unsaved": tutor.unsaved or recorder.unsaved,
        }
        if described != self._described:
            self._described = described
            self._shell.send("lesson", described)


def _lesson_in(message: Message) -> tuple[File, ...]:
    files = picked(message)
    with naming(files[0].name):
        if found := lesson_files(files):
            return found
        raise InputError("This is not a lesson: it holds no .toml file.")
