"""Under the tabs, where a method has several steps: a chip for each, and the name of the one that is showing."""

import asyncio

import panel as pn

from limner_app.bridge import Shell
from limner_app.state.editing import steps
from limner_app.state.editing.workbench import Workbench
from limner_app.state.workspaces import step_title, workspace_of
from limner_app.views.messages import listen
from limner_app.views.parts.markup import button, cross, pane, show, tag
from limner_app.views.parts.widgets import SECONDS_TO_ECHO, WIDE, Bound


class StepList:
    def __init__(self, shell: Shell, bench: Workbench) -> None:
        self._bench, self._session = bench, bench.session
        self._chips: pn.pane.HTML | None = None
        self._name: Bound | None = None
        self.layout = pn.Column(visible=False, **WIDE)
        self._session.param.watch(self._update, "document")
        listen(
            shell,
            {
                "add-step": lambda _: self._add(),
                "count-within": lambda _: self._add(within=True),
                "show-step": lambda m: self._session.show(m["value"]),
                "remove-step": lambda m: self._session.edit(steps.without_step(self._session.document, m["value"])),
            },
        )

    def _add(self, *, within: bool = False) -> None:
        if plan := self._bench.viewer.plan:
            add = steps.counting_within if within else steps.with_added
            self._session.edit(add(self._session.document, self._session.key, plan.scene.source))

    def _rename(self, name: str) -> None:
        try:
            self._session.edit(steps.with_name(self._session.document, self._session.key, name))
        finally:  # The field shows the name that holds, also if the text was refused.
            asyncio.get_running_loop().call_later(SECONDS_TO_ECHO, self._update)

    def _update(self, *_: object) -> None:
        document, shown = self._session.document, self._session.key
        titles = {key: step_title(document, key) for key in steps.steps_like(document, shown)}
        self.layout.visible = [*titles.values()] != [workspace_of(shown).title]
        if not self.layout.visible:
            return
        if self._chips is None or self._name is None:
            self._chips = pane()
            self._name = Bound(pn.widgets.TextInput(label="Name of this step", max_length=40, **WIDE), self._rename)
            self.layout.extend([self._chips, self._name.widget])
        chips = (
            tag(
                "li",
                button(tag("span", title), "show-step", key, aria_current=str(key == shown).lower()),
                None if key == workspace_of(key).key else cross("remove-step", key, f"Remove {title}"),
                class_="chip",
            )
            for key, title in titles.items()
        )
        show(self._chips, tag("ul", *chips, class_="chips steps", aria_label="Steps"))
        self._name.update(value=titles[shown])
