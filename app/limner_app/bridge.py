"""Python's end of the line to the page: ordered messages both ways, bundled files, and packages loaded on first use."""

import asyncio
import importlib
import inspect
import json
import traceback
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

Handler = Callable[[dict[str, Any]], object]


class Port(Protocol):
    """What the worker's script offers (static/js/boot/worker.js)."""

    def post(self, kind: str, text: str, buffers: list[Any]) -> None: ...
    def took(self, number: int) -> None: ...
    def read(self, path: str) -> Awaitable[bytes]: ...
    def install(self, bundle: str) -> Awaitable[None]: ...


class Letter(NamedTuple):
    number: int
    kind: str
    text: str
    buffers: list[Any]
    subject: str
    """Names the property that a patch sets, so that a newer value can replace it. Otherwise empty."""


class Shell:
    """The page, as the views see it.

    Messages and widget changes share one queue, and each is handled to its end before the next begins. A handler with
    long work to do should therefore start a task.
    """

    def __init__(self, port: Port) -> None:
        self._port = port
        self._handlers: dict[str, Handler] = {"start": lambda payload: None}
        self._at_once: dict[str, Handler] = {}
        self._error_callbacks: list[Callable[[BaseException], object]] = []
        self._inbox: deque[Letter] = deque()
        self._pump: asyncio.Task[None] | None = None
        self._handling = False
        self._batches = 0
        self.flush_document: Callable[[], None] = lambda: None

    def on(self, kind: str, handler: Handler) -> None:
        """Call ``handler(payload)``, plain or async, for each message of this kind. Binary values arrive as bytes."""
        self._handlers[kind] = handler

    def on_arrival(self, kind: str, handler: Handler) -> None:
        """Call a plain `handler` ahead of the queue, for the messages that the page gives to ``sendAtOnce``."""
        self._at_once[kind] = handler

    def on_error(self, callback: Callable[[BaseException], object]) -> None:
        """Call ``callback(error)`` when a handler, a Panel callback or a task that nobody awaits raises."""
        self._error_callbacks.append(callback)

    def send(self, kind: str, payload: dict[str, Any]) -> None:
        """Send JSON data to the page, after every earlier change to the document. Bytes arrive as Uint8Array."""
        self.flush_document()
        self.post(kind, payload)

    async def fetch(self, path: str) -> bytes:
        """A file under static/samples or static/lessons, such as ``"samples/coins.png"``."""
        return await self._port.read(path)

    async def require(self, *names: str) -> None:
        """Make optional bundles importable, such as tifffile or markdown. `site.parts.OPTIONAL` lists them."""
        await asyncio.gather(*(self._port.install(name) for name in names))
        importlib.invalidate_caches()

    async def pause(self) -> None:
        """Yield to the worker's event loop, and let the input that was waiting there be handled."""
        await asyncio.sleep(0)
        while self._inbox and not self._handling:
            await asyncio.sleep(0)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Send the document's changes within the block as one patch."""
        self._batches += 1
        try:
            yield
        finally:
            self._batches -= 1
            self.document_changed()

    def report(self, error: BaseException) -> None:
        """Log an error to the console, and pass it to the ``on_error`` callbacks."""
        traceback.print_exception(error)
        for callback in self._error_callbacks:
            try:
                callback(error)
            except Exception:
                traceback.print_exc()

    # The worker alone calls the rest.

    def document_changed(self) -> None:
        if not self._batches:
            self.flush_document()

    def post(self, kind: str, payload: object, simplify: Callable[[Any], Any] = lambda value: value) -> None:
        buffers: list[Any] = []

        def encode(value: Any) -> Any:
            value = simplify(value)
            if not (hasattr(value, "blob") or isinstance(value, bytes | bytearray | memoryview)):
                return value.tolist()  # NumPy's scalars and arrays.
            buffers.append(value.blob if hasattr(value, "blob") else memoryview(value))
            return {"$bytes": len(buffers) - 1}

        self._port.post(kind, json.dumps(payload, default=encode, allow_nan=False), buffers)

    def receive(self, letter: Letter) -> None:
        """Queue a letter. A dragged slider leaves only its last value, but never across any other kind of letter."""
        if letter.kind in self._at_once:
            self._at_once[letter.kind](_payload(letter))
            return
        for waiting in reversed(self._inbox):
            if not (letter.subject and waiting.subject):
                break
            if waiting.subject == letter.subject:
                self._inbox.remove(waiting)
                break
        self._inbox.append(letter)
        if self._pump is None or self._pump.done():
            self._pump = asyncio.ensure_future(self._deliver())

    async def _deliver(self) -> None:
        while self._inbox:
            letter, self._handling = self._inbox.popleft(), True
            self._port.took(letter.number)
            try:
                outcome = self._handlers[letter.kind](_payload(letter))
                if inspect.isawaitable(outcome):
                    await outcome
            except asyncio.CancelledError:
                if (task := asyncio.current_task()) and task.cancelling():
                    raise  # Otherwise the handler merely awaited a job that was cancelled.
            except Exception as error:
                self.report(error)
            finally:
                self._handling = False


def _payload(letter: Letter) -> dict[str, Any]:
    def revive(value: dict[str, Any]) -> Any:
        return letter.buffers[value["$bytes"]] if "$bytes" in value else value

    payload: dict[str, Any] = json.loads(letter.text, object_hook=revive)
    return payload
