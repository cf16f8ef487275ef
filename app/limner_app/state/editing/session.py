"""The project being edited: every change to it, with undo."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import replace
from typing import Any
from uuid import uuid4

import param

from limner.objects import Correction
from limner.strokes import Stroke
from limner_app.state.pipeline.lending import Models, with_loans
from limner_app.state.pipeline.planning import check, upstream
from limner_app.state.project.display import DisplaySettings
from limner_app.state.project.document import IMAGE, Document, File
from limner_app.state.project.history import History, Version
from limner_app.state.project.ownership import Setting
from limner_app.state.project.project import Project
from limner_app.state.workspaces import WORKSPACES, workspace_of
from limner_app.state.workspaces.seeds.boxes import redraws


class Session(param.Parameterized):
    """Watch `project`, or `document`, which is its pipeline joined with the open image and has none at first.

    `edited` names the pieces of work that have changed. `changes` counts the edits, undos and redos, and so tells
    them from changes of view. Methods that take no workspace key act on the workspace that is showing.
    """

    project: Any = param.Parameter()
    document: Any = param.Parameter()
    only_here: Any = param.Boolean(False, doc="Whether a parameter that is set changes for the open image alone.")

    def __init__(self) -> None:
        empty = Document((), next(iter(WORKSPACES)))
        super().__init__(project=Project.of(empty), document=empty)
        self.history = History(Version(self.project, empty, ""))
        self.edited: set[str] = set()
        self.changes = 0
        self._models: Models = {}

    @property
    def work(self) -> str:
        return self.history.present.work

    @property
    def key(self) -> str:
        return self.document.workspace

    def open(self, project: Project, work: str | None = None) -> None:
        """Begin another piece of work. Undo leads back to this one."""
        version = Version(project, project.document(), work or uuid4().hex)
        if self.document.image:
            self.history.push(version)
        else:
            self.history = History(version)
        self._publish()

    def edit(
        self, document: Document, gesture: Hashable = None, *, own: bool = True, overriding: Collection[Setting] = ()
    ) -> None:
        """Make `document` the present one. An edit that is not the user's `own` is not worth keeping in storage."""
        check(document)
        if document != self.document:
            self.edited |= {self.work} if own else set()
            self.history.push(Version(self.project.with_document(document, overriding), document, self.work), gesture)
            self._publish(changed=True)

    def change(self, project: Project) -> None:
        """Make `project` the present one, as one step to undo."""
        if project != self.project:
            self.edited.add(self.work)
            self.history.push(self._version(project))
            self._publish(changed=True)

    def turn_to(self, image: str) -> None:
        """Open another of the project's images, by its id. That is no step to undo."""
        if image != self.project.current:
            self.history.present = self._version(replace(self.project, current=image))
            self.history.end_gesture()
            self._publish()

    def teach(self, models: Models) -> None:
        """Take note of what the strokes on the project's images have been found to teach."""
        self._models = models
        self._publish()

    def end_override(self, key: str, name: str, *, share: bool = False) -> None:
        """Give the open image the shared value of a parameter again. With `share`, that becomes this image's."""
        project, values = self.project, dict(self.project.entry.own.step(key).parameters)
        if name in values:
            value, own = values.pop(name), project.entry.own.with_step(key, parameters=values)
            pipeline = project.pipeline.with_entries(key, "parameters", {name: value} if share else {})
            self.change(replace(project.with_changes([project.current], own=own), pipeline=pipeline))

    def undo(self) -> None:
        self._travel(self.history.undo)

    def redo(self) -> None:
        self._travel(self.history.redo)

    def draw(self, stroke: Stroke, key: str | None = None, *, alone: bool = False) -> None:
        """Add a stroke. If it stands `alone`, it replaces the others on its slice, as a box does its first try."""
        key = key or self.key
        kept = (
            old
            for old in self.document.step(key).strokes
            if not (alone and old.plane == stroke.plane) and not redraws(stroke, old)
        )
        self.edit(self.document.with_step(key, strokes=(*kept, stroke)))

    def correct(self, correction: Correction, key: str | None = None) -> None:
        key = key or self.key
        self.edit(self.document.with_corrections(key, (*self.document.corrections(key), correction)))

    def take_back(self, place: int) -> None:
        """Remove one correction of this frame, and keep the others."""
        kept = (edit for at, edit in enumerate(self.document.corrections(self.key)) if at != place)
        self.edit(self.document.with_corrections(self.key, kept))

    def clear(self) -> None:
        """Remove the strokes here, and the corrections of this frame."""
        document = self.document.without_marks(self.key) if workspace_of(self.key).tools else self.document
        self.edit(document.with_corrections(self.key, ()))

    def set(self, key: str, **values: Any) -> None:
        overriding = [(key, name) for name in values if self.only_here]
        self.edit(self.document.with_entries(key, "parameters", values), (key, *values), overriding=overriding)

    def reset(self) -> None:
        """Return the parameters to their defaults, under the variant and in the channel that are chosen."""
        parameters = self.document.step(self.key).parameters
        kept = {name: parameters[name] for name in ("published", "step_name", "channel") if name in parameters}
        if self.only_here:
            own = self.project.entry.own.with_step(self.key, parameters={})
            return self.change(self.project.with_changes([self.project.current], own=own))
        return self.edit(self.document.with_step(self.key, parameters=kept))

    def store(self, key: str, role: str, file: File | None) -> None:
        self.edit(self.document.with_entries(key, "files", {role: file}))

    def finished(self, key: str, role: str, file: File | None, used: tuple[Stroke | Correction, ...]) -> Document:
        """The document with `file` in the place of the strokes and corrections that it `used`. Any others stay."""
        later = tuple(stroke for stroke in self.document.step(key).strokes if stroke not in used)
        document = self.document.without_marks(key).with_step(key, strokes=later)
        document = document.with_corrections(key, (edit for edit in document.corrections(key) if edit not in used))
        return document.with_entries(key, "files", {role: file})

    def feed(self, target: str, role: str) -> None:
        """Make this workspace's result the `target`'s "image", "mask" or "coverage", and go there."""
        document = self.document
        if role == "mask" and workspace_of(target).draws_on_mask():
            document = document.without_marks(target)
        for key in upstream(document, self.key):  # A chain cannot come back to its start.
            kept = {name: source for name, source in document.step(key).sources.items() if source != target}
            document = document.with_step(key, sources=kept)
        replaced = {} if role in ("image", "within") else dict.fromkeys(("mask", "coverage"))
        self.edit(replace(document.with_entries(target, "sources", replaced | {role: self.key}), workspace=target))

    def detach(self, role: str) -> None:
        self.edit(self.document.with_entries(self.key, "sources", {role: None}))

    def show(self, key: str) -> None:
        self.amend(replace(self.document, workspace=key))

    def go_to(self, **plane: int | None) -> None:
        """Change the "axis" or the "slice" of a volume that is showing."""
        self.amend(self.document.with_entries(IMAGE, "parameters", plane))

    def restyle(self, display: DisplaySettings) -> None:
        self.amend(replace(self.document, display=display))

    def amend(self, document: Document) -> None:
        """Make a change, such as one of view, that is stored but is no step to undo."""
        check(document)
        if document != self.document:
            self.history.present = Version(self.project.with_document(document), document, self.work)
            self._publish()

    def _travel(self, move: Callable[[], None]) -> None:
        """Undo or redo. Within one piece of work, the display settings stay as they are."""
        work, display = self.work, self.document.display
        move()
        project, document = self.history.present.project, self.history.present.document
        if self.work == work and document.display != display:
            project = replace(project, pipeline=replace(project.pipeline, display=display))
            self.history.present = Version(project, replace(document, display=display), work)
        self._publish(changed=True)

    def _version(self, project: Project) -> Version:
        same = project.pipeline is self.project.pipeline and project.entry.own is self.project.entry.own
        return Version(project, self.document if same else project.document(), self.work)

    def _publish(self, *, changed: bool = False) -> None:
        project, document = self.history.present.project, self.history.present.document
        document = with_loans(document, project, project.entry, self._models)
        self.history.present = replace(self.history.present, document=document)
        news = {"project": project, "document": document}
        if news := {name: value for name, value in news.items() if value is not getattr(self, name)}:
            self.changes += changed
            self.param.update(**news, only_here=self.only_here and project.current == self.project.current)
