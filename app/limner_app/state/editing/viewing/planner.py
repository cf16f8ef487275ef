"""Which plan of a large image shows first, and whose results stay in memory."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from limner.steps import Steps
from limner_app.state.display.looks import display_nodes
from limner_app.state.engine.graph import Node, Results, ancestry
from limner_app.state.engine.scene import Focus
from limner_app.state.pipeline.planning import Plan, plan
from limner_app.state.project.document import Document
from limner_app.state.workspaces.declaration import HEAP_BYTES, Layer


class _Need(NamedTuple):
    nodes: list[Node]
    size: int  # About the most bytes that computing them takes.


class _NotReadyError(Exception):
    """A plan cannot be made without computing the node that is its argument."""


class Planner:
    """Makes plans under names. The results of a name's latest preview, and of its latest full plan, are kept."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._needs: dict[tuple[str, bool], _Need] = {}

    def first(self, name: str, document: Document, focus: Focus, layer: str | None) -> Plan:
        """The full plan if the image is small or its `layer` is all but known, and otherwise the preview's."""
        preview = self._plan(name, document, replace(focus, full=False))
        if not preview.scene.grid.reduced:
            self._needs.pop((name, True), None)
            return preview
        try:
            return self._plan(name, document, replace(focus, full=True), layer, only_if_known=True)
        except _NotReadyError:
            return preview

    def full(self, name: str, document: Document, focus: Focus) -> Plan:
        return self._plan(name, document, replace(focus, full=True))

    def full_in_steps(self, name: str, document: Document, focus: Focus) -> Steps[Plan]:
        """As `full`, but with pauses in whatever must be known before there can be a plan, such as its region."""

        def know(node: Node) -> Any:
            if hasattr(node.function, "steps") and not self._results.is_ready(node):
                raise _NotReadyError(node)
            return self._results.value(node)

        while True:
            try:
                plan(document, know, replace(focus, full=True))
            except _NotReadyError as missing:
                yield from self._results.steps(missing.args[0])
            else:
                return self.full(name, document, focus)

    def release(self, name: str | None = None, *, previews: bool = True) -> None:
        """Let go of what `name` needs, or every name; or only of its results at full resolution."""
        self._needs = {
            (each, reduced): need
            for (each, reduced), need in self._needs.items()
            if name not in (None, each) or (reduced and not previews)
        }

    def forget(self, spared: Iterable[str]) -> None:
        """Forget the results that no name needs, and beyond half the heap the oldest that are not `spared`."""
        names = {*spared}
        for key in [key for key in self._needs if key[0] not in names]:
            if sum(need.size for need in self._needs.values()) > HEAP_BYTES / 2:
                del self._needs[key]
        self._results.keep(node for need in self._needs.values() for node in need.nodes)

    def _plan(
        self, name: str, document: Document, focus: Focus, layer: str | None = None, *, only_if_known: bool = False
    ) -> Plan:
        asked: dict[Node, None] = {}

        def know(node: Node) -> Any:
            if only_if_known and not self._results.is_ready(node):
                raise _NotReadyError(node)
            asked[node] = None
            return self._results.value(node)

        made = plan(document, know, focus)
        if only_if_known and not self._is_all_but_known(made, layer):
            raise _NotReadyError
        only_if_known = False  # The scene keeps `know`, for the controls.
        source, grid = made.scene.source, made.scene.grid
        nodes = [*made.nodes(), *asked, source.limits, *display_nodes(source, document.display)]
        self._needs.pop((name, grid.reduced), None)  # So that it counts as the newest.
        self._needs[name, grid.reduced] = _Need(nodes, math.prod(grid.shape) * made.workspace.bytes_per_pixel)
        return made

    def _is_all_but_known(self, planned: Plan, name: str | None) -> bool:
        """Whether a layer is known, or the objects that it shows are, and have only to be corrected."""
        layer, found = layer_of(planned, name), planned.recipe.products.found
        if layer is None:
            return False
        return self._results.is_ready(found if found and found in ancestry([layer.node]) else layer.node)


def layer_of(planned: Plan, name: str | None) -> Layer | None:
    """The layer of that `name`, or else the first."""
    layers = planned.recipe.drawing.layers
    return layers.get(name or "") or next(iter(layers.values()), None)
