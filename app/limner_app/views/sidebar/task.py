"""The card that lists a task's steps. The choice of a task is in the static page, which shows before Python loads."""

from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from limner_app.bridge import Shell
from limner_app.state.editing.workbench import Workbench
from limner_app.state.output.exports import exports
from limner_app.state.project.tasks import Button
from limner_app.state.teaching.guide import Checklist, Guide
from limner_app.views.messages import Message, listen, picked
from limner_app.views.parts.markup import button, cross, manual_link, pane, picker, show, tag


@dataclass(frozen=True)
class DockWatcher:
    """Tells the guide whether one part of the dock is folded."""

    guide: Guide
    part: str

    def fold(self, folded: bool) -> None:
        self.guide.note_dock(self.part, folded)


class TaskCard:
    def __init__(self, shell: Shell, bench: Workbench) -> None:
        self._shell, self._bench, self.layout = shell, bench, pane()
        self.guide = guide = Guide(bench)
        self._told: dict[str, object] = {}
        guide.param.watch(self._arrange, "begun")
        guide.param.watch(self._follow, "checklist")
        bench.session.param.watch(self._update, "project", precedence=2)
        bench.viewer.param.watch(self._update, "plan")
        listen(
            shell,
            {
                "task": self._begin,
                "task-here": lambda m: guide.begin_here(m["value"]),
                "task-step": lambda m: guide.choose(int(m["value"])),
                "task-review": lambda _: guide.review(),
                "task-close": lambda _: guide.close(),
                "downloaded": lambda m: guide.note_saved(m["value"]),
            },
        )

    async def _begin(self, message: Message) -> None:
        if files := picked(message):
            self.guide.begin_on_files(message["value"], files)
        else:
            await self.guide.begin_on_sample(message["value"])

    def _arrange(self, _: object) -> None:
        task, project = self.guide.checklist.task, self._bench.session.project
        dock = task.dock if len(set(project.conditions.values())) > 1 else None
        dock = dock or ("images" if len(project.images) > 1 else None)
        self._shell.send("arrange", {"work": self._bench.session.work, "dock": dock, "tool": task.tool})

    def _follow(self, event: Any) -> None:
        before, now = event.old, event.new
        turned = before and now and now.open is not None and now.open != before.open
        if turned and (pen := now.steps[now.open].pen) is not None:
            self._shell.send("pen", {"number": pen})
        self._update()

    def _update(self, *_: object) -> None:
        checklist, document = self.guide.checklist, self._bench.session.document
        told = {"key": checklist and checklist.task.key, "own": bool(document.image) and not document.sample}
        show(self.layout, checklist and self._card(checklist))
        if told != self._told:
            self._told = told
            self._shell.send("task", told)

    def _card(self, checklist: Checklist) -> Markup:
        task, sample = checklist.task, self._bench.samples.entries.get(self._bench.session.document.sample or "")
        tutorial = manual_link("Tutorial", f"tutorials/{task.key}")
        head = tag("div", tag("h2", task.title), tutorial, cross("task-close", None, "Close the steps"), class_="head")
        steps = tag("ol", *(self._step(checklist, place) for place in range(len(checklist.steps))))
        own = (
            picker("files…", "task", task.key, many=True, class_="link", aria_label="Use your own files"),
            button("folder…", "task", task.key, data_pick="folder", class_="link", aria_label="Use your own folder"),
        )
        invitation = tag("span", "Use your own ", own[0], " or ", own[1])
        foot = sample and tag("p", sample.get("note", "This is a sample."), " ", invitation)
        return tag("section", head, steps, foot, class_="task", aria_label="Steps of the task", data_task=task.key)

    def _step(self, checklist: Checklist, place: int) -> Markup:
        """The last step's buttons always show, since nobody has to take the steps in order."""
        step, is_open, is_done = checklist.steps[place], place == checklist.open, checklist.done[place]
        mark = tag("i", "✓" if is_done else place + 1, role="img", aria_label="Done:" if is_done else "To do:")
        text, project = step.text, self._bench.session.project
        count = None
        if step.done == "reviewed" and len(project.images) > 1:
            count = tag("small", f"{sum(e.reviewed or e.excluded for e in project.images)} of {len(project.images)}")
        shown = step.buttons if is_open or step is checklist.steps[-1] else ()
        buttons = [self._button(each) for each in shown if each.images is None or len(project.images) > 1]
        return tag(
            "li",
            button(tag("span", mark, step.title, count), "task-step", place, class_="name"),
            tag("p", text) if text and is_open else None,
            tag("div", *buttons, class_="buttons") if buttons else None,
            aria_current="step" if is_open else None,
            data_done="" if is_done else None,
        )

    def _button(self, declared: Button) -> Markup:
        if declared.send is None:
            return tag("button", declared.label, type="button", data_show_dock=declared.dock)
        plan = self._bench.viewer.plan
        if declared.send == "export":
            lacking = not (plan and declared.value in exports(plan))
        else:
            lacking = not ((plan and plan.recipe.products.outputs) or len(self._bench.session.project.images) > 1)
        return button(declared.label, declared.send, declared.value, disabled="" if lacking else None)
