"""Runs stepwise work between the page's events: progress, Cancel, and the newest request wins."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from limner.arrays import InputError
from limner.parallel import POOL
from limner.steps import Progress, Steps, part
from limner_app.state.engine.host import Host
from limner_app.state.engine.pool import Lane

_SECONDS_BETWEEN_PAUSES = 0.02
T = TypeVar("T")


@dataclass(frozen=True)
class Status:
    """How a job stands: "running", "done", "cancelled" or "failed", with its stage or what went wrong as `text`."""

    state: str = "done"
    text: str = ""
    fraction: float = 1.0
    seconds: float = 0.0


def explain(error: BaseException) -> str:
    """An exception as a plain sentence for the user."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try a smaller image, or one channel of it."
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return f"That went wrong inside Limner ({type(error).__name__}: {error}). Your work is intact."


def counted(steps: Steps[T], stage: str, index: int, count: int) -> Steps[T]:
    """Run `steps` as number `index` of `count` like them, under the name of one `stage`."""
    yield Progress(stage, index / count)
    return (yield from part(steps, index / count, (index + 1) / count, stage=stage))


class Runner:
    """Runs one job at a time. `report` hears of every change of status.

    The calls that a job spreads go to the host's pool, and ahead of all others if it computes the `live` result.
    """

    def __init__(self, host: Host, report: Callable[[Status], object], *, live: bool = False) -> None:
        self.status = Status()
        self._host, self._report = host, report
        self._lane = Lane(host.pool, live)
        self._task: asyncio.Task[None] | None = None

    def start(self, steps: Steps[Any], stage: str = "Working") -> None:
        """Run `steps` in place of the job in progress."""
        self._stop()
        self._set(Status("running", stage, 0))
        self._task = asyncio.ensure_future(self._run(steps))

    def cancel(self) -> None:
        if self._task is not None and self.status.state == "running":
            self._stop()
            self._set(Status("cancelled"))

    async def finished(self) -> Status:
        """Wait until no job is running."""
        while self._task is not None and not self._task.done():
            await asyncio.wait([self._task])
        return self.status

    def _stop(self) -> None:
        if self._task is not None:
            self._task.cancel()
        self._host.pool.withdraw(self._lane)

    async def _run(self, steps: Steps[Any]) -> None:
        await self._host.pause()  # Edits that are already waiting replace this job before it costs anything.
        POOL.set(self._lane)
        started = paused = time.perf_counter()
        try:
            while True:
                with self._host.together():
                    progress = next(steps, None)
                if progress is None:
                    break
                if self._lane.is_waiting or time.perf_counter() - paused >= _SECONDS_BETWEEN_PAUSES:
                    self._set(Status("running", progress.stage, progress.fraction, paused - started))
                    await self._lane.rest()
                    await self._host.pause()
                    paused = time.perf_counter()
            outcome = Status(seconds=time.perf_counter() - started)
        except Exception as error:
            outcome = Status("failed", explain(error))
        if asyncio.current_task() is self._task:  # A job that ends by editing the document has started the next.
            self._set(outcome)

    def _set(self, status: Status) -> None:
        self.status = status
        self._report(status)
