"""Runs in each Web Worker of the pool: makes the calls that the page's own Python sends."""

import asyncio
from collections.abc import Callable
from typing import Any

from .bridge import Shell
from .state.engine.pool import Message, PoolWorker
from .worker import WorkerPort, receiver, wake

# WebAssembly's memory never shrinks. A worker that has grown past this, and is idle so long, makes way for a new one.
_MOST_IDLE_BYTES, _IDLE_SECONDS = 400e6, 15


async def start(script: Any) -> Callable[..., None]:
    """Returns the function that takes each letter from the page."""
    wake(script)
    shell, timers = Shell(WorkerPort(script)), list[asyncio.TimerHandle]()

    def retire_if_large() -> None:
        if not worker and script.heapBytes() > _MOST_IDLE_BYTES:
            shell.post("retire", {})

    def note_activity() -> None:
        while timers:
            timers.pop().cancel()
        timers.append(asyncio.get_running_loop().call_later(_IDLE_SECONDS, retire_if_large))

    def reply(message: Message) -> None:
        try:
            shell.post("answer", message)
        except Exception as error:
            shell.report(error)
        note_activity()

    async def take(message: Message) -> None:
        if packages := {*message["packages"]} - installed:
            try:
                await shell.require(*packages)
            except Exception:
                return reply({"id": message["id"], "result": None})
            installed.update(packages)
        worker.receive(message)
        return note_activity()

    worker, installed = PoolWorker(reply), set[str]()
    shell.on_error(lambda _: shell.post("retire", {}))  # Its calls then go elsewhere, and none is waited for in vain.
    shell.on("call", take)
    shell.on("hold", lambda message: worker.hold(**message))
    return receiver(shell, script)
