"""The page around the views: its downloads, its messages and its status line."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import IO, Any

from limner_app.bridge import Shell
from limner_app.state.editing.workbench import Workbench
from limner_app.state.engine.jobs import Status
from limner_app.state.engine.pool import Message, WorkerPool
from limner_app.state.project.document import File
from limner_app.views.messages import listen, tell

_PIECE = 2**22


class PageHost:
    """`work` gives the name of the piece of work that results are kept with."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self.work: Callable[[], str] = str
        self._answers: Mapping[str, Callable[[], object]] = {}
        listen(shell, {"answer": lambda m: self.answer(m["value"])})
        self._packages: set[str] = set()  # The pool's workers load the same ones.
        self.pool = WorkerPool(self._send_to_pool, lambda: shell.post("pool-wake", {}))
        shell.on_arrival("pool-joined", lambda m: self.pool.joined(m["worker"]))
        shell.on_arrival("pool-lost", lambda m: self.pool.lost(m["worker"]))
        shell.on_arrival("pool-answer", self.pool.answered)

    def _send_to_pool(self, worker: int, message: Message) -> None:
        self._shell.post("pool-call", {"worker": worker, "packages": sorted(self._packages), **message})

    async def fetch(self, path: str) -> bytes:
        return await self._shell.fetch(path)

    def together(self) -> AbstractContextManager[None]:
        return self._shell.batch()

    async def require(self, *packages: str) -> None:
        await self._shell.require(*packages)
        self._packages.update(packages)

    async def pause(self) -> None:
        await self._shell.pause()

    def save(self, file: File) -> None:
        self._shell.send("download", {"name": file.name, "data": file.data})

    @contextmanager
    def saving(self, name: str) -> Iterator[IO[bytes]]:
        download, ending = _Download(self._shell), {}
        try:
            with io.BufferedWriter(download, _PIECE) as stream:
                yield stream
            ending = {"name": name}
        finally:
            self._shell.send("download", {"number": id(download), **ending})

    def tell(self, text: str, *, error: bool = False) -> None:
        tell(self._shell, text, error=error)

    def ask(self, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
        self._answers = answers
        tell(self._shell, question, error=True, answers=answers)

    def answer(self, name: str) -> None:
        chosen, self._answers = self._answers.get(name), {}
        if chosen:
            chosen()

    def keep(self, image: str, key: str, data: bytes) -> None:
        self._shell.send("keep", {"work": self.work(), "image": image, "key": key, "data": data})


class _Download(io.RawIOBase):
    """Hands each piece that is written to the page, which gathers them."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._shell.send("download", {"number": id(self), "data": bytes(data)})
        return len(data)


class StatusLine:
    """One line for the live result and the tasks. A task in progress has the word."""

    def __init__(self, shell: Shell, bench: Workbench) -> None:
        self._shell, self._bench = shell, bench
        bench.param.watch(self._update, "status")
        bench.viewer.param.watch(self._update, "status")

    def _update(self, *_: Any) -> None:
        live: Status = self._bench.viewer.status
        shown: Status = self._bench.status if self._bench.status.state == "running" else live
        error = live.text if live.state == "failed" else None
        self._shell.send("status", {**vars(shown), "live": live.state, "error": error})
