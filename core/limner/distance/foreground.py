"""From a raw image to a mask: choose the polarity, take away the background, and threshold."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_channels, require_choice
from limner.distance.background import local_background, objects_are_bright, rough_background
from limner.distance.checks import relative_spacing, require_range
from limner.grid.colour import to_grey
from limner.grid.components import label_components
from limner.grid.filters import gaussian
from limner.grid.morphology import boundary, dilate, fill_holes, local_maximum, opening
from limner.grid.threshold import otsu
from limner.steps import Progress, Steps, stepwise

POLARITIES = ("bright", "dark")
F = dict(
    s0=0.8, snr=25.0, bg=3.0, low=0.5, alpha=0.45, reach=0.6, cap=2.0, k=4.0, op=0.2, hole=0.5, pw=0.5, ex=0.5, ps=0.3
)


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
    channels = as_channels(image, channel_axis)
    grey = to_grey(channels)
    steps = relative_spacing(spacing, grey.ndim)
    if polarity is None:
        polarity = "bright" if channels.dtype == bool or objects_are_bright(grey) else "dark"
    grey = grey if polarity == "bright" else -grey
    yield Progress("Flattening", 0.1)
    if np.count_nonzero(grey == grey.min()) + np.count_nonzero(grey == grey.max()) >= grey.size:
        return Foreground(grey > grey.min(), grey - grey.min(), polarity, 0, 0, 0)
    grey -= rough_background(grey)
    noise = np.median(abs(np.diff(grey[::2], 2, axis=-1))) / (0.6745 * 6**0.5)
    flat = gaussian(grey, F["s0"] / steps, 3)
    level = _level(flat)
    if smoothing is None:
        smoothing = float(np.clip(F["snr"] * noise / level / 3.54 / 2, F["s0"], 4))
    if smoothing != F["s0"]:
        flat = gaussian(grey, smoothing / steps, 3)
        level = _level(flat)
    radius = _radius(flat > level)
    flatten = F["bg"] * radius + 4
    for _ in range(2):
        empty = ~dilate(flat > F["ex"] * level, 2)
        flat = flat - local_background(flat, empty, flatten / steps)
        level = _level(flat)
    spread = np.sqrt((np.minimum(flat[empty], 0) ** 2).mean() * 2)
    threshold = min(max(F["low"] * level, F["k"] * spread), level)
    peak = local_maximum(flat, np.round((F["reach"] * radius + 1) / steps))
    peak = gaussian(peak, F["ps"] * radius / steps, 2)
    mask = flat > np.clip(F["alpha"] * peak, threshold, F["cap"] * level)
    mask = opening(fill_holes(mask, max_size=F["hole"] * 3.14 * radius**2), max(F["op"] * radius, 1), spacing=steps)
    return Foreground(mask, flat, polarity, smoothing, flatten, threshold, (radius, level, spread))


def _level(flat):
    sample = np.maximum(flat[(slice(None, None, 2),) * flat.ndim], 0)
    return otsu(sample ** F["pw"]) ** (1 / F["pw"])


def _radius(mask):
    mask = fill_holes(opening(mask))
    parts, count = label_components(mask)
    if not count:
        return 3.0
    area = np.bincount(parts.ravel())[1:]
    outline = np.bincount(parts[boundary(mask, frame=True)], minlength=count + 1)[1:]
    radii = mask.ndim * 0.9 * area / outline
    order = np.argsort(radii)
    weight = np.cumsum(outline[order])
    return float(radii[order][np.searchsorted(weight, weight[-1] / 2)])
