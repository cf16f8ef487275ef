"""The page's pool, with workers that run in this event loop and get their calls as pickles."""

import asyncio
from concurrent.futures import BrokenExecutor
from functools import partial

import numpy as np
import pytest

import limner
from limner.edges.denoising import tiling
from limner.parallel import spread
from limner.steps import Progress, drain
from limner_app.state.editing.sweeps import sweep
from limner_app.state.engine.jobs import Runner
from limner_app.state.engine.pool import PoolWorker

MADE = []


class Workers:
    """Joins `count` workers to the desk's pool. `kills(number)` says whether the call of that number is fatal."""

    def __init__(self, desk, count=2, kills=lambda number: False):
        self.pool, self.kills, self.calls, self.answers = desk.pool, kills, 0, []
        self.workers = {number: PoolWorker(self.reply) for number in range(count)}
        self.pool._send = self.send
        for number in self.workers:
            self.pool.joined(number)

    def send(self, number, message):
        self.calls += "call" in message
        if "call" in message and self.kills(self.calls):
            self.workers.pop(number, None)
            asyncio.get_running_loop().call_soon(self.pool.lost, number)
        elif number in self.workers:
            asyncio.get_running_loop().call_soon(self.workers[number].receive, message)

    def reply(self, message):
        self.answers.append(message["result"] is not None)
        asyncio.get_running_loop().call_soon(self.pool.answered, message)


def noted(name, steps=1):
    for _ in range(steps):
        yield Progress("Working", 0)
    MADE.append(name)
    return name


@pytest.mark.parametrize("deaths", [(), (2,), (2, 4), range(99)])
def test_tiles_give_the_same_bits_however_many_workers_die(desk, as_file, spots, monkeypatch, deaths):
    monkeypatch.setattr(tiling, "_SIDE", 30)
    workers = Workers(desk, kills=deaths.__contains__)
    desk.open(as_file("spots.png", spots()[0]), workspace="edges")
    np.testing.assert_array_equal(desk.output("denoised"), limner.denoise(spots()[0]))
    assert workers.calls and all(workers.answers)
    assert len(workers.answers) >= 6 or len(deaths) > 1


@pytest.mark.parametrize(
    ("key", "parameter"), [("seeds", "prior"), ("distance", "split"), ("edges", "high"), ("contour", "smoothness")]
)
def test_a_sweep_in_the_pool_equals_one_here(seeded, key, parameter):
    seeded.do(seeded.session.show, key)
    steps = partial(sweep, seeded.session.document, parameter, seeded.viewer.focus)
    here, there = drain(steps(seeded.bench.results())).table, []

    def sweeping():
        there.append((yield from steps(seeded.bench.results())).table)

    workers = Workers(seeded)
    seeded.do(seeded.bench.chores.add, "Sweeping", sweeping)
    assert there[0].to_csv() == here.to_csv() and here.columns
    assert workers.answers == [True] * 9


def test_an_error_in_a_worker_is_met_again_here(desk):
    workers = Workers(desk)
    failing = partial(spread, [partial(limner.random_walker, np.eye(3), np.zeros((3, 3)))], "Failing", print)
    desk.do(desk.bench.chores.add, "Failing", failing)
    assert workers.answers == [False] and "no seeds" in desk.told[-1]


def test_a_job_that_drains_its_calls_within_a_step_makes_them_itself(desk):
    workers, taken = Workers(desk), {}

    def job():
        drain(spread([partial(abs, -1), partial(abs, -2)], "Working", taken.__setitem__))
        yield Progress("Working", 1)

    desk.do(desk.bench.chores.add, "Working", job)
    assert taken == {0: 1, 1: 2} and not workers.calls


def test_live_calls_pass_others_that_are_held_and_a_cancelled_call_is_dropped(desk):
    worker = Workers(desk, 1).workers[0]
    MADE.clear()

    async def scenario():
        worker.hold(live=False, others=True)
        kept, dropped = (asyncio.ensure_future(desk.pool.run(partial(noted, name))) for name in ("kept", "dropped"))
        live = Runner(desk, lambda _: None, live=True)
        live.start(spread([partial(noted, "live")], "Working", lambda *_: None))
        await live.finished()
        dropped.cancel()
        while len(worker) > 1:
            await asyncio.sleep(0)
        worker.hold(live=False, others=False)
        return await kept

    assert desk.do(scenario) == "kept" and MADE == ["live", "kept"]


def test_with_no_worker_a_call_is_refused(desk):
    with pytest.raises(BrokenExecutor):
        desk.do(desk.pool.run, partial(abs, 1))


@pytest.mark.parametrize("deaths", [(), range(2, 99)])
def test_a_project_gives_the_same_files_from_the_pool_as_from_here(desk, as_file, spots, deaths):
    def exported(**options):
        desk.open(*(as_file(f"{n}.png", spots(n)[0]) for n in range(4)), workspace="distance")
        return desk.export_all(**options)

    here = exported(everything=True)
    workers = Workers(desk, kills=deaths.__contains__)
    assert [result.figures["Objects"] for result in desk.results().values()] == [2] * 4
    assert exported(everything=True) == here
    assert workers.calls and (deaths or workers.answers == [True] * 6)
