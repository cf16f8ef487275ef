"""The menus whose entries come from Python."""

from itertools import groupby

from limner_app.state.editing.workbench import Workbench
from limner_app.state.output.exports import exports
from limner_app.state.workspaces import WORKSPACES
from limner_app.views.markup import button, pane, show, tag


class Menus:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self.samples, self.exports, self.learn = pane(), pane(), pane()
        lessons = (
            button(workspace.method, "lesson", key) for key, workspace in WORKSPACES.items() if workspace.has_lesson
        )
        experiments = (
            button(f"{workspace.title}: {experiment.title}", "experiment", f"{key}:{index}", title=experiment.about)
            for key, workspace in WORKSPACES.items()
            for index, experiment in enumerate(workspace.experiments)
        )
        headings = tag("h3", "Lessons"), tag("h3", "The papers' experiments, at a small size")
        show(self.learn, tag("div", headings[0], *lessons, headings[1], *experiments, class_="entries"))
        bench.viewer.param.watch(self._update, "plan")

    def _list_samples(self) -> None:
        groups = []
        for workspace in WORKSPACES.values():
            own = {k: v for k, v in self._bench.samples.entries.items() if v["document"]["workspace"] == workspace.key}
            entries = (button(entry["title"], "sample", key, title=entry["credit"]) for key, entry in own.items())
            groups += [tag("h3", workspace.title), *entries] if own else []
        show(self.samples, tag("div", *groups, class_="entries"))

    def _update(self, *_: object) -> None:
        if not self.samples.object:
            self._list_samples()
        rows = []
        for title, offered in groupby(exports(self._bench.viewer.plan).items(), lambda item: item[1].title):
            formats = (button(e.format, "export", key, aria_label=f"{title} as {e.format}") for key, e in offered)
            rows.append(tag("div", tag("span", title), *formats, class_="formats"))
        view = button("PNG", "export-view", aria_label="The view as PNG")
        show(self.exports, *rows, tag("div", tag("span", "The view"), view, class_="formats"))
