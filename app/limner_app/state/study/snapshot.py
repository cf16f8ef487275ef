"""The project as it was when a task was asked for. No later edit, and no model that is out of date, gets into it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from limner.arrays import InputError
from limner.parallel import Call, spread
from limner.steps import Steps
from limner_app.state.engine.graph import Results
from limner_app.state.engine.jobs import counted
from limner_app.state.pipeline.opening import naming
from limner_app.state.pipeline.planning import Plan
from limner_app.state.project.document import Document
from limner_app.state.project.project import Entry, Project
from limner_app.state.study.background import Study
from limner_app.state.study.jobs import Job
from limner_app.state.study.keys import Keys
from limner_app.state.study.outcomes import ImageResult, Outcome

T = TypeVar("T")
Take = Callable[[Entry, Outcome], object]


class Snapshot:
    """It takes from the `study` what that knows of this very `project`. Images that are excluded are left out."""

    def __init__(self, project: Project, study: Study) -> None:
        self.project, self._study = project, study
        self._entries = [entry for entry in project.images if not entry.excluded]

    @cached_property
    def _keys(self) -> Keys:
        return self._study.keys_of(self.project)

    def document(self) -> Steps[Document]:
        """That of the open image, once the strokes on the others have been learned. The screen's may be behind."""
        models = yield from self._study.learner.steps(self._keys, [self.project.entry])
        return Job.of(self.project, self.project.entry, models).document

    def complete(self) -> Steps[list[ImageResult]]:
        """The result of every image. Those that are missing are computed now."""
        study, names, found = self._study, self._keys.names, dict[str, Outcome | None]()

        def take(entry: Entry, outcome: Outcome) -> None:
            found[entry.id] = outcome
            study.keep(entry, names[entry.id], outcome)

        for skipped in (set(study.running), set()):  # What the background has begun may be done by the second round.
            found |= {entry.id: found.get(entry.id) or study.outcome(names[entry.id]) for entry in self._entries}
            if missing := [entry for entry in self._entries if not found[entry.id] and names[entry.id] not in skipped]:
                yield from self._each_outcome(missing, Job.ungated, take)
        return [ImageResult.of(self.project, entry, found[entry.id]) for entry in self._entries]

    def in_full(self, take: Take) -> Steps[None]:
        """Give `take` every file of each image, in any order. They are too large to keep."""
        return self._each_outcome(self._entries, lambda job: replace(job, everything=True), take)

    def each_job(self, visitor: Callable[[ImageResult, Job, Results], Steps[T]]) -> Steps[list[T]]:
        """What `visitor` makes of the job of each image."""
        project, study, count, values = self.project, self._study, len(self._entries), []
        models = yield from study.learner.steps(self._keys, self._entries)
        for index, entry in enumerate(self._entries):
            result = ImageResult.of(project, entry, study.outcome(self._keys.names[entry.id]))
            steps = visitor(result, Job.of(project, entry, models), study.results_for(entry))
            values.append((yield from counted(steps, f"Image {index + 1} of {count}", index, count)))
        return values

    def visit(self, visitor: Callable[[ImageResult, Plan, Results], Steps[T]]) -> Steps[list[T]]:
        """What `visitor` makes of each image's plan, at full resolution. Images that failed are left out."""

        def planned(result: ImageResult, job: Job, results: Results) -> Steps[list[T]]:
            try:
                plan = yield from job.plan(results)
            except InputError:
                return []
            with naming(result.name):
                return [] if result.error else [(yield from visitor(result, plan, results))]

        return [value for values in (yield from self.each_job(planned)) for value in values]

    def _each_outcome(self, entries: list[Entry], adapt: Callable[[Job], Job], take: Take) -> Steps[None]:
        project = self.project
        models = yield from self._study.learner.steps(self._keys, entries)
        others = [entry for entry in entries if entry.id != project.current]
        calls: list[Call[Outcome]] = [adapt(Job.of(project, entry, models)).steps for entry in others]
        yield from spread(calls, "Computing the images", lambda index, outcome: take(others[index], outcome))
        if len(others) < len(entries):  # Most of the open image has been computed for the screen.
            job = adapt(Job.of(project, project.entry, models))
            take(project.entry, (yield from job.steps(self._study.results_for(project.entry))))
