"""What a workspace is given to work on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from limner.measure import keep_objects
from limner.objects import Classes, Correction, apply_corrections, inherit_classes
from limner.strokes import Stroke
from limner_app.state.engine.graph import Node, call, view
from limner_app.state.engine.grid import Grid, without
from limner_app.state.engine.source import Source
from limner_app.state.project.document import File, Step
from limner_app.state.project.gates import FILTER

_RIM = 12  # Pixels. On nuclei, objects that an outline cuts were found as well with this as with the whole box.


@dataclass(frozen=True)
class Focus:
    """How the result is being looked at. None of it is stored.

    Attributes
    ----------
    full : whether a large image is planned at full resolution, and not as a preview
    probe : the position in the whole image that was clicked
    frame : the frame of the timeline, or None for the last
    """

    full: bool = False
    probe: tuple[int, ...] | None = None
    frame: int | None = None


@dataclass(frozen=True)
class Scene:
    """Every array here is a node whose value lies on `grid`.

    Attributes
    ----------
    image : the image to segment
    marks : what was drawn or loaded here, as labels, if there is anything
    mask : another workspace's result, if one is chained to this
    coverage : another workspace's probability that each pixel belongs to an object, if that is chained
    within : another step's objects, if only what lies in them counts
    inherited : the classes of the step that gives the mask, the coverage or `within`, if there are several
    channels : the names of those that the step can choose from
    default_channel : the one of those that it takes unless another is chosen; None for all
    truth, clean : the references, where there are any and the grid is not reduced
    whole : the scene of the whole volume, if the workspace found the grid's region there by itself
    lent : the files that stand in for strokes, if other images have strokes and something can stand in for them
    know : computes a cheap node at once, for a recipe whose shape depends on it
    classes : the project's names and colours
    table : the measurements after the step's gates, if it has any. What its filters drop is not among the `corrected`
    """

    source: Source
    grid: Grid
    step: Step
    focus: Focus
    know: Callable[[Node], Any]
    image: Node
    marks: Node | None = None
    mask: Node | None = None
    coverage: Node | None = None
    truth: Node | None = None
    clean: Node | None = None
    whole: "Scene | None" = None
    classes: Classes = field(default_factory=Classes)
    table: Node | None = None
    lent: Mapping[str, File] | None = None
    within: Node | None = None
    inherited: Node | None = None
    channels: tuple[str, ...] = ()
    default_channel: int | None = None

    @property
    def image_with_rim(self) -> Node:
        """The `image`, and the true pixels just outside a polygon region, for a method that goes by objects' shapes."""
        is_own = self.image is self.grid.image(self.source.image)
        return self.grid.image(self.source.image, rim=_RIM) if is_own else self.image

    @property
    def channel_axis(self) -> int | None:
        return self.source.channel_axis

    @property
    def ndim(self) -> int:
        return len(self.grid.factors)

    @property
    def spacing(self) -> tuple[float, ...] | None:
        """The size of the grid's pixels, in `unit`."""
        if self.source.spacing is None and not self.grid.reduced:
            return None
        return tuple(s * f for s, f in zip(without(self.source.steps, self.grid.plane), self.grid.factors, strict=True))

    @property
    def origin(self) -> tuple[float, ...] | None:
        """The position of the whole image's outer corner, if the file has coordinates of its own."""
        return self.source.origin and without(self.source.origin, self.grid.plane)

    @property
    def unit(self) -> str:
        return self.source.unit or ("px" if self.source.spacing is None else "units")

    @property
    def span(self) -> float:
        """The range of the image's intensities, for sliders on their scale."""
        low, high = self.know(self.source.limits)
        return high - low

    @property
    def files(self) -> Mapping[str, File]:
        return {**self.step.files, **(self.lent or {})}

    @property
    def probe(self) -> tuple[int, ...] | None:
        return None if self.focus.probe is None else self.grid.pixel(self.focus.probe)

    @property
    def corrections(self) -> dict[int, Correction]:
        """The corrections that lie on the grid, by their places among those of this frame."""
        made = enumerate(self.step.corrections.get(self.source.frame, ()))
        return {place: moved for place, edit in made if (moved := self.grid.correction(edit))}

    @property
    def used(self) -> tuple[Stroke | Correction, ...]:
        """The strokes and the corrections that lie on the grid, as the document holds them."""
        made = self.step.corrections.get(self.source.frame, ())
        return (*filter(self.grid.stroke, self.step.strokes), *filter(self.grid.correction, made))

    @property
    def alters(self) -> bool:
        """Whether corrections or filters come between what a method finds and its `corrected` objects."""
        return bool(self.corrections) or self._filters()

    def correcting(self, found: Node, classes: Node | None = None) -> Node | None:
        """The `Corrected` objects, if there are any corrections. `classes` are those of the objects as `found`."""
        return self._correcting(found, classes) if self.corrections else None

    def unfiltered(self, found: Node, classes: Node | None = None) -> Node:
        """The objects within the region, after the user's corrections. With neither, it is `found` itself."""
        correcting = self.correcting(found, classes)
        return correcting.dot("objects") if correcting else self.grid.confined(found, "within")

    def corrected(self, found: Node, classes: Node | None = None) -> Node:
        """Those of the `unfiltered` objects that pass the step's filters."""
        objects = self.unfiltered(found, classes)
        return call("kept", keep_objects, objects, self.table) if self._filters() else objects

    def classified(self, found: Node, classes: Node | None = None) -> Node:
        """The `corrected` objects, each under the number of its class."""
        if classes and not self.corrections:
            labels = self.grid.confined(classes, "labels")
        else:
            labels = self._correcting(found, classes).dot("classes")
        if self._filters():
            return call("labels", np.multiply, labels, view(np.greater, self.corrected(found, classes), 0))
        return labels

    def given_classes(self, found: Node, classes: Node | None = None) -> Node | int:
        """The classes of the objects as `found`: the method's own, or else those of its input, or else the first."""
        if classes is None and self.inherited:
            return call("inherited", inherit_classes, found, self.inherited, otherwise=self.classes.first)
        return classes or self.classes.first

    def _filters(self) -> bool:
        return self.table is not None and any(gate.use == FILTER for gate in self.step.gates)

    def _correcting(self, found: Node, classes: Node | None) -> Node:
        edits, found = tuple(self.corrections.values()), self.grid.confined(found, "within")
        given = self.given_classes(found, classes)
        return call("corrected", apply_corrections, found, edits, classes=given, within=self.grid.inside)
