"""Faint straight lines in a 2-D mask, which no round window can tell from noise but a long one can."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from limner.arrays import Array
from limner.grid.morphology import dilate
from limner.grid.resample import shrink
from limner.steps import Progress, Steps

_SLOPES = np.linspace(-1, 1, 33)
_BAND = 2048  # Rows of cells scanned at once. The cost and the windows' nominal size grow with their square.
_MOST = 400  # Lines that are examined one by one, in each of the two orientations.


def faint_lines(evidence: Array, bar: float) -> Steps[Array]:
    """A mask of the segments, four pixels wide, whose summed `evidence` (a log likelihood ratio) exceeds `bar`."""
    cells, found = 4 * shrink(evidence, 2), np.zeros(evidence.shape, bool)
    original, candidates = cells.copy(), []
    for turned in (False, True):
        view = cells.T if turned else cells
        for top in range(0, len(view), _BAND):
            yield Progress("Seeking faint lines", (turned + top / len(view)) / 2)
            lines = _best_lines(view[top : top + _BAND], bar)
            candidates += [(score, slope, at - round(slope * top), turned) for score, slope, at in lines]
    for _, slope, intercept, turned in sorted(candidates, reverse=True):
        view = cells.T if turned else cells
        rows = np.arange(len(view))
        columns = intercept + np.rint(slope * rows).astype(np.intp)
        within = (columns >= 0) & (columns < view.shape[1] - 1)
        rows, columns = rows[within], columns[within]
        total = np.pad(np.cumsum(view[rows, columns] + view[rows, columns + 1]), (1, 0))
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


def _best_lines(cells: Array, bar: float) -> list[tuple[float, float, int]]:
    """The score, slope and intercept of steep lines that hold a segment above `bar` (Kadane's scan, on all at once)."""
    height, width = cells.shape
    shifts = np.rint(np.arange(height)[:, None] * _SLOPES).astype(np.intp)
    first = -np.maximum(shifts[-1], 0)  # The leftmost intercept of each slope that meets the image.
    running, best = np.zeros((2, len(_SLOPES), width + height), np.float32)
    padded = np.full(width + 2 * height, -bar, np.float32)
    windows = sliding_window_view(padded, width + height)
    for row, shift in zip(cells, shifts, strict=True):
        padded[height : height + width - 1] = row[:-1] + row[1:]
        running += windows[height + first + shift]
        running *= running > 0
        np.maximum(best, running, out=best)
    slope, line = np.nonzero(best > bar)
    scores = best[slope, line]
    return [(scores[k], _SLOPES[slope[k]], line[k] + first[slope[k]]) for k in np.argsort(-scores)[:_MOST]]
