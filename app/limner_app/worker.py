"""Runs in the Web Worker: builds the page's Bokeh document and keeps it in step with its twin in the browser.

This is the only module that touches private parts of Panel and Bokeh, whose versions are pinned for that reason.
"""

import asyncio
import gc
import importlib
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import panel as pn
import param
from bokeh.core.serialization import Buffer, Serializer
from bokeh.document import Document
from bokeh.document.callbacks import _combine_document_events
from bokeh.document.events import DocumentChangedEvent, DocumentPatchedEvent
from bokeh.io.doc import set_curdoc
from pyodide.ffi import to_js

from .bridge import Letter, Shell

FROM_PAGE: Any = "page"


class WorkerPort:
    """Converts between Python's values and those of the worker's script."""

    def __init__(self, script: Any) -> None:
        self._script = script
        self.took, self.install = script.took, script.install

    def post(self, kind: str, text: str, buffers: list[Any]) -> None:
        flat = [_flat(each) if isinstance(each, memoryview) else each for each in buffers]
        self._script.post(kind, text, to_js(flat))

    async def read(self, path: str) -> bytes:
        data: bytes = (await self._script.read(path)).to_bytes()
        return data


def _flat(view: memoryview) -> memoryview | bytes:
    return view.cast("B") if view.c_contiguous and view.nbytes else view.tobytes()


class InBlob:
    """The contents of a file, which stay with the browser until they are read."""

    def __init__(self, blob: Any, script: Any) -> None:
        self.blob, self.size, self._script = blob, int(blob.size), script

    def __bytes__(self) -> bytes:
        data: bytes = self._script.readBlob(self.blob).to_bytes()
        return data

    def __getitem__(self, part: slice) -> "InBlob":
        kept = range(self.size)[part]
        return InBlob(self.blob.slice(kept.start, kept.stop), self._script)

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (bytes(self),)


class LateModules:
    """An import hook. Modules that start-up does not use arrive afterwards, or at once if something imports one."""

    def __init__(self, script: Any) -> None:
        self._script, self._names = script, set(Path("/lib/python3.14/rest.txt").read_text().split())

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._names:
            if not self._script.hasRest():
                print(f"{name} is needed early. If it is at every start, add it to LAZY_IN_LIBRARIES in warm_up.py.")
                self._script.installRestNow()
            self._names.clear()
            importlib.invalidate_caches()


def wake(script: Any) -> None:
    """Renew what must not come from the build's saved memory."""
    random.seed()
    np.random.seed()  # noqa: NPY002
    sys.meta_path.insert(0, LateModules(script))


def _buffer_data(value: Any) -> Any:
    return value.data if isinstance(value, Buffer) else value


def _link(document: Document, shell: Shell) -> None:
    changes: list[DocumentChangedEvent] = []

    def changed(event: DocumentChangedEvent) -> None:
        if isinstance(event, DocumentPatchedEvent) and event.setter != FROM_PAGE:
            _combine_document_events(event, changes)
            shell.document_changed()

    def flush() -> None:
        if not changes:
            return
        events, serializer = changes.copy(), Serializer(references=document.models.synced_references)
        changes.clear()
        shell.post("$patch", {"events": serializer.encode(events)}, _buffer_data)
        document.models.flush_synced(lambda model: not serializer.has_ref(model))

    def apply(patch: Any) -> None:
        with shell.batch():
            document.apply_json_patch(patch, setter=FROM_PAGE)

    shell.flush_document = flush
    shell.on("$patch", apply)
    document.on_change(changed)


def _adopt_callbacks(shell: Shell) -> None:
    def unawaited(loop: object, context: dict[str, Any]) -> None:
        shell.report(context.get("exception") or RuntimeError(context["message"]))

    def run_async_callback(callback: Callable[[], Any]) -> None:
        running.add(task := asyncio.ensure_future(callback()))
        task.add_done_callback(running.discard)

    running: set[asyncio.Future[Any]] = set()
    param.parameterized.async_executor = run_async_callback
    pn.config.exception_handler = shell.report
    asyncio.get_event_loop().set_exception_handler(unawaited)


async def start(script: Any) -> Callable[..., None]:
    """Build the page and send it. Returns the function that takes each letter from the page."""
    gc.disable()
    wake(script)
    from .views.page import build

    shell, document = Shell(WorkerPort(script)), Document()
    _adopt_callbacks(shell)
    # With no session, Panel applies each change at once. Inlined style sheets need no request.
    set_curdoc(document)
    pn.state._inline_stylesheets[document] = {}
    slots = build(shell)
    with document.models.freeze():
        for view in slots.values():
            document.add_root(view.get_root(document))
    shell.post("$document", {"slots": list(slots), "document": document.to_json().content}, _buffer_data)
    _link(document, shell)
    for kind in ("$ready", "$echo"):
        shell.on(kind, partial(shell.send, kind))
    gc.freeze()  # Collection was off while the page was built; what that made need never be scanned.
    gc.enable()
    return receiver(shell, script)


def receiver(shell: Shell, script: Any) -> Callable[..., None]:
    """The function that the worker's script calls with each letter."""

    def receive(number: int, kind: str, text: str, buffers: Any, subject: str) -> None:
        contents = [each.to_bytes() if hasattr(each, "to_bytes") else InBlob(each, script) for each in buffers]
        shell.receive(Letter(number, kind, text, contents, subject))

    return receive
