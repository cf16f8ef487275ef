"""Everything that the user has made, as plain immutable data. Results are never stored: they follow from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from limner.arrays import InputError
from limner.objects import Classes, Correction, Extent, ObjectClass
from limner.regions import Region
from limner.strokes import Stroke
from limner_app.state.project.display import DisplaySettings
from limner_app.state.project.files import File as File
from limner_app.state.project.gates import Gate

OWN = {"own": True}  # Marks a field that belongs to one image. A project's images share the others.
COSMETIC = {"cosmetic": True}  # Marks a field that changes no result.
DAMAGED = "The saved work is damaged: part of it is missing or of the wrong kind."
IMAGE = "image"
ALL = "*"  # As a step's "channel": all of them together.
MARKS = ("marks", "accepted")  # The roles of files that, like strokes, mean nothing on another image.
_FRAME = {"series": 0, "time": 0, "channel": None, "pixel_size": None, "use_z": False, "projection": False}
_FRAME |= dict.fromkeys(("table_channel", "table_unit", "camera_pixel", "decimal", "resolution", "part"))
_STAND_INS = {"camera_pixel": 100, "decimal": "."}  # With these, a table that leaves them open can be looked at.


@dataclass(frozen=True)
class Model:
    """What the strokes on one image teach, and that image's number of axes and of channels."""

    file: File
    layout: tuple[int, int]


@dataclass(frozen=True)
class Lent:
    """What an image has from the others of its project. It follows from them, so it is never stored.

    Attributes
    ----------
    models : for each step in which it draws on the strokes of other images, what those teach
    size : a pixel size that was typed for another image
    """

    models: Mapping[str, tuple[Model, ...]] = field(default_factory=dict)
    size: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """One workspace's share of the document.

    Attributes
    ----------
    parameters : values by name; one that is left out has its default
    strokes : what was drawn, in order
    corrections : edits of the objects found, in order, under the `Document.frame_of` that they were made on
    files : by role, such as "marks" or "prior"
    sources : the workspace whose result stands in for the "image", or gives the "mask"
    gates : what filters and classifies the objects, once they are measured
    """

    parameters: Mapping[str, Any] = field(default_factory=dict)
    strokes: tuple[Stroke, ...] = field(default=(), metadata=OWN)
    corrections: Mapping[str, tuple[Correction, ...]] = field(default_factory=dict, metadata=OWN)
    files: Mapping[str, File] = field(default_factory=dict)
    sources: Mapping[str, str] = field(default_factory=dict)
    gates: tuple[Gate, ...] = ()


@dataclass(frozen=True)
class Document:
    """An image and the work done on it.

    Attributes
    ----------
    image : one file, the slices of a series, or a file for each of `channels`
    workspace : the key of the workspace that is showing
    truth : a ground truth, as labels
    clean : the image without its noise
    sample : the key of the bundled sample that it began as
    steps : by workspace key; the step `IMAGE` holds how the image is read, such as its time point
    classes : the names and colours of the kinds of object
    region : the part of the image that is analysed, if not all
    name : what the image is called, if not as its first file
    channels : their names, if the image's files are the channels of one field
    display : how images are shown
    task : the key of the task whose steps are showing, if any
    """

    image: tuple[File, ...] = field(metadata=OWN)
    workspace: str
    truth: File | None = field(default=None, metadata=OWN)
    clean: File | None = field(default=None, metadata=OWN)
    sample: str | None = field(default=None, metadata=OWN)
    steps: Mapping[str, Step] = field(default_factory=dict)
    classes: Classes = field(default_factory=Classes)
    region: Region | None = field(default=None, metadata=OWN)
    name: str = field(default="", metadata=OWN)
    channels: tuple[str, ...] = field(default=(), metadata=OWN)
    display: DisplaySettings = field(default_factory=DisplaySettings, metadata=COSMETIC)
    task: str = field(default="", metadata=COSMETIC)
    lent: Lent = field(default_factory=Lent)

    @property
    def title(self) -> str:
        return self.name or self.image[0].name

    def step(self, key: str) -> Step:
        return self.steps.get(key, Step())

    def frame_of(self, key: str) -> str:
        """Which picture of the file a step uses, such as "time=2 channel=DAPI". It is empty for the usual one."""
        channel = self.step(key).parameters.get("channel")
        chosen = {**self.step(IMAGE).parameters, "channel": None if channel == ALL else channel}
        unusual = {k: v for k, usual in _FRAME.items() if (v := chosen.get(k, usual)) not in (usual, None)}
        return " ".join(f"{k}={v}" if isinstance(v, str) else f"{k}={float(v):g}" for k, v in unusual.items())

    def first_frame(self) -> "Document":
        """With every choice of a frame back at its default, or at a stand-in where a file may have none."""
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
        return self.step(key).corrections.get(self.frame_of(key), ())

    def with_corrections(self, key: str, edits: Iterable[Correction]) -> "Document":
        by_frame = {**self.step(key).corrections, self.frame_of(key): tuple(edits)}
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
    names = {"sample": document.sample, "name": document.name, "channels": list(document.channels)}
    return {
        "workspace": document.workspace,
        **names,
        **files,
        "steps": steps,
        **marked,
        "display": asdict(document.display),
        "task": document.task,
    }


def from_json(data: Any, find: Callable[[Mapping[str, str]], File], *, imageless: bool = False) -> Document:
    """The inverse of `to_json`, where empty parts may be left out. `find` gives the file of a name and a digest."""

    def file(named: Mapping[str, str]) -> File:
        return replace(find(named), name=_text(named["name"]))

    try:
        steps = {key: step_from_json(step, file) for key, step in data.get("steps", {}).items()}
        truth, clean = (file(data[role]) if data.get(role) else None for role in ("truth", "clean"))
        image = tuple(map(file, data["image"]))
        sample = None if data.get("sample") is None else _text(data["sample"])
        classes = Classes(tuple(ObjectClass(**each) for each in data.get("classes", ())))
        region = Region(**data["region"]) if data.get("region") else None
        name, channels = _text(data.get("name", "")), tuple(map(_text, data.get("channels", ())))
        if not (image or imageless) or len(channels) not in (0, len(image)):
            raise ValueError("a file of the image is missing")
        workspace, display = _text(data["workspace"]), DisplaySettings.from_json(data.get("display", {}))
        task = _text(data.get("task", ""))
        return Document(image, workspace, truth, clean, sample, steps, classes, region, name, channels, display, task)
    except InputError:
        raise
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise InputError(DAMAGED) from error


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
