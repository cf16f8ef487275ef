"""A finished result as the student saw it, kept for the report. It is drawn only when that is asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from limner.io import write_picture
from limner_app.state.display.looks import look_of
from limner_app.state.display.orientation import orientations
from limner_app.state.display.pictures import number
from limner_app.state.display.sheets import flatten
from limner_app.state.editing.viewing.viewer import Viewer
from limner_app.state.engine.grid import without
from limner_app.state.project.document import Document, File
from limner_app.state.teaching.scenes import OF_IMAGE, declared, value_of

_LONGEST_SIDE = 800  # Of a picture, in pixels: twice its width in the report.
_STROKES = 0.9  # Their opacity.


@dataclass(frozen=True)
class Snapshot:
    """
    Attributes
    ----------
    settings : each control's label and value, as text
    aspect : the picture's width over its height
    picture : gives a PNG file of the image, the layer and the strokes
    """

    document: Document
    layer: str | None
    figures: dict[str, float]
    settings: tuple[tuple[str, str], ...]
    aspect: float
    picture: Callable[[], File]

    @classmethod
    def of(cls, viewer: Viewer) -> "Snapshot":
        plan, name, source = viewer.plan, viewer.layer_name(), viewer.plan.scene.source
        opacity = plan.recipe.drawing.layers[name].opacity if name else 1
        shown = ((viewer.base, 1), (viewer.result, opacity), (viewer.marks, _STROKES))
        sheets = tuple((sheet, look_of(source, plan.document.display, share)) for sheet, share in shown if sheet)
        view = next(view for view in orientations(source.facts) if view.axis == (source.plane and source.plane[0]))
        shape, steps = source.shown_shape, without(source.steps, source.plane)
        height, width = [n * step for n, step in zip(shape, steps, strict=True)][view.order]

        @cache
        def picture() -> File:
            cell, layers = (-(-max(shape) // _LONGEST_SIDE),) * 2, [(each.render(look), each) for each, look in sheets]
            return File("result.png", write_picture(view.turn(flatten(shape, cell, layers))))

        return cls(plan.document, name, dict(viewer.report.figures), _settings(viewer), width / height, picture)


def _settings(viewer: Viewer) -> tuple[tuple[str, str], ...]:
    """The method's main controls, and whatever else is not at its default."""
    plan, workspace = viewer.plan, viewer.plan.workspace
    variant = ("Published" if workspace.published else "Enhanced") if workspace.variants else ""
    rows = [("Method", ", ".join(filter(None, (workspace.variant.heading, variant))))]
    for name, parameter in declared(plan.key).items():
        if name == "published":
            continue
        own, value = name.removeprefix(OF_IMAGE), value_of(plan.document, plan.key, name)
        of_image = name.startswith(OF_IMAGE)
        usual = value == parameter.default and (of_image or workspace.is_advanced(own))
        if not usual and (of_image or workspace.applies(own, plan.scene)):
            rows.append((parameter.label, _in_words(parameter, value, plan.scene.source if of_image else plan.scene)))
    return tuple(rows)


def _in_words(parameter: Any, value: Any, subject: object) -> str:
    control = parameter.metadata["control"]
    if control.kind == "choice":
        options = control.offer(subject) if control.offer else parameter.names
        return next((name for name, each in options.items() if each == value), str(value))
    if control.kind == "switch":
        return "on" if value else "off"
    return "automatic" if value is None else f"{number(value)} {control.unit}".rstrip()
