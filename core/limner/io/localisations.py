"""Tables of single-molecule positions, as localisation software and spreadsheets save them."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from limner.arrays import Array, InputError
from limner.io.numbers import parse_numbers
from limner.io.reader import explained
from limner.io.sources import File, OneSource
from limner.io.units import NANOMETRES, unit_name
from limner.options import require_choice
from limner.steps import Progress, Steps, stepwise

MAX_TABLE_BYTES = 2**28
_HEADER_LINES = 1000
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?]\s*$)|%|//|```)")  # A spreadsheet's #DIV/0! is no comment.
_WORD = r"(?:(?:pos(?:ition)?|coord(?:inate)?|loc|cent(?:er|re|roid))[ _.-]*)?"
_COLUMN = re.compile(
    rf"{_WORD}([xyz])[ _.-]*{_WORD}(?:[(\[/] *([^)\]]*?) *[)\]]?|(?:in )?(nm|.m|px|pix|pixels?))?", re.I
)
_SUMMARY = re.compile(r"\W*(grand |sub)?(total|sum|mean|average|count)", re.I)


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    cells: list[str]
    columns: list[int]  # Of y, x and perhaps z.
    units: list[str]


@stepwise
def read_localisations(
    source: OneSource, *, unit: str | None = None, pixel_size: float | None = None, decimal: str | None = None
) -> Steps[Array]:
    """Read the x, y and z columns of a table as one (row, column[, depth]) a point, in nanometres.

    Parameters
    ----------
    source : path or bytes
        Text with a header row, separated by commas, semicolons, tabs, bars or spaces.
    unit : str, optional
        The unit of columns whose header names none, such as "µm" or "px". Left out, it is "nm".
    pixel_size : float, optional
        The camera's pixel in nanometres, for positions in pixels.
    decimal : "." or ",", optional
        The decimal mark, for a table in which every number could be read either way.
    """
    require_choice(decimal, (None, ".", ","), "decimal")
    with explained("table"):
        file = File.of(source)
        if file.size() > MAX_TABLE_BYTES:
            raise InputError(f"The table is over {MAX_TABLE_BYTES // 2**20} MiB. Filter it or crop it first.")
        data = file.read()
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x89HDF", b"MATLAB")):
            raise InputError("This is a workbook or a binary table, not text. Export it as CSV first.")
        lines = data.decode(json.detect_encoding(data), errors="replace").splitlines()
        header = _find_header(lines)
        cells: list[str] = []
        units, numbers = header.units, []
        for number, row in _rows(lines, header):
            if not cells and all(_scale(cell.strip("[]() "), 1) for cell in row):  # A second header row, of units.
                units = [cell.strip("[]() ") for cell in row]
                continue
            numbers.append(number)
            cells += row
            if len(numbers) % 20_000 == 0:
                yield Progress("Reading", number / len(lines))
        if not cells:
            raise InputError("The table has a header but no positions.")
        points = parse_numbers(cells, np.repeat(numbers, len(units)), decimal).reshape(-1, len(units))
    points = _drop_gaps(points, numbers)
    return points * [_nanometres(own or unit or "nm", pixel_size) for own in units[: points.shape[1]]]


def _find_header(lines: list[str]) -> _Header:
    """The last row to name x and y before the numbers begin, since a title may mention them too."""
    found = None
    for number, line in enumerate(lines[:_HEADER_LINES]):
        if found and sum(bool(re.match(r"\W*\d", cell)) for cell in _split(line, found.separator)) >= 2:
            break
        found = next(filter(None, (_as_header(number, line, separator) for separator in "\t;,| ")), found)
    if found is None:
        raise InputError("No header row names an x and a y column. Add one above the numbers, such as: x,y,z")
    return found


def _as_header(number: int, line: str, separator: str) -> _Header | None:
    cells = _split(line.lstrip("#%/\ufeff")[:10_000], separator)
    if separator == " ":  # The unit in "x [nm]" is not a column.
        cells = re.findall(r"[^\t]+?(?=\t[^(\[]|$)", "\t".join(cells).replace("\t[", " [").replace("\t(", " ("))
    axes: dict[str, tuple[int, str]] = {}
    for at, cell in enumerate(cells):
        if match := _COLUMN.fullmatch(" ".join(cell.split()).strip("'")[:80]):
            if match[1].lower() in axes and cell.strip().lower() == cells[axes[match[1].lower()][0]].strip().lower():
                raise InputError(f"Line {number + 1} names two columns {cell.strip()!r}. Remove or rename one.")
            axes.setdefault(match[1].lower(), (at, match[2] or match[3] or ""))
    if not {"x", "y"} <= axes.keys():
        return None
    columns, units = zip(*(axes[axis] for axis in "yxz" if axis in axes), strict=True)
    return _Header(number, separator, cells, list(columns), list(units))


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    if '"' in line:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split() if separator == " " else line.split(separator)


def _rows(lines: list[str], header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The line number and the y, x and z cells of each row of data."""
    width, needed, names = len(header.cells), max(header.columns), lines[header.line].lstrip("\ufeff")
    for number, line in enumerate(lines[header.line + 1 :], header.line + 2):
        cells = _split(line, header.separator)
        if not line[:1].isdigit():
            filled = [cell for cell in cells if cell.strip(" \t\xa0\x1a\0-=")]
            if not filled or _COMMENT.match(filled[0]) or line.lstrip("\ufeff") == names:
                continue
            if _SUMMARY.match(filled[0]) or (len(filled) == 1 and filled[0].strip()[:1].isalpha()):
                continue
        if len(cells) != width:
            if any(cell.strip() for cell in cells[width:]) or len(cells) <= max(header.columns[:2]):
                raise InputError(
                    f"Line {number} has {len(cells)} values, but the header has {width}. "
                    "Check that line, and that the separator is not also the decimal mark."
                )
            cells += [""] * needed
        yield number, [cells[at] for at in header.columns]


def _drop_gaps(points: Array, numbers: list[int]) -> Array:
    """Without failed fits, which have no position at all. An empty z column counts as no z column."""
    known = np.isfinite(points)
    if not known[:, 2:].any():
        points, known = points[:, :2], known[:, :2]
    partial = known.any(axis=1) & ~known.all(axis=1)
    if partial.any():
        raise InputError(f"Line {numbers[partial.argmax()]} lacks a coordinate. Fill it in, or remove the line.")
    if not known.any():
        raise InputError("The table has a header but no positions.")
    return points[known[:, 0]]


def _scale(unit: str, pixel_size: float | None) -> float | None:
    name = unit_name(unit.replace("\ufffd", "µ"))
    return NANOMETRES.get(name) if name else pixel_size if unit else None


def _nanometres(unit: str, pixel_size: float | None) -> float:
    scale = _scale(unit, pixel_size)
    if scale is None and _scale(unit, 1):
        raise InputError("The positions are in camera pixels. Give the pixel size in nanometres.")
    if scale is None:
        raise InputError(f"The unit {unit!r} is unknown. Use nm, µm or px.")
    if not 0 < scale < np.inf:
        raise InputError(f"The pixel size must be a positive number of nanometres; got {pixel_size}.")
    return scale
