"""The right side: the answer, notices, other figures, charts, and where to take the result next."""

from collections.abc import Callable, Iterator, Sequence

from markupsafe import Markup

from limner_app.bridge import Shell
from limner_app.state.display.charts import Chart
from limner_app.state.display.headlines import Headline, headlines
from limner_app.state.display.pictures import figure
from limner_app.state.editing.corrections import describe
from limner_app.state.editing.viewing.comparison import OTHER
from limner_app.state.editing.viewing.viewer import Report, Viewer
from limner_app.state.editing.workbench import Workbench
from limner_app.state.pipeline.planning import Plan
from limner_app.state.project.tasks import TASKS
from limner_app.state.workspaces import step_keys, step_title, workspace_of
from limner_app.views.parts.charts import Charts
from limner_app.views.parts.markup import button, chip, cross, pane, picker, show, tag
from limner_app.views.sidebar.method import other_variant

_REFERENCES = {"truth": "ground truth", "clean": "clean image"}


class ResultPanel:
    """The `answer` always shows. The other `figures` and the `charts` are folded, until they are what is wanted."""

    def __init__(self, shell: Shell, bench: Workbench) -> None:
        self._shell, self._bench, self._folded, self._wanted = shell, bench, True, False
        self.answer, self.figures, self.references, self.corrections, self.next = (pane() for _ in range(5))
        self._charts = Charts()
        self.charts = self._charts.layout
        bench.viewer.param.watch(self._update, ["report", "pinned"])
        bench.viewer.param.watch(self._update_charts, "charts")
        bench.param.watch(self._update_charts, "watched")

    def fold(self, folded: bool) -> None:
        self._folded = folded
        self._update_charts()

    def _update_charts(self, *_: object) -> None:
        bench, viewer = self._bench, self._bench.viewer
        if not self._folded:
            self._charts.show([bench.watched] if bench.watched else viewer.charts)
        if viewer.plan and viewer.report.figures:
            asked = any(isinstance(chart, Chart) and chart.wanted for chart in viewer.charts)
            wanted = bool(asked or bench.watched or viewer.plan.workspace.published or _awaits_scores(viewer.plan))
            if wanted != self._wanted:
                self._wanted = wanted
                self._shell.send("details", {"wanted": wanted})

    def _update(self, *_: object) -> None:
        viewer = self._bench.viewer
        if viewer.plan is None:
            return
        report: Report = viewer.report
        leading = headlines(report.figures, _noun(viewer.plan), _aside(viewer.plan))
        notices = (tag("p", text, class_="notice") for text in dict.fromkeys(report.notices))
        show(self.answer, *_answer(viewer, leading), *notices)
        show(self.figures, _other_figures(viewer, leading))
        show(self.references, *_references(viewer.plan))
        show(self.corrections, *_corrections(viewer.plan, report))
        show(self.next, *(_next(viewer.plan, viewer.pinned is not None) if viewer.plan.recipe.products.outputs else ()))
        self._update_charts()


def _is_scored(plan: Plan) -> bool:
    return bool(plan.scene.truth or getattr(plan.scene, plan.workspace.reference))


def _awaits_scores(plan: Plan) -> bool:
    """In a task, noise that its sample adds is no reason to look at scores."""
    document = plan.document
    return _is_scored(plan) and bool(document.truth or document.clean or not document.task)


def _aside(plan: Plan) -> Sequence[str]:
    task = TASKS.get(plan.document.task)
    return task.aside if task and task.workspace == plan.key else ()


def _noun(plan: Plan) -> str:
    """What is counted: the user's word for it, if they have named just one class."""
    classes = plan.document.classes
    named = {classes[number].name for number in classes.numbers} - {"object"}
    if len(classes.numbers) == len(named) == 1 and not plan.recipe.products.table:
        return named.pop()
    return "cells" if plan.workspace.key == "cells" else "objects"


def _answer(viewer: Viewer, leading: tuple[Headline, ...]) -> Iterator[Markup]:
    if not leading:
        yield tag("p", "The answer appears here once there is a result.", class_="hint")
        return
    cells = (
        tag("div", tag("dt", each.caption), _value(viewer, each.name, each.text, each.unit), title=each.name)
        for each in leading
    )
    yield tag("dl", *cells, class_="answer")
    if viewer.plan.scene.grid.reduced:
        yield tag("p", "This is a preview. Scores and measurements come with the full resolution.", class_="hint")


def _other_figures(viewer: Viewer, leading: tuple[Headline, ...]) -> Markup:
    names = (name for name in viewer.report.figures if name not in {each.name for each in leading})
    return tag("dl", *(tag("div", tag("dt", name), _value(viewer, name, figure)) for name in names), class_="figures")


def _value(viewer: Viewer, name: str, text: Callable[[float], str], unit: str = "") -> Markup:
    """A figure, beside that of the result that is compared."""
    report, beside = viewer.report, other_variant(viewer.plan) if viewer.comparing == OTHER else "pinned"
    other = tag("small", tag("span", f"{beside} "), text(report.pinned[name])) if name in report.pinned else None
    return tag("dd", tag("b", text(report.figures[name]), data_unit=unit or None), other, data_figure=name)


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
    if not (plan.scene.grid.reduced or _is_scored(plan)):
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
        button(f"{name.capitalize()} for {step_title(plan.document, key)}", "feed", f"{key}:{role}")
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
