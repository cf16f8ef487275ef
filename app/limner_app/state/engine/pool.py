"""The page's pool of Python workers: the end that hands out calls, and the end that makes them.

Messages are plain data. To a worker go {"id", "call", "live"}, with the call pickled, and {"id"} alone to cancel one.
Back comes {"id", "result"}, pickled too, or with None if the call failed. It is then made again in the page's own
Python, where its error belongs.
"""

import asyncio
import logging
import pickle
import time
from collections.abc import Callable, Collection
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, TypeVar

from limner.arrays import InputError
from limner.parallel import Call, steps_of
from limner.steps import Steps

_SECONDS_BETWEEN_LETTERS = 0.01  # How long a worker computes before it looks for new messages.
_SECONDS_TO_WAIT = 0.25
T = TypeVar("T")
Message = dict[str, Any]


@dataclass(eq=False)
class _Order:
    call: Call[Any]
    lane: "Lane"
    future: Future[Any] = field(default_factory=Future)
    worker: int | None = None
    has_killed: bool = False


class WorkerPool:
    """Hands calls to the workers that have `joined`. With none, every call is made here.

    Parameters
    ----------
    send : ``send(worker, message)`` posts to a worker, by its number
    wake : asks for the workers to be started
    """

    def __init__(
        self, send: Callable[[int, Message], object] = lambda *_: None, wake: Callable[[], object] = lambda: None
    ) -> None:
        self._send, self._wake = send, wake
        self.workers: list[int] = []
        self.changed = asyncio.Event()
        self._orders: dict[int, _Order] = {}
        self._ids = count()

    def room(self) -> int:
        """How many calls one job should have here to keep every worker busy. Asking starts the workers."""
        if not self.workers:
            self._wake()
        return 3 * len(self.workers)

    async def run(self, call: Call[T]) -> T:
        """The result of one call, which goes after those of the live result. Raises `BrokenExecutor` if it has none."""
        if not self.room():
            raise BrokenExecutor
        future: Future[T] = Lane(self, live=False).submit(call)
        self.hand_out()
        return await asyncio.wrap_future(future)

    def joined(self, worker: int) -> None:
        self.workers.append(worker)
        self.hand_out()

    def lost(self, worker: int) -> None:
        """A worker has gone. Its calls go to another, if there is one and they have not been through a death before."""
        self.workers = [each for each in self.workers if each != worker]
        for order in [order for order in self._orders.values() if order.worker == worker or not self.workers]:
            if order.has_killed or not self.workers:
                order.future.set_exception(BrokenExecutor())
            order.worker, order.has_killed = None, True
        self.hand_out()
        self.changed.set()

    def answered(self, message: Message) -> None:
        order = self._orders.pop(message["id"], None)
        self.hand_out()  # Before the result is read, so that the worker does not wait for that.
        if order and message["result"] is None:
            order.future.set_exception(BrokenExecutor())
        elif order:
            try:
                order.future.set_result(pickle.loads(message["result"]))
            except MemoryError as error:
                order.future.set_exception(error)
        self.changed.set()

    def add(self, order: _Order) -> None:
        self._orders[number := next(self._ids)] = order
        order.future.add_done_callback(partial(self._drop, number))

    def has_orders(self, lane: "Lane") -> bool:
        return any(order.lane is lane for order in self._orders.values())

    def withdraw(self, lane: "Lane") -> None:
        """Give back to their job the calls of a `lane` that no worker has yet."""
        for order in [order for order in self._orders.values() if order.lane is lane and order.worker is None]:
            order.future.cancel()

    def hand_out(self) -> None:
        """Each worker has a live call and another at most, and a spare of each while there are enough to go round."""
        for live in (True, False):
            orders = {number: order for number, order in self._orders.items() if order.lane.live == live}
            queue = [number for number, order in orders.items() if order.worker is None]
            while queue and self.workers:
                loads = {each: sum(order.worker == each for order in orders.values()) for each in self.workers}
                if loads[worker := min(loads, key=loads.__getitem__)] > (len(queue) >= len(self.workers)):
                    break
                order = orders[number := queue.pop(0)]
                try:
                    self._send(worker, {"id": number, "call": pickle.dumps(order.call), "live": live})
                    order.worker = worker
                except Exception:  # Such as a lack of memory, or a file that cannot be read. Its job meets that too.
                    order.future.set_exception(BrokenExecutor())

    def _drop(self, number: int, future: Future[Any]) -> None:
        order = self._orders.pop(number, None)
        if order and order.worker is not None and future.cancelled():
            self._send(order.worker, {"id": number})


class Lane:
    """A runner's way into the pool: a `limner.parallel.Pool`. Calls for the `live` result go before all others.

    Answers arrive only between two steps. So a job that goes on after it has asked to wait, as one does inside `drain`,
    finds no room, and makes its calls itself.
    """

    def __init__(self, pool: WorkerPool, live: bool) -> None:
        self.pool, self.live, self.is_waiting = pool, live, False

    def room(self) -> int:
        return 0 if self.is_waiting else self.pool.room()

    def submit(self, call: Call[Any]) -> Future[Any]:
        self.pool.add(order := _Order(call, self))
        return order.future

    def wait(self, calls: Collection[Future[Any]]) -> None:
        self.is_waiting = True

    async def rest(self) -> None:
        """Send what has been submitted, and if the last step asked to wait, wait a moment for an answer."""
        waits, self.is_waiting = self.is_waiting, False
        self.pool.changed.clear()
        self.pool.hand_out()
        if waits and self.pool.has_orders(self):
            with suppress(TimeoutError):
                await asyncio.wait_for(self.pool.changed.wait(), _SECONDS_TO_WAIT)


class PoolWorker:
    """Makes the calls that it is sent, a step at a time, so that it can drop one or put it aside for a live one."""

    def __init__(self, reply: Callable[[Message], object]) -> None:
        self._reply, self._held = reply, set[bool]()
        self._jobs: dict[int, tuple[bool, Steps[bytes | None]]] = {}
        self._task: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return len(self._jobs)

    def receive(self, message: Message) -> None:
        if "call" in message:
            self._jobs[message["id"]] = message["live"], _attempt(message.pop("call"))
        else:
            self._jobs.pop(message["id"], None)
        self._resume()

    def hold(self, *, live: bool, others: bool) -> None:
        """Leave the core to the page, by putting `live` calls or the `others` aside until further notice."""
        self._held = {kind for kind, held in ((True, live), (False, others)) if held}
        self._resume()

    def _resume(self) -> None:
        if self._task is None or self._task.done():
            self._task = asyncio.ensure_future(self._work())

    async def _work(self) -> None:
        while due := [(not live, number) for number, (live, _) in self._jobs.items() if live not in self._held]:
            number, until = min(due)[1], time.perf_counter() + _SECONDS_BETWEEN_LETTERS
            try:
                while time.perf_counter() < until:
                    next(self._jobs[number][1])
            except StopIteration as finished:
                del self._jobs[number]
                self._reply({"id": number, "result": finished.value})
            await asyncio.sleep(0)


def _attempt(call: bytes) -> Steps[bytes | None]:
    try:
        return pickle.dumps((yield from steps_of(pickle.loads(call))))
    except (InputError, MemoryError):
        return None
    except Exception:
        logging.getLogger(__name__).exception("A call failed in the pool")
        return None
