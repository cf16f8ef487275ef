"""The right side: figures, notices, charts, and where to take the result next."""

from collections.abc import Iterator

from markupsafe import Markup

from limner_app.state.display.pictures import figure
from limner_app.state.editing.corrections import describe
from limner_app.state.editing.viewer import OTHER, Report, Viewer
from limner_app.state.editing.workbench import Workbench
from limner_app.state.pipeline.planning import Plan
from limner_app.state.workspaces import step_keys, step_title, workspace_of
from limner_app.views.charts import Charts
from limner_app.views.markup import button, chip, cross, pane, picker, show, tag
from limner_app.views.sidebar import other_variant

_REFERENCES = {"truth": "ground truth", "clean": "clean image"}


class ResultPanel:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self.figures, self.corrections, self.next, self._charts = pane(), pane(), pane(), Charts()
        self.charts = self._charts.layout
        bench.viewer.param.watch(self._update, ["report", "pinned"])
        bench.viewer.param.watch(self._update_charts, "charts")
        bench.param.watch(self._update_charts, "watched")

    def _update_charts(self, *_: object) -> None:
        self._charts.show([self._bench.watched] if self._bench.watched else self._bench.viewer.charts)

    def _update(self, *_: object) -> None:
        viewer = self._bench.viewer
        if viewer.plan is None:
            return
        report: Report = viewer.report
        notices = (tag("p", text, class_="notice") for text in dict.fromkeys(report.notices))
        show(self.figures, figure_list(viewer), *notices, *_references(viewer.plan))
        show(self.corrections, *_corrections(viewer.plan, report))
        show(self.next, *(_next(viewer.plan, viewer.pinned is not None) if viewer.plan.recipe.products.outputs else ()))


def figure_list(viewer: Viewer) -> Markup:
    """The figures, each beside that of the result that is compared."""
    report, beside = viewer.report, other_variant(viewer.plan) if viewer.comparing == OTHER else "pinned"
    if not report.figures:
        return tag("p", "Figures appear here once there is a result.", class_="hint")
    cells = []
    for name, value in report.figures.items():
        other = tag("small", tag("span", f"{beside} "), figure(report.pinned[name])) if name in report.pinned else None
        cells.append(tag("div", tag("dt", name), tag("dd", figure(value), other, data_figure=name)))
    return tag("dl", *cells, class_="figures")


def _corrections(plan: Plan, report: Report) -> Iterator[Markup]:
    """Each correction of this frame, newest first, with a cross that takes it back."""
    rows = []
    for place, edit in enumerate(plan.document.corrections(plan.key)):
        name = describe(edit, plan.document.classes)
        why = tag("small", f"Set aside. {problem}") if (problem := report.problems.get(place)) else None
        take_back = cross("take-back", place, f"Take back: {name}")
        rows.append(tag("li", tag("span", name, why), take_back, class_="aside" if why else None))
    if rows:
        yield tag("h3", "Corrections")
        yield tag("ul", *reversed(rows), class_="corrections")


def _references(plan: Plan) -> Iterator[Markup]:
    """What the scores are measured against, or how to get some."""
    files = {role: file for role in _REFERENCES if (file := getattr(plan.document, role))}
    if plan.scene.grid.reduced:
        yield tag("p", "This is a preview. Scores and measurements come with the full resolution.", class_="hint")
    elif not (plan.scene.truth or getattr(plan.scene, plan.workspace.reference)):
        role = plan.workspace.reference
        yield tag("div", picker(f"Load a {_REFERENCES[role]} to score against…", "load", role), class_="buttons")
    if files:
        chips = (
            chip(
                f"{_REFERENCES[role].capitalize()}: {file.name}",
                cross("unload", role, f"Remove the {_REFERENCES[role]}"),
            )
            for role, file in files.items()
        )
        yield tag("ul", *chips, class_="chips")


def _next(plan: Plan, pinned: bool) -> Iterator[Markup]:
    uses = [
        button(f"{step_title(plan.document, key)} {name}", "feed", f"{key}:{role}")
        for role in plan.workspace.gives
        for key in step_keys(plan.document)
        if key != plan.key and role != "within" and (name := workspace_of(key).input_name(role))
    ]
    if "within" in plan.workspace.gives:
        uses.append(button("Count within these", "count-within", title="Count only what lies in these objects."))
    if uses:
        yield tag("h3", "Use as input")
        yield tag("div", *uses, class_="buttons")
    yield tag("h3", "Explore and repeat")
    pin = button("Pin again" if pinned else "Pin", "pin", title="Keep this result, to compare it with the next.")
    unpin = button("Unpin", "unpin") if pinned else None
    yield tag("div", pin, unpin, button("Copy as Python", "script"), class_="buttons")
