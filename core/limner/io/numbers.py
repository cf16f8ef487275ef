"""Numbers as spreadsheets write them in different countries."""

import re
from contextlib import suppress

import numpy as np

from limner.arrays import Array, InputError

_PLAIN = str.maketrans("−–\xa0\u202f\u2009’", "--   '")
_ABSENT = {"", "-", "nan", "na", "n/a", "#n/a", "null", "none"}
_NUMBER = {
    mark: re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|\d+|(?=.\d))(?:[{mark}]\d*)?(?:e[-+]?\d+)?")
    for mark, group in (".,", ",.")
}


def parse_numbers(cells: list[str], lines: Array, decimal: str | None) -> Array:
    """`cells` as floats, NaN where one is empty. All share one decimal mark. `lines` number them in messages."""
    if decimal != ",":
        with suppress(ValueError):
            return np.array(cells, float)
    cells = [cell.translate(_PLAIN).strip().lstrip("'").lower() for cell in cells]
    decimal = decimal or _decimal_mark(cells, lines)
    to_python = str.maketrans(decimal, ".", " '" + ".,".replace(decimal, ""))
    numbers = np.full(len(cells), np.nan)
    for at, cell in enumerate(cells):
        if _NUMBER[decimal].fullmatch(cell) and cell.strip("+-")[:1] != "e":
            numbers[at] = float(cell.translate(to_python))
        elif cell not in _ABSENT:
            raise InputError(
                f"Line {lines[at]} has {cell[:40]!r} where a number belongs. Correct it or remove the line."
            )
    return numbers


def _decimal_mark(cells: list[str], lines: Array) -> str:
    for cell in cells:
        marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
        if len(marks) == 1:
            return marks[0]
    for cell, line in zip(cells, lines, strict=True):
        if "," in cell and _NUMBER[","].fullmatch(cell):
            raise InputError(
                f"Line {line} has {cell!r}, in which the comma may mark decimals or thousands. "
                "Save the table with decimal points and no thousands separators, or give the decimal mark."
            )
    return "."
