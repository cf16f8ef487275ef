"""Work that the user asked for by name. Unlike the live result, a task waits its turn, and no edit replaces it."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any

from limner.steps import Steps
from limner_app.state.engine.host import Host
from limner_app.state.engine.jobs import Runner, Status, explain


class TaskQueue:
    """Runs tasks in order. `changed` hears of every change of `status`, which is "running" until the last one ends."""

    def __init__(self, host: Host, changed: Callable[[], object]) -> None:
        self.status = Status()
        self._host, self._changed = host, changed
        self._runner = Runner(host, self._report)
        self._turn = asyncio.Lock()
        self._waiting: set[asyncio.Task[None]] = set()

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, stage: str, steps: Callable[[], Steps[Any]], packages: Iterable[str] = ()) -> None:
        """Queue a task that needs the decoder `packages`."""

        async def in_turn() -> None:
            async with self._turn:
                try:
                    await self._host.require(*packages)
                except Exception as error:
                    self._report(Status("failed", explain(error)))
                else:
                    with closing(steps()) as job:  # So that a task hears at once that it was cancelled.
                        self._runner.start(job, stage)
                        await self._runner.finished()

        if not self._turn.locked():
            self._report(Status("running", stage, 0))
        task = asyncio.ensure_future(in_turn())
        self._waiting.add(task)
        task.add_done_callback(self._waiting.discard)

    def cancel(self) -> None:
        for task in self._waiting:
            task.cancel()
        self._runner.cancel()
        self._report(Status("cancelled"))

    async def finished(self) -> None:
        while self._waiting:
            await asyncio.wait(self._waiting)

    def _report(self, status: Status) -> None:
        goes_on = status.state in ("done", "failed") and sum(not task.done() for task in self._waiting) > 1
        self.status = Status("running", self.status.text, 1) if goes_on else status
        self._changed()
        if status.state == "failed":
            self._host.tell(status.text, error=True)
