"""The last step: Canny's detector, with Sobel's and Prewitt's as baselines."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels, require_float32_span, without_alpha
from limner.edges.gradients import DETECTORS, gradient, reach, responses
from limner.edges.planes import tiles, to_unit_range
from limner.edges.thresholds import FAINTEST, LOW_OVER_HIGH, choose_high, choose_smoothing, noise_floor
from limner.grid.components import components_touching
from limner.grid.noise import noise_level
from limner.options import number, optional_number, require_choice
from limner.steps import Progress, Steps, part, stepwise

_TIE = 1e-4  # Gradients within this share of each other are equal.
_RAMP = 4  # A gradient that holds for this many more pixels is a ramp, and no edge.


@dataclass(frozen=True)
class Edges:
    """The result of `find_edges`.

    Attributes
    ----------
    edges : bool array
        True on edges, which are thin and never on the frame.
    strength : float32 array
        The gradient's magnitude, as the height of the sharp step that would give it, in the image's units.
    points : (n, 2) array
        The sub-pixel (row, column) of each edge pixel, in the order of ``np.argwhere(edges)``.
    smoothing, low, high : float
        As given or as chosen.
    """

    edges: Array
    strength: Array
    points: Array
    smoothing: float
    low: float
    high: float


@stepwise
def find_edges(
    image: ArrayLike,
    *,
    detector: str = "canny",
    smoothing: float | None = None,
    low: float | None = None,
    high: float | None = None,
    removed_noise: float = 0.0,
    channel_axis: int | None = None,
) -> Steps[Edges]:
    """Find the edges of a 2-D image as it is, with no denoising.

    Parameters
    ----------
    image : (rows, cols[, channels]) array
    detector : {"canny", "sobel", "prewitt"}
        All three thin their edges. Only Canny's blurs unasked, and follows weak edges on from strong ones.
    smoothing : float, optional
        The Gaussian blur's standard deviation, up to 50 pixels. Higher ignores noise and fine detail.
    low, high : float, optional
        Heights of a step, in the image's units. An edge starts where its strength reaches `high`, and Canny's goes on
        while it reaches `low`. Lower finds more. One that is left out is half or twice the other.
    removed_noise : float
        The σ that a denoiser took out of `image`. Automatic thresholds stay above its traces.
    channel_axis : int, optional
        The colour axis. The gradient is taken in the direction in which colour changes most.

    Returns
    -------
    Edges

    References
    ----------
    .. [1] J. Canny, "A computational approach to edge detection", 1986.

    Examples
    --------
    >>> step = np.repeat([[0, 0, 0, 0, 5, 5, 5, 5]], 6, axis=0)
    >>> np.argwhere(find_edges(step).edges).tolist()
    [[1, 4], [2, 4], [3, 4], [4, 4]]
    """
    planes, _, span = to_unit_range(without_alpha(as_channels(image, channel_axis, (2,))))
    require_float32_span(span)
    smoothing, low, high = check_options(detector, smoothing, low, high)
    removed_noise = number(removed_noise, "removed_noise")
    automatic = smoothing is None or high is None
    count = min(max(planes[0].size // 64, 256), 2048)
    noise = float(np.sqrt(np.mean([noise_level(plane, count=count) ** 2 for plane in planes]))) if automatic else 0.0
    if smoothing is None:
        sample = planes[:, :: planes.shape[1] // 128 + 1]
        smoothing = choose_smoothing(noise, float(sample.var((1, 2)).mean()))
    yield Progress("Finding edges", 0.1)

    step_response, noise_response = responses(smoothing, detector)
    least = max((low or 0) / span, FAINTEST) * step_response * 0.999
    strength, at, offsets = yield from part(_find_ridges(planes, smoothing, detector, least), 0.1, 0.9)
    strength *= span / step_response
    peaks = strength.take(at)
    if low is None or high is None:
        floor = noise_floor(noise, removed_noise / span, len(planes), detector == "canny")
        high = max(choose_high(strength, peaks), span * max(floor * noise_response / step_response, FAINTEST))
        low = LOW_OVER_HIGH * high if detector == "canny" else high
    weak, strong = np.zeros((2, *strength.shape), bool)
    weak.put(at, peaks >= low)
    strong.put(at, peaks >= high)
    edges = components_touching(weak, strong, connectivity=2) if low < high else weak
    kept = np.flatnonzero(edges.take(at))
    kept = kept[np.argsort(at[kept], kind="stable")]
    points = (np.divmod(at[kept], edges.shape[1]) + offsets[:, kept]).T
    return Edges(edges, strength, points, smoothing, low, high)


def check_options(
    detector: str, smoothing: float | None, low: float | None, high: float | None
) -> tuple[float | None, float | None, float | None]:
    """`smoothing`, `low` and `high`, checked, and filled in as far as they follow from each other."""
    require_choice(detector, DETECTORS, "detector")
    smoothing = optional_number(smoothing, "smoothing", 0, 50)
    low = optional_number(low, "low")
    high = optional_number(high, "high")
    if detector != "canny":
        if low is not None:
            raise InputError(f'low has no effect on the detector "{detector}", which has one threshold; give high.')
        return smoothing or 0.0, high, high
    if low is None:
        return smoothing, None if high is None else LOW_OVER_HIGH * high, high
    if high is not None and low > high:
        raise InputError(f"The low threshold ({low:g}) is above the high one ({high:g}); lower it, or raise the other.")
    return smoothing, low, low / LOW_OVER_HIGH if high is None else high


def _find_ridges(planes: Array, smoothing: float, detector: str, least: float) -> Steps[tuple[Array, Array, Array]]:
    """The gradient's magnitude, with the places and offsets of its peaks above `least`, in no order."""
    magnitude, margin = np.empty_like(planes[0]), reach(smoothing) + _RAMP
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
        at, offset = _suppress_non_maxima(down, across, size, candidates)
        row, col = np.divmod(at, size.shape[1])
        places.append((row + top) * magnitude.shape[1] + col + left)
        offsets.append(offset)
        yield Progress("Finding edges", len(places) / len(windows))
    return magnitude, np.concatenate(places), np.concatenate(offsets, axis=1)


def _suppress_non_maxima(down: Array, across: Array, magnitude: Array, candidates: Array) -> tuple[Array, Array]:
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
    further = flat.take(at[keep] - _RAMP * straight[keep], mode="clip")
    keep = keep[np.abs(centre[keep] - further) + np.abs(centre[keep] - behind[keep]) > 3 * _TIE * centre[keep]]
    ahead, behind = ahead[keep], behind[keep]
    bend = np.maximum(2 * centre[keep] - ahead - behind, np.abs(ahead - behind))
    return at[keep], np.stack([down[keep], across[keep]]) * ((ahead - behind) / (2 * bend * major[keep]))
