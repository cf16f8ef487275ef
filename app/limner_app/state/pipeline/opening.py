"""From picked files to a document. Nothing changes until they have been read in full."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import limner
from limner.arrays import InputError, require_shape
from limner.io.formats.dicom.series import series_uid
from limner.io.sources import FileError
from limner.objects import Classes
from limner.steps import Steps
from limner_app.state.engine.graph import Results
from limner_app.state.engine.source import is_table, open_source, reading
from limner_app.state.engine.tables import localisations
from limner_app.state.project.document import IMAGE, Document, File, Step
from limner_app.state.project.pairing import pair_name
from limner_app.state.workspaces import WORKSPACES, workspace_of

_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xls", ".dat")


def decoders(files: Iterable[File]) -> set[str]:
    """The packages that reading `files` needs."""
    return {name for file in files if not is_table(file) for name in limner.io.identify(file.data).packages}


def is_series(files: Sequence[File]) -> bool:
    """Whether `files` make one image together: as DICOM slices, or as a header and its voxels."""
    if len(files) == 2 and pair_name(files[0].name) and pair_name(files[0].name) == pair_name(files[1].name):
        return True
    return {limner.io.identify(file.data).name for file in files if not is_table(file)} == {"DICOM"}


def series_of(file: File) -> str | None:
    """The name of the DICOM series, or of the header and voxels, that `file` is part of, if it is."""
    return series_uid(file.data) if is_series([file]) else pair_name(file.name)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which file an error is about, unless it says so already."""
    try:
        yield
    except FileError:
        raise
    except InputError as error:
        raise FileError(name, str(error)) from error


def with_image(
    files: tuple[File, ...], previous: Document, bundled: Iterable[File], results: Results
) -> Steps[Document]:
    """New work on `files`. Of the `previous` work it keeps what the user taught the methods: priors and bases."""
    bundled = set(bundled)
    steps = {}
    for key, workspace in WORKSPACES.items():
        learned = {role: f for role, f in previous.step(key).files.items() if workspace.stored[role].kind}
        steps[key] = Step(files={role: file for role, file in learned.items() if file not in bundled})
    files = tuple(sorted(files, key=is_table))  # A note that came with a series must not stand for it.
    table = is_table(files[0])
    document = Document(files, _taking_points() if table else previous.workspace, steps=steps)
    with naming(files[0].name):
        yield from read(document.first_frame(), results)  # What a table leaves open is asked for once it is open.
    if table and len(channels := results.peek(localisations(files[0])).channels) > 1:
        return document.with_entries(IMAGE, "parameters", {"table_channel": channels[0]})
    return document


def read(document: Document, results: Results) -> Steps[None]:
    """Read the document's image into `results`, or say why that cannot be done."""
    try:
        yield from results.steps(reading(document))
    except InputError:
        if not document.image[0].name.lower().endswith(_TABLE_ENDINGS):
            limner.io.identify(document.image[0].data)  # Its account of a file that is no table is the better one.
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
