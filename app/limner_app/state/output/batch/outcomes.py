"""What a batch found for each image: as bytes to keep for a rerun, as tables, and as sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from limner import archive
from limner.table import Table
from limner_app.state.output.exports import csv_file
from limner_app.state.project.document import File

TABLES = ("summary.csv", "objects.csv")
STOPPED = "The batch was stopped before this image."
_KIND, _VERSION = "batch result", 1


@dataclass(frozen=True)
class Outcome:
    """The results of the job called `name`, or the `error` that there are none for.

    Attributes
    ----------
    source : where its image came from
    figures : its cells of the summary
    """

    name: str
    source: str = ""
    files: tuple[File, ...] = ()
    figures: Mapping[str, Any] = field(default_factory=dict)
    table: Table | None = None
    notices: tuple[str, ...] = ()
    error: str = ""

    def to_bytes(self) -> bytes:
        files = {f"file {file.name}": np.frombuffer(file.data, np.uint8) for file in self.files}
        columns = {} if self.table is None else self.table.columns
        meta = {"name": self.name, "source": self.source, "figures": dict(self.figures), "notices": self.notices}
        return archive.pack(_KIND, _VERSION, meta, files | {f"column {name}": each for name, each in columns.items()})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Outcome":
        _, meta, arrays = archive.unpack(data, _KIND, _VERSION)
        files, columns = (
            {name.removeprefix(kind): array for name, array in arrays.items() if name.startswith(kind)}
            for kind in ("file ", "column ")
        )
        made = tuple(File(name, array.tobytes()) for name, array in files.items())
        table = Table(columns) if columns else None
        return cls(meta["name"], meta["source"], made, meta["figures"], table, tuple(meta["notices"]))


def tables(outcomes: Sequence[Outcome]) -> list[File]:
    """A row for each image and, if the workspace finds objects, one table of every image's."""
    images = Table.from_rows(
        {"image": o.name, "source": o.source, "error": o.error, "notices": " ".join(o.notices), **o.figures}
        for o in outcomes
    )
    measured = [(each.name, each.table) for each in outcomes if each.table is not None]
    names = dict.fromkeys(name for _, table in measured for name in table.columns)
    objects = {"image": np.array([name for name, table in measured for _ in range(len(table))], object)}
    for name in names:  # As objects, so that a gap does not turn the other images' whole numbers into floats.
        parts = (table.columns.get(name, np.full(len(table), np.nan)) for _, table in measured)
        objects[name] = np.concatenate([part.astype(object) for part in parts])
    return [csv_file(TABLES[0], images), *([csv_file(TABLES[1], Table(objects))] if measured else [])]


def summary(outcomes: Sequence[Outcome], resumed: int = 0) -> str:
    """How a batch went, of whose images `resumed` had been done by an earlier run."""
    failed = [each for each in outcomes if each.error not in ("", STOPPED)]
    noted, done = [each for each in outcomes if each.notices], sum(not each.error for each in outcomes)
    sentences = [f"{done} of {len(outcomes)} images done" + (f", {resumed} by an earlier run." if resumed else ".")]
    if any(each.error == STOPPED for each in outcomes):
        sentences.append("The batch was stopped; run it again to go on from there.")
    sentences += [f"{each.name}: {each.error}" for each in failed[:1]]
    sentences += [f"{len(noted)} had notices, such as {each.name}: {each.notices[0]}" for each in noted[:1]]
    return " ".join([*sentences, f"{TABLES[0]} has them all."] if failed or noted else sentences)
