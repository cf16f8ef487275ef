"""Many runs at once: a sweep of one parameter, and the papers' experiments."""

import re
from typing import Any

import panel as pn

from limner.steps import Steps
from limner.table import Table
from limner_app.bridge import Shell
from limner_app.state.display.charts import chart_of
from limner_app.state.display.pictures import number
from limner_app.state.editing.sweeps import Sweep, sweep, sweepable
from limner_app.state.editing.workbench import Workbench
from limner_app.state.output.exports import csv_file, file_name
from limner_app.state.workspaces import WORKSPACES
from limner_app.views.messages import Message, listen
from limner_app.views.parts.charts import Charts
from limner_app.views.parts.markup import button, pane, show, tag
from limner_app.views.parts.widgets import WIDE, Bound, helped


class SweepPanel:
    def __init__(self, shell: Shell, bench: Workbench) -> None:
        self._bench, self._charts, self._rows = bench, Charts(190), pane()
        self._start = pane()
        self._selects: tuple[Bound, ...] = ()
        self._sweep: Sweep | None = None
        self.layout = pn.Column(css_classes=["controls"], **WIDE)
        listen(shell, {"sweep": lambda _: self.run(), "save-sweep": lambda _: self.save()})

    def fold(self, folded: bool) -> None:
        if not (folded or self._selects):
            helps = {"Parameter": "It is taken through its whole range.", "Score": "Any figure of the result."}
            selects = [pn.widgets.Select(label=label, **WIDE, **helped(text)) for label, text in helps.items()]
            self._selects = tuple(Bound(select, self._update) for select in selects)
            show(self._start, button("Run the sweep", "sweep"))
            self.layout.objects = [*selects, self._start, self._charts.layout, self._rows]
            self._bench.viewer.param.watch(self._update, "report")
            self._update()

    def run(self) -> None:
        bench, parameter = self._bench, self._selects[0].widget.value
        snapshot, focus, results = bench.snapshot(), bench.viewer.focus, bench.results()

        def steps() -> Steps[None]:
            self._sweep = yield from sweep((yield from snapshot.document()), parameter, focus, results)
            self._update()

        bench.chores.add("Sweeping", steps)

    def save(self) -> None:
        if done := self._sweep:
            self._bench.host.save(csv_file(file_name(done.plan, f"sweep-{done.parameter}.csv"), done.listed()))

    def _update(self, *_: object) -> None:
        viewer, done = self._bench.viewer, self._sweep
        if viewer.plan is None:
            return
        offers = (
            sweepable(viewer.plan),
            {name: name for name, value in viewer.report.figures.items() if not isinstance(value, str)},
        )
        for select, options in zip(self._selects, offers, strict=True):
            if options:
                value = select.widget.value
                select.update(
                    options=options, value=value if value in options.values() else next(iter(options.values()))
                )
        parameter, score = (select.widget.value for select in self._selects)
        if done and done.parameter == parameter and done.describes(viewer.plan) and score in done.table.columns:
            current = getattr(viewer.plan.workspace, parameter)
            self._charts.show([done.chart(score, viewer.report.chosen.get(parameter) if current is None else current)])
            saving = button("Save the sweep as CSV", "save-sweep", title="Every figure, at each value.")
            show(self._rows, _grid(done.listed(score)), tag("div", saving, class_="buttons"))
        else:
            self._charts.show([])
            show(self._rows)


class ExperimentPanel:
    def __init__(self, shell: Shell, bench: Workbench) -> None:
        self._shell, self._bench = shell, bench
        self._head, self._charts, self._rows = pane(), Charts(320), pane()
        self._table, self._name = Table({}), ""
        self.layout = pn.Column(self._head, self._charts.layout, self._rows, **WIDE)
        listen(shell, {"experiment": self._run, "save-experiment": lambda _: self.save()})

    def _run(self, message: Message) -> None:
        key, index = message["value"].split(":")
        experiment = WORKSPACES[key].experiments[int(index)]

        def steps() -> Steps[None]:
            self._table = table = yield from experiment.run()
            self._name = "-".join([key, *re.findall(r"\w+", experiment.title.lower())])
            self._shell.send("experiment", {})
            show(self._head, tag("h2", experiment.title), tag("p", experiment.about, class_="hint"))
            axes = experiment.x, experiment.y, experiment.by, experiment.x_label, experiment.y_label
            self._charts.show([chart_of(table, "", *axes)])
            show(self._rows, _grid(table))

        self._bench.chores.add(experiment.title, steps)

    def save(self) -> None:
        self._bench.host.save(csv_file(f"{self._name}.csv", self._table))


def _grid(table: Table) -> Any:
    head = tag("tr", *(tag("th", name.replace("_", " "), scope="col") for name in table.columns))
    rows = (tag("tr", *(tag("td", number(cell)) for cell in row.values())) for row in table.rows())
    body = tag("table", tag("thead", head), tag("tbody", *rows))
    return tag("div", body, class_="scroller", tabindex=0, role="region", aria_label="Results")
