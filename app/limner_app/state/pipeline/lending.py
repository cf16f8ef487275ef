"""What an image borrows from the others of its project: what their strokes teach, and a typed pixel size."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from limner.io.image import NO_PLANE_SPACING
from limner_app.state.engine.graph import Node
from limner_app.state.engine.scene import Scene
from limner_app.state.engine.source import Source, open_source
from limner_app.state.project.document import IMAGE, Document, Lent, Model
from limner_app.state.project.ownership import CALIBRATION, is_marked
from limner_app.state.project.project import Entry, Project
from limner_app.state.workspaces import workspace_of
from limner_app.state.workspaces.declaration import Workspace

Models = Mapping[tuple[str, str], Model]
"""What has been learned, by a step's key and the id of the image whose strokes taught it."""


def borrows(project: Project, entry: Entry, key: str) -> bool:
    """Whether the strokes on other images, in the step `key`, have a say in this one's result."""
    if all(other.id == entry.id for other in project.marked.get(key, ())):
        return False
    document = project.document(entry) if key in entry.own.steps else project.pipeline
    return workspace_of(key).learns_everywhere(document.step(key))


def lacks_marks(project: Project, entry: Entry, key: str) -> bool:
    """Whether other images were drawn on in the step `key`, and this one was neither drawn on nor corrected."""
    step = entry.own.step(key)
    return key in project.marked and not (is_marked(step) or step.corrections)


def typed_size(entries: Iterable[Entry]) -> dict[str, float]:
    """The pixel size of the first of `entries` for which one was typed."""
    for entry in entries:
        values = entry.own.steps[IMAGE].parameters if IMAGE in entry.own.steps else {}
        if typed := {name: values[name] for name in CALIBRATION if values.get(name)}:
            return typed
    return {}


def with_loans(document: Document, project: Project, entry: Entry, models: Models) -> Document:
    """The `document` of an `entry`, with what the other images lend it."""
    taught = {
        key: tuple(model for other in others if other.id != entry.id and (model := models.get((key, other.id))))
        for key, others in project.marked.items()
        if borrows(project, entry, key) or lacks_marks(project, entry, key)
    }
    lent = Lent(taught, {} if typed_size([entry]) else typed_size(project.images))
    return document if lent == document.lent else replace(document, lent=lent)


def layout(scene: Scene) -> tuple[int, int]:
    """The number of axes and of channels. A model serves only images that have the same."""
    return scene.ndim, 1 if scene.channel_axis is None else scene.source.facts.data.shape[-1]


def borrowing(scene: Scene, workspace: Workspace, models: tuple[Model, ...] | None) -> Scene:
    """`scene` with the files that stand in for strokes, if other images have any."""
    if models is None:
        return scene
    fitting = tuple(model.file for model in models if model.layout == layout(scene))
    return replace(scene, lent=workspace.instead_of_strokes(scene, fitting))


def calibrated_source(document: Document, know: Callable[[Node], Any]) -> Source:
    """The document's source, with the lent sizes that its file lacks, and a sentence on which hold."""
    source = open_source(document, know)
    facts = source.facts
    typed = {name: size for name, size in document.lent.size.items() if name != "depth" or len(facts.shape) == 3}
    if source.points or not typed:
        return source
    if facts.spacing and facts.unit:
        typed = {name: size for name, size in typed.items() if name == "depth" and NO_PLANE_SPACING in facts.notices}
    said = "Its own pixel size holds, and not the one that was typed for another image."
    if typed:
        sizes = ", ".join(f"{name} {size:g}" for name, size in typed.items())
        said = f"It takes the pixel size that was typed for another image: {sizes}."
        source = open_source(document.with_entries(IMAGE, "parameters", typed), know)
    return replace(source, facts=facts.noting(said))
