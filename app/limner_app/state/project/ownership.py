"""What in a document belongs to its image, and what is a pipeline that other images can share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from limner.regions import Region
from limner_app.state.project.document import IMAGE, MARKS, Document, File, Step

CALIBRATION = ("width", "height", "depth")
Identity = frozenset[str]


@dataclass(frozen=True)
class OwnWork:
    """What was done to one image, and means nothing on another.

    Attributes
    ----------
    steps : by workspace key, the strokes, the corrections and the files of `MARKS`
    calibration : the sizes of `CALIBRATION` that were typed
    """

    steps: Mapping[str, Step] = field(default_factory=dict)
    calibration: Mapping[str, Any] = field(default_factory=dict)
    truth: File | None = None
    clean: File | None = None
    region: Region | None = None


def identity(image: Iterable[File]) -> Identity:
    """What an image is known by: its contents, whatever its files are called and in whatever order they come."""
    return frozenset(file.digest for file in image)


def is_marked(step: Step) -> bool:
    return bool(step.strokes) or any(role in step.files for role in MARKS)


def split(document: Document) -> tuple[Document, OwnWork]:
    """The pipeline, as a document with no image, and the image's own work. `join` is the inverse."""
    pipeline, steps = replace(document, image=(), truth=None, clean=None, sample=None, region=None), {}
    for key, step in document.steps.items():
        pipeline = pipeline.without_marks(key).with_step(key, corrections={})
        if is_marked(step) or step.corrections:
            marks = {role: file for role, file in step.files.items() if role in MARKS}
            steps[key] = Step(strokes=step.strokes, corrections=step.corrections, files=marks)
    typed = {name: value for name, value in document.step(IMAGE).parameters.items() if name in CALIBRATION and value}
    pipeline = pipeline.with_entries(IMAGE, "parameters", dict.fromkeys(CALIBRATION))
    return pipeline, OwnWork(steps, typed, document.truth, document.clean, document.region)


def join(pipeline: Document, image: tuple[File, ...], own: OwnWork) -> Document:
    """The document of one `image` under a shared `pipeline`."""
    document = replace(pipeline, image=image, truth=own.truth, clean=own.clean, region=own.region)
    for key, step in own.steps.items():
        document = document.with_step(key, strokes=step.strokes, corrections=step.corrections)
        document = document.with_entries(key, "files", step.files)
    return document.with_entries(IMAGE, "parameters", own.calibration)
