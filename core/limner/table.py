"""A small table of named columns, for measurements and experiments."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from limner.arrays import Array

_BLOCK = 4096  # Rows that become Python objects at a time.


@dataclass(frozen=True)
class Table:
    """Columns of equal length. ``pandas.DataFrame(table.columns)`` converts one.

    As in pandas, ``table[name]`` is a column, ``list(table)`` their names, and ``len(table)`` the number of rows.

    Parameters
    ----------
    columns : dict of str to ndarray
        Each column under its name, in order.

    Examples
    --------
    >>> table = Table.from_rows([{"name": "a", "area": 1.5}, {"name": "b", "area": 4.0}])
    >>> len(table), table["area"].tolist()
    (2, [1.5, 4.0])
    >>> table.to_csv().splitlines()
    ['name,area', 'a,1.5', 'b,4.0']
    """

    columns: dict[str, Array]

    @classmethod
    def from_rows(cls, rows: Iterable[Mapping[str, Any]]) -> Table:
        """A table from one mapping a row. A cell that a row lacks is NaN."""
        rows = list(rows)
        names = dict.fromkeys(name for row in rows for name in row)
        return cls({name: np.array([row.get(name, np.nan) for row in rows]) for name in names})

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, name: str) -> Array:
        if name not in self.columns:
            raise KeyError(f"The table has no column {name!r}.{self.suggest(str(name))}")
        return self.columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def suggest(self, name: str) -> str:
        """For the end of a message: the column that `name` may have meant, if one differs by a unit or a statistic."""
        found = [column for column in self.columns if name.partition(" (")[0] in column and column != name]
        return f" Did you mean “{found[0]}”?" if found else ""

    @property
    def first(self) -> Array:
        """The first column, which in a table of objects holds their numbers."""
        return next(iter(self.columns.values()))

    def take(self, rows: Array) -> Table:
        """The `rows` that a boolean array or an array of indices picks."""
        return Table({name: values[rows] for name, values in self.columns.items()})

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each row as a dictionary of plain Python values."""
        for cells in zip(*(column.tolist() for column in self.columns.values()), strict=True):
            yield dict(zip(self.columns, cells, strict=True))

    def to_csv(self) -> str:
        """The table as CSV. Text that a spreadsheet would run as a formula gains a leading apostrophe."""
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(map(_inert, self.columns))
        for start in range(0, len(self), _BLOCK):
            block = [values[start : start + _BLOCK] for values in self.columns.values()]
            cells = (each.tolist() if each.dtype.kind in "biuf" else map(_inert, each.tolist()) for each in block)
            writer.writerows(zip(*cells, strict=True))
        return text.getvalue()

    def save(self, path: str | PathLike[str]) -> None:
        """Write `to_csv` to a file, in the UTF-8 that spreadsheets recognise, so that "µm²" shows as it should."""
        Path(path).write_text(self.to_csv(), encoding="utf-8-sig", newline="")

    def __str__(self) -> str:
        """The table as Markdown, to four significant figures."""
        body = [[f"{v:.4g}" if isinstance(v, float) else str(v) for v in row.values()] for row in self.rows()]
        lines = [list(self.columns), ["---"] * len(self.columns), *body]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _inert(cell: object) -> object:
    """`cell`, behind an apostrophe if a spreadsheet would run it as a formula."""
    risky = isinstance(cell, str) and (cell.lstrip()[:1] in tuple("=+-@") or cell[:1] in tuple("\t\r"))
    return f"'{cell}" if risky else cell
