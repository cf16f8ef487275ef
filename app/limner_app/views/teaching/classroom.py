"""Connects the tutor and the recorder to the page and its storage. Their views are made when they first show."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn

from limner.arrays import InputError
from limner_app.bridge import Shell
from limner_app.state.editing.viewing.display import Display
from limner_app.state.editing.workbench import Workbench
from limner_app.state.pipeline.opening import naming
from limner_app.state.project.document import File
from limner_app.state.teaching import records
from limner_app.state.teaching.coursework import Coursework
from limner_app.state.teaching.lessons import bundled, lesson_files, script_of
from limner_app.state.teaching.recorder import Recorder, Recording
from limner_app.state.teaching.tutor import Tutor
from limner_app.views.messages import Message, listen, picked
from limner_app.views.parts.widgets import WIDE
from limner_app.views.teaching.catalogue import Catalogue
from limner_app.views.teaching.keeper import Keeper, stored_in
from limner_app.views.teaching.recorder import RecorderPanel

PREFIX = "#lesson="


class Classroom:
    def __init__(self, shell: Shell, bench: Workbench, display: Display) -> None:
        self._shell, self._bench, self._display = shell, bench, display
        tutor, recorder = self._tutor, self._recorder = Tutor(bench), Recorder(bench)
        self._keeper = Keeper(shell, records.LESSON)
        self._panel = RecorderPanel(shell, bench, recorder)
        self._card: Any = None
        self._described: dict[str, Any] = {}
        self._kept: Coursework | None = None  # The open lesson's, as the keeper last heard of it.
        self._reported: object = None  # The answers that the last report holds.
        self._storage_fails = False
        self.slots: dict[str, Any] = {
            "lessons": Catalogue(shell, bench, self._keeper).layout,
            "lesson": pn.Column(**WIDE),
            "lesson-plot": pn.Column(**WIDE),
            "recorder": self._panel.layout,
        }
        tutor.param.watch(self._describe, ["lesson", "index", "away"])
        tutor.param.watch(self._keep, ["index", "attempts", "student"])
        recorder.param.watch(self._describe, "drafts")
        display.param.watch(self._unselect, "selected", precedence=1)
        listen(
            shell,
            {
                "lesson": lambda m: self.follow(m["value"]),
                "lesson-afresh": self._begin_afresh,
                "lesson-file": lambda m: self.open(_lesson_in(m)),
                "reopen-lesson": self._reopen,
                "lesson-step": lambda m: tutor.go(int(m["value"])),
                "lesson-again": lambda _: tutor.go(tutor.index, afresh=True),
                "lesson-forward": lambda _: tutor.forward(),
                "lesson-backward": lambda _: tutor.backward(),
                "lesson-choose": lambda m: tutor.predict(int(m["value"])),
                "lesson-write": lambda m: tutor.predict(m["text"]),
                "lesson-solve": lambda _: tutor.solve(),
                "lesson-check": lambda _: tutor.check(),
                "lesson-name": lambda m: tutor.param.update(student=m["text"]),
                "lesson-report": lambda _: self._save_report(),
                "lesson-close": lambda _: self._leaving(self._close),
                "unkept": self._note_failure,
                "record": self._record,
                "reopen-recording": self._reopen_recording,
                "record-open": self._edit,
                "record-preview": self._preview,
            },
        )

    # Beginning and ending a lesson

    async def follow(self, name: str) -> None:
        """Begin a bundled lesson by its key, or have the page fetch one that is published beside the site."""
        if "." in name:
            return self._shell.send("lesson-fetch", {"path": name})
        return await self.open(await bundled(name, self._bench.host))

    async def open(self, files: tuple[File, ...]) -> None:
        """Go on with a lesson from where it was last left in this browser, or else begin it."""
        lesson = await self._tutor.read(files)
        saved = await self._keeper.find(title=lesson.title, digest=script_of(files).digest)
        work, name, words = Coursework.blank(lesson), None, ""
        if saved and saved["record"]["worth"]:
            try:
                earlier = await records.recover_coursework(stored_in(saved), self._bench.samples)
            except InputError as error:
                self._bench.host.tell(f"The earlier answers to this lesson could not be opened. {error}", error=True)
            else:
                whose = f" for {earlier.student.strip()}" if earlier.student.strip() else ""
                if earlier.is_of(files):
                    work, name, words = earlier, saved["work"], f"Going on{whose} from where this lesson was left."
                elif carried := earlier.carried_to(lesson):  # It gets a new record, so the earlier one stays whole.
                    work, words = carried, f"The lesson has changed. Its unchanged steps keep their answers{whose}."
        self._leaving(partial(self._start, work, name, words))

    async def _reopen(self, saved: Message) -> None:
        """Go on with stored coursework, in the edition of the lesson that it holds."""
        await self._bench.host.require("markdown")
        work = await records.recover_coursework(stored_in(saved), self._bench.samples)
        self._leaving(partial(self._start, work, saved["work"]))
        await self._bench.edits.finished()  # After a reload, the page is ready once the step shows.

    async def _begin_afresh(self, message: Message) -> None:
        """Begin a bundled lesson, or else the open one, with no answers. The earlier ones stay in their record."""
        tutor, lesson = self._tutor, self._kept and self._kept.lesson
        if key := message.get("value"):
            lesson = await tutor.read(await bundled(key, self._bench.host))
        if lesson:
            self._leaving(partial(self._start, Coursework.blank(lesson)))

    def _start(self, work: Coursework, name: str | None = None, words: str = "") -> None:
        self._keeper.begin(name)
        self._kept, self._reported = work, Coursework.blank(work.lesson).answers
        self._tutor.start(work)
        self._keep()
        if words:
            self._shell.send("resumed", {"text": words, "afresh": "lesson-afresh"})

    def _close(self) -> None:
        self._keeper.end()
        self._kept = None
        self._tutor.close()

    def _leaving(self, go_on: Callable[[], None]) -> None:
        """Where the browser stores nothing, ask before `go_on` ends a lesson whose answers are in no report."""

        def save_first() -> None:
            self._save_report()
            go_on()

        if self._storage_fails and self._kept and self._kept.answers != self._reported:
            question = "This browser cannot keep your answers."
            return self._bench.host.ask(question, {"Save the report and leave": save_first, "Leave": go_on})
        return go_on()

    def _note_failure(self, _: Message) -> None:
        self._storage_fails = self._panel.storage_fails = True

    # During a lesson

    def _keep(self, *_: object) -> None:
        if before := self._kept:
            now = self._kept = self._tutor.coursework
            answered = now.answers != before.answers
            edited = answered or _documents(now) != _documents(before)
            urgent = answered or now.index != before.index
            self._keeper.note(partial(records.store_coursework, now), edited=edited, urgent=urgent)

    def _unselect(self, *_: object) -> None:
        """A step that asks for a click is about that pixel, which the outline of its object could cover."""
        if self._tutor.lesson and "probe" in self._tutor.step.own_controls:
            self._display.selected = 0

    def _save_report(self) -> None:
        from limner_app.views.teaching.report import report  # Its packages load with the first lesson.

        if self._tutor.lesson:
            self._bench.host.save(report(self._tutor.coursework))
            self._reported = self._tutor.coursework.answers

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
            "plot": bool(step and step.plot),
            "hidesTruth": bool(step) and tutor.hides_truth,
            "recording": recorder.drafts is not None,
        }
        if described != self._described:
            self._described = described
            self._shell.send("lesson", described)

    # Recording

    async def _record(self, _: Message) -> None:
        self._leaving(self._close)
        await self._panel.show()

    def _reopen_recording(self, saved: Message) -> None:
        self._leaving(self._close)
        self._panel.reopen(saved)

    async def _edit(self, message: Message) -> None:
        self._panel.begin(Recording.of(await self._tutor.read(_lesson_in(message))))

    async def _preview(self, _: Message) -> None:
        """It goes through the lesson's files, so it shows just what students will get. Its answers are not kept."""
        lesson = await self._tutor.read(self._recorder.files())
        self._tutor.start(Coursework.blank(lesson, self._recorder.index))


def _documents(work: Coursework) -> list[object]:
    return [attempt.left and attempt.left.document for attempt in work.attempts]


def _lesson_in(message: Message) -> tuple[File, ...]:
    files = picked(message)
    with naming(files[0].name):
        if found := lesson_files(files):
            return found
        raise InputError("This is not a lesson: it holds no .toml file.")
