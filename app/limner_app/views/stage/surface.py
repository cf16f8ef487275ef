"""The fourth quarter of the stage. The page asks for a picture whenever it shows one that is out of date."""

from limner_app.bridge import Shell
from limner_app.state.display import colours
from limner_app.state.display.orientation import orientations
from limner_app.state.display.surface import Surface
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.views.messages import Message, listen


class SurfacePane:
    def __init__(self, shell: Shell, viewer: Viewer) -> None:
        self._shell, self._viewer = shell, viewer
        self._surface: Surface | None = None
        self._shown: object = None
        viewer.param.watch(self._follow, "report")
        listen(shell, {"surface": self._draw})

    def _follow(self, *_: object) -> None:
        plan, results, shown = self._viewer.plan, self._viewer.results, None
        if plan and plan.scene.ndim == 3 and plan.objects and self._viewer.report.figures:
            # Objects that have been given no classes are told apart by their own colours.
            classes = plan.scene.classes if plan.recipe.products.classes or plan.scene.classes.numbers else None
            node = plan.objects if classes is None else plan.classes
            shown = (node, plan.scene.spacing, classes) if results.is_ready(node) else None
        if shown == self._shown:
            return
        self._shown, self._surface = shown, None
        if shown:
            palette = colours.LABELS if classes is None else [classes[n].colour for n in range(1, 256)]
            views = orientations(plan.scene.source.facts)
            self._surface = Surface(results.peek(node), palette, plan.scene.spacing, views)
        self._shell.send("surface-changed", {"present": bool(shown)})

    def _draw(self, message: Message) -> None:
        picture, (rows, cols), turn = {}, message["shape"], message["turn"]
        try:
            if self._surface:
                pixels = self._surface.render(turn, (rows, cols))
                picture = {"pixels": pixels.tobytes(), "cols": cols, "compass": self._surface.compass(turn)}
        finally:
            self._shell.send("surface", picture)
