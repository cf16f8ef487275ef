"""Faint straight lines in a 2-D mask, which no round window can tell from noise but a long one can."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from limner.arrays import Array
from limner.grid.morphology import dilate
from limner.grid.resample import shrink
from limner.steps import Progress, Steps

_SLOPES = np.linspace(-1, 1, 33)
_BAND = 256  # Rows of cells scanned at once. A band's cost grows with their square.
_MOST = 200  # Lines that are examined one by one, in each band.
_UNIT = 64  # The scan counts in this fraction of a nat: whole numbers compare ten times faster under WebAssembly.


class Line(NamedTuple):
    """The cells of 2 × 2 pixels at ``column = intercept + slope * row``, in the transposed image if `turned`."""

    score: float
    slope: float
    intercept: int
    turned: bool


def likely_lines(evidence: Array, bar: float) -> Steps[list[Line]]:
    """The lines that hold a segment whose summed `evidence` (a log likelihood ratio) exceeds `bar`, best first."""
    cells, lines = (4 * _UNIT * shrink(evidence, 2)).round().astype(np.int32), []
    for turned, view in enumerate((cells, cells.T)):
        for top in range(0, len(view), _BAND):
            yield Progress("Seeking faint lines", (turned + top / len(view)) / 2)
            for score, slope, column in _scan(view[top : top + _BAND], round(bar * _UNIT)):
                lines.append(Line(score / _UNIT, slope, column - round(slope * top), bool(turned)))
    return sorted(lines, reverse=True)


def draw_segments(lines: list[Line], evidence: Array, bar: float) -> Steps[Array]:
    """A mask of the best segment of each of `lines`, four pixels wide, if its summed `evidence` exceeds `bar`."""
    cells, found = 4 * shrink(evidence, 2), np.zeros(evidence.shape, bool)
    original = cells.copy()
    for done, (_, slope, intercept, turned) in enumerate(lines):
        if done % 200 == 0:
            yield Progress("Seeking faint lines", done / len(lines))
        view = cells.T if turned else cells
        rows = np.arange(len(view))
        columns = intercept + np.rint(slope * rows).astype(np.intp)
        within = (columns >= 0) & (columns < view.shape[1] - 1)
        rows, columns = rows[within], columns[within]
        total = np.concatenate(([0.0], np.cumsum(view[rows, columns] + view[rows, columns + 1])))
        stop = int((total - np.minimum.accumulate(total)).argmax())
        start = int(total[: stop + 1].argmin())
        rows, columns = rows[start:stop], columns[start:stop]
        score = total[stop] - total[start]
        if score > bar and _flanks(original.T if turned else original, rows, columns) < -min(score, 2 * bar) / 3:
            for side in range(-1, 3):  # Its evidence is spent, or every line that crosses it would count it again.
                at = rows, np.clip(columns + side, 0, view.shape[1] - 1)
                view[at] = np.minimum(view[at], 0)
            (found.T if turned else found)[2 * rows, 2 * columns + 1] = True
    return dilate(found, 2)


def _flanks(cells: Array, rows: Array, columns: Array) -> float:
    """The evidence on the denser side of a segment. It is low beside a line, but not along a halo or a step in salt."""
    sides = [-np.inf]
    for flank in (columns - 3, columns + 3):
        within = (flank >= 0) & (flank < cells.shape[1] - 1)
        if 2 * within.sum() > len(within):
            sides.append((cells[rows[within], flank[within]] + cells[rows[within], flank[within] + 1]).sum())
    return max(sides)


def _scan(cells: Array, bar: int) -> list[tuple[float, float, int]]:
    """The score, slope and intercept of steep lines that hold a segment above `bar` (Kadane's scan, on all at once)."""
    height, width = cells.shape
    shifts = np.rint(np.arange(height)[:, None] * _SLOPES).astype(np.intp)
    first = -np.maximum(shifts[-1], 0)  # The leftmost intercept of each slope that meets the image.
    running, best = np.zeros((2, len(_SLOPES), width + height), np.int32)
    padded = np.full(width + 2 * height, -bar, np.int32)
    windows = sliding_window_view(padded, width + height)
    for row, shift in zip(cells[:, :-1] + cells[:, 1:], height + first + shifts, strict=True):
        padded[height : height + width - 1] = row
        running += windows[shift]
        np.maximum(running, 0, out=running)
        np.maximum(best, running, out=best)
    slope, line = np.nonzero(best > bar)
    scores = best[slope, line]
    return [(scores[k], _SLOPES[slope[k]], line[k] + first[slope[k]]) for k in np.argsort(-scores)[:_MOST]]
