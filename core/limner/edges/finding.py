"""The second stage: Canny's detector, and Sobel's and Prewitt's beside it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels, require_float32_span, without_alpha
from limner.edges.gradients import DETECTORS, gradient, reach, responses, ridges
from limner.edges.noise_level import measure_noise, root_mean_square
from limner.edges.patches import tiles
from limner.edges.planes import to_unit_range
from limner.edges.thresholds import FAINTEST, LOW_OVER_HIGH, choose_high, choose_smoothing, noise_floor
from limner.grid.components import label_components
from limner.options import number, optional_number, require_choice
from limner.steps import Progress, Steps, part, stepwise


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
    image : array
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
    """
    planes, _, span = to_unit_range(without_alpha(as_channels(image, channel_axis, (2,))))
    require_float32_span(span)
    smoothing, low, high = check_options(detector, smoothing, low, high)
    removed_noise = number(removed_noise, "removed_noise")
    automatic = smoothing is None or high is None
    noise = root_mean_square([measure_noise(plane).sigma for plane in planes]) if automatic else 0.0
    if smoothing is None:
        sample = planes[:, :: planes.shape[1] // 128 + 1]
        smoothing = choose_smoothing(noise, float(sample.var((1, 2)).mean()))
    yield Progress("Finding edges", 0.1)

    step_response, noise_response = responses(smoothing, detector)
    least = max((low or 0) / span, FAINTEST) * step_response * 0.999
    strength, at, offsets = yield from part(_ridges_by_tile(planes, smoothing, detector, least), 0.1, 0.9)
    strength *= span / step_response
    peaks = strength.take(at)
    if low is None or high is None:
        floor = noise_floor(noise, removed_noise / span, len(planes), detector == "canny")
        high = span * choose_high(peaks / span, floor * noise_response / step_response)
        low = LOW_OVER_HIGH * high if detector == "canny" else high
    edges = _hysteresis(strength.shape, at[peaks >= low], at[peaks >= high])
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
        return smoothing or 0.0, high, high
    if low is None:
        return smoothing, None if high is None else LOW_OVER_HIGH * high, high
    if high is not None and low > high:
        raise InputError(f"The low threshold ({low:g}) is above the high one ({high:g}); lower it, or raise the other.")
    return smoothing, low, low / LOW_OVER_HIGH if high is None else high


def _ridges_by_tile(planes: Array, smoothing: float, detector: str, least: float) -> Steps[tuple[Array, Array, Array]]:
    """The gradient's magnitude, and the `ridges` of the whole image, in no order."""
    magnitude, margin = np.empty_like(planes[0]), reach(smoothing)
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
        at, offset = ridges(down, across, size, candidates)
        row, col = np.divmod(at, size.shape[1])
        places.append((row + top) * magnitude.shape[1] + col + left)
        offsets.append(offset)
        yield Progress("Finding edges", len(places) / len(windows))
    return magnitude, np.concatenate(places), np.concatenate(offsets, axis=1)


def _hysteresis(shape: tuple[int, ...], weak: Array, strong: Array) -> Array:
    """The mask of those `weak` pixels that are joined to a `strong` one, corners counting. Both are flat indices."""
    edges = np.zeros(shape, bool)
    edges.put(weak, True)
    if len(weak) > len(strong):
        labels, count = label_components(edges, connectivity=2)
        anchored = np.zeros(count + 1, bool)
        anchored[labels.take(strong)] = True
        edges.put(weak, anchored[labels.take(weak)])
    return edges
