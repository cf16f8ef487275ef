"""From a raw image to a mask: choose the polarity, take away the background, and threshold."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels, require_float32_span, without_alpha
from limner.distance.background import local_background, objects_are_bright, rough_background
from limner.distance.checks import relative_spacing
from limner.distance.outlining import object_level, outline_objects, typical_radius
from limner.grid.colour import to_grey
from limner.grid.filters import gaussian
from limner.grid.morphology import dilate
from limner.grid.threshold import otsu
from limner.options import optional_number, require_choice
from limner.steps import Progress, Steps, part, stepwise

POLARITIES = ("bright", "dark")
_LIGHT_SMOOTHING = 0.6


@dataclass(frozen=True)
class Foreground:
    """A mask of the objects in an image, with the values of the options that gave it.

    Attributes
    ----------
    mask : bool array
    flattened : float32 array
        The smoothed image less its background, negated if objects are dark. `threshold` applies to this.
    """

    mask: Array
    flattened: Array
    polarity: str
    smoothing: float
    flatten: float
    threshold: float
    notices: tuple[str, ...] = ()


@stepwise
def find_foreground(
    image: ArrayLike,
    *,
    channel_axis: int | None = None,
    polarity: str | None = None,
    smoothing: float | None = None,
    flatten: float | None = None,
    threshold: float | None = None,
    adaptive: bool = True,
    spacing: ArrayLike | None = None,
) -> Steps[Foreground]:
    """Tell objects from background in a raw 2-D or 3-D `image`. One that has only two values is a mask already.

    Options that are left out are chosen from the image. Lengths are in pixels along the axis of finest `spacing`.

    Parameters
    ----------
    polarity : {"bright", "dark"}, optional
        What the objects are, against their background.
    smoothing : float, optional
        A Gaussian's sigma. Raise it if outlines are ragged.
    flatten : float, optional
        The length over which the background may change; lower it for patchy lighting. At 0 the background is constant.
    threshold : float, optional
        The least height above the background that counts, in the image's units. Lower it to gain dim objects.
    adaptive : bool
        Outline each object at a share of its own brightness, fill its holes and trim its spurs. If false, the mask is
        just ``flattened > threshold``, with Otsu's threshold by default.
    """
    require_choice(polarity, (None, *POLARITIES), "polarity")
    optional_number(smoothing, "smoothing", 0, 50)
    optional_number(flatten, "flatten")
    optional_number(threshold, "threshold", -np.inf)
    grey = _as_grey(image, channel_axis)
    steps = relative_spacing(spacing, grey.ndim)
    boolean = np.asarray(image).dtype == bool
    if polarity is None:
        polarity = "bright" if boolean or objects_are_bright(grey) else "dark"
    if polarity == "dark":
        grey = -grey
    low, high = grey.min(), grey.max()
    if not (smoothing or flatten) and ((grey == low) | (grey == high)).all():
        threshold = float(high - low) / 2 if threshold is None else threshold
        mask = grey > 0 if boolean and low == high else grey - low > threshold
        return _result(mask, grey - low, polarity, 0, 0, threshold)

    yield Progress("Flattening", 0.1)
    background = np.median(grey[grey <= otsu(grey)]) if flatten == 0 else rough_background(grey)
    grey = grey - background
    yield Progress("Smoothing", 0.25)
    noise = max(_pixel_noise(grey), 1e-4 * float(np.ptp(background)))
    flat = gaussian(grey, ((_LIGHT_SMOOTHING if smoothing is None else smoothing) / steps).tolist(), 3)
    if smoothing is None:
        contrast = max(object_level(flat), float(np.quantile(flat, 0.9999)) / 4, 1e-30)
        smoothing = round(float(np.clip(8 * noise / contrast, _LIGHT_SMOOTHING, 3)), 1)
        if smoothing > _LIGHT_SMOOTHING:
            yield Progress("Smoothing", 0.35)
            flat = gaussian(grey, (smoothing / steps).tolist(), 3)
    # Five standard deviations of what smoothing leaves of the noise.
    floor = 5 * noise / float(np.sqrt(np.maximum(2 * np.sqrt(np.pi) * smoothing / steps, 1).prod()))
    yield Progress("Flattening", 0.45)
    level = max(object_level(flat), floor)
    radius = typical_radius(flat > level, steps)
    flatten = round(6 * radius + 4) if flatten is None else flatten
    for done in range(2 if flatten else 0):  # The background is measured between the objects that the last one shows.
        yield Progress("Flattening", 0.55 + 0.1 * done)
        flat -= local_background(flat, flatten / steps, ~dilate(flat > level / 2, 2))
        level = max(object_level(flat), floor)
    if threshold is None:
        threshold = max(0.55 * level if adaptive else otsu(flat), floor)
    if adaptive:
        mask = yield from part(outline_objects(flat, threshold, level, radius, steps), 0.75, 1)
    else:
        mask = flat > threshold
    return _result(mask, flat, polarity, smoothing, flatten, threshold)


def _result(mask: Array, flat: Array, polarity: str, smoothing: float, flatten: float, threshold: float) -> Foreground:
    notices = () if mask.any() else ("Nothing stands out from the background; try a lower threshold.",)
    return Foreground(mask, flat, polarity, float(smoothing), float(flatten), float(threshold), notices)


def _as_grey(image: ArrayLike, channel_axis: int | None) -> Array:
    """Grey values as float32, measured from the lowest so that a large offset costs no precision."""
    channels = without_alpha(as_channels(image, channel_axis))
    *plane, last = channels.shape[1:]
    if channel_axis is None and len(plane) == 2 and last in (3, 4) and min(plane) >= 32:
        raise InputError("The image looks like colour, not a volume; pass channel_axis=-1.")
    if channels.dtype.itemsize > 2:
        lowest = float(channels.min())
        require_float32_span(float(channels.max()) - lowest)
        channels = channels - np.float64(lowest)
    return to_grey(channels)


def _pixel_noise(grey: Array) -> float:
    """The standard deviation of the noise, from second differences of every other pixel on the longest axis."""
    lines = grey.swapaxes(int(np.argmax(grey.shape)), -1)
    bends = abs(np.diff(lines[:: max(grey.size >> 16, 1)][..., ::2], 2)).ravel()
    return float(np.quantile(bends, 0.6)) / (0.8416 * 6**0.5) if bends.size else 0.0
