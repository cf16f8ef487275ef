"""The left side, but for the parameters: the tabs, what to do next, the workspace's files, and the image's facts."""

from typing import Any

import panel as pn
from markupsafe import Markup

from limner.arrays import describe_shape
from limner_app.bridge import Shell
from limner_app.state.display.pictures import number
from limner_app.state.editing.viewing.comparison import OTHER
from limner_app.state.editing.workbench import Workbench
from limner_app.state.engine.jobs import explain
from limner_app.state.pipeline.planning import Plan
from limner_app.state.workspaces import WORKSPACES, step_keys, step_title, workspace_of
from limner_app.state.workspaces.declaration import Workspace
from limner_app.views.messages import listen
from limner_app.views.parts.markup import button, chip, cross, join, manual_link, pane, picker, show, tag
from limner_app.views.parts.widgets import WIDE, Bound


class Sidebar:
    def __init__(self, shell: Shell, bench: Workbench) -> None:
        self._bench, session = bench, bench.session
        listen(shell, {"workspace": lambda m: session.show(self._visited(m["value"]))})
        self._last: dict[str, str] = {}
        variants = pn.widgets.RadioButtonGroup(
            options={variant_name(each): each for each in (True, False)}, value=False, css_classes=["tabs"], **WIDE
        )
        self._variant = Bound(variants, self._switch)
        self.tabs, self.variant, self.hint, self.files = pane(), variants, pane(), pane()
        session.param.watch(self._update, "document")
        bench.viewer.param.watch(self._update, "plan")
        self._update()

    def _visited(self, method: str) -> str:
        """The step of a method that was showing last."""
        key = self._last.get(method, method)
        return key if key in step_keys(self._bench.session.document) else method

    def _switch(self, published: bool) -> None:
        session = self._bench.session
        session.history.end_gesture()
        session.set(session.key, published=published)

    def _update(self, *_: object) -> None:
        document, plan = self._bench.session.document, self._bench.viewer.plan
        step = document.step(document.workspace)
        workspace = workspace_of(document.workspace).of(step.parameters)
        recipe = plan.recipe if plan and plan.key == document.workspace else None
        self._last[workspace.key] = document.workspace
        show(self.tabs, _tabs(workspace.key))
        self._variant.update(value=workspace.published, visible=bool(workspace.variants))
        inputs = [
            chip(
                f"{str(workspace.input_name(role)).capitalize()} from {step_title(document, source)}",
                cross("detach", role, "Detach this input"),
            )
            for role, source in step.sources.items()
        ]
        words = _words(workspace, recipe.hint if recipe else "", self._compare(plan))
        show(self.hint, *words, tag("ul", *inputs, class_="chips") if inputs else None)

        actions = recipe.actions if recipe else ()
        items = [chip(a.item, cross("act", a.label, a.label)) for a in actions if a.item is not None]
        buttons = [
            picker(a.label, "act", a.label, many=True, title=a.help)
            if a.picks
            else button(a.label, "act", a.label, title=a.help)
            for a in actions
            if a.item is None
        ]
        for role, stored in workspace.stored.items():
            file, title = step.files.get(role), stored.title.lower()
            if file and not any(action.item is not None and action.role == role for action in actions):
                name = f"{stored.title}: {file.name}" if stored.offered else stored.title
                items.append(chip(name, cross("unload", role, f"Remove the {title}")))
            if stored.offered:
                buttons.append(picker(f"Load {title}…", "load", role))
            if file and stored.kind:
                buttons.append(button(f"Save {title}", "save-stored", role))
        show(
            self.files,
            tag("h3", workspace.actions_title) if actions else None,
            tag("ul", *items, class_="chips") if items else None,
            tag("div", *buttons, class_="buttons") if buttons else None,
        )

    def _compare(self, plan: Plan | None) -> Markup | None:
        if not (plan and plan.workspace.variants and plan.recipe.drawing.layers):
            return None
        if self._bench.viewer.comparing == OTHER:
            return button("Stop comparing", "compare", "", class_="link")
        help = "Shows it left of a line that you can drag, with both sets of scores."
        return button(f"Compare with {other_variant(plan)}", "compare", OTHER, title=help, class_="link")


def _words(workspace: Workspace, hint: str, compare: Markup | None) -> tuple[Markup | None, ...]:
    """The heading, what the variant is if there are two, and what to do next, with a link to the manual."""
    link = manual_link("Help", f"workspaces/{workspace.key}", aria_label=f"Help on {workspace.title}")
    heading, about = tag("h2", workspace.variant.heading), workspace.variant.about
    if not about:
        return heading, tag("p", hint, " ", link, class_="guidance")
    return heading, tag("p", about, " ", link, class_="about"), compare, tag("p", hint, class_="guidance")


def _tabs(chosen: str) -> Markup:
    tabs = (
        button(join([each.title, " ", tag("small", each.purpose)]), "workspace", key, aria_pressed=pressed)
        for key, each in WORKSPACES.items()
        for pressed in [str(key == chosen).lower()]
    )
    return tag("div", *tabs, class_="workspaces", role="group", aria_label="Workspaces")


def variant_name(published: bool) -> str:
    return "Published" if published else "Enhanced"


def other_variant(plan: Plan) -> str:
    return variant_name(not plan.workspace.published)


class ImageFacts:
    """What is open."""

    def __init__(self, bench: Workbench) -> None:
        self._bench, self._folded, self.layout = bench, True, pane()
        bench.viewer.param.watch(self._update, "plan")

    def fold(self, folded: bool) -> None:
        self._folded = folded
        self._update()

    def _update(self, *_: object) -> None:
        plan: Plan | None = self._bench.viewer.plan
        if plan is None or self._folded:
            return
        document, source = plan.document, plan.scene.source
        facts: list[Any] = [f"{describe_shape(source.shape)} pixels, {source.facts.data.dtype.name}"]
        if source.spacing:
            facts.append(f" of {' × '.join(map(number, source.spacing))} {source.unit or 'units'}")
        credit = self._bench.samples.entries.get(document.sample or "", {}).get("credit")
        said = (
            tag("p", explain(plan.problem), class_="notice error") if plan.unread and plan.problem else tag("p", *facts)
        )
        show(self.layout, tag("p", tag("b", document.title)), said, credit and tag("p", credit))
