"""The app's state, driven without a page."""

import asyncio
import inspect
import io
import zipfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
import pytest

from limner.io import write_picture
from limner.strokes import Stroke
from limner_app.state.editing.workbench import Workbench
from limner_app.state.engine.pool import WorkerPool
from limner_app.state.project.document import File

STATIC = Path(__file__).parents[2] / "static"


class Desk:
    """A workbench, and the host that it saves to and speaks to."""

    def __init__(self, runner):
        self._runner, self.saved, self.told = runner, {}, []
        self.kept = {}
        self.pool = WorkerPool()
        self.bench = Workbench(self)
        self.session, self.viewer = self.bench.session, self.bench.viewer
        self.do(self.bench.samples.load)

    async def fetch(self, path):
        return (STATIC / path).read_bytes()

    async def require(self, *packages):
        pass

    async def pause(self):
        await asyncio.sleep(0)

    def together(self):
        return nullcontext()

    def save(self, file):
        self.saved[file.name] = file.data

    def tell(self, text, *, error=False):
        self.told.append(text)

    def ask(self, question, answers):
        self.told.append(question)
        self.answers = answers

    def keep(self, image, key, data):
        self.kept[image] = key, data

    @contextmanager
    def saving(self, name):
        yield (stream := io.BytesIO())
        self.saved[name] = stream.getvalue()

    def do(self, action, *arguments, **options):
        """Call `action` as a handler of the page would, and wait for all that it starts."""

        async def settled():
            outcome = action(*arguments, **options)
            outcome = await outcome if inspect.isawaitable(outcome) else outcome
            await self.bench.tasks_finished()
            await self.viewer.runner.finished()
            return outcome

        return self._runner.run(settled())

    def sample(self, key):
        self.do(self.bench.open_sample, key)

    def open(self, *files, workspace=None):
        """Begin a new project."""
        self.do(self.bench.open, files, new=True)
        if workspace:
            self.do(self.session.show, workspace)

    def add(self, *files):
        self.do(self.bench.open, files)

    def results(self):
        """Each image's result by its name, once the background has finished."""
        self.do(self.bench.study.finished)
        return {result.name: result for result in self.bench.study.results}

    def export_all(self, **options):
        self.do(self.bench.export_all, **options)
        with zipfile.ZipFile(io.BytesIO(self.saved.pop("limner-results.zip"))) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def set(self, key=None, **values):
        self.do(self.session.set, key or self.session.key, **values)

    def output(self, name=None):
        assert self.viewer.status.state == "done", self.viewer.status.text
        outputs = self.viewer.plan.recipe.products.outputs
        return self.viewer.results.value(outputs[name or next(iter(outputs))].node)

    def export(self, key):
        self.saved.clear()
        self.do(self.bench.export, key)
        return next(iter(self.saved.values()))


@pytest.fixture
def desk(monkeypatch):
    monkeypatch.setattr("limner_app.state.study.background.SECONDS_OF_CALM", 0)
    with asyncio.Runner() as runner:
        yield Desk(runner)


@pytest.fixture
def as_file():
    """``as_file(name, array)``: a PNG of bytes, or else a .npy file."""

    def make(name, array):
        if name.endswith(".png"):
            return File(name, write_picture(array.astype(np.uint8)))
        stream = io.BytesIO()
        np.save(stream, array)
        return File(name, stream.getvalue())

    return make


@pytest.fixture
def spots():
    """``spots(seed)``: a noisy 60 × 90 image of two bright discs, at (20, 25) and (38, 64), and their mask."""

    def make(seed=0):
        rows, cols = np.indices((60, 90))
        mask = (np.hypot(rows - 20, cols - 25) < 11) | (np.hypot(rows - 38, cols - 64) < 14)
        noise = np.random.default_rng(seed).normal(0, 10, mask.shape)
        return (60 + 120 * mask + noise).clip(0, 255).astype(np.uint8), mask

    return make


@pytest.fixture
def seeded(desk, as_file, spots):
    """The desk, with `spots` open, a stroke in the first disc and one on the background."""
    desk.open(as_file("spots.png", spots()[0]))
    desk.do(desk.session.draw, Stroke(1, 3, [(18, 22), (22, 28)]))
    desk.do(desk.session.draw, Stroke(2, 3, [(54, 4), (50, 42), (4, 46), (4, 85)]))
    return desk
