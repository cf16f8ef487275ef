"""Hands each version of the document to the page, which stores it in the browser, and takes stored work back."""

import asyncio
import json
from contextlib import suppress
from typing import Any, NamedTuple

from limner.arrays import InputError
from limner_app.bridge import Shell
from limner_app.state.editing.workbench import Workbench
from limner_app.state.output import project_file
from limner_app.state.pipeline.planning import with_defaults
from limner_app.state.project.document import VERSION, Document, to_json
from limner_app.views.messages import listen
from limner_app.views.stage import Stage

_SECONDS_OF_DELAY = 0.25  # Lets the first overlay go ahead of a new image, or of a stroke, which the page has noted.


class _Version(NamedTuple):
    work: str
    document: Document
    stroke: object
    """The name of the last stroke that the document holds."""


class Autosave:
    def __init__(self, shell: Shell, bench: Workbench, stage: Stage) -> None:
        self._shell, self._bench, self._session, self._stage = shell, bench, bench.session, stage
        self._sent: set[str] = set()
        self._latest = _Version("", self._session.document, None)
        self._changes = self._session.changes
        self._due = self._edited = False
        self._session.param.watch(self._schedule, "document")
        listen(shell, {"reopen": self.restore})

    def restore(self, saved: dict[str, Any]) -> None:
        """Open a stored "record" with its "files" as the "work" that the page names, and add the "strokes" it lacks."""
        self._stage.last_stroke[saved["work"]] = saved["record"]["stroke"]
        self.open(project_file.recover(saved["record"], saved["files"]), saved["work"], saved["strokes"])

    def open(self, document: Document, work: str | None, strokes: list[dict[str, Any]]) -> None:
        def replay() -> None:
            for stroke in strokes:
                with suppress(InputError):  # It would have been refused at the time, too.
                    self._stage.receive(stroke)

        self._bench.open_document(document, work, replay)

    def _schedule(self, *_: object) -> None:
        session, before = self._session, self._latest
        if session.work != before.work:
            self._save()
        edited = session.work == before.work and session.changes != self._changes
        self._latest = _Version(session.work, session.document, self._stage.last_stroke.get(session.work))
        self._changes, self._due, self._edited = session.changes, True, self._edited or edited
        urgent = edited and self._latest.stroke == before.stroke
        asyncio.get_running_loop().call_later(0 if urgent else _SECONDS_OF_DELAY, self._save)

    def _save(self) -> None:
        if not self._due:
            return
        work, document, stroke = self._latest
        files = {file.digest: file.data for file in document.files()}
        record = {
            "work": work,
            "title": document.image[0].name,
            "version": VERSION,
            "document": json.dumps(to_json(with_defaults(document))),
            "digests": list(files),
            "stroke": stroke,
            "worth": document.sample is None or work in self._session.edited,
        }
        unsent = {digest: data for digest, data in files.items() if digest not in self._sent}
        self._shell.send("autosave", {"record": record, "files": unsent, "edited": self._edited})
        self._sent, self._due, self._edited = set(files), False, False
