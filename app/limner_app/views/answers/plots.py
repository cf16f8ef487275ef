"""The summary by condition: its plot, in which a click finds an object or an image, and its figures."""

from typing import Any

import panel as pn
from markupsafe import Markup

from limner.io.writers.plot import CAPTION, plot_marks
from limner.measure.summaries import CONDITION, STATISTICS, summarise_conditions
from limner.table import Table
from limner_app.bridge import Shell
from limner_app.state.answers.findings import Answers, Findings
from limner_app.state.display.pictures import number
from limner_app.state.editing.viewing.display import Display
from limner_app.views.answers.panels import DockPanel, counted, left_out
from limner_app.views.messages import Message, listen
from limner_app.views.parts.markup import pane, show, tag
from limner_app.views.parts.widgets import WIDE, Bound
from limner_app.views.project.menus import SUMMARIES, answer_row


class SummaryPlot(DockPanel):
    def __init__(self, shell: Shell, answers: Answers, display: Display) -> None:
        super().__init__(shell, answers, display)
        self._findings = Findings()
        self._drawn: object = None
        listen(shell, {"find": self._clicked})

    def _clicked(self, message: Message) -> None:
        image = [*self._findings.tables][int(message["image"])]
        self._find(self._findings.id_of(image), int(message.get("object", 0)))

    def _build(self) -> list[Any]:
        def select(label: str, name: str) -> Bound:
            return Bound(
                pn.widgets.Select(label=label, **WIDE), lambda value: self._answers.param.update(**{name: value})
            )

        self._plotted, self._statistic = select("Plot", "plotted"), select("Per image", "statistic")
        self._saving, self._figures, self._plot = pane(), pane(), pane()
        self._plot.param.update(sizing_mode="stretch_both", css_classes=["text", "filling"])
        side = {"margin": 0, "sizing_mode": "stretch_both", "css_classes": ["beside"]}
        controls = pn.Column(self._plotted.widget, self._statistic.widget, self._saving, **side)
        parts = controls, self._plot, pn.Column(self._figures, **side)
        return [pn.Row(*parts, margin=0, sizing_mode="stretch_both", css_classes=["summary"])]

    def _draw(self) -> None:
        answers, findings = self._answers, self._answers.findings()
        offered, plotted = findings.plottable, findings.chosen(answers.plotted)
        self._plotted.update(options={name.replace("_", " "): name for name in offered}, value=plotted)
        self._statistic.update(options=[*STATISTICS], value=answers.statistic, visible=offered[plotted])
        rows = answer_row("Picture", {"plot.png": "PNG", "plot.svg": "SVG"}), answer_row("CSV", SUMMARIES)
        show(self._saving, *(rows if findings.tables else ()))
        if self._drawn == (wanted := (findings, plotted, answers.statistic)):
            return
        self._drawn, self._findings = wanted, findings
        if not findings.tables:
            show(self._figures)
            show(self._plot, tag("p", "The plot appears once there are objects.", left_out(findings), class_="hint"))
            return
        images, column, objects = findings.plot(plotted, answers.statistic)
        marks = Markup(plot_marks(images, column, objects))
        drawn = tag("svg", marks, role="img", aria_label=f"{column} by condition")
        show(self._plot, tag("div", tag("span", column.replace("_", " "), class_="axis"), drawn, class_="plot"))
        summary = summarise_conditions(Table({name: images[name] for name in (CONDITION, column)}))
        lacking = _lacking(findings, plotted) if offered[plotted] else ""
        show(self._figures, _figures(summary), tag("p", lacking, CAPTION, left_out(findings), class_="hint"))


def _lacking(findings: Findings, measurement: str) -> str:
    if not (count := findings.lacking(measurement)):
        return ""
    return f"This leaves out {counted(count, 'image')} with another unit, no pixel size or other channels. "


def _figures(summary: Table) -> Markup:
    titles = ("Condition", "Images", "Mean", "95% interval")
    rows = []
    for row in summary.rows():
        interval = f"{number(row['ci_low'])} to {number(row['ci_high'])}" if row["images"] > 1 else "–"
        name = row[CONDITION] or ("all images" if len(summary) == 1 else "no condition")
        rows.append(tag("tr", *(tag("td", cell) for cell in (name, row["images"], number(row["mean"]), interval))))
    head = tag("thead", tag("tr", *(tag("th", title, scope="col") for title in titles)))
    return tag("table", head, tag("tbody", *rows), class_="conditions")
