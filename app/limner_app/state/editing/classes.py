"""Adding, changing and removing the project's classes."""

from dataclasses import replace

from limner.arrays import InputError
from limner.objects import Classes, ObjectClass
from limner.objects.corrections import WITH_CLASS
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.project.document import Document
from limner_app.state.workspaces import is_step, workspace_of
from limner_app.state.workspaces.seeds.accepted import without_accepted
from limner_app.state.workspaces.seeds.pooling import without_label


class ClassList:
    """The classes that the tool bar lists: those that were named, and any other that the work on show is using."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer, self._session = viewer, viewer.session

    def listed(self) -> tuple[Classes, tuple[ObjectClass, ...]]:
        """The project's classes with the labels of their seeds here, and those to list, without the background."""
        plan, document = self._viewer.plan, self._session.document
        classes, used = plan.workspace.classes_in_use(plan.scene)
        if plan.document.classes != document.classes or plan.document.steps != document.steps:
            used = () if document.classes.numbers else used  # The plan is behind, and may use a class that is gone.
        edits = document.corrections(document.workspace)
        by_hand = (edit.stroke.label for edit in edits if edit.stroke and edit.kind in WITH_CLASS)
        classes = replace(classes, named=document.classes.named)
        return classes, classes.listed((*used, *by_hand))

    def add(self, name: str | None = None) -> int:
        """Add a class, and return its number."""
        before = self._named()
        after = before.added(name)
        self._store(after)
        return min({*after.numbers} - {*before.numbers})

    def change(self, number: int, *, name: str | None = None, colour: str | None = None) -> None:
        classes = self._named() if number else self.listed()[0]
        self._store(classes.with_class(number, name=name, colour=colour))

    def remove(self, number: int) -> None:
        """Remove a class, with its seeds, its accepted objects and the corrections that gave it, in every image."""
        classes = self._named()
        if number not in classes.numbers or len(classes.numbers) == 1:
            raise InputError("The background and one class of object always stay.")
        project, label = self._session.project, classes.label(number)
        pipeline = replace(
            without_class(project.pipeline, number, label), classes=Classes(classes.without(number).named)
        )
        owns = (without_class(entry.own, number, label) for entry in project.images)
        images = (e if own == e.own else replace(e, own=own) for e, own in zip(project.images, owns, strict=True))
        self._session.change(replace(project, pipeline=pipeline, images=tuple(images)))

    def _named(self) -> Classes:
        """With every listed class named, so that none of them moves or goes when another changes."""
        classes, listed = self.listed()
        return replace(classes, named=tuple({*classes.named, *listed}))

    def _store(self, classes: Classes) -> None:
        self._session.edit(replace(self._session.document, classes=Classes(classes.named)))


def without_class(document: Document, number: int, label: int) -> Document:
    """`document` without the seeds of `label` or what they taught, nor objects given the class `number`."""
    for key, step in document.steps.items():
        strokes = step.strokes
        if is_step(key) and "labels" in workspace_of(key).tools:
            strokes = tuple(each for each in strokes if each.label != label and each.around != number)
            if file := step.files.get("accepted"):
                document = document.with_entries(key, "files", {"accepted": without_accepted(file, number)})
            if file := step.files.get("colours"):
                document = document.with_entries(key, "files", {"colours": without_label(file, label)})
        kept = {
            frame: tuple(e for e in edits if not (e.stroke and e.kind in WITH_CLASS and e.stroke.label == number))
            for frame, edits in step.corrections.items()
        }
        document = document.with_step(key, strokes=strokes, corrections={at: each for at, each in kept.items() if each})
    return document
