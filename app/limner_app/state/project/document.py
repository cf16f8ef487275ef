"""Everything that the user has made, as plain immutable data. Results are never stored: they follow from it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from limner.arrays import InputError
from limner.objects import Classes, Correction, Extent, ObjectClass
from limner.regions import Region
from limner.strokes import Stroke
from limner_app.state.project.gates import Gate

VERSION = 1
IMAGE = "image"
MARKS = ("marks", "accepted")  # The roles of files that, like strokes, mean nothing on another image.
_FRAME = {"series": 0, "time": 0, "channel": None, "pixel_size": None, "use_z": False}
_FRAME |= dict.fromkeys(("table_channel", "table_unit", "camera_pixel", "decimal", "resolution", "part"))
_STAND_INS = {"camera_pixel": 100, "decimal": "."}  # With these, a table that leaves them open can be looked at.


def stem(name: str) -> str:
    """A file's name without its ending, which may be a double one such as ".nii.gz"."""
    return name.removesuffix(".gz").rpartition(".")[0] or name


@dataclass(frozen=True)
class File:
    """A file as the user gave it, or as the app would save it."""

    name: str
    data: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()[:32]

    @property
    def stem(self) -> str:
        return stem(self.name)


@dataclass(frozen=True)
class Step:
    """One workspace's share of the document.

    Attributes
    ----------
    parameters : values by name; one that is left out has its default
    strokes : what was drawn, in order
    corrections : edits of the objects found, in order, under the `Document.frame` that they were made on
    files : by role, such as "marks" or "prior"
    sources : the workspace whose result stands in for the "image", or gives the "mask"
    gates : what filters and classifies the objects, once they are measured
    """

    parameters: Mapping[str, Any] = field(default_factory=dict)
    strokes: tuple[Stroke, ...] = ()
    corrections: Mapping[str, tuple[Correction, ...]] = field(default_factory=dict)
    files: Mapping[str, File] = field(default_factory=dict)
    sources: Mapping[str, str] = field(default_factory=dict)
    gates: tuple[Gate, ...] = ()


@dataclass(frozen=True)
class Document:
    """An image and the work done on it.

    Attributes
    ----------
    image : one file, or the slices of a series
    workspace : the key of the workspace that is showing
    truth : a ground truth, as labels
    clean : the image without its noise
    sample : the key of the bundled sample that it began as
    steps : by workspace key; the step `IMAGE` holds how the image is read, such as its channel
    classes : the names and colours of the kinds of object
    region : the part of the image that is analysed, if not all
    """

    image: tuple[File, ...]
    workspace: str
    truth: File | None = None
    clean: File | None = None
    sample: str | None = None
    steps: Mapping[str, Step] = field(default_factory=dict)
    classes: Classes = field(default_factory=Classes)
    region: Region | None = None

    def step(self, key: str) -> Step:
        return self.steps.get(key, Step())

    @property
    def frame(self) -> str:
        """Which picture of the file is in use, such as "time=2 channel=0". It is empty for the first, whole."""
        chosen = self.step(IMAGE).parameters
        unusual = {k: v for k, usual in _FRAME.items() if (v := chosen.get(k, usual)) not in (usual, None)}
        return " ".join(f"{k}={v}" if isinstance(v, str) else f"{k}={float(v):g}" for k, v in unusual.items())

    def first_frame(self) -> "Document":
        """With every choice of `frame` back at its default, or at a stand-in where a file may have none."""
        kept = {k: v for k, v in self.step(IMAGE).parameters.items() if k not in _FRAME}
        return self.with_step(IMAGE, parameters=kept | _STAND_INS)

    def with_step(self, key: str, **changes: Any) -> "Document":
        return replace(self, steps={**self.steps, key: replace(self.step(key), **changes)})

    def with_entries(self, key: str, part: str, entries: Mapping[str, Any]) -> "Document":
        """With `entries` put into the "parameters", "files" or "sources" of a step. None takes out a file or source."""
        merged = {**getattr(self.step(key), part), **entries}
        return self.with_step(key, **{part: {k: v for k, v in merged.items() if v is not None or part == "parameters"}})

    def corrections(self, key: str) -> tuple[Correction, ...]:
        """A step's corrections of the frame that is in use."""
        return self.step(key).corrections.get(self.frame, ())

    def with_corrections(self, key: str, edits: Iterable[Correction]) -> "Document":
        by_frame = {**self.step(key).corrections, self.frame: tuple(edits)}
        return self.with_step(key, corrections={frame: each for frame, each in by_frame.items() if each})

    def without_marks(self, key: str) -> "Document":
        """Without a step's strokes, or the files that go with them."""
        return self.with_step(key, strokes=()).with_entries(key, "files", dict.fromkeys(MARKS))

    def files(self) -> Iterator[File]:
        yield from self.image
        yield from filter(None, (self.truth, self.clean))
        for step in self.steps.values():
            yield from step.files.values()


def to_json(document: Document) -> dict[str, Any]:
    """JSON data that names each file by its digest."""

    def named(file: File | None) -> dict[str, str] | None:
        return None if file is None else {"name": file.name, "digest": file.digest}

    steps = {
        key: {
            "parameters": dict(step.parameters),
            "strokes": [vars(stroke) for stroke in step.strokes],
            "corrections": {
                frame: [
                    {"kind": e.kind, "stroke": e.stroke and vars(e.stroke), "extent": e.extent and vars(e.extent)}
                    for e in edits
                ]
                for frame, edits in step.corrections.items()
            },
            "files": {role: named(file) for role, file in step.files.items()},
            "sources": dict(step.sources),
            "gates": [vars(gate) for gate in step.gates],
        }
        for key, step in document.steps.items()
    }
    files = {"image": [*map(named, document.image)], "truth": named(document.truth), "clean": named(document.clean)}
    marked = {"classes": [*map(vars, document.classes.named)], "region": document.region and asdict(document.region)}
    return {"workspace": document.workspace, "sample": document.sample, **files, "steps": steps, **marked}


def from_json(data: Any, content: Callable[[Mapping[str, str]], bytes]) -> Document:
    """The inverse of `to_json`, where empty parts may be left out. `content` gives the bytes of a named file."""

    def file(named: Mapping[str, str]) -> File:
        return File(_text(named["name"]), content(named))

    try:
        steps = {key: step_from_json(step, file) for key, step in data.get("steps", {}).items()}
        truth, clean = (file(data[role]) if data.get(role) else None for role in ("truth", "clean"))
        image = tuple(map(file, data["image"]))
        sample = None if data.get("sample") is None else _text(data["sample"])
        classes = Classes(tuple(ObjectClass(**each) for each in data.get("classes", ())))
        region = Region(**data["region"]) if data.get("region") else None
        return Document((image[0], *image[1:]), _text(data["workspace"]), truth, clean, sample, steps, classes, region)
    except InputError:
        raise
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise InputError("The saved work is damaged: part of it is missing or of the wrong kind.") from error


def step_from_json(step: Any, file: Callable[[Any], File]) -> Step:
    return Step(
        dict(step.get("parameters", {})),
        tuple(Stroke(**stroke) for stroke in step.get("strokes", ())),
        {frame: tuple(map(_correction, edits)) for frame, edits in step.get("corrections", {}).items()},
        {role: file(named) for role, named in step.get("files", {}).items()},
        {role: _text(key) for role, key in step.get("sources", {}).items()},
        gates=tuple(Gate(**gate) for gate in step.get("gates", ())),
    )


def _correction(edit: Any) -> Correction:
    stroke = Stroke(**edit["stroke"]) if edit.get("stroke") else None
    return Correction(edit["kind"], stroke, Extent(**edit["extent"]) if edit.get("extent") else None)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not text")
    return value
