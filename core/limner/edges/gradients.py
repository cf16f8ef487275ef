"""Gradients of grey and colour images, and the ridges of their magnitude."""

import numpy as np

from limner.arrays import Array
from limner.grid.filters import correlate_symmetric, gaussian

# The centre and side weights by which each operator smooths along an edge.
_ALONG = {"canny": (1 / 2, 1 / 4), "sobel": (1 / 2, 1 / 4), "prewitt": (1 / 3, 1 / 3)}
DETECTORS = tuple(_ALONG)
_TIE = 1e-4
_SLOPE = 4  # A gradient that holds for this many more pixels is a slope, and no edge.


def reach(smoothing: float) -> int:
    """How many pixels away the image can still affect `ridges`."""
    return int(4 * smoothing + 0.5) + 1 + _SLOPE


def gradient(planes: Array, smoothing: float, detector: str) -> tuple[Array, Array]:
    """The change down and across over two pixels, after a Gaussian blur. Borders are mirrored.

    For colour it is along the direction of greatest change, as the RMS over channels (Di Zenzo, 1986), so that a
    boundary between two hues of equal brightness counts.
    """
    padded = np.pad(gaussian(planes, (0, smoothing, smoothing)), [(0, 0), (1, 1), (1, 1)], "edge")
    down = correlate_symmetric(padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1], _ALONG[detector], 2)
    across = correlate_symmetric(padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2], _ALONG[detector], 1)
    if len(planes) == 1:
        return down[0], across[0]
    dd, aa, da = (
        np.einsum("cij,cij->ij", a, b) / len(planes) for a, b in ((down, down), (across, across), (down, across))
    )
    gap = np.sqrt((dd - aa) ** 2 + 4 * da**2)
    largest, lean = (dd + aa + gap) / 2, (dd - aa) / (gap + 1e-30)  # The tensor's eigenvalue, and cos 2θ.
    rows = np.sqrt(np.abs(largest * (1 + lean) / 2))
    cols = np.copysign(np.sqrt(np.abs(largest * (1 - lean) / 2)), da)
    nudge = 1e-3 * np.sqrt(largest)  # Settles the direction where neither side is brighter.
    brighter = np.copysign(np.float32(1), rows * (down.sum(0) + nudge) + cols * (across.sum(0) + 0.7 * nudge))
    return rows * brighter, cols * brighter


def responses(smoothing: float, detector: str) -> tuple[float, float]:
    """The peak of `gradient` at a step of height 1, and the deviation of each of its parts in noise of deviation 1."""
    impulse = np.zeros(2 * reach(smoothing) + 1)
    impulse[len(impulse) // 2] = 1
    blurred = gaussian(impulse, smoothing)
    across, along = blurred[2:] - blurred[:-2], correlate_symmetric(blurred, _ALONG[detector], 0)
    return float(across.cumsum().max()), float(np.linalg.norm(across) * np.linalg.norm(along))


def ridges(down: Array, across: Array, magnitude: Array, candidates: Array) -> tuple[Array, Array]:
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
