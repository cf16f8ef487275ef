"""How the result is drawn and pointed at. None of it computes anything again."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import param

from limner_app.state.display import colours
from limner_app.state.display.looks import look_of
from limner_app.state.display.orientation import share_across
from limner_app.state.display.pictures import Look, Regions
from limner_app.state.display.sheets import Sheet, stride_for
from limner_app.state.editing.viewing.contrast import Contrast
from limner_app.state.editing.viewing.crosshair import Crosshair
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.engine.grid import Plane, within, without

_MARGIN = 0.2  # Of the screen's size, on each side.


class Display(param.Parameterized):
    opacity: Any = param.Magnitude(0.4, label="Opacity", doc="Lower it to see the image through the result.")
    swipe: Any = param.Magnitude(0.5, label="Swipe", doc="What is compared shows left of the line.")
    selected: Any = param.Integer(0, doc="The number of the selected object, or 0.")
    selection: Any = param.Parameter(None, doc="The sheet that outlines it.")
    window: Any = param.Parameter(None, doc="The part of a very large image that is shown in finer detail, if any.")

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer, self.crosshair = viewer, Crosshair(viewer)
        self.contrast = Contrast(viewer)
        self._layer = ""
        self._objects: object = None
        viewer.param.watch(self._follow, ["plan", "report"], precedence=0)
        self.param.watch(self._outline, "selected")

    @property
    def plane(self) -> Plane | None:
        """The slice of a volume that the pointer is over."""
        return self.crosshair.plane(self.crosshair.pointed)

    def look(self, opacity: float, sheet: Sheet | None = None) -> Look:
        """How to draw. For a `sheet` that shows no intensities, it stays the same while the contrast changes."""
        if sheet and not sheet.shows_intensities:
            return Look(opacity)
        return look_of(self._viewer.plan.scene.source, self.contrast.settings, opacity)

    def choose_layer(self, name: str) -> None:
        """Show a layer, here and on the project's other images."""
        session, settings = self._viewer.session, self.contrast.settings
        session.restyle(replace(settings, layers={**settings.layers, session.key: name}))
        self._viewer.layer = name

    def choose_opacity(self, opacity: float) -> None:
        self.opacity, settings = opacity, self.contrast.settings
        self._viewer.session.restyle(replace(settings, opacities={**settings.opacities, self._layer: opacity}))

    def compared_opacity(self) -> float:
        viewer = self._viewer
        layer = viewer.plan.recipe.drawing.layers.get(viewer.comparing)
        return layer.opacity if layer else self.opacity

    def look_at(self, *visible: tuple[float, float]) -> None:
        """Take note of the rows and the columns that are on the screen. The `window` has a margin for panning."""
        if self._viewer.plan is None:
            return
        shape = self._viewer.plan.scene.source.shown_shape
        self._viewer.visible = tuple(np.clip(np.divide(visible, np.c_[list(shape)]), 0, 1).tolist())

        def grown(share: float) -> tuple[range, ...]:
            ends = ((low - share * (high - low), high + share * (high - low)) for low, high in visible)
            return tuple(range(n)[max(int(a), 0) : max(math.ceil(b), 0)] for n, (a, b) in zip(shape, ends, strict=True))

        def stride(window: tuple[range, ...]) -> int:
            return stride_for(math.prod(map(len, window)))

        wanted, present = grown(_MARGIN), self.window
        if stride(wanted) in (0, stride_for(math.prod(shape))):
            self.window = None
        elif not (present and stride(present) == stride(wanted) and all(map(_covers, present, grown(0)))):
            self.window = wanted

    def read(self, row: int, col: int) -> str:
        """What lies at a pixel of the slice that is showing."""
        viewer = self._viewer
        if viewer.plan is None or not self._contains(row, col):
            return ""
        source, plane = viewer.plan.scene.source, self.plane
        left = viewer.comparing and share_across(source.facts, plane, (row, col)) < self.swipe
        sheets = (each and each.across(plane) for each in (viewer.base, viewer.compared if left else viewer.result))
        values = (text for sheet in sheets if sheet for text in sheet.read(row, col))
        return " · ".join([*source.coordinates(within((row, col), plane)), *values])

    def click(self, row: int, col: int) -> None:
        """Probe a pixel, and select the object there."""
        if self._viewer.plan is None:
            return
        scene, objects = self._viewer.plan.scene, self._current_objects()
        position = within((row, col), self.plane) if self._contains(row, col) else None
        pixel = position and scene.grid.pixel(position)
        self.selected = int(objects[pixel]) if pixel and objects is not None else 0
        self.crosshair.move(dict(enumerate(position or ())))
        self._viewer.look(probe=position)

    def select(self, label: int) -> tuple[int, ...] | None:
        """Select an object, and turn to a slice that holds it. Returns a pixel of it there."""
        self.selected, objects = label, self._current_objects()
        if objects is None or not (objects == label).any():
            return None
        scene, pixels = self._viewer.plan.scene, np.argwhere(objects == label)
        middle = pixels[((pixels - pixels.mean(0)) ** 2).sum(1).argmin()]
        position = scene.grid.position(middle)
        if scene.ndim == 2:
            return position
        self.crosshair.move(dict(enumerate(position)))
        return without(position, self.plane)

    def _contains(self, row: int, col: int) -> bool:
        rows, cols = without(self._viewer.plan.scene.source.shape, self.plane)
        return 0 <= row < rows and 0 <= col < cols

    def _current_objects(self) -> Any:
        node = self._viewer.plan.objects
        return self._viewer.results.peek(node) if node and self._viewer.results.is_ready(node) else None

    def _follow(self, *_: object) -> None:
        """Each layer keeps its own opacity. Other objects reset the selection."""
        viewer, changes = self._viewer, {}
        plan, name = viewer.plan, viewer.layer_name()
        if plan is None:
            return
        self._layer, chosen = f"{plan.key} {name}", viewer.session.document.display.opacities
        if name:
            changes["opacity"] = chosen.get(self._layer, plan.recipe.drawing.layers[name].opacity)
        if self._objects is not plan.objects:
            self._objects, changes["selected"] = plan.objects, 0
        self.param.update(**changes)
        self._outline()

    def _outline(self, *_: object) -> None:
        objects, scene = self._current_objects(), self._viewer.plan.scene
        if self.selected and objects is not None:
            outline = Regions(objects == self.selected, palette=(colours.HIGHLIGHT,), fill=0.3)
            self.selection = Sheet.cut((outline,), scene.grid, scene.source.plane)
        elif self.selection:
            self.selection = None


def _covers(outer: range, inner: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop
