"""From a table's text to its points, a block of rows at a time, so that memory follows the points and not the text."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, repeat

import numpy as np

from limner.arrays import Array, InputError
from limner.io.localisations.header import HEADER_LINES, Header, find_header, split
from limner.io.localisations.numbers import Numbers
from limner.io.localisations.table import Localisations
from limner.io.sources import File, OneSource, explained
from limner.steps import Progress, Steps, stepwise

MAX_TABLE_BYTES = 2**28
_BLOCK = 2**17  # Characters, and the longest line. A block takes a few hundredths of a second in the page.
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?]\s*$)|%|//|```)")  # A spreadsheet's #DIV/0! is no comment.
_SUMMARY = re.compile(r"\W*(grand |sub-?)?(totals?|sum|mean|median|average|count) *(\(.*\))?\W*", re.I)


@stepwise
def read_localisations(
    source: OneSource,
    *,
    unit: str | None = None,
    pixel_size: float | None = None,
    decimal: str | None = None,
    channel: str | int | None = None,
) -> Steps[Array]:
    """Read the positions in a table of single-molecule localisations, in nanometres.

    Parameters
    ----------
    source : path or bytes
        Text with a header row that names x and y, separated by commas, semicolons, tabs, bars or spaces.
    unit : str, optional
        The unit of columns whose header names none, such as "µm" or "px". Left out, it is that of the other
        coordinates, or camera pixels in a table from Picasso, or else "nm".
    pixel_size : float, optional
        The camera's pixel in nanometres, for positions in pixels.
    decimal : {".", ","}, optional
        The decimal mark, for a table in which every number could be read either way.
    channel : str or int, optional
        What the table calls the channel to read. It is needed if there are several.

    Returns
    -------
    (N, 2) or (N, 3) ndarray of float
        One (y, x[, z]) a point.

    Raises
    ------
    InputError
        If a row is not understood, or the table leaves open what one of the options would settle.

    See Also
    --------
    read_localisation_table : Every channel, with the units and notices.

    Examples
    --------
    >>> from limner.io import read_localisations
    >>> read_localisations(b"frame;x [um];y [um]\\n1;1,5;2,25").tolist()
    [[2250.0, 1500.0]]
    >>> read_localisations(b"channel,x [px],y [px]\\n0,1,2\\n1,3,4", pixel_size=100, channel=1).tolist()
    [[400.0, 300.0]]
    """
    table = yield from read_localisation_table.steps(source)
    if channel is None and len(table.channels) > 1:
        raise InputError(f"The table has several channels: {table.describe_channels()}. Choose one with channel=.")
    points = table.positions(unit=unit, pixel_size=pixel_size, decimal=decimal)
    return points if channel is None else points[table.in_channel(channel)]


@stepwise
def read_localisation_table(source: OneSource) -> Steps[Localisations]:
    """Read a table of single-molecule localisations, with its units and channels.

    Parameters
    ----------
    source : path or bytes
        Text with a header row that names x and y, separated by commas, semicolons, tabs, bars or spaces.

    Returns
    -------
    Localisations
        Its `positions` gives the points in nanometres, and `in_channel` picks those of one channel.

    Raises
    ------
    InputError
        If a row is not understood.

    Examples
    --------
    >>> from limner.io import read_localisation_table
    >>> table = read_localisation_table(b"Channel,X (nm),Y (nm)\\nred,1,2\\ngreen,3,4\\ngreen,5,6")
    >>> table.channels
    ('green', 'red')
    >>> table.positions()[table.in_channel("red")].tolist()
    [[2.0, 1.0]]
    """
    with explained("table"):
        file = File.of(source)
        if (size := file.size()) > MAX_TABLE_BYTES:
            raise InputError(f"The table is over {MAX_TABLE_BYTES // 2**20} MiB. Filter it or crop it first.")
        if (head := file.head()).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x89HDF", b"MATLAB")):
            raise InputError("This is a workbook or a binary table, not text. Export it as CSV first.")
        stream = io.BytesIO(file.content) if isinstance(file.content, bytes) else file.content.open("rb")
        with io.TextIOWrapper(stream, json.detect_encoding(head), errors="replace") as text:
            top = [line.removesuffix("\n") for line in islice(iter(lambda: _line(text), ""), HEADER_LINES)]
            rows = _Rows(find_header(top), top)
            for lines in chain([top[rows.header.line + 1 :]], _blocks(text)):
                rows.add(lines)
                yield Progress("Reading", stream.tell() / size)
        return rows.table()


def _line(text: io.TextIOWrapper) -> str:
    if len(line := text.readline(_BLOCK)) == _BLOCK:
        raise InputError(f"This is not a table, or it is damaged: a line has over {_BLOCK:,} characters.")
    return line


def _blocks(text: io.TextIOWrapper) -> Iterator[list[str]]:
    while block := text.read(_BLOCK) + _line(text):
        yield block.removesuffix("\n").split("\n")


class _Rows:
    """Gathers the points of the rows under a `header`, which was found among the `top` lines."""

    def __init__(self, header: Header, top: list[str]) -> None:
        self.header, self._heading = header, top[header.line].lstrip("\ufeff")
        self._next_line, self._numbers = header.line + 2, Numbers(header.separator)
        self._channels: dict[str, int] = {}
        self._channel_blocks: list[Array] = []
        self._totals: list[int] = []
        self._line_without_z = self._footnotes = 0

    def add(self, lines: list[str]) -> None:
        places = range(self._next_line, self._next_line + len(lines))
        self._next_line += len(lines)
        if not self._add_plain(lines):
            self._add_any(lines, places)

    def _add_plain(self, lines: list[str]) -> bool:
        """NumPy's own parser is several times as fast, on rows that are all complete and begin with a number."""
        header, separator = self.header, self.header.separator
        if list(self._numbers.readings) != ["."] or separator == " " or not lines:
            return False
        widths = set(map(str.count, lines, repeat(separator)))
        if widths != {len(header.names) - 1} or not {line[0] for line in lines} <= {*"0123456789-"}:
            return False
        with suppress(ValueError):
            values = np.loadtxt(lines, delimiter=separator, usecols=header.columns, comments=None, ndmin=2)
            if np.isfinite(values).all() and not any('"' in line for line in lines):
                self._numbers.readings["."].append(values)
                self._add_channels(line.split(separator, (header.channel or 0) + 1) for line in lines)
                return True
        return False

    def _add_any(self, lines: list[str], places: Sequence[int]) -> None:
        rows = {place: cells for place, line in zip(places, lines, strict=True) if (cells := self._cells(place, line))}
        if not rows:
            return
        places, columns = list(rows), self.header.columns
        known = np.isfinite(self._numbers.add([row[at] for row in rows.values() for at in columns], places))
        partial = known.any(axis=1) & ~known[:, :2].all(axis=1)
        if partial.any():
            raise _lacking(places[partial.argmax()])
        if (flat := known[:, 0] & ~known[:, -1]).any():
            self._line_without_z = self._line_without_z or places[flat.argmax()]
        self._add_channels(iter(rows.values()))

    def _cells(self, place: int, line: str) -> list[str] | None:
        """The cells of a row of data. None for a blank row, a comment, a repeated header, a total or a footnote."""
        header, cells = self.header, split(line, self.header.separator)
        if not line[:1].isdigit():
            filled = [cell for cell in cells if cell.strip(" \t\xa0\x1a\0-=")]
            if not filled or _COMMENT.match(filled[0]) or line.lstrip("\ufeff") == self._heading:
                return None
            if _SUMMARY.fullmatch(filled[0]):
                self._totals.append(place)
                return None
            if len(filled) == 1 and filled[0].strip()[:1].isalpha():
                self._footnotes += 1
                if self._footnotes > HEADER_LINES:
                    raise InputError(f"By line {place}, over {HEADER_LINES:,} lines are words, not rows. Remove them.")
                return None
        width = len(header.names)
        if len(cells) != width:
            if any(cell.strip() for cell in cells[width:]) or len(cells) <= max(header.columns[:2]):
                raise InputError(
                    f"Line {place} has {len(cells)} values, but the header has {width}. "
                    "Check that line, and that the separator is not also the decimal mark."
                )
            cells += [""] * width
        return cells

    def _add_channels(self, rows: Iterator[list[str]]) -> None:
        if (at := self.header.channel) is not None:
            known, names = self._channels, (row[at].strip().removesuffix(".0") for row in rows)
            self._channel_blocks.append(np.fromiter((known.setdefault(name, len(known)) for name in names), np.int32))

    def table(self) -> Localisations:
        """Without failed fits, which have no position at all. An empty z column counts as no z column."""
        header, blocks = self.header, next(iter(self._numbers.readings.values()))
        found = [np.isfinite(block[:, 0]) for block in blocks]
        if not any(rows.any() for rows in found):
            raise InputError("The table has a header but no positions.")
        axes = 2 + any(np.isfinite(block[:, 2:]).any() for block in blocks)
        if axes == 3 and self._line_without_z:
            raise _lacking(self._line_without_z)
        readings = {}
        for mark, blocks in self._numbers.allowed().items():
            for at, rows in enumerate(found):  # One at a time, so that no third copy is made.
                blocks[at] = blocks[at][:, :axes] if rows.all() else blocks[at][rows, :axes]
            readings[mark] = np.concatenate(blocks)
        kept, notices = np.concatenate(found), header.notices
        if self._totals:
            notices += (f"Rows of totals were left out: {len(self._totals)}, the first on line {self._totals[0]}.",)
        if not kept.all():
            notices += (f"Rows with no position were left out: {np.count_nonzero(~kept)}.",)
        units = header.units[:axes], header.usual_units[:axes]
        return Localisations(readings, self._numbers.doubt(), *units, *self._by_size(kept), notices)

    def _by_size(self, kept: Array) -> tuple[tuple[str, ...], Array | None]:
        """The channels that have points, the largest first, and the place among them of each point that is `kept`."""
        if not self._channel_blocks:
            return (), None
        index, names = np.concatenate(self._channel_blocks)[kept], list(self._channels)
        counts = np.bincount(index)
        order = np.argsort(-counts, kind="stable")
        return tuple(names[at] for at in order if counts[at]), order.argsort().astype(np.int32)[index]


def _lacking(line: int) -> InputError:
    return InputError(f"Line {line} lacks a coordinate. Fill it in, or remove the line.")
