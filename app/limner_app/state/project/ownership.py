"""What in a document belongs to its image, and what is a pipeline that other images can share.

Each half is a document too. A field of `Document` or `Step` is the image's if it is declared with `OWN`.
"""

from collections.abc import Collection, Iterable
from dataclasses import fields, replace
from typing import Any, TypeVar

from limner_app.state.project.document import COSMETIC, IMAGE, MARKS, OWN, Document, File, Lent, Step

CALIBRATION = ("width", "height", "depth")
PLANE = ("axis", "slice")
_OWN_SETTINGS = {(IMAGE, name) for name in (*CALIBRATION, *PLANE, "resolution", "part", "noise", "level", "seed")}
_NOTHING = Document((), "")
Setting = tuple[str, str]
"""A step's key, and the name of one of its parameters."""
T = TypeVar("T", Document, Step)


def identity(image: Iterable[File]) -> frozenset[str]:
    """What an image is known by: its contents, whatever its files are called and in whatever order they come."""
    return frozenset(file.digest for file in image)


def is_marked(step: Step) -> bool:
    return bool(step.strokes) or any(role in step.files for role in MARKS)


def overrides(own: Document) -> dict[Setting, Any]:
    """The shared parameters for which an image has values of its `own`."""
    values = {(key, name): value for key, step in own.steps.items() for name, value in step.parameters.items()}
    return {setting: value for setting, value in values.items() if setting not in _OWN_SETTINGS}


def split(document: Document, overridden: Collection[Setting] = ()) -> tuple[Document, Document]:
    """The pipeline, which has no image, and the image's own work, which has no workspace. `join` is the inverse."""
    shared, own, private = {}, {}, {*_OWN_SETTINGS, *overridden}
    for key, step in document.steps.items():
        values = {name: value for name, value in step.parameters.items() if (key, name) in private}
        marks = {role: file for role, file in step.files.items() if role in MARKS}
        shared[key] = replace(
            _taking(step, Step(), OWN),
            parameters={name: value for name, value in step.parameters.items() if name not in values},
            files={role: file for role, file in step.files.items() if role not in marks},
        )
        if (mine := _taking(Step(parameters=values, files=marks), step, OWN)) != Step():
            own[key] = mine
    pipeline = replace(_taking(document, _NOTHING, OWN), steps=shared, lent=Lent())
    return pipeline, replace(_taking(_NOTHING, document, OWN), steps=own)


def join(pipeline: Document, own: Document) -> Document:
    """The document of one image under a shared `pipeline`."""
    steps = dict(pipeline.steps)
    for key, mine in own.steps.items():
        shared = pipeline.step(key)
        both = replace(
            shared, parameters={**shared.parameters, **mine.parameters}, files={**shared.files, **mine.files}
        )
        steps[key] = _taking(both, mine, OWN)
    return replace(_taking(pipeline, own, OWN), steps=steps)


def without_cosmetics(document: Document) -> Document:
    """`document` without the fields that change no result."""
    steps = {key: _taking(step, Step(), COSMETIC) for key, step in document.steps.items()}
    return replace(_taking(document, _NOTHING, COSMETIC), steps=steps)


def _taking(target: T, source: T, kind: dict[str, bool]) -> T:
    """`target` with the fields of one `kind` from `source`."""
    names = (each.name for each in fields(target) if kind.items() <= each.metadata.items())
    return replace(target, **{name: getattr(source, name) for name in names})
