"""Names for all that a result follows from. What was kept under a name need not be computed again."""

import json
from dataclasses import replace
from functools import cached_property
from typing import Any

from limner_app.state.engine.source import ImageSettings
from limner_app.state.pipeline.gates import without_gates
from limner_app.state.pipeline.lending import borrows, lacks_marks, typed_size
from limner_app.state.pipeline.planning import involved, with_defaults
from limner_app.state.project.document import IMAGE, Document, File, to_json
from limner_app.state.project.ownership import PLANE, overrides, without_cosmetics
from limner_app.state.project.project import Entry, Project
from limner_app.state.study.jobs import Job
from limner_app.state.workspaces import workspace_of


def key_of(job: Job) -> str:
    """A job's key, from the job alone. It reads every file whose digest is not known."""
    lent = job.document.lent
    models = {key: [model.file.digest for model in each] for key, each in lent.models.items()}
    return _digest(_chain(job.document), models, dict(lent.size), job.lacking)


class Keys:
    """The keys of a project's images, ahead of any learning. Those of `before` save describing an image again."""

    def __init__(self, project: Project, before: "Keys | None" = None) -> None:
        self.project, pipeline = project, without_gates(project.pipeline)
        self.steps = involved(pipeline, pipeline.workspace)
        self._shared: str = (
            before._shared if before and before.project.pipeline is project.pipeline else _chain(pipeline)
        )
        self._size = typed_size(project.images)
        self._before = before._described if before else {}
        self._described: dict[tuple[str, str, bool], tuple[Document, str]] = {}
        self._taught = {key: _digest([self.model(key, e) for e in project.marked.get(key, ())]) for key in self.steps}

    @cached_property
    def names(self) -> dict[str, str]:
        """Each image's key, by its id."""
        return {entry.id: self._image(entry) for entry in self.project.images}

    def _image(self, entry: Entry) -> str:
        project = self.project
        taught = [
            self._taught[key] if borrows(project, entry, key) else lacks_marks(project, entry, key)
            for key in self.steps
        ]
        return _digest(self._shared, self._own(entry), taught, self._size, self.project.lacking(entry))

    def model(self, key: str, entry: Entry) -> str:
        """The first image that was drawn on sets the scale of the others' models, by the size of what is analysed."""
        first = self.project.marked[key][0]
        extent = first.id, repr(first.own.region), first.own.frame_of(IMAGE)
        return _digest(self._shared, self._own(entry, key), key, self._size, extent)

    def _own(self, entry: Entry, teaching: str = "") -> str:
        """A digest of an image's own work. A step's corrections are no part of what its strokes are `teaching`."""
        whole = bool(entry.own.step(IMAGE).parameters.keys() & PLANE) and self._takes_volume(entry)
        place = entry.id, teaching, whole
        known = self._described.get(place) or self._before.get(place)
        if known is None or known[0] is not entry.own:
            own, declared = entry.own, ImageSettings.declared()
            settings, overridden = own.step(IMAGE).parameters.items(), overrides(own)
            chosen = {k: v for k, v in settings if v != declared[k].default or (IMAGE, k) in overridden}
            chosen = {k: v for k, v in chosen.items() if not (whole and k in PLANE)}
            own = own.with_step(IMAGE, parameters=chosen)
            own = own.with_step(teaching, corrections={}) if teaching else own
            known = entry.own, _digest(to_json(without_cosmetics(own)))
        self._described[place] = known
        return known[1]

    def _takes_volume(self, entry: Entry) -> bool:
        """Whether every step works on all of a volume, so that the slice that is showing changes no result."""
        document = self.project.document(entry)
        return all(workspace_of(key).of(document.step(key).parameters).volumes for key in self.steps)


def _chain(document: Document) -> str:
    """A digest of the steps that lead to the result that is showing."""
    document = without_cosmetics(with_defaults(document))
    keys = (IMAGE, *involved(document, document.workspace))
    described = to_json(replace(document, steps={key: document.step(key) for key in keys}))
    return _digest(described | {"classes": [each | {"colour": ""} for each in described["classes"]]})


def _digest(*parts: Any) -> str:
    return File("", json.dumps(parts, sort_keys=True).encode()).digest
