"""The cores of `limner run`: a process for each image at a time, or all of them for the tiles of a single one."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import TypeVar

from limner.parallel import process_pool, use_cores

J = TypeVar("J")
R = TypeVar("R")


def in_parallel(work: Callable[[J], R], jobs: Sequence[J], cores: int) -> Generator[tuple[J, R | None], None, None]:
    """Each job with ``work(job)`` as they finish, or with None if its process died. Closing it ends the processes.

    Each process is a pool of its own, since a pool that loses one process loses the jobs of all.
    """
    if len(jobs) == 1:
        with use_cores(max(cores, 1)):
            result = work(jobs[0])
        yield jobs[0], result
        return
    waiting, busy, others = deque(jobs), dict[Future[R], tuple[J, Executor]](), multiprocessing.active_children()

    def give(pool: Executor) -> None:
        try:
            future = pool.submit(work, waiting[0])
        except BrokenExecutor:
            pool.shutdown()
            future = (pool := process_pool(1)).submit(work, waiting[0])
        busy[future] = waiting.popleft(), pool

    try:
        for _ in range(min(max(cores, 1), len(jobs))):
            give(process_pool(1))
        while busy:
            job, pool = busy.pop(done := wait(busy, return_when=FIRST_COMPLETED).done.pop())
            if waiting:
                give(pool)
            else:
                pool.shutdown()
            yield job, None if isinstance(done.exception(), BrokenExecutor) else done.result()
    finally:
        for process in {*multiprocessing.active_children()} - {*others}:
            process.kill()
        for _, pool in busy.values():
            pool.shutdown()
