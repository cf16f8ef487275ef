"""Coursework and recordings as the browser stores them. docs/formats.md gives the format."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from limner.arrays import InputError
from limner_app.state.pipeline.planning import upgraded, with_defaults
from limner_app.state.project.document import DAMAGED, Document, File, from_json, to_json
from limner_app.state.project.samples import Samples
from limner_app.state.teaching.coursework import Attempt, Coursework
from limner_app.state.teaching.lessons import read_lesson
from limner_app.state.teaching.recorder import Draft, Recording
from limner_app.state.teaching.scenes import Setting
from limner_app.state.teaching.snapshots import Snapshot

VERSION = 1
LESSON, RECORDING = "lesson", "recording"  # The kinds of record.
_SNAPSHOTS = ("first", "last", "met")


@dataclass(frozen=True)
class Stored:
    """A `record` of JSON data, and by digest the contents of the `files` that it names."""

    record: Mapping[str, Any]
    files: Mapping[str, Any]


def store_coursework(work: Coursework) -> Stored:
    """It holds the lesson's own files, so it opens wherever those came from."""
    writer, lesson = _Writer(), work.lesson
    data = {"files": [*map(writer.file, lesson.files)], "attempts": [*map(writer.attempt, work.attempts)]}
    title = f"{lesson.title} ({', '.join(filter(None, (LESSON, work.student.strip())))})"
    summary = {"lesson": lesson.title, "student": work.student, "done": work.done, "steps": len(lesson.steps)}
    return writer.stored(data | {"index": work.index}, kind=LESSON, title=title, worth=work.is_begun, **summary)


async def recover_coursework(stored: Stored, samples: Samples) -> Coursework:
    with _reading(stored) as (reader, data):
        lesson = await read_lesson(tuple(map(reader.file, data["files"])), samples)
        attempts = tuple(map(reader.attempt, data["attempts"]))
        return Coursework(lesson, attempts, data["index"], stored.record["student"])


def store_recording(recording: Recording) -> Stored:
    writer = _Writer()
    drafts = [
        vars(draft) | {"scene": writer.setting(draft.scene), "solution": writer.setting(draft.solution)}
        for draft in recording.drafts
    ]
    data = {"title": recording.title, "drafts": drafts, "index": recording.index}
    title = f"{recording.title.strip() or 'Untitled'} ({RECORDING})"
    return writer.stored(data, kind=RECORDING, title=title, worth=bool(drafts), unsaved=recording.unsaved)


def recover_recording(stored: Stored) -> Recording:
    with _reading(stored) as (reader, data):
        drafts = tuple(
            Draft(**each | {part: each[part] and reader.setting(each[part]) for part in ("scene", "solution")})
            for each in data["drafts"]
        )
        return Recording(data["title"], drafts, data["index"], stored.record["unsaved"])


class _Writer:
    """Gives JSON data, and gathers the files that it names."""

    def __init__(self) -> None:
        self._files: dict[str, Any] = {}

    def stored(self, data: Mapping[str, Any], **summary: Any) -> Stored:
        text = json.dumps(data, default=lambda number: number.item())
        return Stored({"version": VERSION, "document": text, "digests": [*self._files], **summary}, self._files)

    def file(self, file: File) -> dict[str, str]:
        self._files[file.digest] = file.content
        return {"name": file.name, "digest": file.digest}

    def document(self, document: Document) -> dict[str, Any]:
        self._files |= {file.digest: file.content for file in document.files()}
        return to_json(with_defaults(document))

    def setting(self, setting: Setting | None) -> dict[str, Any] | None:
        return vars(setting) | {"document": self.document(setting.document)} if setting else None

    def snapshot(self, shot: Snapshot) -> dict[str, Any]:
        return vars(shot) | {"document": self.document(shot.document), "picture": self.file(shot.picture())}

    def attempt(self, attempt: Attempt) -> dict[str, Any]:
        snapshots = {name: self.snapshot(shot) for name in _SNAPSHOTS if (shot := getattr(attempt, name))}
        return vars(attempt) | snapshots | {"left": self.setting(attempt.left)}


@dataclass(frozen=True)
class _Reader:
    files: Mapping[str, Any]

    def file(self, named: Mapping[str, str]) -> File:
        return File(named["name"], self.files[named["digest"]], known=named["digest"])

    def document(self, data: Any) -> Document:
        return upgraded(from_json(data, self.file))

    def setting(self, data: dict[str, Any]) -> Setting:
        probe = data["probe"] and tuple(data["probe"])
        return replace(Setting(**data), document=self.document(data["document"]), probe=probe)

    def snapshot(self, data: dict[str, Any]) -> Snapshot:
        document, picture = self.document(data["document"]), self.file(data["picture"])
        return replace(Snapshot(**data), document=document, picture=lambda: picture)

    def attempt(self, data: dict[str, Any]) -> Attempt:
        snapshots: dict[str, Any] = {name: self.snapshot(data[name]) for name in _SNAPSHOTS if data[name]}
        return replace(Attempt(**data | snapshots), left=data["left"] and self.setting(data["left"]))


@contextmanager
def _reading(stored: Stored) -> Iterator[tuple[_Reader, Any]]:
    if stored.record["version"] > VERSION:
        raise InputError("This work was saved by a newer Limner. Update Limner to open it.")
    try:
        yield _Reader(stored.files), json.loads(stored.record["document"])
    except InputError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(DAMAGED) from error
