"""Reading picked files into a document."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import limner
from limner.arrays import InputError, require_shape
from limner.io.formats.dicom.series import series_uid
from limner.io.reader import check_header
from limner.io.sources import FileError
from limner.objects import Classes
from limner.steps import Steps
from limner_app.state.engine.graph import Results
from limner_app.state.engine.source import is_table, open_source, reading
from limner_app.state.engine.tables import localisations
from limner_app.state.project import class_names
from limner_app.state.project.document import IMAGE, Document, File, Step
from limner_app.state.project.pairing import pair_name
from limner_app.state.project.project import Project
from limner_app.state.workspaces import WORKSPACES, workspace_of

_HEADER_BYTES = 2**20
_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xls", ".dat")


def decoders(files: Iterable[File]) -> set[str]:
    """The packages that reading `files` needs."""
    return {name for file in files if file.format for name in file.format.packages}


def series_of(file: File) -> str | None:
    """The name of the DICOM series, or of the header and voxels, that `file` is part of, if it is."""
    if file.format and file.format.name == "DICOM":
        return series_uid(bytes(file.content[:_HEADER_BYTES]))
    return pair_name(file.name)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which file an error is about, unless it says so already."""
    try:
        yield
    except FileError:
        raise
    except InputError as error:
        raise FileError(name, str(error)) from error


def taught(document: Document, bundled: Iterable[File]) -> dict[str, Step]:
    """Steps that hold only what the user has taught the methods in `document`: classes, priors and bases."""
    bundled, steps = set(bundled), {}
    for key, workspace in WORKSPACES.items():
        learned = {role: f for role, f in document.step(key).files.items() if workspace.stored[role].kind}
        steps[key] = Step(files={role: file for role, file in learned.items() if file not in bundled})
    return steps


def suited(project: Project, results: Results) -> Project:
    """`project` with what its open image needs, which has just been added and read into `results`.

    A table opens where points are counted. An image that lacks the project's time point takes its own first.
    """
    document, frame = project.document(), {}
    if is_table(file := document.image[0]):
        channels = results.peek(localisations(file)).channels
        if not workspace_of(document.workspace).takes_points:
            document = replace(document, workspace=_taking_points())
        if document.step(IMAGE).parameters.get("table_channel") not in channels:
            frame = {"table_channel": channels[0] if len(channels) > 1 else None}
    elif not results.is_ready(reading(document)):
        frame = {"time": 0, "series": 0}
    frame = {
        name: value for name, value in frame.items() if (value or None) != document.step(IMAGE).parameters.get(name)
    }
    alone = [(IMAGE, name) for name in frame if project.images[0].id != project.current]
    return project.with_document(document.with_entries(IMAGE, "parameters", frame), alone)


def read_somehow(document: Document, results: Results) -> Steps[None]:
    """Read the image as it is set, or else its first frame. Work opens if a setting can mend it."""
    with naming(document.title):
        try:
            yield from read(document, results)
        except (InputError, MemoryError):
            if document.frame_of(IMAGE) == "" and not is_table(document.image[0]):
                raise
            yield from read(document.first_frame(), results)


def read(document: Document, results: Results) -> Steps[None]:
    """Read the document's image into `results`, or say why that cannot be done."""
    if (first := document.image[0]).format:
        check_header(first.head, first.size)
    try:
        yield from results.steps(reading(document))
    except InputError:
        if not document.image[0].name.lower().endswith(_TABLE_ENDINGS):
            limner.io.identify(document.image[0].head)  # Its account of a file that is no table is the better one.
        raise


def with_file(
    document: Document, key: str, role: str, file: File, results: Results
) -> Steps[tuple[Document, tuple[str, ...]]]:
    """`document` with `file` as its "truth" or "clean" image, or in one of the roles of the workspace `key`.

    With it comes whatever was assumed in reading the file.
    """
    notices: tuple[str, ...] = ()
    source, stored = open_source(document, results.value), workspace_of(key).stored.get(role)
    with naming(file.name):
        if role == "clean":
            clean = yield from limner.read_image.steps(file.data)
            require_shape(clean.data, source.facts.data.shape, "clean image")
        elif stored and stored.read:
            stored.read(file.data)
            if stored.kind == class_names.KIND:
                document, notices = _with_classes(document, class_names.names_in(file))
        else:
            like = None if source.points else source.facts
            labels = yield from limner.io.read_label_image.steps(file.data, like=like)
            document, notices = _with_classes(document, labels.classes) if role != "mask" else (document, ())
            notices += labels.notices
    entry: dict[str, Any] = {role: file}
    return document.with_entries(key, "files", entry) if stored else replace(document, **entry), notices


def _with_classes(document: Document, segments: Classes) -> tuple[Document, tuple[str, ...]]:
    """`document` with the classes that a segmentation names, and a sentence on any that the project has otherwise."""
    offered = Classes(tuple(each for each in segments.named if not each.is_background))
    classes = document.classes.adopting(offered)
    clashes = [
        f"“{each.name}” counts as “{own}”" for each in offered.named if (own := classes[each.number].name) != each.name
    ]
    said = f"The project has its own names for these numbers, so {', '.join(clashes)}."
    return replace(document, classes=classes), (said,) * bool(clashes)


def _taking_points() -> str:
    return next(key for key, workspace in WORKSPACES.items() if workspace.takes_points)
