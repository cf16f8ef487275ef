"""The region that a workspace finds for itself in a large volume, where the user has set none."""

from collections.abc import Iterator

import numpy as np

from limner.regions import Region
from limner_app.state.engine.graph import call
from limner_app.state.engine.grid import within
from limner_app.state.engine.scene import Scene
from limner_app.state.workspaces.declaration import Workspace


def found_region(workspace: Workspace, scene: Scene) -> Region | None:
    """The workspace's own region in the whole `scene`, widened so that no correction or true object is left out."""
    if not (nodes := workspace.regions(scene)):
        return None
    if scene.truth:
        nodes += (call("box", Region.around, scene.truth),)
    boxes = [(box.start, box.stop) for node in nodes if (box := scene.know(node))]
    if not boxes:
        return None
    starts, stops = np.array([*boxes, *_corrected(scene)]).transpose(1, 0, 2)
    return Region(tuple(starts.min(0).clip(0)), tuple(np.minimum(stops.max(0), scene.grid.whole)))


def _corrected(scene: Scene) -> Iterator[tuple[tuple[int, ...], ...]]:
    for edit in scene.corrections.values():
        if (stroke := edit.stroke) and stroke.plane:
            (axis, index), reach = stroke.plane, stroke.size // 2
            low, high = np.min(stroke.points, 0) - reach, np.max(stroke.points, 0) + reach + 1
            yield within(tuple(low), (axis, index)), within(tuple(high), (axis, index + 1))
