"""Which columns of a table hold the positions, and in which unit."""

import csv
import re
from dataclasses import dataclass, replace
from unicodedata import normalize

from limner.arrays import InputError
from limner.io.units import unit_name

PIXELS = "px"
HEADER_LINES = 1000
_WORD = r"(?:(?:pos(?:ition)?|coord(?:inate)?|loc|cent(?:er|re|roid))[ _.-]*)?"
_POSITION = re.compile(
    rf"{_WORD}([xyz])[ _.-]*{_WORD}(?:[(\[/] *([^)\]]*?) *[)\]]?|(?:in )?(nm|.m|px|pix|pixels?)\.?)?", re.I
)
_CHANNEL = re.compile(r"ch|probe|channel[ _.]?(name|id|index|number)?", re.I)
_RAPIDSTORM_FIELD = re.compile(r'<field identifier="([^"]*)"(?:[^>]*? unit="([^"]*)")?')
_RAPIDSTORM_AXES = {"Position-0-0": "x", "Position-1-0": "y", "Position-2-0": "z"}


@dataclass(frozen=True)
class Header:
    """The row that names a table's columns.

    Attributes
    ----------
    line : int
        Its place in the file, counted from 0.
    names : tuple of str
        One for each cell of a row.
    columns : tuple of int
        The places of y, x and perhaps z.
    units : tuple of str
        Their units, or "" where none is named.
    """

    line: int
    separator: str
    names: tuple[str, ...]
    columns: tuple[int, ...]
    units: tuple[str, ...]
    notices: tuple[str, ...] = ()

    @property
    def channel(self) -> int | None:
        """The place of the column that names each point's channel, if there is one."""
        return next((at for at, name in enumerate(self.names) if _CHANNEL.fullmatch(name)), None)

    @property
    def usual_units(self) -> tuple[str, ...]:
        """What a column without a unit is in, by its maker's custom or its neighbours; "" where that is unknown."""
        if "lpx" in map(str.lower, self.names):  # Picasso's localisation precision.
            lateral = self.units[0] or self.units[1] or PIXELS
            return lateral, lateral, "nm"
        lateral = next(filter(None, self.units), "nm")
        return lateral, lateral, "" if lateral == PIXELS else lateral


def find_header(lines: list[str]) -> Header:
    """The last row to name x and y before the numbers begin, since a title may mention them too."""
    found = None
    for number, line in enumerate(lines[:HEADER_LINES]):
        if found and sum(bool(re.match(r"\W*\d", cell)) for cell in split(line, found.separator)) >= 2:
            return _with_row_names(found, lines[number:HEADER_LINES])
        if found and (units := _as_units(split(line, found.separator), found)):
            found = replace(found, line=number, units=units)
        found = next(filter(None, (_as_header(number, line, separator) for separator in "\t;,| ")), found)
    if found is None:
        raise InputError("No header row names an x and a y column. Add one above the numbers, such as: x,y,z")
    return found


def split(line: str, separator: str) -> list[str]:
    """The cells of a row."""
    if separator == " ":
        line = line.replace("\t", " ").strip()
    if '"' not in line:
        return line.split() if separator == " " else line.split(separator)
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    # A spreadsheet that took the whole row for one cell has saved it in quotes, and perhaps empty cells after it.
    one_cell = len(cells) == 1 or ('"' in cells[0] and not any(cells[1:]))
    return next(csv.reader(cells[:1], delimiter=separator)) if one_cell and cells[0] else cells


def table_unit(text: str) -> str:
    """The usual symbol for a unit, or "" for no text."""
    return (unit_name(text.replace("\ufffd", "µ")) or PIXELS) if text else ""


def _as_header(number: int, line: str, separator: str) -> Header | None:
    cells = _header_cells(normalize("NFKC", line[:10_000]), separator)
    names = tuple(" ".join(cell.split()).strip("'")[:80] for cell in cells)
    offered: dict[str, list[tuple[int, str]]] = {}
    for at, name in enumerate(names):
        if match := _POSITION.fullmatch(name):
            offered.setdefault(match[1].lower(), []).append((at, table_unit(match[2] or match[3] or "")))
    if not {"x", "y"} <= offered.keys():
        return None
    lower = [name.lower() for name in names]
    nikon = {"Xc", "Yc"} <= {*names} or {"xc", "yc", "channel name"} <= {*lower}
    chosen = []
    for axis in filter(offered.__contains__, "yxz"):
        at, unit = min(offered[axis], key=lambda column: {"": 1, PIXELS: 2}.get(column[1], 0))  # Lengths first.
        if lower.count(lower[at]) > 1:
            raise InputError(f"Line {number + 1} names two columns {names[at]!r}. Remove or rename one.")
        chosen.append((lower.index(f"{axis}c") if nikon and f"{axis}c" in lower else at, unit))
    columns, units = zip(*chosen, strict=True)
    header = Header(number, separator, names, columns, units)
    if nikon or any(others for _, *others in offered.values()):
        listed = ", ".join(names[at] for at in sorted(columns))
        kind = "drift-corrected columns" if nikon else "columns"
        return replace(header, notices=(f"The positions are those of the {kind} {listed}.",))
    return header


def _header_cells(line: str, separator: str) -> list[str]:
    if fields := _RAPIDSTORM_FIELD.findall(line):
        return [f"{_RAPIDSTORM_AXES.get(name, name)} [{unit}]" for name, unit in fields if separator == " "]
    cells = split(line.lstrip("#%/\ufeff"), separator)
    if separator == " ":  # The unit in "x [nm]" is not a column.
        return re.findall(r"[^\t]+?(?=\t[^(\[]|$)", "\t".join(cells).replace("\t[", " [").replace("\t(", " ("))
    return cells


def _as_units(cells: list[str], header: Header) -> tuple[str, ...] | None:
    """The units in a second header row."""
    units = tuple(table_unit(cells[at].strip("[]() ")) if at < len(cells) else "" for at in header.columns)
    return units if all(units[:2]) and all(unit in (PIXELS, "nm", "µm", "mm", "m", "") for unit in units) else None


def _with_row_names(header: Header, lines: list[str]) -> Header:
    """R's ``write.table`` begins each row with its name, in quotes or counted from 1, and gives those no heading."""
    rows = [split(line, header.separator) for line in lines if line.strip()]
    if any(len(row) != len(header.names) + 1 or not row[-1].strip() for row in rows):
        return header
    counted = len(rows) > 1 and [row[0] for row in rows] == [str(n + 1) for n in range(len(rows))]
    if not (lines[0].startswith('"') or (counted and 0 in header.columns)):
        return header
    return replace(header, names=("", *header.names), columns=tuple(at + 1 for at in header.columns))
