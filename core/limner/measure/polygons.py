"""Exact outlines, along the edges of pixels."""

import itertools

import numpy as np

from limner.arrays import Array


def trace_polygons(labels: Array) -> dict[int, list[Array]]:
    """For each non-zero label of a 2-D image, its rings: one for each part and each hole.

    A ring is an array of (row, column) corners, where pixel (0, 0) spans (0, 0) to (1, 1). Filled by the even-odd rule,
    an object's rings cover exactly its pixels.
    """
    label, row, col, down, right = _corners(np.pad(labels, 1))
    # Along any grid line, an object's corners pair off in order, as the two ends of each edge.
    across, along = np.empty((2, len(label)), np.intp)
    for partner, order in (
        (across, np.lexsort((right, col, row, label))),
        (along, np.lexsort((down, row, col, label))),
    ):
        partner[order[::2]], partner[order[1::2]] = order[1::2], order[::2]
    points, owners, sideways, vertical = np.column_stack([row, col]), label.tolist(), across.tolist(), along.tolist()
    polygons: dict[int, list[Array]] = {}
    seen = bytearray(len(owners))
    for first in np.argsort(label, kind="stable").tolist():
        ring, at = [], first
        while not seen[at]:
            ring += [at, sideways[at]]
            seen[at] = seen[sideways[at]] = True
            at = vertical[sideways[at]]
        if ring:
            polygons.setdefault(owners[first], []).append(points[ring])
    return polygons


def _corners(padded: Array) -> Array:
    """The label, row and column of each corner of each object, and on which sides of it the object's pixel lies."""
    flat, width = padded.ravel(), padded.shape[1]
    sideways, vertical = flat[1:] != flat[:-1], flat[width:] != flat[:-width]
    at = np.flatnonzero((sideways[:-width] | sideways[width:]) & (vertical[:-1] | vertical[1:]))
    window = np.array([[flat[at], flat[at + 1]], [flat[at + width], flat[at + width + 1]]])
    found = []
    for down, right in itertools.product((0, 1), repeat=2):
        own = window[down, right]
        beside, above, opposite = (window[i, j] == own for i, j in ((down, ~right), (~down, right), (~down, ~right)))
        corner = (own != 0) & ((~beside & ~above) | (beside & above & ~opposite))
        found.append(np.stack(np.broadcast_arrays(own[corner], *np.divmod(at[corner], width), down, right)))
    return np.concatenate(found, axis=1)
