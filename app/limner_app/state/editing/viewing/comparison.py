"""What shows left of the swipe: the image, another layer, a pinned result, or the method's other variant."""

import math
from dataclasses import dataclass, replace

from limner_app.state.editing.viewing.planner import Planner, layer_of
from limner_app.state.engine.grid import Grid
from limner_app.state.engine.scene import Focus
from limner_app.state.pipeline.planning import Plan
from limner_app.state.project.document import IMAGE, Document
from limner_app.state.workspaces.declaration import Layer

PLAIN, PINNED, OTHER = "Image", "Pinned", "Other variant"


@dataclass(frozen=True)
class Pin:
    """A result that is kept for comparing."""

    document: Document
    layer: str | None


@dataclass(frozen=True)
class Comparison:
    """
    Attributes
    ----------
    name : that of a layer, or `PLAIN`, `PINNED` or `OTHER`; empty if nothing is compared
    second : the plan whose figures stand beside the result's: the other variant's, or else the pinned one's
    layer, grid : what to draw, unless that is the image alone, and the grid that it lies on
    """

    name: str
    second: Plan | None
    layer: Layer | None
    grid: Grid


def compare(
    current: Plan, layer: str | None, wanted: str | None, pin: Pin | None, focus: Focus, planner: Planner
) -> Comparison:
    """What is `wanted` beside a `layer` of the `current` plan, if that can show. None is the recipe's own choice."""
    workspace, drawing = current.workspace, current.recipe.drawing
    name, kind, second = drawing.beside if wanted is None else wanted, PINNED, None
    if name == OTHER and workspace.variants:
        other = current.document.with_entries(current.key, "parameters", {"published": not workspace.published})
        kind, second = OTHER, _beside(current, other, replace(focus, frame=None), layer, planner)
    elif pin:
        shown, layer = current.document.step(IMAGE).parameters, pin.layer
        plane = {"axis": shown.get("axis", 0), "slice": shown.get("slice")}
        second = _beside(current, pin.document.with_entries(IMAGE, "parameters", plane), Focus(), layer, planner)
    if not second:
        planner.release(PINNED)
    elif name == kind:
        return Comparison(name, second, layer_of(second, layer), second.scene.grid)
    return Comparison(
        name if name in (PLAIN, *drawing.layers) else "", second, drawing.layers.get(name), current.scene.grid
    )


def _beside(current: Plan, document: Document, focus: Focus, layer: str | None, planner: Planner) -> Plan | None:
    """The plan of another `document`, at full resolution if the `current` one is, unless it lies on other pixels."""
    other = planner.first(PINNED, document, focus, layer)
    grid = other.scene.grid
    if grid.reduced and not current.scene.grid.reduced and other.workspace.fits(math.prod(grid.unreduced().shape)):
        other = planner.full(PINNED, document, focus)
    return other if other.scene.source.shape == current.scene.source.shape else None
