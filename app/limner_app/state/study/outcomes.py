"""What was found for each image: as bytes to keep, as tables, and as sentences."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np

import limner
from limner import archive
from limner.arrays import Array, InputError
from limner.measure import keep_objects, pool_objects, summarise_conditions, summarise_images
from limner.objects.naming import classes_of
from limner.table import Table
from limner_app.state.display.headlines import COVERED
from limner_app.state.output.exports import csv_file
from limner_app.state.pipeline.gates import gate_figures, gated
from limner_app.state.project.document import Document
from limner_app.state.project.files import File
from limner_app.state.project.gates import Gate, rules_of
from limner_app.state.project.project import Entry, Project

TABLES = ("summary.csv", "objects.csv", "by-image.csv", "by-condition.csv")
STOPPED = "The run was stopped before this image."
EXTENTS = ("Share of ", "Volume, mL")  # How the names begin of figures that say how much of an image was found.
_OF_ALL = ("Volume, mL", COVERED)  # Figures that are in proportion to the pixels of all the objects.
_GATINGS = 2  # That an outcome remembers: the step's own, and those behind a histogram.
_KIND, _VERSION = "image result", 1


@dataclass(frozen=True, eq=False)
class Outcome:
    """The results of one image, or the `error` that there are none for.

    Attributes
    ----------
    whereabouts : which part of the file they are of, as `Plan.whereabouts`
    needs_marks : whether the error is only that nothing has been drawn on the image yet
    dtype : that of the image's values
    box : the top, left, bottom and right of what was read of a slide, at full resolution, unless that was all of it
    """

    files: tuple[File, ...] = ()
    whereabouts: Mapping[str, Any] = field(default_factory=dict)
    figures: Mapping[str, float] = field(default_factory=dict)
    table: Table | None = None
    notices: tuple[str, ...] = ()
    error: str = ""
    needs_marks: bool = False
    dtype: str = ""
    box: Sequence[int] | None = None

    @property
    def size(self) -> int:
        """About how many bytes it takes."""
        columns = self.table.columns.values() if self.table is not None else ()
        return 2**10 + sum(file.size for file in self.files) + sum(column.nbytes for column in columns)

    @cached_property
    def typical_size(self) -> float | None:
        """The median number of pixels in an object."""
        pixels = self.table.columns.get("pixels", ()) if self.table is not None else ()
        return float(np.median(pixels)) if len(pixels) else None

    def under(self, gates: tuple[Gate, ...]) -> "Outcome":
        """With its table and its counts after `gates`. Its files stay those of all the objects.

        Once an object is dropped, shares and sizes shrink by its pixels, and other figures, such as scores, are NaN.
        """
        if not gates or self.table is None:
            return self
        if gates not in self._gated:
            for old in [*self._gated][: 1 - _GATINGS]:
                del self._gated[old]
            try:
                table, figures = gated(self.table, gates), dict[str, float]()
                for name, value in self.figures.items():
                    value = value if len(table) == len(self.table) else _left_of(name, value, self.table, table)
                    figures |= {name: len(table), **gate_figures(table, gates)} if name == "Objects" else {name: value}
                self._gated[gates] = replace(self, table=table, figures=figures)
            except InputError as error:
                self._gated[gates] = Outcome(error=str(error))
        return self._gated[gates]

    @cached_property
    def _gated(self) -> dict[tuple[Gate, ...], "Outcome"]:
        return {}

    def to_bytes(self) -> bytes:
        files = {f"file {file.name}": np.frombuffer(file.data, np.uint8) for file in self.files}
        columns = {} if self.table is None else self.table.columns
        arrays = {
            f"column {name}": each.astype(str) if each.dtype == object else each for name, each in columns.items()
        }
        meta = {"whereabouts": dict(self.whereabouts), "figures": dict(self.figures), "notices": self.notices}
        return archive.pack(_KIND, _VERSION, meta | {"dtype": self.dtype, "box": self.box}, files | arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Outcome":
        _, meta, arrays = archive.unpack(data, _KIND, _VERSION)
        files, columns = (
            {name.removeprefix(kind): array for name, array in arrays.items() if name.startswith(kind)}
            for kind in ("file ", "column ")
        )
        made = tuple(File(name, array.tobytes()) for name, array in files.items())
        table = Table(columns) if columns else None
        return cls(
            made,
            meta["whereabouts"],
            meta["figures"],
            table,
            tuple(meta["notices"]),
            dtype=meta["dtype"],
            box=meta["box"],
        )


def _left_of(name: str, value: float, every: Table, kept: Table) -> float:
    """What is left of a figure of `every` object when only some are `kept`, if their pixels tell."""
    of_class = re.fullmatch(r"(?:Share|Area|Volume) of (.+), .+", name)
    if "pixels" not in every.columns or not (of_class or name in _OF_ALL):
        return np.nan
    pixels = every["pixels"] * (classes_of(every) == of_class[1] if of_class else 1)
    if not pixels.any():  # A class that is absent stays so, and the background has no rows to tell by.
        return np.nan if value else value
    return float(value * pixels[np.isin(every.first, kept.first)].sum() / pixels.sum())


_WAITING = Outcome()


@dataclass(frozen=True, eq=False)
class ImageResult:
    """An image of a project, and its `outcome` once there is one.

    Attributes
    ----------
    outlier : a sentence on how it differs from the images like it, if it does
    gates : those that have yet to act on the outcome. The properties here give what they leave
    """

    entry: Entry
    condition: str = ""
    outcome: Outcome | None = None
    outlier: str = ""
    gates: tuple[Gate, ...] = ()

    @classmethod
    def of(cls, project: Project, entry: Entry, outcome: Outcome | None) -> "ImageResult":
        """With an `outcome` from before the gates of the step that is showing."""
        gates = project.pipeline.step(project.pipeline.workspace).gates
        return cls(entry, project.conditions[entry.id], outcome, gates=gates)

    @property
    def _gated(self) -> Outcome:
        return (self.outcome or _WAITING).under(self.gates)

    @property
    def measured(self) -> Table | None:
        """The table before the gates."""
        return (self.outcome or _WAITING).table

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def excluded(self) -> bool:
        return self.entry.excluded

    @property
    def reviewed(self) -> bool:
        return self.entry.reviewed

    @property
    def state(self) -> str:
        """One of "waiting", "done" and "failed"."""
        return "waiting" if self.outcome is None else "failed" if self.error else "done"

    @property
    def figures(self) -> Mapping[str, float]:
        return self._gated.figures

    @property
    def table(self) -> Table | None:
        return self._gated.table

    @property
    def notices(self) -> tuple[str, ...]:
        return self._gated.notices

    @property
    def error(self) -> str:
        return self._gated.error

    @property
    def source(self) -> str:
        """Where its files came from."""
        own = self.entry.own
        paths = [str(PurePath(self.entry.folder, file.name)) for file in own.image]
        return " + ".join(paths) if own.channels or not paths[1:] else f"{paths[0]} and {len(paths) - 1} more"

    def labels(self, output: str = "objects") -> Array | None:
        """The label image of one of the main outputs, if there is such a one."""
        files = (file for file in (self.outcome or _WAITING).files if file.stem.endswith(f"-{output}"))
        labels = next((limner.read_labels(file.data) for file in files), None)
        if labels is None or self.table is None or self.measured is None or len(self.table) == len(self.measured):
            return labels
        objects = keep_objects(labels, self.table) if output == "objects" else self.labels()
        return None if objects is None else labels * (objects > 0)


def tables(results: Sequence[ImageResult], pipeline: Document) -> list[File]:
    """A row for each image and, if there are objects, one table of those of every image that is not excluded.

    Where they have conditions, the summaries by image and by condition follow.
    """
    counted = [each for each in results if not each.excluded]
    measured = {each.name: each.table for each in counted if each.table is not None}
    conditions = {each.name: each.condition for each in counted}
    made = [Table.from_rows(map(_row, results)), *([pool_objects(measured, conditions=conditions)] if measured else [])]
    if any(conditions[name] for name in measured):
        rules = rules_of(pipeline.step(pipeline.workspace).gates)
        by_image = summarise_images(measured, conditions=conditions, rules=rules)
        by_image = Table({**by_image.columns, **extents([each for each in counted if each.table is not None])})
        made += [by_image, summarise_conditions(by_image)]
    return [csv_file(name, table) for name, table in zip(TABLES, made, strict=False)]


def extents(results: Sequence[ImageResult]) -> dict[str, Array]:
    """Each image's shares and volume, as far as all the images have them."""
    names = [name for each in results[:1] for name in each.figures if name.startswith(EXTENTS)]
    values = {name: np.array([each.figures.get(name, np.nan) for each in results]) for name in names}
    return {name: each for name, each in values.items() if np.isfinite(each).all()}


def _row(result: ImageResult) -> dict[str, Any]:
    own, outcome = result.entry.own, _WAITING if result.excluded else result.outcome or Outcome(error=STOPPED)
    drawn_on = any(step.strokes or step.corrections for step in own.steps.values())
    ticks = {"reviewed": result.reviewed, "excluded": result.excluded, "own work": drawn_on}
    return {
        "image": result.name,
        "source": result.source,
        "condition": result.condition,
        **{name: "yes" if ticked else "" for name, ticked in ticks.items()},
        "truth": own.truth.name if own.truth else "",
        "error": outcome.error,
        "notices": " ".join(outcome.notices),
        **outcome.whereabouts,
        **outcome.figures,
    }


def summary(results: Sequence[ImageResult], resumed: int = 0) -> str:
    """How a run went, of whose images `resumed` had been done by an earlier one."""
    counted = [each for each in results if not each.excluded]
    failed, noted = [each for each in counted if each.error], [each for each in counted if each.notices]
    done, excluded = sum(each.state == "done" for each in counted), len(results) - len(counted)
    sentences = [f"{done} of {len(counted)} images done" + (f", {resumed} by an earlier run." if resumed else ".")]
    sentences += [f"{excluded} excluded."] if excluded else []
    if any(each.state == "waiting" for each in counted):
        sentences.append("The run was stopped; start it again to go on from there.")
    sentences += [f"{each.name}: {each.error}" for each in failed[:1]]
    sentences += [f"{len(noted)} had notices, such as {each.name}: {each.notices[0]}" for each in noted[:1]]
    return " ".join([*sentences, f"{TABLES[0]} has them all."] if failed or noted else sentences)
