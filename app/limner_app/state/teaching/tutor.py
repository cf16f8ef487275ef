"""Walks a student through a lesson, in the real workspaces. The user's own project waits until the lesson closes."""

from dataclasses import replace
from typing import Any

import param

from limner.arrays import InputError
from limner.steps import Progress, Steps
from limner_app.state.editing.workbench import Workbench
from limner_app.state.project.document import File
from limner_app.state.project.history import History
from limner_app.state.project.project import Project
from limner_app.state.teaching.coursework import Attempt, Coursework
from limner_app.state.teaching.lessons import Lesson, LessonStep, read_lesson
from limner_app.state.teaching.scenes import Setting, changes, is_tried
from limner_app.state.teaching.snapshots import Snapshot


class Tutor(param.Parameterized):
    """`lesson` is what the student may see of it. Each step is a piece of work, with its own undo history."""

    lesson: Any = param.Parameter(None)
    index: Any = param.Integer(0)
    attempts: Any = param.Parameter((), doc="An `Attempt` for each step.")
    away: Any = param.Boolean(False, doc="Whether the user has opened something other than the step's image.")
    student: Any = param.String("", doc="The name for the report.")

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._session = bench, bench.session
        self._whole = Lesson("", ())
        self._own: History | None = None
        self._works: dict[str, int | None] = {}  # The lessons' pieces of work, each with its step while that lasts.
        self._histories: dict[int, History] = {}  # Of the steps that have been left.
        self._opening: object = None  # The step that has been asked for, until it is open.
        bench.viewer.param.watch(self._observe, "status")
        self._session.param.watch(self._note_work, "document", precedence=1)

    @property
    def step(self) -> LessonStep:
        step: LessonStep = self.lesson.steps[self.index]
        return step

    @property
    def attempt(self) -> Attempt:
        attempt: Attempt = self.attempts[self.index]
        return attempt

    @property
    def shows_notice(self) -> bool:
        """A step that asks for nothing hides nothing."""
        return self.attempt.revealed or not self.step.asks

    @property
    def hides_truth(self) -> bool:
        """Whether what is open has a truth or a clean image that the student may not see."""
        return not self.away and self.step.scene.document != self._whole.steps[self.index].scene.document

    @property
    def coursework(self) -> Coursework:
        return Coursework(self._whole, self.attempts, self.index, self.student)

    async def read(self, files: tuple[File, ...]) -> Lesson:
        lesson = await read_lesson(files, self._bench.samples)
        await self._bench.host.require("markdown")
        return lesson

    def start(self, work: Coursework) -> None:
        """Open a lesson at the step that `work` is at, with its attempts."""
        self._forget()
        self._whole, lesson = work.lesson, work.lesson.for_students()
        self.param.update(lesson=lesson, index=work.index, attempts=work.attempts, student=work.student)
        self.go(work.index)

    def go(self, index: int, *, afresh: bool = False) -> None:
        """Open a step as the student left it, or `afresh`."""
        if not (self.lesson and 0 <= index < len(self.lesson.steps)):
            return
        if (open_step := self._open_step) is not None:
            self._histories[open_step] = self._session.history
            self._note_work()
            self._stop_pressed(open_step)
        if afresh:
            self._works = {work: None if step == index else step for work, step in self._works.items()}
            self._histories.pop(index, None)
            self._note(index, revealed=False, shortfall="", left=None)
        lesson, scene, history = self.lesson, self.lesson.steps[index].scene, self._histories.get(index)
        history, view = history if history and history.present.is_lesson_step else None, self.attempts[index].left

        def opened() -> None:
            self._switch_to(history)
            if view and not history:
                self._session.edit(view.document, own=False)
            (view or scene).arrange(self._bench, scene)
            self._works[self._session.work] = index if self.lesson is lesson else None
            self._opening = None if self._opening is opened else self._opening

        self._opening = opened
        self.param.update(index=index, away=False)
        project = history.present.project if history else Project.of(scene.document)
        self._bench.open_project(project, project.current, opened)  # That name is what marks a step's work.

    def close(self) -> None:
        """Go back to the user's own work, with its undo history."""
        if self.lesson:
            self._forget()
            self.param.update(lesson=None, attempts=())
            self._bench.edits.add("Opening", self._go_home)

    def predict(self, prediction: int | str) -> None:
        if self.lesson and not self.attempt.seen:
            self._note(prediction=prediction)

    def solve(self) -> None:
        """Do the step's task for the student. If it has no solution, show its notice, unless a goal guards that."""
        if not self.lesson or (self.step.goal and not self.step.solution):
            return
        index, step = self.index, self.step

        def steps() -> Steps[None]:
            yield from ()  # Being a task, it waits until the step has opened.
            if step.solution and self._open_step == index == self.index:
                self._session.edit(step.solution.document, own=False)
                step.solution.arrange(self._bench, step.scene)

        if self.away:
            self.go(index)
        self._note(revealed=True, seen=True, helped=self.attempt.helped or not self.attempt.seen)
        self._bench.edits.add("Solving", steps)

    def forward(self) -> None:
        """What a clicker's forward key does: first the step's task, then the next step."""
        if self.lesson and not self.shows_notice and (self.step.solution or not self.step.goal):
            return self.solve()
        return self.go(self.index + 1)

    def backward(self) -> None:
        if self.lesson and self.attempt.revealed:
            return self.go(self.index, afresh=True)
        return self.go(self.index - 1)

    def check(self) -> None:
        """Hold the student's result against the goal, once it is finished."""
        bench, lesson, index = self._bench, self._whole, self.index

        def steps() -> Steps[None]:
            while bench.viewer.status.state == "running":
                yield Progress("Waiting for the result", bench.viewer.status.fraction)
            step = lesson.steps[index]
            if not (step.goal and self._whole is lesson and self._open_step == index):
                return
            if bench.viewer.status.state != "done":
                raise InputError("There is no finished result to check.")
            work = Snapshot.of(bench.viewer)
            shortfall = yield from step.goal.shortfall(step.scene.document, work.document, bench.results())
            if self._whole is lesson:
                met: dict[str, Any] = {} if shortfall else {"met": work, "revealed": True}
                self._note(index, shortfall=shortfall, checks=self.attempts[index].checks + 1, seen=True, **met)

        if self.lesson:
            bench.chores.add("Checking", steps)

    @property
    def _open_step(self) -> int | None:
        """The step whose work is open, if any."""
        return self._works.get(self._session.work) if self._session.history.present.is_lesson_step else None

    def _switch_to(self, history: History | None) -> None:
        """Give the work that has just opened its own history, and keep the one before it if that is the user's."""
        before = self._session.history
        self._session.history = history or History(before.present)
        if before.past:
            before.present = before.past.pop()
            self._set_aside(before)

    def _set_aside(self, history: History) -> None:
        if history.present.is_lesson_step:
            return
        if self._own and self._own is not history:  # The user opened this during the lesson. Undo leads on back.
            later = [version for version in history.past if version.work not in self._works]
            history.past = [*self._own.past, self._own.present, *later]
        self._own = history

    def _go_home(self) -> Steps[None]:
        yield from ()  # Being a task, it waits until any step has opened.
        if self.lesson:
            return
        self._set_aside(self._session.history)
        own, self._own = self._own, None
        if own and own is not self._session.history:
            self._bench.open_project(own.present.project, own.present.work, lambda: self._switch_to(own))

    def _stop_pressed(self, index: int) -> None:
        """A step's own button can start long work, such as training, for which the next step need not wait."""
        if "press" in self.lesson.steps[index].own_controls and self._bench.edits and not self._opening:
            self._bench.edits.cancel()

    def _forget(self) -> None:
        self._whole, self._works, self._histories = Lesson("", ()), dict.fromkeys(self._works), {}

    def _observe(self, *_: object) -> None:
        """Take note of each finished result."""
        viewer = self._bench.viewer
        if not (self.lesson and viewer.plan and viewer.status.state == "done"):
            return
        if self._open_step != self.index:
            self.away = not self._opening
            return
        self.away = False
        step, attempt, now, last = self.step, self.attempt, Setting.showing(viewer), Snapshot.of(viewer)
        news: dict[str, Any] = {"last": last, "left": self._work_on(step)}
        if not (attempt.first or changes(step.scene, now)):
            news["first"] = last
        if attempt.last and attempt.last.document != last.document:
            news["shortfall"] = ""
        if not step.goal and is_tried(step.scene, step.solution, now):
            news |= {"revealed": True, "seen": True}
        self._note(**news)

    def _note_work(self, *_: object) -> None:
        """Take note of each edit, without waiting for its result."""
        if (index := self._open_step) is not None:
            self._note(index, left=self._work_on(self.lesson.steps[index]))

    def _work_on(self, step: LessonStep) -> Setting | None:
        now, scene = Setting.showing(self._bench.viewer), step.scene
        return now if changes(scene, now) or (now.document, now.compare) != (scene.document, scene.compare) else None

    def _note(self, index: int | None = None, **news: Any) -> None:
        at = self.index if index is None else index
        self.attempts = (*self.attempts[:at], replace(self.attempts[at], **news), *self.attempts[at + 1 :])
