"""The page around the views: its downloads, its messages and its status line."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

from limner_app.bridge import Shell
from limner_app.state.editing.workbench import Workbench
from limner_app.state.engine.jobs import Status
from limner_app.state.engine.pool import Message, WorkerPool
from limner_app.state.project.document import File
from limner_app.views.messages import listen


class PageHost:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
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

    def tell(self, text: str, *, error: bool = False) -> None:
        self._shell.send("tell", {"text": text, "error": error})

    def ask(self, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
        self._answers = answers
        self._shell.send("tell", {"text": question, "error": True, "answers": list(answers)})

    def answer(self, name: str) -> None:
        chosen, self._answers = self._answers.get(name), {}
        if chosen:
            chosen()

    def keep(self, key: str, data: bytes, batch: str, total: int) -> None:
        self._shell.send("batch-keep", {"key": key, "data": data, "batch": batch, "total": total})

    def recall(self, keys: Sequence[str]) -> asyncio.Future[dict[str, bytes]]:
        asked, found = list(keys), asyncio.get_running_loop().create_future()

        def answer(message: dict[str, Any]) -> None:
            if message["keys"] == asked and not found.done():  # It may answer a batch that was since cancelled.
                found.set_result(message["kept"])

        self._shell.on("batch-recalled", answer)
        self._shell.send("batch-recall", {"keys": asked})
        return found

    def forget(self, batch: str) -> None:
        self._shell.send("batch-forget", {"batch": batch})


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
