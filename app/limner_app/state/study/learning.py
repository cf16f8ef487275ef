"""Learns what the strokes on each image teach the others, and each such model only once."""

from collections.abc import Callable, Iterable

from limner.steps import Steps
from limner_app.state.engine.graph import Results
from limner_app.state.engine.jobs import counted
from limner_app.state.pipeline.lending import Models, borrows
from limner_app.state.project.document import Model
from limner_app.state.project.project import Entry
from limner_app.state.study.jobs import Job, learn
from limner_app.state.study.keys import Keys


class Learner:
    """`results_for` gives the results that are known of an image already."""

    def __init__(self, results_for: Callable[[Entry], Results] = lambda _: Results()) -> None:
        self._results_for = results_for
        self._learned: dict[tuple[str, str], tuple[str, Model | None]] = {}

    def steps(self, keys: Keys, entries: Iterable[Entry]) -> Steps[Models]:
        """The models that any of `entries` draw on. A step learns after those that feed it."""
        project, entries, models = keys.project, list(entries), dict[tuple[str, str], Model]()
        for key in reversed(keys.steps):
            if not any(borrows(project, entry, key) for entry in entries):
                continue
            teachers = project.marked[key]
            for index, entry in enumerate(teachers):
                name, model = self._learned.get((key, entry.id), ("", None))
                if name != (wanted := keys.model(key, entry)):
                    earlier = {place: each for place, each in models.items() if place[0] != key}
                    document, like = Job.of(project, entry, earlier).document, models.get((key, teachers[0].id))
                    learning = learn(document, key, like, self._results_for(entry))
                    model = yield from counted(learning, "Learning from the strokes", index, len(teachers))
                    self._learned[key, entry.id] = wanted, model
                if model:
                    models[key, entry.id] = model
        return models
