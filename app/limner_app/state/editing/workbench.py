"""What the user can ask for: opening, saving, exporting and the workspaces' own buttons."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import param

from limner import archive
from limner.arrays import InputError
from limner.steps import Progress, Steps
from limner.strokes import Stroke
from limner_app.state.editing.accepting import accept_before
from limner_app.state.editing.images import Images
from limner_app.state.editing.session import Session
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.engine.graph import Node, Results, ancestry
from limner_app.state.engine.host import Host
from limner_app.state.engine.jobs import Status
from limner_app.state.engine.scene import Focus
from limner_app.state.engine.tasks import TaskQueue
from limner_app.state.output import exports, project_file
from limner_app.state.output.script import Script
from limner_app.state.pipeline import opening
from limner_app.state.pipeline.memory import require_room
from limner_app.state.pipeline.planning import Plan, plan
from limner_app.state.project.class_names import with_names
from limner_app.state.project.document import Document, File
from limner_app.state.project.project import Project
from limner_app.state.project.samples import Samples
from limner_app.state.study.background import Study
from limner_app.state.study.gathering import save_results
from limner_app.state.study.jobs import WRITERS
from limner_app.state.study.snapshot import Snapshot
from limner_app.state.workspaces import WORKSPACES, workspace_of
from limner_app.state.workspaces.declaration import Action
from limner_app.state.workspaces.seeds.accepted import ACCEPT
from limner_app.state.workspaces.seeds.boxes import begins_object


class Workbench(param.Parameterized):
    """The live result is the `viewer`'s job, and everything else is a task.

    Tasks that end in a change of the document queue in `edits`. Those that only read it, as it was when they were
    asked for, queue in `chores`, so that a long export keeps nobody from opening the next image.
    The `study` computes the other images whenever none of these is at work.
    """

    status: Any = param.Parameter(Status(), doc="Of the task in progress; an edit comes before a chore.")
    watched: Any = param.Parameter(None, doc="A chart or tile that shows the edit in progress.")

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host, self.samples, self.session = host, Samples(host.fetch), Session()
        self.viewer = Viewer(self.session, host)
        self.edits, self.chores = TaskQueue(host, self._report), TaskQueue(host, self._report)
        self.images = Images(self.session, self.viewer, self.edits, self.samples, host)
        self.study = Study(host, self._is_updating, self._is_busy, self.results, self.session.teach)
        self.viewer.kept_objects = self.study.objects_of_open_image
        self.session.param.watch(lambda event: self.study.follow(event.new), "project")
        self._on_disk: set[str] = set()  # The digests of files that the user is known to have a copy of.

    def cancel(self) -> None:
        """Stop what the status line shows: the edits, or else the chores, or else the live result."""
        (self.edits or self.chores or self.viewer.runner).cancel()

    async def tasks_finished(self) -> None:
        while queue := self.edits or self.chores:
            await queue.finished()

    def _is_busy(self) -> bool:
        return bool(self.edits or self.chores) or self._is_updating()

    def _is_updating(self) -> bool:
        return self.viewer.status.state == "running"

    def _report(self) -> None:
        editing = self.edits.status.state == "running"
        self.param.update(
            status=(self.edits if editing else self.chores).status, watched=self.watched if editing else None
        )

    # Opening

    def open(self, files: tuple[File, ...], *, new: bool = False) -> None:
        """Open whatever `files` are: a project, a workspace's own file, or images for the list or for a `new` one."""
        file, kind = files[0], None
        if len(files) == 1:
            with opening.naming(file.name):
                kind = archive.kind_of(file.open())
        if kind == project_file.KIND:
            return self._open_saved(file)
        for key, workspace in WORKSPACES.items():
            for role, stored in workspace.stored.items():
                if kind and stored.kind == kind:
                    self.session.show(self.session.key if workspace_of(self.session.key) is workspace else key)
                    return self.load(role, file)
        return self.images.add(files, new=new)

    def _open_saved(self, file: File) -> None:
        def steps() -> Steps[None]:
            with opening.naming(file.name):
                project = yield from project_file.read(file)
            self._on_disk |= {each.digest for each in project.files()}
            self.replacing_examples(lambda: self.open_project(project))

        self.edits.add("Opening", steps)

    def open_project(self, project: Project, work: str | None = None, then: Callable[[], None] | None = None) -> None:
        def steps() -> Steps[None]:
            results = self.results()
            yield from opening.read_somehow(project.document(), results)
            self.viewer.results.known |= results.known
            self.session.open(project, work)
            if then:
                then()

        self.edits.add("Opening", steps, opening.decoders(project.files()))

    def open_document(self, document: Document, then: Callable[[], None] | None = None) -> None:
        """Begin a project of one image."""
        self.open_project(Project.of(document), then=then)

    def open_entry(self, image: str, then: Callable[[], object] | None = None) -> None:
        """Turn to the project's image of this id."""
        self.images.open(image, then)

    async def open_sample(self, key: str) -> None:
        project = await self.samples.project(key)
        self.replacing_examples(lambda: self.open_project(project))

    def replacing_examples(self, go_on: Callable[[], object], role: str | None = None) -> None:
        """Ask before `go_on` leaves behind what the user has taught, in one `role` or in any, if that is not saved."""
        steps, safe = self.session.document.steps, self._on_disk | {file.digest for file in self.samples.files()}
        taught = {
            workspace_of(key).stored[name].title.lower(): file
            for key, step in steps.items()
            for name, file in step.files.items()
            if role in (None, name) and workspace_of(key).stored[name].kind and file.digest not in safe
        }

        def save_first() -> None:
            self.save_stored(*taught.values())
            go_on()

        if taught:
            question = f"This would replace the {' and the '.join(taught)} that you have taught and not saved."
            self.host.ask(question, {"Save and go on": save_first, "Go on": go_on})
        else:
            go_on()

    def load(self, role: str, file: File) -> None:
        """Load a "truth", a "clean" image, or a file in one of the roles of the workspace that is showing."""
        key = self.session.key

        def steps() -> Steps[None]:
            results = self.results()
            while True:  # Edits may arrive while it is read; none of them is lost.
                before = self.session.document
                document, notices = yield from opening.with_file(before, key, role, file, results)
                if self.session.document is before:
                    break
            self.session.edit(document)
            if notices:
                self.host.tell(f"{file.name}: {' '.join(notices)}")

        self._on_disk.add(file.digest)
        self.replacing_examples(lambda: self.edits.add("Opening", steps, opening.decoders([file])), role)

    def unload(self, role: str) -> None:
        if role in ("truth", "clean"):
            self.session.edit(replace(self.session.document, **{role: None}))
        else:
            self.session.store(self.session.key, role, None)

    # Saving

    def save_project(self) -> None:
        project = self.session.project

        def steps() -> Steps[None]:
            with self.host.saving(project_file.file_name(project)) as stream:
                yield from project_file.write(project, stream)
            self._on_disk |= {file.digest for file in project.files()}

        self.chores.add("Saving", steps)

    def save_stored(self, *files: File) -> None:
        for file in files:
            self.host.save(with_names(file, self.session.document.classes))
            self._on_disk.add(file.digest)

    def export(self, key: str) -> None:
        """Save one of `exports.exports`, computed at full resolution from the document as it is now."""
        snapshot, results = self.snapshot(), self.results()

        def offer(document: Document) -> exports.Export:
            require_room(planned := self.full_plan(document, results))
            if key not in (offered := exports.exports(planned)):
                raise InputError("There is no such result to export yet.")
            return offered[key]

        def steps() -> Steps[None]:
            yield from self._waiting()  # The live job may be computing the very same thing.
            results.known |= self.viewer.results.known
            for file in (yield from offer((yield from snapshot.document())).write(results)):
                self.host.save(file)

        self.chores.add("Exporting", steps, offer(self.session.document).packages)

    def export_all(self, *, everything: bool = False) -> None:
        """Save one zip of every image's labels and of the tables, and with `everything` of maps and previews."""
        snapshot = self.snapshot()
        self.chores.add("Exporting", lambda: save_results(snapshot, self.host, everything=everything), WRITERS)

    def script(self, take: Callable[[Plan, Script], object]) -> None:
        """Give `take` the open image's plan as it is now, and the Python that computes it."""
        snapshot, results = self.snapshot(), self.results()

        def steps() -> Steps[None]:
            planned = self.full_plan((yield from snapshot.document()), results)
            take(planned, exports.script(planned, len(snapshot.project.images)))

        self.chores.add("Exporting", steps)

    def settling(self) -> Steps[None]:
        """For a task that reads the screen: until that shows the finished result of all the strokes, on any image."""
        yield from self.study.teaching()
        if self.viewer.status.state == "cancelled":
            self.viewer.refresh()
        yield from self._waiting()

    def _waiting(self) -> Steps[None]:
        while self._is_updating():
            yield Progress("Waiting for the result", self.viewer.status.fraction)

    def snapshot(self) -> Snapshot:
        return Snapshot(self.session.project, self.study)

    def full_plan(self, document: Document | None = None, results: Results | None = None) -> Plan:
        """The plan at full resolution of a `document`, by default the one on the screen."""
        return plan(document or self.session.document, (results or self.results()).value, Focus(full=True))

    # The workspaces' own buttons

    def draw(self, stroke: Stroke, key: str, *, alone: bool = False) -> None:
        """Add a stroke. One that begins a new object accepts what was outlined before it, in the same undo step."""
        earlier, image, shown = self.session.document.step(key).strokes, self.session.project.current, self.results()
        self.viewer.corrector.draw(stroke, key, alone=alone)
        if begins_object(stroke, earlier):
            self.edits.add(ACCEPT, lambda: accept_before(stroke, self.session, image, key, shown))

    def act(self, label: str, files: tuple[File, ...] = ()) -> None:
        """Carry out an `Action` of the workspace that is showing, after those before it."""
        key = self.session.key

        def steps() -> Steps[None]:
            results, project = self.results(), self.session.project
            image, project = project.current, replace(project, pipeline=replace(project.pipeline, workspace=key))
            document = yield from Snapshot(project, self.study).document()
            planned = plan(document, results.value, replace(self.viewer.focus, full=True))
            action = next((each for each in planned.recipe.actions if each.label == label), None)
            if action:
                target = action.make and action.make(files)
                if target and planned.recipe.products.found in ancestry([target]):
                    require_room(planned)
                made = (yield from self._watching(action, target, results)) if target else None
                if action.finishes and image in self.session.project.by_id:
                    self.session.turn_to(image)
                    self.session.edit(self.session.finished(key, action.role, made, planned.scene.used))
                elif not action.finishes:
                    self.session.store(key, action.role, made)

        self.edits.add(label.rstrip("…"), steps, opening.decoders(files))

    def _watching(self, action: Action, target: Node, results: Results) -> Steps[File | None]:
        for progress in results.steps(target):
            if action.watch and progress.preview:
                self.watched = action.watch(progress.preview())
            yield progress
        return results.peek(target)

    def results(self) -> Results:
        """A task's own results, which begin with all that the viewer knows."""
        return Results(self.viewer.results.known)
