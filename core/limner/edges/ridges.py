"""Where the gradient's magnitude peaks, to a fraction of a pixel."""

import numpy as np

from limner.arrays import Array
from limner.edges.gradients import gradient, reach
from limner.edges.tiling import tiles
from limner.steps import Progress, Steps

_TIE = 1e-4
_SLOPE = 4  # A gradient that holds for this many more pixels is a slope, and no edge.


def find_ridges(planes: Array, smoothing: float, detector: str, least: float) -> Steps[tuple[Array, Array, Array]]:
    """The gradient's magnitude, with the `_peaks` in it that are above `least`, in no order."""
    magnitude, margin = np.empty_like(planes[0]), reach(smoothing) + _SLOPE
    windows, places, offsets = tiles(magnitude.shape, max(256, 6 * margin)), [], []
    for rows, cols in windows:
        top, left = max(rows.start - margin, 0), max(cols.start - margin, 0)
        down, across = gradient(planes[:, top : rows.stop + margin, left : cols.stop + margin], smoothing, detector)
        size = np.sqrt(down * down + across * across)
        own = np.s_[rows.start - top : rows.stop - top, cols.start - left : cols.stop - left]
        magnitude[rows, cols] = size[own]
        candidates = np.zeros(size.shape, bool)
        candidates[own] = size[own] > least
        candidates[[0, -1]] = candidates[:, [0, -1]] = False
        at, offset = _peaks(down, across, size, candidates)
        row, col = np.divmod(at, size.shape[1])
        places.append((row + top) * magnitude.shape[1] + col + left)
        offsets.append(offset)
        yield Progress("Finding edges", len(places) / len(windows))
    return magnitude, np.concatenate(places), np.concatenate(offsets, axis=1)


def _peaks(down: Array, across: Array, magnitude: Array, candidates: Array) -> tuple[Array, Array]:
    """Non-maximum suppression: those `candidates`, none on the frame, where `magnitude` peaks along the gradient.

    The two neighbours are interpolated between pixels. Of two pixels that tie, the brighter is kept.

    Returns
    -------
    at : (n,) array
        Flat indices.
    offsets : (2, n) array
        From each pixel to the top of the parabola through it and its neighbours.
    """
    at, flat = np.flatnonzero(candidates), magnitude.ravel()
    down, across, centre = down.take(at), across.take(at), flat.take(at)
    tall, wide = np.abs(down), np.abs(across)
    steep, major = tall > wide, (tall + wide + np.abs(tall - wide)) / 2
    lean = (tall + wide) / major - 1
    row_step, col_step = np.where(down > 0, magnitude.shape[1], -magnitude.shape[1]), np.where(across > 0, 1, -1)
    straight, diagonal = col_step + steep * (row_step - col_step), row_step + col_step
    ahead = flat.take(at + straight) * (1 - lean) + flat.take(at + diagonal) * lean
    behind = flat.take(at - straight) * (1 - lean) + flat.take(at - diagonal) * lean
    keep = np.flatnonzero((centre > ahead * (1 + _TIE)) & (centre * (1 + _TIE) >= behind))
    further = flat.take(at[keep] - _SLOPE * straight[keep], mode="clip")
    keep = keep[np.abs(centre[keep] - further) + np.abs(centre[keep] - behind[keep]) > 3 * _TIE * centre[keep]]
    ahead, behind = ahead[keep], behind[keep]
    bend = np.maximum(2 * centre[keep] - ahead - behind, np.abs(ahead - behind))
    return at[keep], np.stack([down[keep], across[keep]]) * ((ahead - behind) / (2 * bend * major[keep]))
