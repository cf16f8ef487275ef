"""What the pointer does to the document. Each correction is tied to the objects that the user saw when making it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from limner.arrays import Array, InputError
from limner.objects import Classes, Correction, apply_corrections
from limner.objects.corrections import OF_PIXELS, WITH_CLASS
from limner.regions import Region
from limner.steps import Steps
from limner.strokes import Stroke, paint
from limner_app.state.editing.session import Session
from limner_app.state.engine.graph import Node, Results, view
from limner_app.state.engine.grid import Grid, without
from limner_app.state.engine.source import open_source
from limner_app.state.pipeline.planning import Plan
from limner_app.state.project.document import Document

_NARROWEST_REGION = 8  # Anything smaller is a slip of the pointer.


@dataclass(frozen=True)
class _Shown:
    """The objects of a `plan` before and after its corrections, and the label of the seeds of no object."""

    plan: Plan
    found: Array
    objects: Array
    classes: Array
    background: int


class Corrector:
    """Makes corrections against the result on the screen, which stays there while the next one is computed."""

    def __init__(self, session: Session, know: Callable[[Node], Any]) -> None:
        self._session, self._know = session, know
        self._empty: Document | None = None  # The document on the screen, if it has no objects.
        self._shown: _Shown | None = None

    def watch(self, plan: Plan, results: Results) -> Steps[None]:
        """Take note of the objects of the `plan` that has just been drawn."""
        self._shown, found, background = None, plan.recipe.products.found, plan.recipe.products.background
        self._empty, given = None if found else plan.document, plan.recipe.products.classes
        if found:
            objects = yield from results.steps(plan.scene.unfiltered(found, given))
            correcting, before = plan.scene.correcting(found, given), plan.scene.given_classes(found, given)
            classes = yield from results.steps(correcting.dot("classes") if correcting else view(np.asarray, before))
            label = results.value(background) if background else 0
            self._shown = _Shown(plan, results.peek(found), objects, classes, label)

    def correct(self, kind: str, stroke: Stroke | None, key: str) -> None:
        """Add a correction, or say why it would change nothing."""
        edit, shown = Correction(kind, stroke), self._showing(key)
        self._require_in_region(stroke)
        if kind in OF_PIXELS:  # It always acts, so it needs no trial. What shows is out of date from now on.
            self._shown = None
        elif shown and (moved := shown.plan.scene.grid.correction(edit)):
            trial = apply_corrections(shown.objects, [moved], classes=shown.classes)
            if problem := trial.problems[0]:
                raise InputError(f"This changes nothing. {problem}")
            edit = replace(edit, extent=trial.extents[0] and shown.plan.scene.grid.enlarged(trial.extents[0]))
            self._shown = replace(shown, objects=trial.objects, classes=trial.classes)
        elif self._empty is self._session.document:
            raise InputError("This changes nothing. There are no objects yet.")
        self._session.correct(edit, key)

    def draw(self, stroke: Stroke, key: str, *, alone: bool = False) -> None:
        """Add a stroke. Painting on an object that was deleted takes that deletion back, in the same step."""
        session, shown = self._session, self._showing(key)
        self._require_in_region(stroke)
        kept = edits = session.document.corrections(key)
        if shown and edits and stroke.label not in (0, shown.background):
            gone = np.setdiff1d(self._under(shown, stroke), np.unique(shown.found[shown.objects > 0]))
            kept = tuple(
                e for e in edits if e.kind != "delete" or not np.isin(self._under(shown, e.stroke), gone).any()
            )
        session.draw(stroke, key, alone=alone)
        session.amend(session.document.with_corrections(key, kept))

    def confine(self, stroke: Stroke) -> None:
        """Make a box or a polygon the image's region. One that covers the whole image removes it."""
        document = self._session.document
        shape = open_source(document, self._know).shape
        region = Region.drawn(stroke, shape, document.region)
        if min(without(region.shape, stroke.plane)) < _NARROWEST_REGION or not region.inside.any():
            raise InputError(f"A region is at least {_NARROWEST_REGION} pixels across. Draw a larger one.")
        self._session.edit(replace(document, region=region if region.outline or region.shape != shape else None))

    def anchor(self, plan: Plan, results: Results) -> None:
        """Give an extent to corrections that have none: those made before any result showed, or stored without one."""
        key, correcting = plan.key, _correcting(plan)
        if correcting and plan.document is self._session.document:
            extents = {
                place: extent and plan.scene.grid.enlarged(extent)
                for place, extent in zip(plan.scene.corrections, results.peek(correcting).extents, strict=True)
            }
            edits = enumerate(plan.document.corrections(key))
            anchored = (replace(edit, extent=edit.extent or extents.get(place)) for place, edit in edits)
            self._session.amend(plan.document.with_corrections(key, anchored))

    def _require_in_region(self, stroke: Stroke | None) -> None:
        region = self._session.document.region
        if stroke and region:
            whole = open_source(self._session.document, self._know).shape
            if Grid(whole, None, (1,) * len(whole), region).stroke(stroke) is None:
                raise InputError("That lies outside the region. Draw inside it, or remove it under Region.")

    def _showing(self, key: str) -> _Shown | None:
        now, then = self._session.document, self._shown and self._shown.plan.document
        return (
            self._shown
            if then and (then.image, then.frame_of(key), then.workspace) == (now.image, now.frame_of(key), key)
            else None
        )

    @staticmethod
    def _under(shown: _Shown, stroke: Stroke | None) -> Array:
        """The numbers of the uncorrected objects under a stroke."""
        moved = stroke and shown.plan.scene.grid.stroke(stroke)
        return np.setdiff1d(shown.found[paint(shown.found.shape, [moved] if moved else []) > 0], [0])


def describe(edit: Correction, classes: Classes) -> str:
    """A correction in a few words."""
    name = edit.kind.replace("_", " ").capitalize()
    if not (stroke := edit.stroke):
        return name
    if edit.kind in WITH_CLASS:
        name += f"{' as' * (edit.kind == 'classify')} {classes[stroke.label].name}"
    (row, col), plane = stroke.points[0], stroke.plane
    return f"{name} at row {row}, col {col}" + (f", slice {plane[1]}" if plane else "")


def problems(plan: Plan, results: Results) -> dict[int, str]:
    """For each correction on the plan's grid, by its place, why it is set aside; empty if it acts."""
    correcting = _correcting(plan)
    return dict(zip(plan.scene.corrections, results.peek(correcting).problems, strict=True)) if correcting else {}


def _correcting(plan: Plan) -> Node | None:
    products = plan.recipe.products
    return products.found and plan.scene.correcting(products.found, products.classes)
