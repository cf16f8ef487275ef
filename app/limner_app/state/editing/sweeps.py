"""One parameter taken through its range, with every figure at each value."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from limner.arrays import InputError
from limner.parallel import spread
from limner.steps import Steps, part
from limner.table import Table
from limner_app.state.display.charts import Chart, Curve
from limner_app.state.engine.graph import Node, Results, ancestry
from limner_app.state.engine.scene import Focus
from limner_app.state.pipeline.memory import require_room
from limner_app.state.pipeline.planning import Plan, plan
from limner_app.state.project.document import Document

_VALUES = 9
_STAGE = "Sweeping"


@dataclass(frozen=True)
class Sweep:
    """`table` has a row of figures for each of `values`. A choice has `names` for them."""

    plan: Plan
    parameter: str
    label: str
    values: list[Any]
    names: tuple[str, ...]
    log: bool
    table: Table

    def describes(self, other: Plan) -> bool:
        """Whether `other` is on the same slice as the swept plan, and differs from it in that parameter at most."""
        key, both = self.plan.key, (self.plan, other)
        mine, theirs = (each.document.with_entries(key, "parameters", {self.parameter: None}) for each in both)
        return mine == theirs and self.plan.scene.grid == other.scene.grid.unreduced()

    def chart(self, figure: str, current: Any) -> Chart:
        """`figure` against the parameter, with a marker at its `current` value."""
        scores, places = self.table[figure], range(len(self.values))
        if self.names:
            marker = self.values.index(current) if current in self.values else None
            return Chart("", self.label, figure, (Curve(figure, places, scores, "bars"),), marker, self.names)
        x, names = self.values, tuple[str, ...]()
        if self.log:  # Its values stand at even ratios, so they can name evenly spaced places.
            x, names = [*places], tuple(f"{value:g}" for value in self.values)
            current = float(np.interp(np.log(current), np.log(self.values), places)) if current else None
        return Chart("", self.label, figure, (Curve(figure, x, scores),), current, names)

    def listed(self, *figures: str) -> Table:
        """The parameter's values, beside those `figures`, or else all."""
        columns = {name: self.table[name] for name in figures or self.table.columns}
        return Table({self.label: np.array(self.names or self.values), **columns})


def sweepable(planned: Plan) -> dict[str, str]:
    """The names of the parameters that can be swept now, by their labels."""
    workspace = planned.workspace
    return {
        workspace.declared()[name].label: name
        for name, control in workspace.controls().items()
        if control.kind != "field" and workspace.applies(name, planned.scene)
    }


def sweep(document: Document, parameter: str, focus: Focus, results: Results) -> Steps[Sweep]:
    focus = replace(focus, full=True)
    current = plan(document, results.value, focus)
    values, names = sweep_values(current, parameter)
    trials = [
        plan(document.with_entries(document.workspace, "parameters", {parameter: value}), results.value, focus)
        for value in values
    ]
    for trial in trials:
        require_room(trial)
    wanted = [trial.recipe.readings.figures for trial in trials]
    needs = [set(ancestry(nodes)) for nodes in wanted if nodes]
    for node in ancestry(next(filter(None, wanted), ())):  # What the parameter does not change is computed once.
        if node.name and all(node in each for each in needs):
            yield from part(results.steps(node), 0, 0, stage=_STAGE)
    rows: list[dict[str, float]] = [{}] * len(values)
    yield from spread([partial(_row, nodes, results.basis(nodes)) for nodes in wanted], _STAGE, rows.__setitem__)
    label, control = current.workspace.declared()[parameter].label, current.workspace.controls()[parameter]
    label = f"{label}, {control.unit}" if control.unit else label
    return Sweep(current, parameter, label, values, names, control.log, Table.from_rows(rows))


def _row(figures: tuple[Node, ...], known: dict[Node, Any]) -> Steps[dict[str, float]]:
    results, row = Results(known), dict[str, float]()
    try:
        for node in figures:
            row |= yield from results.steps(node)
    except InputError:
        return {}  # A value that this image does not allow leaves a gap.
    return row


def sweep_values(planned: Plan, name: str) -> tuple[list[Any], tuple[str, ...]]:
    declared, control = planned.workspace.declared()[name], planned.workspace.controls()[name]
    offer = control.offer and control.offer(planned.scene)
    if control.kind != "slider":
        options = {"Off": False, "On": True} if control.kind == "switch" else offer or declared.names
        return list(options.values()), tuple(options)
    low, high = offer or declared.bounds
    values = (np.geomspace(low, high, _VALUES) if control.log else np.linspace(low, high, _VALUES)).tolist()
    whole = isinstance(declared.step, int)
    return sorted({round(value) if whole else float(f"{value:.3g}") for value in values}), ()
