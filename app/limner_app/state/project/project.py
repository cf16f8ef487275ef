"""A project is one pipeline and many images. Like a document, it is plain immutable data and holds no results."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from uuid import uuid4

from limner.arrays import InputError
from limner_app.state.project.conditions import guess_conditions
from limner_app.state.project.document import DAMAGED, Document, File, from_json, to_json
from limner_app.state.project.files import stem
from limner_app.state.project.ownership import Setting, is_marked, join, overrides, split

VERSION = 2


@dataclass(frozen=True)
class Entry:
    """One image of a project.

    Attributes
    ----------
    own : its half of a document, as `ownership.split` gives it
    folder : where its files were found
    condition : as it was typed, or None to take it from the names of folders and files
    """

    own: Document
    folder: str = ""
    condition: str | None = None
    reviewed: bool = False
    excluded: bool = False
    id: str = field(default_factory=lambda: uuid4().hex[:12])

    @property
    def name(self) -> str:
        return self.own.title


@dataclass(frozen=True)
class Project:
    """`current` is the id of the image that is open."""

    pipeline: Document
    images: tuple[Entry, ...]
    current: str

    @classmethod
    def of(cls, document: Document) -> "Project":
        """The project of one image."""
        pipeline, own = split(document)
        entry = Entry(own)
        return cls(pipeline, (entry,), entry.id)

    @cached_property
    def by_id(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.images}

    @property
    def entry(self) -> Entry:
        return self.by_id[self.current]

    @cached_property
    def conditions(self) -> dict[str, str]:
        """Each image's condition, by its id. It is empty where none was typed and the names suggest none."""
        guesses = guess_conditions(tuple((entry.folder, entry.name) for entry in self.images))
        pairs = zip(self.images, guesses, strict=True)
        return {entry.id: guess if entry.condition is None else entry.condition for entry, guess in pairs}

    @cached_property
    def marked(self) -> dict[str, list[Entry]]:
        """For each step, the images that were drawn on there and are not excluded."""
        found: dict[str, list[Entry]] = {}
        for entry in self.images:
            for key, step in entry.own.steps.items():
                if is_marked(step) and not entry.excluded:
                    found.setdefault(key, []).append(entry)
        return found

    @property
    def title(self) -> str:
        """The name of its only image, or else of the folder that holds them all."""
        folder = posixpath.commonprefix([entry.folder.split("/") for entry in self.images])
        return self.images[0].name if len(self.images) == 1 else "".join(folder[-1:]) or stem(self.images[0].name)

    def lacking(self, entry: Entry) -> tuple[str, ...]:
        """The channels that the project's other fields have a file for, and this one has not."""
        own = set(entry.own.channels)
        whole = next((each for each in self._channels if own and own < set(each)), ())
        return tuple(name for name in whole if name not in own)

    @cached_property
    def _channels(self) -> list[tuple[str, ...]]:
        return sorted({entry.own.channels for entry in self.images}, key=lambda each: (-len(each), each))

    def document(self, entry: Entry | None = None) -> Document:
        """The pipeline joined with one image, by default the open one."""
        return join(self.pipeline, (entry or self.entry).own)

    def with_document(self, document: Document, overriding: Collection[Setting] = ()) -> "Project":
        """With an edited `document` of the open image. The parameters of `overriding` change for that image alone."""
        overridden = {*overrides(self.entry.own), *overriding}
        pipeline, own = split(document, overridden)
        for key, name in overridden:
            if name in own.step(key).parameters and name in (shared := self.pipeline.step(key).parameters):
                pipeline = pipeline.with_entries(key, "parameters", {name: shared[name]})
        changed = replace(self, pipeline=self.pipeline if pipeline == self.pipeline else pipeline)
        if gone := self.pipeline.steps.keys() - pipeline.steps.keys():
            changed = replace(changed, images=tuple(_without_steps(entry, gone) for entry in self.images))
        return changed if own == changed.entry.own else changed.with_changes([self.current], own=own)

    def with_changes(self, ids: Iterable[str], **changes: Any) -> "Project":
        """With other values in fields of some images' entries."""
        ids = set(ids)
        return replace(self, images=tuple(replace(e, **changes) if e.id in ids else e for e in self.images))

    def with_images(self, entries: Iterable[Entry]) -> "Project":
        return replace(self, images=(*self.images, *entries))

    def files(self) -> Iterator[File]:
        yield from self.pipeline.files()
        for entry in self.images:
            yield from entry.own.files()


def _without_steps(entry: Entry, keys: Collection[str]) -> Entry:
    kept = {key: step for key, step in entry.own.steps.items() if key not in keys}
    return entry if len(kept) == len(entry.own.steps) else replace(entry, own=replace(entry.own, steps=kept))


def entry_to_json(entry: Entry) -> dict[str, Any]:
    return vars(entry) | {"own": to_json(entry.own)}


def project_to_json(project: Project, describe: Callable[[Entry], Any] = entry_to_json) -> dict[str, Any]:
    """JSON data that names each file by its digest."""
    images = [describe(entry) for entry in project.images]
    return {"pipeline": to_json(project.pipeline), "images": images, "current": project.current}


def project_from_json(data: Any, file: Callable[[Mapping[str, str]], File]) -> Project:
    """The inverse of `project_to_json`. `file` gives the file of a name and a digest."""
    kinds: dict[str, Any] = {"folder": str, "condition": str | None, "reviewed": bool, "excluded": bool, "id": str}
    try:
        if not all(isinstance(each[name], kind) for each in data["images"] for name, kind in kinds.items()):
            raise TypeError("an image's entry is of the wrong kind")
        images = (Entry(from_json(e["own"], file), **{name: e[name] for name in kinds}) for e in data["images"])
        project = Project(split(from_json(data["pipeline"], file, imageless=True))[0], tuple(images), data["current"])
        if len(project.by_id) < len(project.images) or project.current not in project.by_id:
            raise ValueError("the ids do not name one image each")
    except InputError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(DAMAGED) from error
    return project
