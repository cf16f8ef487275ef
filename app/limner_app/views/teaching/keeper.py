"""Hands a student's coursework, or a lecturer's recording, to the page's autosave, and asks for earlier ones."""

import asyncio
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from limner_app.bridge import Shell
from limner_app.state.teaching.records import Stored
from limner_app.views.messages import Message

_SECONDS_OF_CALM = 0.3  # Storing draws the latest result's picture, which should not slow a slider that is dragged.


def stored_in(saved: Message) -> Stored:
    return Stored(saved["record"], saved["files"])


class Keeper:
    """Keeps one piece of work of a `kind` at a time."""

    def __init__(self, shell: Shell, kind: str) -> None:
        self._shell, self._kind = shell, kind
        self._work, self._edited, self._urgent = "", False, False
        self._sent: set[str] = set()
        self._store: Callable[[], Stored] | None = None
        self._timer: asyncio.Handle | None = None
        self._found: asyncio.Future[Message]
        shell.on_arrival(f"found-{kind}", lambda message: self._found.set_result(message))

    async def find(self, **wanted: str) -> Message | None:
        """The stored work that the page picks for what is `wanted`: its "record", its "files" and a "work" name."""
        return await self._ask("find", wanted) or None

    async def newest(self) -> list[Message]:
        """What the newest record of each lesson says of itself."""
        return list((await self._ask("list", {}))["records"])

    async def _ask(self, question: str, payload: Message) -> Message:
        self._flush()
        self._found = asyncio.get_running_loop().create_future()
        self._shell.send(f"{question}-{self._kind}", payload)
        return await self._found

    def begin(self, work: str | None = None) -> None:
        """Keep what follows in the record that the page has opened as `work`, or else in a new one."""
        self.end()
        self._work = work or uuid4().hex

    def end(self) -> None:
        if self._work:
            self._flush()
            self._work, self._sent = "", set()
            self._shell.send("put-away", {"kind": self._kind})

    def note(self, store: Callable[[], Stored], *, edited: bool, urgent: bool) -> None:
        """The work is now what `store` gives. Unless it was `edited`, a record that has been cleared stays so."""
        if not self._work:
            return
        if self._timer:
            self._timer.cancel()
        self._store, self._edited, self._urgent = store, self._edited or edited, self._urgent or urgent
        self._timer = asyncio.get_running_loop().call_later(0 if self._urgent else _SECONDS_OF_CALM, self._flush)

    def _flush(self) -> None:
        store, edited = self._store, self._edited
        self._store, self._edited, self._urgent = None, False, False
        if store:
            stored = store()
            unsent: dict[str, Any] = {digest: data for digest, data in stored.files.items() if digest not in self._sent}
            record = {**stored.record, "work": self._work}
            self._shell.send("autosave", {"record": record, "files": unsent, "edited": edited})
            self._sent = {*stored.files}
