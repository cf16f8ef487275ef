"""The left side, but for the parameters: the tabs, what to do next, the workspace's files, and the image's facts."""

from typing import Any

import numpy as np
import panel as pn
from markupsafe import Markup

from limner.arrays import describe_shape
from limner_app.state.display.pictures import number
from limner_app.state.editing.display import Display
from limner_app.state.editing.viewer import OTHER
from limner_app.state.editing.workbench import Workbench
from limner_app.state.engine.jobs import explain
from limner_app.state.pipeline.planning import Plan
from limner_app.state.workspaces import WORKSPACES, step_title, workspace_of
from limner_app.views.markup import button, chip, cross, pane, picker, show, tag
from limner_app.views.widgets import SLIDER, WIDE, Bound, helped


class Sidebar:
    def __init__(self, bench: Workbench) -> None:
        self._bench, session = bench, bench.session
        tabs = {workspace.title: key for key, workspace in WORKSPACES.items()}
        group = pn.widgets.RadioButtonGroup(options=tabs, value=session.key, css_classes=["tabs"], **WIDE)
        self._tabs = Bound(group, session.show)
        variants = pn.widgets.RadioButtonGroup(
            options={variant_name(each): each for each in (True, False)}, value=False, css_classes=["tabs"], **WIDE
        )
        self._variant = Bound(variants, self._switch)
        self.tabs, self.variant, self.hint, self.files = group, variants, pane(), pane()
        session.param.watch(self._update, "document")
        bench.viewer.param.watch(self._update, "plan")
        self._update()

    def _switch(self, published: bool) -> None:
        session = self._bench.session
        session.history.end_gesture()
        session.set(session.key, published=published)

    def _update(self, *_: object) -> None:
        document, plan = self._bench.session.document, self._bench.viewer.plan
        step = document.step(document.workspace)
        workspace = workspace_of(document.workspace).of(step.parameters)
        recipe = plan.recipe if plan and plan.key == document.workspace else None
        self._tabs.update(value=workspace.key)
        self._variant.update(value=workspace.published, visible=bool(workspace.variants))
        inputs = [
            chip(
                f"{workspace.input_name(role)} from {step_title(document, source)}".capitalize(),
                cross("detach", role, "Detach this input"),
            )
            for role, source in step.sources.items()
        ]
        hint = tag("p", recipe.hint if recipe else "", class_="hint")
        heading, about = tag("h2", workspace.variant.heading), tag("p", workspace.variant.about, class_="about")
        show(
            self.hint, heading, about, self._compare(plan), hint, tag("ul", *inputs, class_="chips") if inputs else None
        )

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
                items.append(chip(f"{stored.title}: {file.name}", cross("unload", role, f"Remove the {title}")))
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


def variant_name(published: bool) -> str:
    return "Published" if published else "Enhanced"


def other_variant(plan: Plan) -> str:
    return variant_name(not plan.workspace.published)


class ImageFacts:
    """What is open, and the contrast that it is shown with."""

    def __init__(self, bench: Workbench, display: Display) -> None:
        self._bench, self._display, self._text = bench, display, pane()
        self._contrast: Bound | None = None
        self.layout = pn.Column(self._text, css_classes=["controls"], **WIDE)

    def fold(self, folded: bool) -> None:
        if not folded and self._contrast is None:
            help = "The intensities that show as black and as white. It changes the display only."
            # It runs over shares of the image's range, since BokehJS misplaces two handles when their range changes.
            slider = pn.widgets.RangeSlider(
                label="Contrast", start=0, end=1, step=0.002, **SLIDER, **WIDE, **helped(help)
            )
            self._contrast = Bound(slider, self._slid)
            self.layout.append(slider)
            self._bench.viewer.param.watch(self._update, "plan")
            self._display.param.watch(self._update, "contrast")
            self._update()

    def _update(self, *_: object) -> None:
        viewer = self._bench.viewer
        plan: Plan | None = viewer.plan
        if plan is None or self._contrast is None:
            return
        document, source = plan.document, plan.scene.source
        facts: list[Any] = [f"{describe_shape(source.shape)} pixels, {source.facts.data.dtype.name}"]
        if source.spacing:
            facts.append(f" of {' × '.join(map(number, source.spacing))} {source.unit or 'units'}")
        credit = self._bench.samples.entries.get(document.sample or "", {}).get("credit")
        said = (
            tag("p", explain(plan.problem), class_="notice error") if plan.unread and plan.problem else tag("p", *facts)
        )
        show(self._text, tag("p", tag("b", document.title)), said, credit and tag("p", credit))
        limits = self._display.contrast or viewer.limits
        label = f"Contrast: {' to '.join(number(float(limit)) for limit in limits)}"
        self._contrast.update(value=tuple(np.interp(limits, self._range(), (0, 1)).tolist()), label=label)

    def _slid(self, shares: tuple[float, float]) -> None:
        self._display.contrast = tuple(np.interp(shares, (0, 1), self._range()).tolist())

    def _range(self) -> tuple[float, float]:
        viewer = self._bench.viewer
        ends = (*viewer.results.value(viewer.plan.scene.source.extremes), *viewer.limits)
        return min(ends), max(ends)
