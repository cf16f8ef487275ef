"""Python's side of the planes through a volume: how they lie and where they meet, and the steps that come back."""

from limner_app.bridge import Shell
from limner_app.state.display.orientation import orientations
from limner_app.state.editing.viewing.crosshair import Crosshair
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.views.messages import Message, listen


class Planes:
    def __init__(self, shell: Shell, viewer: Viewer, crosshair: Crosshair) -> None:
        self._shell, self._viewer, self._crosshair = shell, viewer, crosshair
        self._described: object = None
        viewer.param.watch(self._describe, "plan")
        crosshair.param.watch(self._describe, ["position", "axis"], precedence=1)  # After the canvas has drawn.
        listen(
            shell,
            {
                "slice": lambda m: crosshair.step(m["value"]),
                "crosshair": self._move,
                "main-plane": lambda m: crosshair.choose(m["axis"]),
                "pointed-plane": lambda m: setattr(crosshair, "pointed", m["axis"]),
            },
        )

    def _move(self, message: Message) -> None:
        try:
            self._crosshair.move({int(axis): index for axis, index in message["indices"].items()})
        finally:
            self._shell.send("crosshair", {})  # The page sends the next move only now, so that none queue up.

    def _describe(self, *_: object) -> None:
        scene, crosshair = self._viewer.plan.scene, self._crosshair
        volume = crosshair.position and {
            "shape": scene.source.shape,
            "steps": scene.source.steps,
            "views": [vars(view) for view in orientations(scene.source.facts)],
            "position": crosshair.position,
            "axis": crosshair.axis,
            "sliced": scene.grid.plane is not None,
        }
        if self._described != (described := {"volume": volume}):
            self._described = described
            self._shell.send("planes", described)
