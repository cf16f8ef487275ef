"""The last step: Canny's detector, with Sobel's and Prewitt's as baselines."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_real, require_float32_span, require_shape
from limner.edges.gradients import DETECTORS, gradient, reach, responses
from limner.edges.planes import slices_of, tiles
from limner.edges.thresholds import FAINTEST, LOW_OVER_HIGH, choose_high, choose_smoothing, coarseness, noise_floor
from limner.grid.components import components_touching
from limner.grid.noise import noise_level
from limner.options import number, optional_number, refuse_options, require_choice
from limner.parallel import Call, spread
from limner.steps import Progress, Steps, part, stepwise

_TIE = 1e-4  # Gradients within this share of each other are equal.
_WORTH_SPREADING = 2**21  # Values in a slice. The bands of a smaller one take less time than sending them away.
_RAMP = 4  # A gradient that holds for this many more pixels is a ramp, and no edge.


@dataclass(frozen=True)
class Edges:
    """The result of `find_edges`.

    Attributes
    ----------
    edges : bool array
        True on edges, which are thin and never on the frame.
    strength : float32 array
        The gradient's magnitude, as the height of the sharp step that would give it, in the image's units, times any
        weights.
    points : (n, 2) or (n, 3) array
        The sub-pixel position of each edge pixel, in the order of ``np.argwhere(edges)``.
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
    weights: ArrayLike | None = None,
    removed_noise: float = 0.0,
    slice_axis: int = 0,
    channel_axis: int | None = None,
) -> Steps[Edges]:
    """Find the edges of an image as it is, with no denoising.

    Parameters
    ----------
    image : ([slices,] rows, cols[, channels]) array
        The edges of a volume are found slice by slice, with one pair of thresholds for all.
    detector : {"canny", "sobel", "prewitt"}
        All three thin their edges. Only Canny's blurs unasked, and follows weak edges on from strong ones.
    smoothing : float, optional
        The Gaussian blur's standard deviation, up to 50 pixels. Higher ignores noise and fine detail.
    low, high : float, optional
        Heights of a step, in the image's units. An edge starts where its strength reaches `high`, and Canny's goes on
        while it reaches `low`. Lower finds more. One that is left out is half or twice the other.
    weights : ([slices,] rows, cols) array, optional
        Factors for the strength of each place, usually from `boundary_weights`. They move no edge.
    removed_noise : float
        The σ that a denoiser took out of `image`. Automatic thresholds stay above its traces.
    slice_axis : int
        The spatial axis along which a volume is sliced.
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
    planes, span, unslice = slices_of(image, channel_axis, slice_axis)
    axis = int(slice_axis)
    require_float32_span(span)
    smoothing, low, high = check_options(detector, smoothing, low, high)
    removed_noise = number(removed_noise, "removed_noise")
    if weights is not None:
        require_shape(weights := as_real(weights, "weights"), unslice(planes[0]).shape, "weights")
    noise = 0.0
    if smoothing is None or high is None or weights is not None:
        count = min(max(planes[0].size // 64, 256), 2048)
        noise = math.hypot(*(noise_level(channel, count=count) for channel in planes)) / math.sqrt(len(planes))
    if smoothing is None:
        sample = planes[:, :, :: planes.shape[2] // 128 + 1]
        smoothing = choose_smoothing(noise, float(sample.var((1, 2, 3)).mean()))
    yield Progress("Finding edges", 0.1)

    step_response, noise_response = responses(smoothing, detector)
    least = max((low or 0) / span / (1 if weights is None else max(weights.max(), 1)), FAINTEST) * step_response * 0.999
    strength, at, offsets = yield from part(_find_ridges(planes, smoothing, detector, least), 0.1, 0.9)
    coarse = coarseness(planes, strength) * step_response if high is None else 0.0
    strength *= span / step_response
    floor = noise_floor(noise, removed_noise / span, len(planes), detector == "canny") * noise_response / step_response
    floor = span * max(floor, FAINTEST)
    if weights is not None:  # What may be noise, or a trace of it, is never raised.
        strength *= np.minimum(np.moveaxis(weights, axis, 0), np.clip(strength / floor, 1, 10) ** 4)
    if low is None or high is None:
        high = choose_high(strength, floor, coarse)
        low = LOW_OVER_HIGH * high if detector == "canny" else high
    edges = _hysteresis(strength, at, low, high)
    kept = np.flatnonzero(edges.take(at))
    index, *pixels = np.unravel_index(at[kept], edges.shape)
    points = np.insert(np.add(pixels, offsets[:, kept]), axis, index, axis=0)
    order = np.lexsort(np.insert(pixels, axis, index, axis=0)[::-1])
    return Edges(unslice(edges), unslice(strength), points[-unslice(edges).ndim :, order].T, smoothing, low, high)


def check_options(
    detector: str, smoothing: float | None, low: float | None, high: float | None
) -> tuple[float | None, float | None, float | None]:
    """`smoothing`, `low` and `high`, checked, and filled in as far as they follow from each other."""
    require_choice(detector, DETECTORS, "detector")
    smoothing = optional_number(smoothing, "smoothing", 0, 50)
    low = optional_number(low, "low")
    high = optional_number(high, "high")
    if detector != "canny":
        refuse_options(f'on the detector "{detector}", which has one threshold; give high', low=low)
        return smoothing or 0.0, high, high
    if low is None:
        return smoothing, None if high is None else LOW_OVER_HIGH * high, high
    if high is not None and low > high:
        raise InputError(
            f"The continuing threshold, {low:g}, is above the edge threshold, {high:g}. Lower it, or raise the other."
        )
    return smoothing, low, low / LOW_OVER_HIGH if high is None else high


def _hysteresis(strength: Array, at: Array, low: float, high: float) -> Array:
    """Of the ridge pixels `at`, those that reach `low` and are joined to one that reaches `high`."""
    # Laid end to end, slices still do not join, since no ridge is on a frame.
    weak, strong = np.zeros((2, len(strength) * strength.shape[1], strength.shape[2]), bool)
    peaks = strength.take(at)
    weak.put(at, peaks >= low)
    strong.put(at, peaks >= high)
    return (components_touching(weak, strong, connectivity=2) if low < high else weak).reshape(strength.shape)


def _find_ridges(planes: Array, smoothing: float, detector: str, least: float) -> Steps[tuple[Array, Array, Array]]:
    """The gradient's magnitude, with the places and offsets of its peaks above `least`, in no order."""
    magnitude, margin = np.empty_like(planes[0]), reach(smoothing) + _RAMP
    side, found = max(256, 6 * margin), dict[int, list[Array]]()
    bands = [(index, rows) for index in range(len(magnitude)) for (rows,) in tiles(magnitude.shape[1:2], side)]

    def ridges_of(index: int, rows: slice) -> Call[tuple[Array, Array, Array]]:
        top = max(rows.start - margin, 0)
        band, own = planes[:, index, top : rows.stop + margin], slice(rows.start - top, rows.stop - top)
        return partial(_ridges_in_band, band, own, side, smoothing, detector, least)

    def take(number: int, result: tuple[Array, Array, Array]) -> None:
        index, rows = bands[number]
        magnitude[index, rows], at, offsets = result
        found[number] = [at + (index * magnitude.shape[1] + rows.start) * magnitude.shape[2], offsets]

    large = planes[:, 0].size >= _WORTH_SPREADING
    yield from spread([ridges_of(*band) for band in bands], "Finding edges", take, worthwhile=large)
    places, offsets = zip(*(found[number] for number in range(len(bands))), strict=True)
    return magnitude, np.concatenate(places), np.concatenate(offsets, axis=1)


def _ridges_in_band(
    band: Array, rows: slice, side: int, smoothing: float, detector: str, least: float
) -> Steps[tuple[Array, Array, Array]]:
    """`_find_ridges` for some `rows` of a `band` of one slice, whose other rows are a margin, a tile at a time."""
    magnitude, margin = np.empty_like(band[0, rows]), reach(smoothing) + _RAMP
    places, offsets = [], []
    for (cols,) in tiles(magnitude.shape[1:], side):
        left = max(cols.start - margin, 0)
        down, across = gradient(band[..., left : cols.stop + margin], smoothing, detector)
        size = np.sqrt(down * down + across * across)
        own = np.s_[rows, cols.start - left : cols.stop - left]
        magnitude[:, cols] = size[own]
        candidates = np.zeros(size.shape, bool)
        candidates[own] = size[own] > least
        candidates[[0, -1]] = candidates[:, [0, -1]] = False
        at, offset = _suppress_non_maxima(down, across, size, candidates)
        row, col = np.divmod(at, size.shape[1])
        places.append((row - rows.start) * magnitude.shape[1] + col + left)
        offsets.append(offset)
        yield Progress("Finding edges", cols.stop / magnitude.shape[1])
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
