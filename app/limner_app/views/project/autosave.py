"""Hands each version of the project to the page, which stores it in the browser, and takes stored work back."""

import asyncio
import json
from contextlib import suppress
from typing import Any, NamedTuple

from limner.arrays import InputError
from limner_app.bridge import Shell
from limner_app.state.editing.workbench import Workbench
from limner_app.state.output import project_file
from limner_app.state.project.files import File
from limner_app.state.project.project import VERSION, Entry, Project, entry_to_json, project_to_json
from limner_app.views.messages import listen
from limner_app.views.stage.pointer import Stage

_SECONDS_OF_DELAY = 0.25  # Lets the first overlay go ahead of a new image, or of a stroke, which the page has noted.


class _Version(NamedTuple):
    work: str
    project: Project
    stroke: object
    """The name of the last stroke that the project holds."""


class Autosave:
    def __init__(self, shell: Shell, bench: Workbench, stage: Stage) -> None:
        self._shell, self._bench, self._session, self._stage = shell, bench, bench.session, stage
        self._sent: set[str] = set()
        self._texts: dict[str, tuple[Entry, str, str]] = {}  # By id: an entry, its JSON, and the digest of that.
        self._latest = _Version("", self._session.project, None)
        self._changes = self._session.changes
        self._due = self._edited = False
        self._session.param.watch(self._schedule, "project")
        listen(shell, {"reopen": self.restore})

    def restore(self, saved: dict[str, Any]) -> None:
        """Open a stored "record" with its "files" as the "work" that the page names, and add the "strokes" it lacks."""
        self._stage.last_stroke[saved["work"]] = saved["record"]["stroke"]
        self._bench.study.recall({key: File(key, content) for key, content in saved["results"].items()})
        self.open(project_file.recover(saved["record"], saved["files"]), saved["work"], saved["strokes"])

    def open(self, project: Project, work: str | None, strokes: list[dict[str, Any]]) -> None:
        def replay() -> None:
            for stroke in strokes:
                with suppress(InputError):  # It would have been refused at the time, too.
                    self._stage.receive(stroke)

        self._bench.open_project(project, work, replay)

    def _schedule(self, *_: object) -> None:
        session, before = self._session, self._latest
        if session.history.present.is_lesson_step:  # It is stored with its lesson, and the user's project waits.
            self._changes = session.changes
            return
        if session.work != before.work:
            self._save()
        edited = session.work == before.work and session.changes != self._changes
        self._latest = _Version(session.work, session.project, self._stage.last_stroke.get(session.work))
        self._changes, self._due, self._edited = session.changes, True, self._edited or edited
        urgent = edited and self._latest.stroke == before.stroke
        asyncio.get_running_loop().call_later(0 if urgent else _SECONDS_OF_DELAY, self._save)

    def _save(self) -> None:
        if not self._due:
            return
        work, project, stroke = self._latest
        self._texts = {entry.id: self._described(entry) for entry in project.images}
        files: dict[str, Any] = {file.digest: file.content for file in project.files()}
        files |= {digest: text for _, text, digest in self._texts.values()}
        outline = project_to_json(project_file.spelled_out(project), lambda entry: self._texts[entry.id][2])
        record = {
            "work": work,
            "title": project.title,
            "version": VERSION,
            "document": json.dumps(outline),
            "digests": list(files),
            "images": list(self._texts),
            "stroke": stroke,
            "worth": project.entry.own.sample is None or work in self._session.edited,
        }
        unsent = {digest: data for digest, data in files.items() if digest not in self._sent}
        self._shell.send("autosave", {"record": record, "files": unsent, "edited": self._edited})
        self._sent, self._due, self._edited = set(files), False, False

    def _described(self, entry: Entry) -> tuple[Entry, str, str]:
        if (known := self._texts.get(entry.id)) and known[0] is entry:
            return known
        text = json.dumps(entry_to_json(entry))
        return entry, text, File("", f"entry {text}".encode()).digest
