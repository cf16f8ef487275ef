"""The second stage: Canny's detector, and Sobel's and Prewitt's beside it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels, require_float32_span, without_alpha
from limner.edges.gradients import DETECTORS, responses
from limner.edges.noise_level import measure_noise, root_mean_square
from limner.edges.planes import to_unit_range
from limner.edges.ridges import find_ridges
from limner.edges.thresholds import FAINTEST, LOW_OVER_HIGH, choose_high, choose_smoothing, noise_floor
from limner.grid.components import components_touching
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
    noise = _rough_noise(planes) if automatic else 0.0
    if smoothing is None:
        sample = planes[:, :: planes.shape[1] // 128 + 1]
        smoothing = choose_smoothing(noise, float(sample.var((1, 2)).mean()))
    yield Progress("Finding edges", 0.1)

    step_response, noise_response = responses(smoothing, detector)
    least = max((low or 0) / span, FAINTEST) * step_response * 0.999
    strength, at, offsets = yield from part(find_ridges(planes, smoothing, detector, least), 0.1, 0.9)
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
        return smoothing or 0.0, high, high
    if low is None:
        return smoothing, None if high is None else LOW_OVER_HIGH * high, high
    if high is not None and low > high:
        raise InputError(f"The low threshold ({low:g}) is above the high one ({high:g}); lower it, or raise the other.")
    return smoothing, low, low / LOW_OVER_HIGH if high is None else high


def _rough_noise(planes: Array) -> float:
    """The noise to within a few per cent, which is enough for thresholds, from fewer blocks than denoising takes."""
    count = min(max(planes[0].size // 64, 256), 2048)
    return root_mean_square([measure_noise(plane, count).sigma for plane in planes])
