"""Exact outlines, along the edges of pixels."""

import itertools

import numpy as np

from limner.arrays import Array
from limner.grid.components import label_components

Part = list[Array]


def trace_polygons(labels: Array) -> dict[int, list[Array]]:
    """For each non-zero label of a 2-D image, its rings: one for each part and each hole.

    A ring is an array of (row, column) corners, where pixel (0, 0) spans (0, 0) to (1, 1). Filled by the even-odd rule,
    an object's rings cover exactly its pixels. Each runs clockwise as displayed, from the first corner of its top row.
    """
    label, row, col, down, right = _corners(np.pad(labels, 1))
    # Along any grid line, an object's corners pair off in order, as the two ends of each edge.
    across, along = np.empty((2, len(label)), np.intp)
    by_rows = np.lexsort((right, col, row, label))
    for partner, order in ((across, by_rows), (along, np.lexsort((down, row, col, label)))):
        partner[order[::2]], partner[order[1::2]] = order[1::2], order[::2]
    points, owners, sideways, vertical = np.column_stack([row, col]), label.tolist(), across.tolist(), along.tolist()
    polygons: dict[int, list[Array]] = {}
    seen = bytearray(len(owners))
    for first in by_rows.tolist():
        ring, at = [], first
        while not seen[at]:
            ring += [at, sideways[at]]
            seen[at] = seen[sideways[at]] = True
            at = vertical[sideways[at]]
        if ring:
            polygons.setdefault(owners[first], []).append(points[ring])
    return polygons


def trace_parts(labels: Array) -> dict[int, list[Part]]:
    """For each non-zero label of a 2-D image, its parts: each an outer ring, and then its holes, turning the other way.

    Corners are (x, y). Pixels that meet only at a corner are separate parts, so that no ring touches itself.
    """
    parts, count = label_components(labels)
    label_of = np.zeros(count + 1, np.int32)
    label_of[parts] = labels
    found: dict[int, list[Part]] = {}
    for part, (outer, *holes) in trace_polygons(parts).items():
        found.setdefault(int(label_of[part]), []).append([outer[:, ::-1], *(hole[::-1, ::-1] for hole in holes)])
    return found


def _corners(padded: Array) -> Array:
    """The label, row and column of each corner of each object, and whether its two edges lead down and right.

    Where two of an object's pixels meet only at a corner, the edges go round the other two, which keeps holes apart.
    """
    flat, width = padded.ravel(), padded.shape[1]
    sideways, vertical = flat[1:] != flat[:-1], flat[width:] != flat[:-width]
    at = np.flatnonzero((sideways[:-width] | sideways[width:]) & (vertical[:-1] | vertical[1:]))
    window = np.array([[flat[at], flat[at + 1]], [flat[at + width], flat[at + width + 1]]])
    found = []
    for down, right in itertools.product((0, 1), repeat=2):
        own = window[down, right]
        beside, above, opposite = (window[i, j] == own for i, j in ((down, ~right), (~down, right), (~down, ~right)))
        corner = (own != 0) & ((~beside & ~above) | (beside & above & ~opposite))
        leads_down, leads_right = (down ^ beside ^ opposite)[corner], (right ^ beside)[corner]
        found.append(np.stack([own[corner], *np.divmod(at[corner], width), leads_down, leads_right]))
    return np.concatenate(found, axis=1)
