"""Numbers as spreadsheets write them in different countries."""

import re
from collections.abc import Sequence
from contextlib import suppress
from unicodedata import normalize

import numpy as np

from limner.arrays import Array, InputError

_PLAIN = str.maketrans("−–’", "--'")
_ABSENT = {"", "-", "nan", "na", "n/a", "#n/a", "null", "none"}
_THOUSANDS = {".": ",", ",": "."}  # By decimal mark.
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|\d+|(?=[{mark}]\d))(?:[{mark}]\d*)?(?:e[-+]?\d+)?"
    )
    for mark, group in _THOUSANDS.items()
}


class Numbers:
    """A table's numbers, gathered a block at a time. They are read with each decimal mark until a cell rules it out.

    Attributes
    ----------
    readings : dict
        The blocks so far, under each decimal mark that is still possible.
    """

    def __init__(self, separator: str) -> None:
        self.readings: dict[str, list[Array]] = {mark: [] for mark in _THOUSANDS}
        self._separator = separator
        self._differing: tuple[int, str] | None = None  # The first line and cell on which the readings differ.
        self._whole = False  # Whether some number has no mark at all.

    def add(self, cells: list[str], lines: Sequence[int]) -> Array:
        """Read the `cells` of the rows on `lines`, and return them as rows. An empty cell is NaN."""
        width, parsed = len(cells) // len(lines), {mark: _parse(cells, mark) for mark in self.readings}
        if (at := max(map(len, parsed.values()))) < len(cells):
            raise InputError(
                f"Line {lines[at // width]} has {cells[at].strip()[:40]!r} where a number belongs. "
                "Correct it or remove the line."
            )
        if len(parsed) == 2 and all(len(values) == len(cells) for values in parsed.values()):
            differ = (parsed["."] != parsed[","]) & np.isfinite(parsed["."])
            self._whole |= bool((parsed["."] == parsed[","]).any())
            if differ.any():
                self._differing = self._differing or (lines[differ.argmax() // width], cells[differ.argmax()].strip())
            else:
                parsed[","] = parsed["."]  # One copy serves both.
        self.readings = {
            mark: [*self.readings[mark], values.reshape(-1, width)]
            for mark, values in parsed.items()
            if len(values) == len(cells)
        }
        return next(iter(self.readings.values()))[-1]

    def allowed(self) -> dict[str, list[Array]]:
        """The `readings` that differ."""
        return self.readings if self._differing else dict([next(iter(self.readings.items()))])

    def doubt(self) -> str:
        """Why the decimal mark must be given, or "" if the first of the `readings` holds."""
        if len(self.readings) == 1 or not self._differing:
            return ""
        line, cell = self._differing
        # Where a point marks thousands, spreadsheets separate cells with semicolons, or else with tabs. A program that
        # writes three decimals writes them on every number.
        if "." in cell and self._separator != ";" and not (self._whole and self._separator != ","):
            return ""
        return (
            f"Line {line} has {cell!r}, in which the {'comma' if ',' in cell else 'point'} may mark decimals or "
            "thousands, and no other position settles it. Give the decimal mark."
        )


def _parse(cells: list[str], mark: str) -> Array:
    """`cells` as floats, up to the first that is no number with this decimal `mark`."""
    text = "\n".join(cells)
    if _THOUSANDS[mark] not in text:
        with suppress(ValueError):
            return np.array(text.replace(mark, ".").split("\n"), float)
    to_python, numbers = str.maketrans(mark, ".", f" '{_THOUSANDS[mark]}"), []
    for written in cells:
        cell = normalize("NFKC", written).translate(_PLAIN).strip().lstrip("'").lower()
        if _NUMBER[mark].fullmatch(cell):
            numbers.append(float(cell.translate(to_python)))
        elif cell in _ABSENT:
            numbers.append(np.nan)
        else:
            break
    return np.array(numbers, float)
