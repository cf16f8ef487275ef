"""Processes that each take one job at a time. One that is killed loses only its job, and none outlives the command."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any, TypeVar

_MOST_ON_WINDOWS = 61  # Windows waits on 63 handles at a time, and Python keeps two.
J = TypeVar("J")
R = TypeVar("R")


def in_parallel(work: Callable[[J], R], jobs: Sequence[J], cores: int) -> Generator[tuple[J, R | None], None, None]:
    """Each job with ``work(job)`` as they finish, or with None if its process died. Closing it ends the processes."""
    count = min(max(cores, 1), len(jobs), _MOST_ON_WINDOWS if sys.platform == "win32" else len(jobs))
    context, waiting = multiprocessing.get_context("spawn"), deque(jobs)
    processes, busy = [], dict[Any, J]()

    def start() -> Any:
        ours, theirs = context.Pipe()
        processes.append(context.Process(target=_serve, args=(theirs,), daemon=True))
        processes[-1].start()
        theirs.close()
        return ours

    def give(line: Any, *first: Callable[[J], R]) -> None:
        busy[line] = waiting.popleft()
        with suppress(OSError):  # If it has died, reading its answer will tell.
            for message in (*first, busy[line]):
                line.send(message)

    try:
        line: Any
        for line in [start() for _ in range(count)]:
            give(line, work)
        while busy:
            line = wait(list(busy))[0]
            job, result = busy.pop(line), None
            with suppress(EOFError, OSError):
                result = line.recv()
            if waiting and result is not None:
                give(line)
            else:
                line.close()
                if waiting:
                    give(start(), work)
            yield job, result
    finally:
        for process in filter(lambda process: process.pid, processes):
            process.kill()
            process.join()


def _serve(line: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the command decides.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        work = line.recv()
        while True:
            line.send(work(line.recv()))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
