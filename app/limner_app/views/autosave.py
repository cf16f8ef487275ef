"""Hands each version of the document to the page, which keeps it in the browser's storage."""

import asyncio
import json

from limner_app.bridge import Shell
from limner_app.state.editing.session import Session
from limner_app.state.pipeline.planning import with_defaults
from limner_app.state.project.document import VERSION, Document, to_json
from limner_app.views.stage import Stage

_SECONDS_OF_DELAY = 0.25  # Lets the first overlay go ahead. The page itself keeps each stroke until it is saved.


class Autosave:
    def __init__(self, shell: Shell, session: Session, stage: Stage) -> None:
        self._shell, self._session, self._stage = shell, session, stage
        self._sent: set[str] = set()
        self._due: tuple[str, Document, int] | None = None
        session.param.watch(self._schedule, "document")

    def _schedule(self, *_: object) -> None:
        work = self._session.work
        if self._due is None:
            asyncio.get_running_loop().call_later(_SECONDS_OF_DELAY, self._save)
        elif self._due[0] != work:
            self._save()
        self._due = work, self._session.document, self._stage.last_stroke

    def _save(self) -> None:
        if self._due is None:
            return
        (work, document, stroke), self._due = self._due, None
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
        self._shell.send(
            "autosave", {"record": record, "files": {k: v for k, v in files.items() if k not in self._sent}}
        )
        self._sent = set(files)
