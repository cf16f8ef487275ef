"""The menus whose entries come from Python."""

from collections.abc import Iterator, Mapping

from markupsafe import Markup

from limner_app.state.editing.workbench import Workbench
from limner_app.state.output.exports import Export, exports
from limner_app.state.pipeline.planning import Plan
from limner_app.state.workspaces import WORKSPACES
from limner_app.views.parts.markup import button, pane, show, tag
from limner_app.views.teaching.catalogue import teaching_entries

SUMMARIES = {"images": "By image", "conditions": "By condition"}
_ZIPS = {
    "labels": ("Labels and tables", "Each image's labels, a table of all objects, and the summaries."),
    "everything": ("With maps", "The same with maps and previews, for which each image is computed again."),
}


class Menus:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self.samples, self.exports, self.learn = pane(), pane(), pane()
        experiments = (
            button(f"{workspace.title}: {experiment.title}", "experiment", f"{key}:{index}", title=experiment.about)
            for key, workspace in WORKSPACES.items()
            for index, experiment in enumerate(workspace.experiments)
        )
        heading = tag("h3", "The papers' experiments, at a small size")
        show(self.learn, tag("div", teaching_entries(), heading, *experiments, class_="entries"))
        bench.viewer.param.watch(self._update, "plan")
        bench.study.param.watch(self._update, "results")

    def _list_samples(self) -> None:
        groups = []
        for workspace in WORKSPACES.values():
            own = {k: v for k, v in self._bench.samples.entries.items() if v["document"]["workspace"] == workspace.key}
            entries = (button(entry["title"], "sample", key, title=entry["credit"]) for key, entry in own.items())
            heading = tag("h3", f"{workspace.title}: {workspace.purpose}")
            groups += [tag("div", heading, *entries, class_="entries")] if own else []
        show(self.samples, tag("div", *groups, class_="samples"))

    def _update(self, *_: object) -> None:
        if self._bench.viewer.plan is None:
            return
        if not self.samples.object:
            self._list_samples()
        plan, count = self._bench.viewer.plan, len(self._bench.session.project.images)
        offered = exports(plan)
        maps = {name for name, output in plan.recipe.products.outputs.items() if output.kind == "map"} | {"metrics"}
        minor = {key: export for key, export in offered.items() if key.partition(".")[0] in maps}
        figure = _row("A figure", button("PNG or SVG…", "ask-figure", aria_label="A figure of this image"))
        more = tag("details", tag("summary", "Maps and metrics"), *_rows(minor), class_="minor") if minor else None
        own = (*_rows({key: export for key, export in offered.items() if key not in minor}), figure, more)
        shared = [*_of_project(plan, count)]
        heading = tag("h3", f"The project: {count} image{'s' * (count > 1)}") if shared else None
        show(self.exports, tag("div", tag("h3", "This image"), *own, heading, *shared, class_="exports"))


def _row(title: str, *buttons: Markup) -> Markup:
    return tag("div", tag("span", title), *buttons, class_="formats")


def _rows(offered: Mapping[str, Export]) -> Iterator[Markup]:
    for title in dict.fromkeys(export.title for export in offered.values()):
        group = ((key, export) for key, export in offered.items() if export.title == title)
        yield _row(title, *(button(e.format, "export", key, aria_label=f"{title} as {e.format}") for key, e in group))


def answer_row(title: str, entries: Mapping[str, str]) -> Markup:
    """Buttons that save answers of the whole project, each by its key."""
    buttons = (button(name, "export-project", key, aria_label=f"{title}: {name}") for key, name in entries.items())
    return _row(title, *buttons)


def _of_project(plan: Plan, count: int) -> Iterator[Markup]:
    if count > 1:
        yield _row("One zip", *(button(name, "export-all", key, title=about) for key, (name, about) in _ZIPS.items()))
    if plan.objects or count > 1:
        yield answer_row("CSV", {"objects": "Objects", **SUMMARIES})
        yield answer_row("Each image's figures", {"figures": "CSV"})
        if plan.scene.ndim == 2:
            yield answer_row("Annotations", {"coco": "COCO", "yolo": "YOLO", "geojson": "QuPath"})
