"""Where the three planes through a volume meet. Moving it cuts what is already computed, and plans nothing."""

from collections.abc import Mapping
from typing import Any

import param

from limner.strokes import Stroke
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.engine.grid import Plane, within
from limner_app.state.project.document import IMAGE


class Crosshair(param.Parameterized):
    """The document keeps the main plane, which is the one that a workspace takes if it works on a single slice."""

    position: Any = param.Parameter(None, doc="An index along each axis, or None if the image is flat.")
    axis: Any = param.Integer(0, doc="The axis across the main plane.")

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer = viewer
        self._volume: object = None
        self.pointed = 0  # The axis across the plane that the pointer was last over.
        viewer.param.watch(self._follow, "plan", precedence=0)
        viewer.session.param.watch(self._follow, "document")

    def plane(self, axis: int | None) -> Plane | None:
        return None if self.position is None or axis is None else (axis, self.position[axis])

    def move(self, indices: Mapping[int, int]) -> None:
        """Go to these indices along their axes, or as near as the volume allows."""
        if self.position is None or not self._is_current():
            return
        shape = self._viewer.plan.scene.source.shape
        wanted = (indices.get(axis, index) for axis, index in enumerate(self.position))
        before, self.position = self.position, tuple(min(max(x, 0), n - 1) for x, n in zip(wanted, shape, strict=True))
        if self.position[self.axis] != before[self.axis]:
            self._viewer.session.go_to(slice=self.position[self.axis])

    def step(self, slices: int) -> None:
        """Step through the plane under the pointer."""
        if self.position is not None:
            self.move({self.pointed: self.position[self.pointed] + slices})

    def choose(self, axis: int) -> None:
        """Make the plane across `axis` the main one."""
        if self.position is not None and self._is_current() and axis != self.axis:
            self._viewer.session.go_to(axis=axis, slice=self.position[axis])

    def meet(self, stroke: Stroke) -> None:
        """Bring the other two planes through the middle of a stroke."""
        if stroke.plane is not None:
            points = stroke.points
            (r0, c0), (r1, c1) = (points[len(points) // 2],) * 2 if points[2:] else (points[0], points[-1])
            position = within(((r0 + r1) // 2, (c0 + c1) // 2), stroke.plane)
            self.move({axis: index for axis, index in enumerate(position) if axis != stroke.plane[0]})

    def _is_current(self) -> bool:
        plan = self._viewer.plan
        return plan is not None and plan.document.image == self._viewer.session.document.image

    def _follow(self, *_: object) -> None:
        if not self._is_current():
            return
        document, shape = self._viewer.session.document, self._viewer.plan.scene.source.shape
        before, self._volume = self._volume, (document.image, shape)
        if len(shape) == 2:
            self.position = None
            return
        position = [*self.position] if before == self._volume else [n // 2 for n in shape]
        stored = document.step(IMAGE).parameters
        axis, index = stored.get("axis", 0), stored.get("slice")
        position[axis] = shape[axis] // 2 if index is None else min(index, shape[axis] - 1)
        self.param.update(position=tuple(position), axis=axis)
