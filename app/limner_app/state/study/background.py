"""Keeps a result for every image of the project, computing whenever the user is not waiting for anything."""

import asyncio
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, TypeVar

import param

from limner.arrays import Array, InputError
from limner.steps import Progress, Steps
from limner_app.state.engine.graph import Results
from limner_app.state.engine.host import Host
from limner_app.state.engine.jobs import explain
from limner_app.state.pipeline.lending import Models
from limner_app.state.pipeline.opening import decoders
from limner_app.state.project.files import File
from limner_app.state.project.project import Entry, Project
from limner_app.state.study.jobs import Job
from limner_app.state.study.keys import Keys
from limner_app.state.study.learning import Learner
from limner_app.state.study.outcomes import ImageResult, Outcome
from limner_app.state.study.outliers import outliers

SECONDS_OF_CALM = 0.4  # After an edit another is likely, and would make the work useless.
_SECONDS_BETWEEN_LOOKS = 0.03
_SECONDS_BETWEEN_PAUSES = 0.01
_SPARE_BYTES = 2**26  # Of results for other settings, which undo or a change of workspace may call for again.
T = TypeVar("T")


class Study(param.Parameterized):
    """Watch `results`: an `ImageResult` for each image, in the order of the list.

    Images that are not open are computed in the host's pool, or here if it has no workers.

    Parameters
    ----------
    updating : whether the open image's result is being computed. The list of results keeps in step with that
    busy : whether the user is waiting for that or for a task, which then goes first
    live : the results that are known of the open image
    teach : hears what the strokes on the images teach
    """

    results: Any = param.Parameter(())
    wanted: Any = param.Boolean(False, doc="Whether to keep a result even if the project has only one image.")

    def __init__(
        self,
        host: Host,
        updating: Callable[[], bool],
        busy: Callable[[], bool],
        live: Callable[[], Results],
        teach: Callable[[Models], object],
    ) -> None:
        super().__init__()
        self._host, self._updating, self._busy, self._live, self._teach = host, updating, busy, live, teach
        self._project: Project | None = None
        self._keys: Keys | None = None
        self._outcomes: dict[str, Outcome] = {}
        self._stored: dict[str, File] = {}
        self._in_storage: dict[str, str] = {}  # The key of the result that the browser has of each image.
        self.running: dict[str, asyncio.Task[None]] = {}  # By key.
        self._task: asyncio.Task[None] | None = None
        self.learner, self._models = Learner(self.results_for), dict[Any, Any]()
        self._calm, self._here = 0.0, asyncio.Lock()
        self.param.watch(lambda _: self.follow(self._project) if self._project else None, "wanted")

    def follow(self, project: Project) -> None:
        """Work towards the results of `project` from now on."""
        relisted = self._project is None or _listed(project) != _listed(self._project)
        self._project, self._calm = project, self._calm if relisted else time.monotonic() + SECONDS_OF_CALM
        if self._task:
            self._task.cancel()
        self._task = asyncio.ensure_future(self._work(relisted))

    def recall(self, stored: Mapping[str, File]) -> None:
        """Take up the results that the browser kept, by their keys."""
        self._stored = dict(stored)

    def objects_of_open_image(self) -> Array | None:
        """Its objects, if they have been computed for the project as it is."""
        if self._project is None or len(self._project.images) == 1:
            return None
        image = self._current_keys().project.current
        outcome = self._outcomes.get(self._names[image])
        return next((each.labels() for each in self.results if each.id == image and each.outcome is outcome), None)

    async def finished(self) -> None:
        """Wait until every image has its result."""
        while self._task and not self._task.done():
            await asyncio.wait([self._task])

    # For tasks

    def keys_of(self, project: Project) -> Keys:
        return self._current_keys() if project is self._project else Keys(project, self._keys)

    def outcome(self, key: str) -> Outcome | None:
        if file := self._stored.pop(key, None):
            with suppress(InputError):
                self._outcomes[key] = Outcome.from_bytes(file.data)
        return self._outcomes.get(key)

    def keep(self, entry: Entry, key: str, outcome: Outcome) -> None:
        self._outcomes[key] = outcome
        if self._names.get(entry.id) == key:
            self._store(entry.id, key)
            self._publish()

    def results_for(self, entry: Entry) -> Results:
        """What is known of an image already."""
        return self._live() if self._project and entry.id == self._project.current else Results()

    def teaching(self) -> Steps[Models]:
        """Learn what the strokes on the images teach by now, and pass that on to the screen."""
        keys = self._current_keys()
        models = yield from self.learner.steps(keys, keys.project.images)
        if models != self._models:
            self._models = dict(models)
            self._teach(models)
        return models

    # In the background

    async def in_background(self, steps: Steps[T], packages: Iterable[str] = (), *, first: bool = False) -> T:
        """Run `steps` here, but only while the user is waiting for nothing else. Short work may go `first`."""
        await self._host.require(*packages)
        with closing(steps):
            while True:
                await self._turn()
                due = time.perf_counter() + _SECONDS_BETWEEN_PAUSES * (10 if first else 1)
                try:
                    while time.perf_counter() < due:
                        next(steps)
                except StopIteration as finished:
                    return finished.value

    async def _turn(self, after: float = 0) -> None:
        await self._host.pause()
        while self._busy() or time.monotonic() < after:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def _work(self, relisted: bool) -> None:
        await self._host.pause()
        while self._updating() and not relisted:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        assert self._project
        self._in_storage = {image: key for image, key in self._in_storage.items() if image in self._project.by_id}
        if len(self._project.images) == 1 and not self.wanted:
            self._keys = None
            self._drop_stale()
            return self._publish()
        keys = self._current_keys()
        project, names = keys.project, self._names
        self._drop_stale()
        self._publish()
        if self._stored.keys() & names.values():
            await self.in_background(self._restoring())
        await self._turn(self._calm)
        await self.in_background(self._storing())
        models = await self.in_background(self.teaching(), self._teachers_packages())
        first = [entry.id for entry in project.images].index(project.current)
        for entry in sorted((*project.images[first:], *project.images[:first]), key=lambda entry: entry.excluded):
            while (key := names[entry.id]) not in self._outcomes and key not in self.running:
                if len(self.running) >= max(self._host.pool.room(), 1):
                    await asyncio.wait(self.running.values(), return_when=asyncio.FIRST_COMPLETED)
                else:
                    job = Job.of(project, entry, models).ungated()
                    self.running[key] = asyncio.ensure_future(self._compute(entry, key, job))
        while self.running:
            await asyncio.wait(self.running.values())
        return None

    async def _compute(self, entry: Entry, key: str, job: Job) -> None:
        try:
            await self._turn()
            if self._project and entry.id == self._project.current:  # Most of it has been computed for the screen.
                outcome = await self.in_background(job.steps(self._live()), job.packages)
            else:
                outcome = await self.execute(job)
        except Exception as error:
            outcome = Outcome(error=explain(error))
        del self.running[key]
        self.keep(entry, key, outcome)

    async def execute(self, job: Job) -> Outcome:
        """The outcome of an image that is not open."""
        await self._host.require(*job.packages)
        with suppress(BrokenExecutor):
            return await self._host.pool.run(job.steps)
        async with self._here:  # One at a time, to bound the memory.
            return await self.in_background(job.steps())

    def _restoring(self) -> Steps[None]:
        for image, key in self._names.items():
            if key in self._stored and self.outcome(key):
                self._in_storage[image] = key
            yield Progress("Reading results", 0)
        self._publish()

    def _storing(self) -> Steps[None]:
        """Undo brings back results that the browser has replaced or removed since."""
        for image, key in self._names.items():
            if self._store(image, key):
                yield Progress("Keeping results", 0)

    def _store(self, image: str, key: str) -> bool:
        outcome = self._outcomes.get(key)
        if outcome is None or outcome.error or self._in_storage.get(image) == key:
            return False
        self._in_storage[image] = key
        self._host.keep(image, key, outcome.to_bytes())
        return True

    def _teachers_packages(self) -> set[str]:
        assert self._project
        return decoders(file for each in self._project.marked.values() for entry in each for file in entry.own.files())

    @property
    def _names(self) -> Mapping[str, str]:
        return self._keys.names if self._keys else {}

    def _current_keys(self) -> Keys:
        assert self._project
        if self._keys is None or self._keys.project is not self._project:
            self._keys = Keys(self._project, self._keys)
        return self._keys

    def _drop_stale(self) -> None:
        """Stop the jobs that nobody wants any more, and forget the oldest results that no image has."""
        wanted, spare = set(self._names.values()), 0
        for key in self.running.keys() - wanted:
            self.running.pop(key).cancel()
        for key in [key for key in reversed(self._outcomes) if key not in wanted]:
            spare += self._outcomes[key].size
            if spare > _SPARE_BYTES:
                del self._outcomes[key]

    def _publish(self) -> None:
        project = self._keys.project if self._keys else self._project
        assert project
        outcomes = (self._outcomes.get(self._names.get(entry.id, "")) for entry in project.images)
        results = [ImageResult.of(project, *pair) for pair in zip(project.images, outcomes, strict=True)]
        odd = outliers(results)
        self.results = tuple(replace(each, outlier=odd[each.id]) if each.id in odd else each for each in results)


def _listed(project: Project) -> list[tuple[object, ...]]:
    """What the list shows of a project at once, without waiting for the live result."""
    return [(e.id, e.condition, e.reviewed, e.excluded, e.id == project.current) for e in project.images]
