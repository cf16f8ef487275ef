"""The list of images: adding to it, going through it, and marking its entries."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import param

from limner.arrays import InputError
from limner.steps import Progress, Steps
from limner_app.state.editing.session import Session
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.engine.graph import Results
from limner_app.state.engine.host import Host
from limner_app.state.engine.tasks import TaskQueue
from limner_app.state.pipeline import opening
from limner_app.state.project.document import Document
from limner_app.state.project.files import File
from limner_app.state.project.ownership import identity
from limner_app.state.project.project import Entry, Project
from limner_app.state.project.samples import Samples
from limner_app.state.project.tasks import TASKS, Task
from limner_app.state.study.listing import list_images, stack_entry, without_notes


@dataclass(frozen=True)
class Pairing:
    """Files that seem to be channels, as the `fields` that they would make. `settle` is told whether to merge them."""

    fields: Project
    settle: Callable[[bool], None]


class Images(param.Parameterized):
    """Whatever reads a file is a task among the `edits`, and changes nothing until it has read it in full."""

    pairing: Any = param.Parameter(None, doc="The `Pairing` that waits for the user's word, if any.")

    def __init__(self, session: Session, viewer: Viewer, edits: TaskQueue, samples: Samples, host: Host) -> None:
        super().__init__()
        self._session, self._viewer, self._edits, self._samples, self._host = session, viewer, edits, samples, host
        self._strides: list[int] | None = None  # Steps through the list that the last task in the queue will take.

    def add(
        self, files: Sequence[File], *, new: bool = False, merge: bool | None = None, task: Task | None = None
    ) -> None:
        """Add the images among `files`, and open the first. They begin a `new` project if asked, or after a sample.

        Unless `merge` says whether to merge channels, files that seem to be such wait in `pairing`. A new project is
        set up for the `task`, if there is one.
        """

        def steps() -> Steps[None]:
            yield Progress("Opening", 0)
            wanted, base = without_notes(files), self._base(new, task)
            taken = [entry.name for entry in base.images]
            entries = list_images(wanted, base.pipeline, merge=merge is not False, taken=taken)
            if merge is None and any(entry.own.channels for entry in entries):
                fields = Project(base.pipeline, tuple(entries), entries[0].id)
                self.pairing = Pairing(fields, lambda merge: self.add(files, new=new, merge=merge, task=task))
                return
            yield from self._adding(entries, new, task)
            if left := sorted({file.name for file in files} - {file.name for file in wanted}):
                more = f" and {len(left) - 1} more are" if left[1:] else " is"
                self._host.tell(f"{left[0]}{more} left out, as Limner reads no image there.")

        self._edits.add("Opening", steps, opening.decoders(files))

    def settle(self, merge: bool | None) -> None:
        """Answer the `pairing`. None adds nothing."""
        pairing, self.pairing = self.pairing, None
        if pairing and merge is not None:
            pairing.settle(merge)

    def add_stack(self, files: Sequence[File], *, new: bool = False) -> None:
        """Add one volume, with a slice in each file."""

        def steps() -> Steps[None]:
            yield from self._adding([stack_entry(files, [entry.name for entry in self._base(new).images])], new)

        self._edits.add("Opening", steps, opening.decoders(files))

    def open(self, image: str, then: Callable[[], object] | None = None) -> None:
        """Open the image of this id."""

        def steps() -> Steps[None]:
            project = self._session.project
            if image in project.by_id and image != project.current:
                self._session.turn_to((yield from self._first_readable(project, [project.by_id[image]])).id)
            if then and image == self._session.project.current:
                then()

        self._queue(steps)

    def step(self, count: int) -> None:
        """Go to the next image, or with -1 to the one before. Those that cannot be read are passed over."""
        strides = self._strides = self._strides or []
        strides.append(count)

        def steps() -> Steps[None]:  # While a key is held, one task takes all the steps that have gathered.
            project, count = self._session.project, sum(strides)
            strides.clear()
            at = _place(project)
            ahead = project.images[at + 1 :] if count > 0 else project.images[:at][::-1]
            if count and ahead:
                entry = yield from self._first_readable(project, ahead[min(abs(count), len(ahead)) - 1 :])
                self._session.turn_to(entry.id)

        self._queue(steps)

    def mark(self, ids: Iterable[str], **changes: Any) -> None:
        """Set the "condition" of some images, or whether they are "reviewed" or "excluded"."""
        self._session.change(self._session.project.with_changes(ids, **changes))

    def review(self, mark: str) -> None:
        """Mark the open image as "reviewed" or "excluded", once any step to it has been taken."""

        def steps() -> Steps[None]:
            yield Progress("Opening", 1)
            self.mark([self._session.project.current], **{mark: True})

        self._strides = None
        self._edits.add("Opening", steps)

    def remove(self, ids: Iterable[str]) -> None:
        gone = set(ids)

        def steps() -> Steps[None]:
            project = self._session.project
            at, current = _place(project), project.current
            if not (near := [e for e in (*project.images[at:], *project.images[:at][::-1]) if e.id not in gone]):
                raise InputError("A project keeps at least one image. To begin again, choose New project.")
            if current in gone:
                current = (yield from self._first_readable(project, near)).id
            project = self._session.project
            kept = tuple(entry for entry in project.images if entry.id not in gone)
            self._session.change(replace(project, images=kept, current=current))

        self._queue(steps)

    def _queue(self, steps: Callable[[], Steps[None]]) -> None:
        self._edits.add("Opening", steps, opening.decoders(self._session.project.files()))

    def _base(self, new: bool, task: Task | None = None) -> Project:
        """The project that images are added to. A sample leaves only its workspace or task, and what was taught."""
        project, document = self._session.project, self._session.document
        if document.image and not (new or document.sample):
            return project
        taught = opening.taught(document, self._samples.files()) if document.sample and not task else {}
        task = task or (TASKS.get(document.task) if document.sample else None)
        pipeline = Document((), document.workspace.partition("-")[0], steps=taught)
        if "colours" in pipeline.step("seeds").files:  # Classes that were taught keep their names.
            pipeline = replace(pipeline, classes=document.classes)
        return Project(task.applied(pipeline) if task else pipeline, (), "")

    def _adding(self, entries: Sequence[Entry], new: bool, task: Task | None = None) -> Steps[None]:
        base = self._base(new, task)
        present = {_known_by(entry): entry for entry in base.images}
        twins = [present.get(_known_by(entry)) for entry in entries]
        twins = [
            twin if twin and (twin.folder == entry.folder or not (twin.folder and entry.folder)) else None
            for entry, twin in zip(entries, twins, strict=True)
        ]
        fresh = [entry for entry, twin in zip(entries, twins, strict=True) if not twin]
        first = yield from self._first_readable(base, fresh or list(filter(None, twins)))
        base = self._base(new, task)  # Strokes may have come meanwhile.
        if not fresh:
            self._session.turn_to(first.id)
            return self._host.tell(f"{first.name if len(entries) == 1 else 'Each of these'} is in the list already.")
        project = replace(base.with_images(fresh), current=first.id)
        project = opening.suited(project, self._viewer.results)
        return self._session.change(project) if base.images else self._session.open(project)

    def _first_readable(self, project: Project, entries: Sequence[Entry]) -> Steps[Entry]:
        """The first of `entries` that can be read, which the viewer then knows. If none can, the first says why."""
        refusals = []
        for entry in entries:
            results = Results()
            try:
                yield from opening.read_somehow(project.document(entry), results)
            except InputError as error:
                refusals.append(error)
            else:
                self._viewer.results.known |= results.known
                return entry
        raise refusals[0]


def _known_by(entry: Entry) -> tuple[str, frozenset[str]]:
    return entry.own.image[0].name, identity(entry.own.image)


def _place(project: Project) -> int:
    return [entry.id for entry in project.images].index(project.current)
