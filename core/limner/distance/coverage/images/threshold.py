"""From a raw image to a mask by a threshold: choose the polarity, take away the background, and cut."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array
from limner.distance.channels import as_intensities
from limner.distance.checks import is_binary, relative_spacing
from limner.distance.coverage.images.margins import find_margin
from limner.distance.coverage.images.pools import find_pool
from limner.grid.colour import to_grey
from limner.grid.components import components_touching
from limner.grid.edt import distance_to
from limner.grid.filters import gaussian, quick_blur
from limner.grid.morphology import dilate, fill_holes, local_maximum, on_frame, opening
from limner.grid.noise import noise_level
from limner.grid.threshold import otsu
from limner.options import optional_number, require_choice
from limner.steps import Progress, Steps, stepwise

POLARITIES = ("bright", "dark")
_SAMPLES = 2**14  # Pixels from which the image's statistics are taken.
_OUTLINE = 0.4  # The share of an object's smoothed peak at which people draw its outline, in the Data Science Bowl.


@dataclass(frozen=True)
class Foreground:
    """A mask of the objects in an image, with the values of the options that gave it.

    Attributes
    ----------
    mask : bool array
        The objects.
    flattened : float32 array
        The smoothed image less its background, negated if objects are dark. `threshold` applies to this.
    polarity, smoothing, flatten, threshold
        The options of `find_foreground`, as they were given or chosen.
    notices : tuple of str
        Sentences for the user, where the result is in doubt.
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
    channel: int | str | None = None,
    polarity: str | None = None,
    smoothing: float | None = None,
    flatten: float | None = None,
    threshold: float | None = None,
    adaptive: bool = True,
    spacing: ArrayLike | None = None,
) -> Steps[Foreground]:
    """Tell objects of any shape from their background by a threshold.

    Options that are left out are chosen from the image, without regard to a constant margin, to what surrounds a
    round field, or to glaring specks. Lengths are in pixels along the axis of finest `spacing`.

    Parameters
    ----------
    image : 2-D or 3-D array
        Of any real dtype. One that has only two values is a mask already, and is not smoothed unless asked.
    channel_axis : int, optional
        The axis of the channels, if any.
    channel : int or "all", optional
        See `find_objects`. All channels are turned to grey.
    polarity : {"bright", "dark"}, optional
        What the objects are, against their background.
    smoothing : float, optional
        A Gaussian's sigma. Raise it if outlines are ragged.
    flatten : float, optional
        The length over which the background may change; lower it for patchy lighting. At 0 the background is constant,
        and a disc that fills most of the image is an object and not a field.
    threshold : float, optional
        The least height above the background that counts, in the image's units. Lower it to gain dim objects.
    adaptive : bool
        Outline each object at a share of its own brightness, fill its holes and trim its spurs. If false, the mask is
        just ``flattened > threshold``, with Otsu's threshold by default.
    spacing : float or sequence of float, optional
        The size of a pixel along each axis. Only the ratios matter.

    Returns
    -------
    Foreground

    Examples
    --------
    >>> image = np.random.default_rng(0).normal(100, 2, (64, 64))
    >>> image[20:30, 20:40] -= 50
    >>> found = find_foreground(image, threshold=25, adaptive=False)
    >>> found.polarity, int(found.mask.sum())
    ('dark', 200)
    """
    require_choice(polarity, (None, *POLARITIES), "polarity")
    optional_number(smoothing, "smoothing", 0, 50)
    optional_number(flatten, "flatten")
    optional_number(threshold, "threshold", -np.inf)
    channels = as_intensities(image, channel_axis, channel)
    grey = to_grey(channels)
    if not (smoothing or flatten) and is_binary(grey):
        return _two_valued(grey, np.asarray(image).dtype == bool, polarity, threshold)
    margin = find_margin(grey)
    if flatten != 0 and (pool := find_pool(grey)) and not pool.may_be_object:
        margin |= pool.surround
    steps, field = relative_spacing(spacing, grey.ndim), ~dilate(margin, 1.5)
    at = np.flatnonzero(field)
    at = at[:: len(at) // _SAMPLES | 1]
    yield Progress("Flattening", 0.1)
    polarity = polarity or ("dark" if _is_stained(channels.reshape(len(channels), -1)[:, at]) else _polarity(grey, at))
    grey = grey if polarity == "bright" else -grey
    values = grey.take(at)
    grey = (grey - (np.median(values[values <= otsu(values)]) if flatten == 0 else _quadratic(grey, at, 10))) * field
    yield Progress("Smoothing", 0.3)
    noise = max(noise_level(grey, mask=field, scale=2), 1e-4 * float(np.ptp(np.quantile(values, [0.01, 0.99]))))
    if smoothing is None:
        smoothing = round(float(np.clip(8 * noise / _level(grey.take(at), 2 * noise), 0.6, 3)), 1)
    flat = gaussian(grey, (smoothing / steps).tolist(), 3)
    # Six standard deviations of what smoothing leaves of the noise.
    floor = 6 * noise / float(np.sqrt(np.maximum(2 * np.sqrt(np.pi) * smoothing / steps, 1).prod()))
    level = _level(flat.take(at), floor)
    depths = distance_to(flat <= level, spacing=steps).take(at)
    radius = float(np.clip(1.4 * np.quantile(depths[depths > 0], 0.9) if depths.any() else 0, 2, max(grey.shape)))
    flatten = round(6 * radius + 4) if flatten is None else flatten
    for done in range(2 if flatten else 0):  # The background is measured between the objects that the last one shows.
        yield Progress("Flattening", 0.5 + 0.15 * done)
        empty = field & ~dilate(flat > level / 2, 2)
        flat -= field * quick_blur(flat * empty, flatten / steps) / (quick_blur(empty, flatten / steps) + 0.01)
        level = _level(flat.take(at), floor)
    yield Progress("Outlining", 0.8)
    if threshold is None:
        threshold = max(0.55 * level, floor) if adaptive else level
    mask = flat > threshold
    if adaptive:
        peaks = quick_blur(np.minimum(flat, np.float32(5 * level)), 0.3 * radius / steps)
        mask &= flat > _OUTLINE * local_maximum(peaks, np.round((radius + 1) / steps))
        mask = opening(fill_holes(mask, max_size=(1.5 * radius / steps).prod()), min(0.2 * radius, 4), spacing=steps)
        mask = components_touching(mask, flat > 1.4 * threshold)
    return _result(mask, flat, polarity, smoothing, flatten, threshold)


def _result(mask: Array, flat: Array, polarity: str, smoothing: float, flatten: float, threshold: float) -> Foreground:
    notices = () if mask.any() else ("Nothing stands out from the background; try a lower threshold.",)
    return Foreground(mask, flat, polarity, float(smoothing), float(flatten), float(threshold), notices)


def _two_valued(grey: Array, boolean: bool, polarity: str | None, threshold: float | None) -> Foreground:
    """The higher value is the objects', unless it fills most of the image and of its frame."""
    high = grey > (0 if boolean else grey.min())
    if polarity is None:
        polarity = "dark" if not boolean and min(high.mean(), on_frame(high).mean()) > 0.5 else "bright"
    span = np.ptp(grey) or np.float32(boolean)
    flat = span * (high if polarity == "bright" else ~high)
    threshold = float(span) / 2 if threshold is None else threshold
    return _result(flat > threshold, flat, polarity, 0, 0, threshold)


def _is_stained(colours: Array) -> bool:
    """Whether these pixels are mostly a lit pink or purple, as under haematoxylin and eosin, where gaps are bright."""
    if len(colours) != 3:
        return False
    red, green, blue = np.median(colours, 1)
    return bool(green < 0.9 * min(red, blue) and min(red, blue) > 0.25 * np.quantile(colours, 0.99))


def _polarity(grey: Array, at: Array) -> str:
    """Objects are the long tail of the pixels `at`; and if neither tail is long, what differs from the frame."""
    rest = (grey - _quadratic(grey, at, 1)).take(at).astype(float)
    rest = rest.clip(*np.quantile(rest, [0.001, 0.999])) - np.median(rest)  # Hot or dead pixels must not decide.
    skew = np.mean(rest * abs(rest))
    if abs(skew) < 0.3 * np.mean(rest**2):
        skew = grey.take(at).mean() - np.median(on_frame(grey))
    return "bright" if skew >= 0 else "dark"


def _quadratic(grey: Array, at: Array, rounds: int) -> Array:
    """A quadratic fitted to the pixels `at`. Further `rounds` sink it below bright objects, onto the background."""
    axes = [np.ones(1, np.float32), *np.ix_(*(np.linspace(-1, 1, side, dtype=np.float32) for side in grey.shape))]
    terms, where = [a * b for a, b in combinations_with_replacement(axes, 2)], np.unravel_index(at[::5], grey.shape)
    design = np.array([np.broadcast_to(term, grey.shape)[where] for term in terms], float).T
    values, used = grey[where].clip(*np.quantile(grey[where], [0.002, 0.998])), np.ones(len(design), bool)
    for done in range(rounds):
        weights = np.linalg.lstsq(design[used], values[used])[0]
        above = values - design @ weights
        used = above <= max(np.quantile(above, 0.25), 0) if done < 2 else abs(above) <= 2 * np.quantile(abs(above), 0.3)
    return np.asarray(sum(np.float32(weight) * term for weight, term in zip(weights, terms, strict=True)))


def _level(heights: Array, floor: float) -> float:
    """Otsu's threshold of `heights`, with those far above the typical object's cut down; and at least `floor`."""
    if not (clear := heights[heights > floor]).size:
        return max(floor, 1e-30)
    return max(otsu(heights.clip(0, 1.5 * np.quantile(clear, 0.85))), floor)
