"""Calls give the same results wherever they run, and in whatever order they finish."""

import pickle
import sys
from concurrent.futures import BrokenExecutor, Future
from contextvars import copy_context
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

import limner
from limner import parallel
from limner.distance.coverage.images import learned
from limner.edges import canny
from limner.edges.denoising import tiling
from limner.features import bank
from limner.networks import unet
from limner.parallel import ATTENTION, POOL, spread, steps_of
from limner.steps import drain

native = pytest.mark.skipif(sys.platform == "emscripten", reason="A browser has no processes.")
RNG = np.random.default_rng(0)
DISCS = 100.0 * (np.hypot(*(np.indices((90, 100)) % 30 - 15)) < 9)
NOISY = DISCS + RNG.normal(0, 12, DISCS.shape)


class Backwards:
    """A pool that finishes the newest call first, through pickles, and loses every `losing`-th one."""

    def __init__(self, losing=99):
        self.calls, self.count, self.losing = {}, 0, losing

    def room(self):
        return 3

    def submit(self, call):
        self.calls[future := Future()] = pickle.dumps(call)
        return future

    def wait(self, _):
        (future, call), self.count = self.calls.popitem(), self.count + 1
        if self.count % self.losing:
            future.set_result(pickle.loads(pickle.dumps(drain(steps_of(pickle.loads(call))))))
        else:
            future.set_exception(BrokenExecutor())


def within(variable, value, function):
    context = copy_context()
    context.run(variable.set, value)
    return context.run(function)


@pytest.fixture
def small_tiles(monkeypatch):
    monkeypatch.setattr(tiling, "_SIDE", 50)
    monkeypatch.setattr(unet, "_TILE", 64)
    monkeypatch.setattr(canny, "_WORTH_SPREADING", 0)
    monkeypatch.setattr(bank, "_WORTH_SPREADING", 0)


WORK = {
    "denoise": lambda: limner.denoise(NOISY),
    "volume": lambda: limner.denoise(NOISY.reshape(9, 20, 50), published=True, step=4),
    "edges": lambda: limner.edges.find_edges(np.tile(NOISY, (7, 3))).points,
    "network": lambda: limner.distance.learned_coverage(NOISY, diameter=18).inside,
    "features": lambda: limner.features.filter_bank([NOISY, DISCS], channel_axis=0).at(np.arange(0, 9000, 7)),
}


@pytest.mark.parametrize("name", WORK)
def test_a_pool_that_reorders_and_loses_calls_changes_no_bit(name, small_tiles):
    pool = Backwards(losing=2)
    np.testing.assert_array_equal(within(POOL, pool, WORK[name]), WORK[name]())
    assert pool.count > 1


@pytest.mark.parametrize(
    ("options", "difference"), [({}, 0.6), ({"published": True, "step": 3}, 1e-3), ({"method": "nlm"}, 1e-3)]
)
def test_tiles_leave_no_seams(options, difference, monkeypatch):
    whole = limner.denoise(NOISY, **options)
    monkeypatch.setattr(tiling, "_SIDE", 50)
    assert abs(limner.denoise(NOISY, **options) - whole).max() < difference


def test_the_tile_that_is_looked_at_is_shown_first(small_tiles):
    def first():
        return next(now for now in limner.edges.remove_noise.steps(NOISY) if now.preview).preview()

    changed = within(ATTENTION, (0.9, 0.1), first) != NOISY
    assert changed[45:, :50].all() and changed.sum() == 45 * 50


def test_closing_a_job_cancels_its_calls_and_a_pool_that_goes_away_gives_them_back():
    pool, taken = Backwards(), {}
    calls = [partial(abs, -n) for n in range(5)]
    closed, orphaned = (spread(calls, "Working", taken.__setitem__) for _ in range(2))
    within(POOL, pool, partial(next, closed))
    closed.close()
    assert pool.calls and all(future.cancelled() for future in pool.calls)
    within(POOL, pool, partial(next, orphaned))
    drain(orphaned)
    assert taken == {n: n for n in range(5)}


@native
def test_windows_gets_no_more_processes_than_it_can_wait_for(monkeypatch):
    monkeypatch.setattr(parallel, "os", SimpleNamespace(name="nt"))
    with parallel.process_pool(64) as pool:
        assert pool._max_workers == 61


@native
def test_processes_give_the_same_bits_pass_errors_on_and_may_die(small_tiles):
    alone = WORK["denoise"]()
    with limner.use_cores(2):
        np.testing.assert_array_equal(WORK["denoise"](), alone)
        with pytest.raises(limner.InputError, match="no seeds"):
            drain(spread([partial(limner.random_walker, DISCS, 0 * DISCS)], "Failing", print))
        fatal = "__import__('multiprocessing').parent_process() and __import__('os')._exit(1)"
        drain(spread([partial(eval, fatal)], "Dying", (taken := {}).__setitem__))
        assert taken == {0: None}
        np.testing.assert_array_equal(WORK["denoise"](), alone)


def test_counting_shows_a_glimpse_of_what_is_looked_at_and_then_keeps_each_tile(monkeypatch, small_tiles):
    monkeypatch.setattr(learned, "SAMPLE", 32)

    def shown():
        steps = learned.learned_coverage.steps(NOISY, diameter=18)
        return [now.preview().inside > 0.5 for now in steps if now.preview]

    glimpse, *tiles = within(ATTENTION, (1, 0), shown)
    assert glimpse[-32:, :32].sum() == glimpse.sum() > 150
    assert tiles[0][48:, :64].sum() == tiles[0].sum() > glimpse.sum()
    assert len(tiles) == 4 and (tiles[-1] == (DISCS > 0)).mean() > 0.95
