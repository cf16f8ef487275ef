"""Gradients of grey and colour images."""

import functools

import numpy as np

from limner.arrays import Array
from limner.grid.filters import correlate_symmetric, gaussian

# The centre and side weights by which each operator smooths along an edge.
_ALONG = {"canny": (1 / 2, 1 / 4), "sobel": (1 / 2, 1 / 4), "prewitt": (1 / 3, 1 / 3)}
DETECTORS = tuple(_ALONG)


def reach(smoothing: float) -> int:
    """How many pixels away the image can still affect `gradient`."""
    return int(4 * smoothing + 0.5) + 1


def gradient(planes: Array, smoothing: float, detector: str) -> tuple[Array, Array]:
    """The change down and across over two pixels, after a Gaussian blur. Borders are mirrored.

    For colour it is along the direction of greatest change, as the RMS over channels (Di Zenzo, 1986), so that a
    boundary between two hues of equal brightness counts.
    """
    padded = np.pad(gaussian(planes, (0, smoothing, smoothing)), [(0, 0), (1, 1), (1, 1)], "edge")
    centre, side = _ALONG[detector]
    down, across = padded[:, 2:] - padded[:, :-2], padded[..., 2:] - padded[..., :-2]
    down = centre * down[..., 1:-1] + side * (down[..., :-2] + down[..., 2:])
    across = centre * across[:, 1:-1] + side * (across[:, :-2] + across[:, 2:])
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


def step_heights(planes: Array, smoothing: float) -> Array:
    """The gradient's magnitude, as the height of the sharp step that would give it."""
    down, across = gradient(planes, smoothing, "canny")
    return np.sqrt(down * down + across * across) / responses(smoothing, "canny")[0]


@functools.lru_cache
def responses(smoothing: float, detector: str) -> tuple[float, float]:
    """The peak of `gradient` at a step of height 1, and the deviation of each of its parts in noise of deviation 1."""
    impulse = np.zeros(2 * reach(smoothing) + 3)
    impulse[len(impulse) // 2] = 1
    blurred = gaussian(impulse, smoothing)
    across, along = blurred[2:] - blurred[:-2], correlate_symmetric(blurred, _ALONG[detector], 0)
    return float(across.cumsum().max()), float(np.linalg.norm(across) * np.linalg.norm(along))
