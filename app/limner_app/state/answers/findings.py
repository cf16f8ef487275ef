"""The objects of the images that count, after the gates. The table, the plot and their exports all read them here."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import param

from limner.arrays import Array
from limner.measure import pool_objects, summarise_images
from limner.measure.summaries import OBJECTS, is_place, measurements, percent_name
from limner.objects.naming import CLASS
from limner.table import Table
from limner_app.state.editing.workbench import Workbench
from limner_app.state.project.gates import CLASSIFY, Gate, rules_of
from limner_app.state.study.outcomes import EXTENTS, ImageResult, Outcome, extents

_FIRST_PLOTTED = ("nucleus_to_cytoplasm", OBJECTS)  # Unless a gate says what is of interest.
_KEPT = 3  # Findings: the table's, the plot's and the histogram's.


class Findings:
    """The `results` of images under `gates`. Two are equal if they hold the very same measurements."""

    def __init__(self, results: Iterable[ImageResult] = (), gates: tuple[Gate, ...] = ()) -> None:
        self._every, self.gates = [replace(each, gates=gates) for each in results], gates
        self._identity = (
            gates,
            *(
                (e.id, e.name, e.condition, e.excluded, not e.outcome, id(e.measured), _count_figures(e))
                for e in self._every
            ),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Findings) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @cached_property
    def results(self) -> list[ImageResult]:
        """Those of the images that count."""
        return [each for each in self._every if not _reason(each)]

    @cached_property
    def left_out(self) -> Counter[str]:
        """How many others there are, by the reason."""
        return Counter(filter(None, map(_reason, self._every)))

    @cached_property
    def tables(self) -> dict[str, Table]:
        return {each.name: each.table for each in self.results if each.table is not None}

    @cached_property
    def conditions(self) -> dict[str, str]:
        return {each.name: each.condition for each in self.results}

    @cached_property
    def measurements(self) -> list[str]:
        kinds = {tuple(table.columns): table for table in self.tables.values()}
        return [*dict.fromkeys(name for table in kinds.values() for name in measurements(table))]

    @cached_property
    def extents(self) -> dict[str, Array]:
        return extents(self.results)

    def lacking(self, measurement: str) -> int:
        """How many of the images that count have no such column, through another unit or other channels."""
        return sum(measurement not in table.columns for table in self.tables.values())

    def id_of(self, name: str) -> str:
        return next(each.id for each in self.results if each.name == name)

    def name_of(self, image: str) -> str:
        return next((each.name for each in self.results if each.id == image), "")

    def objects(self, columns: Iterable[str] | None = None) -> Table:
        """Those of every image, with all their measurements or only some."""
        return pool_objects(self._narrowed(columns), conditions=self.conditions)

    def images(self, statistic: str, columns: Iterable[str] | None = None) -> Table:
        rules = rules_of(self.gates)
        tables = self._narrowed(None if columns is None else [*columns, *(rule.name for rule in rules if rule.name)])
        summary = summarise_images(tables, conditions=self.conditions, rules=rules, statistic=statistic)
        return Table({**summary.columns, **self.extents})

    @cached_property
    def plottable(self) -> dict[str, bool]:
        """What can be plotted, and whether each object has a value of it."""
        named = [gate.name for gate in self.gates if gate.use == CLASSIFY]
        classes = {name for table in self.tables.values() if CLASS in table.columns for name in table[CLASS].tolist()}
        counts = [
            *map(percent_name, named),
            *self.extents,
            OBJECTS,
            *(f"{OBJECTS}: {name}" for name in sorted(classes)),
        ]
        measured = (name for name in self.measurements if name not in named and not is_place(name))
        return dict.fromkeys(counts, False) | dict.fromkeys(measured, True)

    def chosen(self, plotted: str | None) -> str:
        """`plotted` if it can be, and otherwise the likeliest answer."""
        gated = (percent_name(g.name) if g.use == CLASSIFY else g.over and g.column for g in reversed(self.gates))
        return next(
            name for name in (plotted, *gated, *self.extents, *_FIRST_PLOTTED) if name and name in self.plottable
        )

    def plot(self, plotted: str, statistic: str) -> tuple[Table, str, Table | None]:
        """The arguments of `write_plot`."""
        if not self.plottable[plotted]:
            return self.images(statistic, []), plotted, None
        return self.images(statistic, [plotted]), f"{statistic} of {plotted}", self.objects([plotted])

    def _narrowed(self, columns: Iterable[str] | None) -> dict[str, Table]:
        if columns is None:
            return self.tables
        wanted = {CLASS, *columns}
        return {
            image: Table(
                {name: each for n, (name, each) in enumerate(table.columns.items()) if not n or name in wanted}
            )
            for image, table in self.tables.items()
        }


def _count_figures(result: ImageResult) -> int:
    """The open image has its table before its figures."""
    return len(result.outcome.figures) if result.outcome else 0


def _reason(result: ImageResult) -> str:
    """Why an image does not count, if it does not."""
    if result.excluded or result.state == "waiting":
        return "excluded" if result.excluded else "not yet computed"
    return "with no result" if result.table is None else ""


class Answers(param.Parameterized):
    """Watch `changed`, and then ask for the `findings`."""

    changed: Any = param.Event()
    plotted: Any = param.String(None, doc="What the plot shows; None is the likeliest answer.")
    statistic: Any = param.String("mean", doc="What stands for a measurement over the objects of an image.")

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        self._findings = lru_cache(_KEPT)(lambda findings: findings)  # An equal, older one has its tables at hand.
        bench.study.param.watch(self._announce, "results")
        bench.viewer.param.watch(self._announce, "report", onlychanged=False)
        self.param.watch(self._announce, ["plotted", "statistic"])

    @property
    def gates(self) -> tuple[Gate, ...]:
        return self.bench.session.document.step(self.bench.session.key).gates

    def measured(self) -> Table | None:
        """The open image's objects before any gate, once they are known."""
        viewer, document = self.bench.viewer, self.bench.session.document
        plan, here = viewer.plan, (document.image, document.workspace)
        if plan and plan.measured and (plan.document.image, plan.key) == here:
            return viewer.results.known.get(plan.measured)
        return None

    def _extents(self) -> dict[str, float]:
        """The open image's shares and volume, as far as they are known."""
        viewer = self.bench.viewer
        known = (viewer.results.known.get(node, {}) for node in viewer.plan.recipe.readings.figures)
        return {name: value for figures in known for name, value in figures.items() if name.startswith(EXTENTS)}

    def findings(self, *, everything: bool = True, gates: tuple[Gate, ...] | None = None) -> Findings:
        """Those of the project, or of the open image even if it is excluded, under the step's gates or other `gates`.

        What is on the screen counts at once.
        """
        project, known = self.bench.session.project, {each.id: each for each in self.bench.study.results}
        if (
            not known.get(project.current, ImageResult(project.entry)).outcome
            and (table := self.measured()) is not None
        ):
            known[project.current] = ImageResult(project.entry, outcome=Outcome(table=table, figures=self._extents()))
        entries = project.images if everything else [replace(project.entry, excluded=False)]
        outcomes = ((entry, known[entry.id].outcome if entry.id in known else None) for entry in entries)
        results = (ImageResult(entry, project.conditions[entry.id], outcome) for entry, outcome in outcomes)
        return self._findings(Findings(results, self.gates if gates is None else gates))

    async def open(self, image: str) -> bool:
        """Turn to the image of this id, wait for its result, and say whether it is still the one that is open."""
        bench = self.bench
        if image != bench.session.project.current:
            bench.open_entry(image)
            await asyncio.shield(bench.edits.finished())
        await asyncio.shield(bench.viewer.runner.finished())
        return image == bench.session.project.current

    def _announce(self, *_: object) -> None:
        self.param.trigger("changed")
