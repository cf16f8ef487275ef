"""The table of objects as the page lists it: numbers only, since arrays of them cross to the page in one piece."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.measure.summaries import IMAGE
from limner.table import Table
from limner_app.state.answers.findings import Findings

_SELDOM = re.compile(r"^(pixels|centroid|min|max|std|sum|orientation|\w+_axis|eccentricity|feret_min)(\b|_)")
_SELDOM_OF_CELLS = re.compile(r"^(nucleus|cytoplasm|cell)_(sum|eccentricity|feret|solidity|circularity|sphericity)")


def offered_columns(findings: Findings, chosen: Mapping[str, bool]) -> dict[str, bool]:
    """Each measurement, and whether it is listed: as the user has `chosen`, or else if it is often wanted."""
    gated = {gate.column for gate in findings.gates}
    names = findings.measurements
    return {n: chosen.get(n, n in gated or not (_SELDOM.match(n) or _SELDOM_OF_CELLS.match(n))) for n in names}


@dataclass(frozen=True, eq=False)
class Listing:
    """A column of text holds places among its `words`, which are sorted, so that it sorts as the text would."""

    table: Table
    words: Mapping[str, list[str]]

    @classmethod
    def of(cls, findings: Findings, columns: list[str]) -> "Listing":
        numbers, words = {}, {}
        for name, values in findings.objects(columns).columns.items():
            if values.dtype.kind == "U":
                starts = np.flatnonzero(np.append(True, values[1:] != values[:-1])[: len(values)])
                texts = values[starts].tolist()
                words[name] = sorted({*texts})
                place = {text: n for n, text in enumerate(words[name])}
                values = np.array([place[text] for text in texts], int).repeat(np.diff(starts, append=len(values)))
            numbers[name] = values.astype(np.float32 if values.dtype.kind == "f" else np.int32)
        return cls(Table(numbers), words)

    def sorted(self, column: str, falling: bool) -> "Listing":
        """NaN comes last either way."""
        if (values := self.table.columns.get(column)) is None:
            return self
        return Listing(self.table.take(np.argsort(-values if falling else values, kind="stable")), self.words)

    def object_at(self, row: int) -> tuple[str, int]:
        """The name of a row's image, and its object's number."""
        return self.words[IMAGE][self.table[IMAGE][row]], int(self._numbers[row])

    def rows_of(self, image: str, number: int) -> list[int]:
        if image not in self.words.get(IMAGE, ()):
            return []
        return np.flatnonzero(
            (self.table[IMAGE] == self.words[IMAGE].index(image)) & (self._numbers == number)
        ).tolist()

    @property
    def _numbers(self) -> Array:
        return next(values for name, values in self.table.columns.items() if name not in self.words)
