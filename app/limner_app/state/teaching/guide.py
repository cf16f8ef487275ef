"""Begins a task, and tells from the state of the project which of its steps are done."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import param

from limner_app.state.editing.workbench import Workbench
from limner_app.state.project.document import Document
from limner_app.state.project.files import File
from limner_app.state.project.project import Project
from limner_app.state.project.tasks import TASKS, Task, TaskStep, task_called


@dataclass(frozen=True)
class Checklist:
    """The `steps` of a `task` that apply to the project, whether each is `done`, and which is `open`, if any."""

    task: Task
    steps: tuple[TaskStep, ...]
    done: tuple[bool, ...]
    open: int | None


class Guide(param.Parameterized):
    """Watch `checklist`. The task itself is part of the project, so it is saved, restored and undone with that."""

    checklist: Any = param.Parameter(None, doc="A `Checklist`, or None while there is no task.")
    begun: Any = param.Event(doc="A task has begun, or its project has opened.")

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._session = bench, bench.session
        self._subject: tuple[str, str] | None = None  # The work and the task that the next three are of.
        self._shown: set[str] = set()
        self._saved: set[str] = set()
        self._chosen: TaskStep | None = None
        self._docked: set[str] = set()
        self._session.param.watch(self._follow, "project", precedence=1)
        bench.viewer.param.watch(self._update, ["plan", "status"])
        bench.study.param.watch(self._update, "results")

    # Beginning and ending

    async def begin_on_sample(self, key: str) -> None:
        """Open the task's sample, without the strokes and the truth that it has in the Samples menu."""
        task, bench = task_called(key), self._bench
        sample = await bench.samples.project(task.sample)
        images = (replace(e, own=replace(e.own.without_marks(task.workspace), truth=None)) for e in sample.images)
        project = Project(task.applied(sample.pipeline), tuple(images), sample.current)
        bench.replacing_examples(lambda: bench.open_project(project))

    def begin_on_files(self, key: str, files: tuple[File, ...]) -> None:
        task, bench = task_called(key), self._bench
        bench.replacing_examples(lambda: bench.images.add(files, new=True, task=task))

    def begin_here(self, key: str) -> None:
        """Set the open project up for a task, as one step to undo."""
        self._subject = None
        self._session.edit(task_called(key).applied(self._session.document))
        self._follow()

    def close(self) -> None:
        self._session.amend(replace(self._session.document, task=""))

    # What the user does

    def choose(self, place: int) -> None:
        """Open a step out of turn, until the next is ticked off."""
        if self.checklist and place < len(self.checklist.steps):
            self._chosen = self.checklist.steps[place]
            self._update()

    def review(self) -> None:
        """Tick the open image off, and go to the next that is not."""
        images, project = self._bench.images, self._session.project
        at = project.images.index(project.entry)
        images.mark([project.current], reviewed=True)
        if left := [e for e in (*project.images[at + 1 :], *project.images[:at]) if not (e.reviewed or e.excluded)]:
            images.open(left[0].id)

    def note_dock(self, part: str, folded: bool) -> None:
        self._docked = self._docked - {part} if folded else self._docked | {part}
        self._update()

    def note_saved(self, name: str) -> None:
        self._saved.add(name)
        self._update()

    # What the state shows

    def _follow(self, *_: object) -> None:
        subject = self._session.work, self._session.document.task
        if is_new := subject != self._subject:
            self._subject, self._shown, self._saved, self._chosen = subject, set(), set(), None
        self._update()
        if is_new and self.checklist:
            if compare := self.checklist.task.compare:
                self._bench.viewer.compare = compare
            self.param.trigger("begun")

    def _update(self, *_: object) -> None:
        project, before = self._session.project, self.checklist
        if self._subject != (self._session.work, project.pipeline.task):
            return  # The viewer has heard of other work first.
        if (task := TASKS.get(project.pipeline.task)) is None:
            self.checklist = None
            return
        steps = tuple(step for step in task.steps if step.images is None or len(project.images) > 1)
        done = tuple(map(self._is_done, steps))
        if before and sum(done) > sum(before.done):
            self._chosen = None
        turn = next((place for place, is_done in enumerate(done) if not is_done), None)
        now = Checklist(task, steps, done, steps.index(self._chosen) if self._chosen in steps else turn)
        if now != before:
            self.checklist = now

    def _is_done(self, step: TaskStep) -> bool:
        kind, *words = step.done.split()
        if kind == "saved":
            return any(name.endswith(tuple(words)) for name in self._saved)
        if kind == "shown":
            self._shown |= self._docked if _computed(self._bench) else set()
            return words[0] in self._shown
        return _SIGNS[step.done](self._bench)


def _computed(bench: Workbench) -> bool:
    project, viewer = bench.session.project, bench.viewer
    if len(project.images) == 1:
        return bool(viewer.plan) and viewer.plan.document.image == project.entry.own.image and _settled(bench)
    finished = {result.id for result in bench.study.results if result.state != "waiting"}
    return all(entry.id in finished or entry.excluded for entry in project.images)


def _settled(bench: Workbench) -> bool:
    return bench.viewer.status.state == "done" and not bench.viewer.plan.problem


def _painted(bench: Workbench, *, background: bool) -> bool:
    """Whether any image has such a stroke. A box, and an object that was accepted, count as strokes on an object."""
    pipeline = bench.session.project.pipeline
    key, label = TASKS[pipeline.task].workspace, pipeline.classes.background_label
    steps = [entry.own.step(key) for entry in bench.session.project.marked.get(key, ())]
    strokes = (stroke for step in steps for stroke in step.strokes if stroke.label)
    kinds = {stroke.label == label and not stroke.around for stroke in strokes}
    return background in kinds or (not background and any(step.files for step in steps))


def _has_two_channels(bench: Workbench) -> bool:
    document: Document = bench.session.document
    source = bench.viewer.plan and bench.viewer.plan.scene.source
    return "marks" in document.step("cells").files or bool(source and source.facts.channel_axis is not None)


_SIGNS: dict[str, Callable[[Workbench], bool]] = {
    "computed": _computed,
    "reviewed": lambda bench: all(entry.reviewed or entry.excluded for entry in bench.session.project.images),
    "object painted": lambda bench: _painted(bench, background=False),
    "background painted": lambda bench: _painted(bench, background=True),
    "classes named": lambda bench: bool(bench.session.document.classes.numbers),
    "two channels": _has_two_channels,
    "volume": lambda bench: bool(bench.viewer.plan) and len(bench.viewer.plan.scene.source.shape) == 3,
}
"""What a step's `done` can be, beside "shown" with a part of the dock and "saved" with the endings of files."""
