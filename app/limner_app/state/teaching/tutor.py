"""Walks a student through a lesson, in the real workspaces. The user's own project waits until the lesson closes."""

from dataclasses import dataclass, replace
from typing import Any

import param

from limner.arrays import InputError
from limner.steps import Progress, Steps
from limner_app.state.editing.workbench import Workbench
from limner_app.state.project.document import File
from limner_app.state.project.history import History
from limner_app.state.teaching.lessons import Lesson, LessonStep, read_lesson
from limner_app.state.teaching.scenes import Setting, changes, is_tried
from limner_app.state.teaching.snapshots import Snapshot
from limner_app.state.workspaces import WORKSPACES

EXERCISES = {"exercise": "Tune by eye, against a hidden truth"}  # The titles of the bundled ones, by key.


@dataclass(frozen=True)
class Attempt:
    """What a student has made of one step.

    Attributes
    ----------
    prediction : the number of a choice, from 1, or the student's own words
    revealed : whether the notice shows now
    seen : whether it has ever shown. That fixes the prediction
    helped : whether Show me was used
    first, last : the result of the scene as it was given, and the latest one
    met : the result that met the goal
    shortfall : why the `last` result did not, if it was checked
    """

    prediction: int | str = ""
    revealed: bool = False
    seen: bool = False
    helped: bool = False
    first: Snapshot | None = None
    last: Snapshot | None = None
    met: Snapshot | None = None
    shortfall: str = ""
    checks: int = 0


class Tutor(param.Parameterized):
    """`lesson` is what the student may see of it. Each step is a piece of work, with its own undo history."""

    lesson: Any = param.Parameter(None)
    index: Any = param.Integer(0)
    attempts: Any = param.Parameter((), doc="An `Attempt` for each step.")
    away: Any = param.Boolean(False, doc="Whether the user has opened something other than the step's image.")
    unsaved: Any = param.Boolean(False, doc="Whether there are written answers or checks that no report holds.")

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._session = bench, bench.session
        self._whole = Lesson("", ())
        self._own: History | None = None
        self._works: dict[str, int | None] = {}  # The lessons' pieces of work, each with its step while that lasts.
        self._left: dict[int, tuple[History, Setting]] = {}
        self._opening: object = None  # The step that has been asked for, until it is open.
        bench.viewer.param.watch(self._observe, "status")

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
        step = self.step
        return self.attempt.revealed or not (step.task or step.question or step.goal or step.solution)

    async def bundled(self, key: str) -> tuple[File, ...]:
        """The file of a bundled exercise, or of a workspace's lesson, which has the workspace's key."""
        if not (key in EXERCISES or (key in WORKSPACES and WORKSPACES[key].has_lesson)):
            raise InputError(f"There is no lesson called {key!r}.")
        return (File(f"{key}.toml", await self._bench.host.fetch(f"lessons/{key}.toml")),)

    async def read(self, files: tuple[File, ...]) -> Lesson:
        lesson = await read_lesson(files, self._bench.samples)
        await self._bench.host.require("markdown")
        return lesson

    async def begin(self, files: tuple[File, ...]) -> None:
        self.start(await self.read(files))

    def start(self, lesson: Lesson, index: int = 0) -> None:
        self._forget()
        self._whole, attempts = lesson, (Attempt(),) * len(lesson.steps)
        self.param.update(lesson=lesson.for_students(), index=index, attempts=attempts, unsaved=False)
        self.go(index)

    def go(self, index: int, *, afresh: bool = False) -> None:
        """Open a step as the student left it, or `afresh`."""
        if not (self.lesson and 0 <= index < len(self.lesson.steps)):
            return
        if (open_step := self._open_step) is not None:
            self._left[open_step] = self._session.history, Setting.showing(self._bench.viewer)
            self._stop_pressed(open_step)
        lesson, scene = self.lesson, self.lesson.steps[index].scene
        history, view = self._left.get(index, (None, scene))
        if afresh or not (history and self._is_lessons(history)):
            history, view = None, scene

        def opened() -> None:
            self._switch_to(history)
            self._works[self._session.work] = index if self.lesson is lesson else None
            self._opening = None if self._opening is opened else self._opening
            view.arrange(self._bench, scene)

        self._opening = opened
        self.param.update(index=index, away=False)
        if afresh:
            self._works = {work: None if step == index else step for work, step in self._works.items()}
            self._left.pop(index, None)
            self._note(revealed=False, shortfall="")
        if history:
            self._bench.open_project(history.present.project, history.present.work, opened)
        else:
            self._bench.open_document(scene.document, opened)

    def close(self) -> None:
        """Go back to the user's own work, with its undo history."""
        if self.lesson:
            self._forget()
            self.param.update(lesson=None, attempts=(), unsaved=False)
            self._bench.edits.add("Opening", self._go_home)

    def predict(self, prediction: int | str) -> None:
        if self.lesson and not self.attempt.seen:
            self._note(prediction=prediction)
            self.unsaved |= isinstance(prediction, str)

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
                self.unsaved = True

        if self.lesson:
            bench.chores.add("Checking", steps)

    @property
    def _open_step(self) -> int | None:
        """The step whose work is open, if any."""
        return self._works.get(self._session.work) if self._is_lessons(self._session.history) else None

    def _is_lessons(self, history: History) -> bool:
        """A step's work becomes the user's own once other images are added to it."""
        return history.present.work in self._works and len(history.present.project.images) == 1

    def _switch_to(self, history: History | None) -> None:
        """Give the work that has just opened its own history, and keep the one before it if that is the user's."""
        before = self._session.history
        self._session.history = history or History(before.present)
        if before.past:
            before.present = before.past.pop()
            self._set_aside(before)

    def _set_aside(self, history: History) -> None:
        if self._is_lessons(history):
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
        self._whole, self._works, self._left = Lesson("", ()), dict.fromkeys(self._works), {}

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
        news: dict[str, Any] = {"last": last}
        if not (attempt.first or changes(step.scene, now)):
            news["first"] = last
        if attempt.last and attempt.last.document != last.document:
            news["shortfall"] = ""
        if not step.goal and is_tried(step.scene, step.solution, now):
            news |= {"revealed": True, "seen": True}
        self._note(**news)

    def _note(self, index: int | None = None, **news: Any) -> None:
        at = self.index if index is None else index
        self.attempts = (*self.attempts[:at], replace(self.attempts[at], **news), *self.attempts[at + 1 :])
