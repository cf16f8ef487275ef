"""Hands each version of the project to the page, which stores it in the browser, and takes stored work back."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from limner_app.bridge import Shell
from limner_app.state.editing.workbench import Workbench
from limner_app.state.output import project_file
from limner_app.state.project.files import File
from limner_app.state.project.history import Version
from limner_app.state.project.project import VERSION, Entry, Project, entry_to_json, project_to_json
from limner_app.views.messages import listen
from limner_app.views.project.journal import Journal
from limner_app.views.stage.pointer import Stage

_SECONDS_OF_DELAY = 0.25  # Lets the first overlay go ahead of a new image, or of an edit that is journalled.
_MOST_STEPS = 8  # Of undo, and of redo, that a record holds for the sake of its journal.
_WAYS = ("undo", "redo")


class _Version(NamedTuple):
    work: str
    project: Project
    stroke: object
    """The name of the journal's last entry that the project holds."""
    ahead: Mapping[str, list[Version]] = {}
    """By "undo" and "redo", where those lead."""


class _Stored(NamedTuple):
    """A project's `outline` as JSON, which names its `files` and the `texts` of its entries by their digests."""

    project: Project
    outline: str
    files: dict[str, Any]
    texts: dict[str, str]


class Autosave:
    def __init__(self, shell: Shell, bench: Workbench, stage: Stage) -> None:
        self._shell, self._bench, self._session = shell, bench, bench.session
        self._journal = Journal(shell, bench.session, stage)
        self._sent: set[str] = set()
        self._texts: dict[str, tuple[Entry, str, str]] = {}  # By id: an entry, its JSON, and the digest of that.
        self._stored: dict[int, _Stored] = {}  # By the identity of each project that the last record held.
        self._latest = _Version("", self._session.project, None)
        self._changes = self._session.changes
        self._due = self._edited = False
        self._session.param.watch(self._schedule, "project")
        listen(shell, {"reopen": self.restore, "slid": self._slid})

    def restore(self, saved: dict[str, Any]) -> None:
        """Open a stored "record" with its "files" as the "work" that the page names, and play its journal."""
        record, files, work, entries = (saved[name] for name in ("record", "files", "work", "strokes"))

        def versions(way: str) -> list[Version]:
            projects = (project_file.recover(record | {"document": files[name]}, files) for name in record.get(way, ()))
            return [Version(project, project.document(), work) for project in projects][::-1]

        def replay() -> None:
            if any("way" in entry for entry in entries):
                self._session.history.past += versions("undo")
                self._session.history.future += versions("redo")
            self._journal.replay(entries)

        self._journal.last[work] = record["stroke"]
        self._bench.study.recall({key: File(key, content) for key, content in saved["results"].items()})
        self._bench.open_project(project_file.recover(record, files), work, replay)

    def open(self, project: Project, work: str | None, strokes: list[dict[str, Any]]) -> None:
        """Open a project that has no record yet, with the `strokes` that were drawn on it meanwhile."""
        self._bench.open_project(project, work, lambda: self._journal.replay(strokes))

    def _slid(self, entry: dict[str, Any]) -> None:
        """The slider has made its edit already. The next record says so, which takes the `entry` out of the journal."""
        if self._journal.take(entry):
            self._schedule()

    def _schedule(self, *_: object) -> None:
        session, before = self._session, self._latest
        if session.history.present.is_lesson_step:  # It is stored with its lesson, and the user's project waits.
            self._changes = session.changes
            return
        if session.work != before.work:
            self._save()
        edited = session.work == before.work and session.changes != self._changes
        ahead = {way: session.history.ahead(way)[:_MOST_STEPS] for way in _WAYS}
        self._latest = _Version(session.work, session.project, self._journal.last.get(session.work), ahead)
        self._changes, self._due, self._edited = session.changes, True, self._edited or edited
        urgent = edited and self._latest.stroke == before.stroke
        asyncio.get_running_loop().call_later(0 if urgent else _SECONDS_OF_DELAY, self._save)

    def _save(self) -> None:
        if not self._due:
            return
        work, project, stroke, ahead = self._latest
        projects = (project, *(version.project for versions in ahead.values() for version in versions))
        self._stored = {id(each): self._stored.get(id(each)) or self._storable(each) for each in projects}
        present, steps = self._stored[id(project)], {way: list[str]() for way in _WAYS}
        files = present.files | present.texts
        for way, versions in ahead.items():
            for step in (self._stored[id(version.project)] for version in versions):
                if step.files.keys() - present.files.keys():  # A file that was removed is not kept for undo's sake.
                    break
                steps[way].append(name := _digest(step.outline))
                files |= step.texts | {name: step.outline}
        record = {
            "work": work,
            "title": project.title,
            "version": VERSION,
            "document": present.outline,
            "digests": list(files),
            "images": list(project.by_id),
            "stroke": stroke,
            "worth": project.entry.own.sample is None or work in self._session.edited,
            **steps,
        }
        unsent = {digest: data for digest, data in files.items() if digest not in self._sent}
        self._shell.send("autosave", {"record": record, "files": unsent, "edited": self._edited})
        self._sent, self._due, self._edited = set(files), False, False

    def _storable(self, project: Project) -> _Stored:
        texts = self._texts = {entry.id: self._described(entry) for entry in project.images}
        outline = project_to_json(project_file.spelled_out(project), lambda entry: texts[entry.id][2])
        files = {file.digest: file.content for file in project.files()}
        return _Stored(project, json.dumps(outline), files, {digest: text for _, text, digest in texts.values()})

    def _described(self, entry: Entry) -> tuple[Entry, str, str]:
        if (known := self._texts.get(entry.id)) and known[0] is entry:
            return known
        text = json.dumps(entry_to_json(entry))
        return entry, text, _digest(text)


def _digest(text: str) -> str:
    return File("", f"entry {text}".encode()).digest
