"""Independent calls, which run in order here, or side by side in a pool. Their results are the same either way."""

import math
import os
import signal
import threading
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

from limner.options import whole_number
from limner.steps import Progress, Steps, drain, part

T = TypeVar("T")
Call = Callable[[], Steps[T] | T]
"""A picklable function of no arguments, plain or a generator: usually a `functools.partial`. It changes no input."""

_MOST_ON_WINDOWS = 61  # Windows waits on 63 handles at a time, and Python keeps two.
_SECONDS_TO_WAIT = 0.1


class Pool(Protocol):
    """Somewhere else for calls to run.

    A call that it cancels waits for another turn, and one that it fails with `BrokenExecutor` is made here instead.
    """

    def room(self) -> int:
        """How many calls one job may have in the pool now."""

    def submit(self, call: Call[Any]) -> futures.Future[Any]: ...

    def wait(self, calls: Collection[futures.Future[Any]]) -> None:
        """Spend a moment waiting for one of `calls`, now or as soon as the job has yielded."""


POOL: ContextVar[Pool | None] = ContextVar("POOL", default=None)
ATTENTION: ContextVar[tuple[float, ...]] = ContextVar("ATTENTION", default=(0.5, 0.5))
"""The place whose tiles come first, in shares of the image's height and width."""


def spread(
    calls: Sequence[Call[T]],
    stage: str,
    take: Callable[[int, T], object],
    *,
    places: Sequence[tuple[float, ...]] | None = None,
    preview: Callable[[], Any] | None = None,
    worthwhile: bool = True,
) -> Steps[None]:
    """Make each of `calls`, in the present pool if there is one.

    Parameters
    ----------
    calls : sequence of callables
        Each is a `Call`. An exception that one raises is raised here.
    stage : str
        The name of the work.
    take : callable
        ``take(index, result)`` is called as each one finishes, which may be in any order.
    places : sequence of (row, col), optional
        Where each call's tile lies, from `centre`. Those nearest to `ATTENTION` begin first.
    preview : callable, optional
        Builds the result so far. It is offered after each `take`.
    worthwhile : bool
        False keeps the calls here, as when they cost less than copying their arrays would.

    Examples
    --------
    >>> from functools import partial
    >>> squares = {}
    >>> drain(spread([partial(pow, n, 2) for n in range(3)], "Squaring", squares.__setitem__))
    >>> squares
    {0: 0, 1: 1, 2: 4}
    """
    waiting, away, finished = list(range(len(calls))), dict[futures.Future[T], int](), 0
    try:
        while waiting or away:
            waiting[:0] = [away.pop(future) for future in list(away) if future.cancelled()]
            if places:
                waiting.sort(key=lambda index: math.dist(places[index], ATTENTION.get()))
            pool = POOL.get() if worthwhile else None
            room = pool.room() if pool else 0
            while pool and waiting and len(away) < room:
                index = waiting.pop(0)
                away[pool.submit(calls[index])] = index
            ended = next((future for future in away if future.done()), None)
            if pool and room and not ended:
                pool.wait(away)
                yield Progress(stage, finished / len(calls))
                continue
            if not (ended or waiting):  # The pool cannot be waited for, so a call is taken back.
                (ended := next(iter(away))).cancel()
            index = away.pop(ended) if ended else waiting.pop(0)
            if ended and _was_made(ended):
                take(index, ended.result())
            else:
                shares = finished / len(calls), (finished + 1) / len(calls)
                take(index, (yield from part(steps_of(calls[index]), *shares, stage=stage)))
            finished += 1
            yield Progress(stage, finished / len(calls), preview)
    finally:
        for future in away:
            future.cancel()


def _was_made(future: futures.Future[Any]) -> bool:
    return future.done() and not future.cancelled() and not isinstance(future.exception(), futures.BrokenExecutor)


def centre(window: Sequence[slice], shape: Sequence[int]) -> tuple[float, ...]:
    """The middle of a `window`, in shares of `shape`."""
    return tuple((span.start + min(span.stop, length)) / 2 / length for span, length in zip(window, shape, strict=True))


def steps_of(call: Call[T]) -> Steps[T]:
    """`call` as a generator, whether or not it is one."""
    made = call()
    return (yield from made) if isinstance(made, Generator) else made


def _complete(call: Call[T]) -> T:
    return drain(steps_of(call))


def process_pool(count: int) -> futures.Executor:
    """The standard pool of `count` processes. They leave Ctrl-C to this one, and never outlive it."""
    import multiprocessing  # A browser has none.

    count = min(count, _MOST_ON_WINDOWS) if os.name == "nt" else count
    return futures.ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _serve)


def _serve() -> None:
    import multiprocessing

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


class _Processes:
    def __init__(self, executor: futures.Executor, count: int) -> None:
        self._executor, self._count = executor, count

    def room(self) -> int:
        return 2 * self._count  # So that each has its next call at hand.

    def submit(self, call: Call[Any]) -> futures.Future[Any]:
        with suppress(futures.BrokenExecutor):
            return self._executor.submit(_complete, call)
        self._count = 0
        (refused := futures.Future[Any]()).set_exception(futures.BrokenExecutor())
        return refused

    def wait(self, calls: Collection[futures.Future[Any]]) -> None:
        futures.wait(calls, _SECONDS_TO_WAIT, futures.FIRST_COMPLETED)


@contextmanager
def use_cores(count: int | None = None) -> Iterator[None]:
    """Within this block, spread the tiles, slices and channels of a large image over several processes.

    Results equal those of one process, bit for bit. The processes start when they are first needed. Each imports the
    main script, so put the script's own work under ``if __name__ == "__main__":``.

    Parameters
    ----------
    count : int, optional
        The number of processes. None is one for each core, and 1 keeps all the work in this process.

    Examples
    --------
    >>> import limner
    >>> with use_cores():
    ...     limner.denoise([[1, 1], [1, 1]]).tolist()
    [[1.0, 1.0], [1.0, 1.0]]
    """
    count = (os.cpu_count() or 1) if count is None else whole_number(count, "count", 1, 1024)
    executor = process_pool(count) if count > 1 else None
    before = POOL.set(_Processes(executor, count) if executor else None)
    try:
        yield
    finally:
        POOL.reset(before)
        if executor:
            executor.shutdown(cancel_futures=True)
