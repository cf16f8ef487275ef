"""The values that weights and priors compare: scaled, in a perceptual colour space, and smoothed if they are noisy."""

from dataclasses import dataclass
from math import log

import numpy as np

from limner.arrays import Array
from limner.grid.colour import to_lab
from limner.grid.components import label_components
from limner.grid.filters import gaussian
from limner.grid.noise import noise_level
from limner.grid.threshold import inner_range
from limner.steps import Progress, Steps
from limner.walker.seeding.seeds import Seeds

QUIET = 0.13  # Smoothing brings the noise down to this share of the contrast.
CLEAN, LEAST = 0.06, 0.6  # Noise below this share is left alone, and a narrower blur than this does next to nothing.
CHUNK = 1 << 16  # Pixels converted between two yields.
MARGIN = 32  # A window's noise is measured up to this many pixels from the box around an object's largest stroke.
LEAST_WIDTH = 3.0  # A window's width is at least this many times the scatter of its own seeds.
WIDTH_STEP = 1.4  # The ratio between the widths that a window may have. Steps up to 1.7 cost no accuracy.
CENTRE_STEP = 0.5  # In widths.
# Pixels at these distances join the other seeds, and stand in for missing ones.
SURROUNDINGS = np.geomspace(8, 128, 64)
OUTSIDE = 0.75  # This quantile of their differences is taken to lie outside the object.
OUTSIDE_VOLUME = 0.5  # In a volume more of them do, and in a CT the furthest quarter are air.
LIGHTNESS = 0.75  # L* counts for less than a* and b*, because shading changes it within an object.


@dataclass(frozen=True)
class Scale:
    """How an image's values become features: `low` to `high` goes to [0, 1], and then perhaps to Lab.

    Values beyond that range are compressed logarithmically.
    """

    low: float
    high: float
    lab: bool

    @classmethod
    def of(cls, channels: Array, perceptual: bool) -> "Scale":
        low, high = float(channels.min()), float(channels.max())
        lab = perceptual and len(channels) == 3
        if perceptual:  # A few hot pixels must not flatten everything else.
            sample = channels.flat[:: channels.size // 8192 | 1].astype(float)
            bottom, top = inner_range(sample, len(sample) // 1000).tolist()
            if top > bottom:
                low, high = max(low, bottom - 2 * (top - bottom)), min(high, top + 2 * (top - bottom))
        # Colour keeps its black, unless the values stand on a pedestal that would leave them hardly any contrast.
        return cls(0.0 if lab and 0 < low / 8 <= high - low else low, high, lab)

    def apply(self, values: Array, dtype: type = np.float32) -> Array:
        """Features of (channels, pixels) `values`."""
        span = self.high / 2 - self.low / 2 or 1.0  # Halved, so that the widest range of floats does not overflow.
        if self.lab and values.dtype == np.uint8 and (self.low, self.high) == (0, 255):
            unit = values  # `to_lab` has a table for these.
        else:
            unit = (values.astype(float) / 2 - self.low / 2) / span
            if unit.min() < 0 or unit.max() > 1:
                within = np.clip(unit, 0, 1)
                unit = within + np.copysign(np.log1p(abs(unit - within) * 10) / 10, unit - within)
            unit = unit.astype(dtype, copy=False)
        return to_lab(unit) * np.array([[LIGHTNESS / 100], [0.01], [0.01]], dtype) if self.lab else unit


@dataclass(frozen=True)
class Window:
    """The contrast that matters in a grey image, taken from its seeds, as a radiologist sets a window on an organ.

    It is the mean of tanh((v − centre) / width) over the objects' labels. Values far from every object's, such as air
    and metal, saturate, so how far they are makes no difference. `smoothing` is the blur that the noise calls for.
    """

    centres: tuple[float, ...]
    widths: tuple[float, ...]
    smoothing: float

    @classmethod
    def of(cls, grey: Array, inside: Array, seeds: Seeds, background: int | None) -> "Window | None":
        """Each centre is the median of a label's seeds, and its width their typical distance from the other seeds.

        Both move in steps from what the label's largest stroke gives, so that most further strokes leave them as they
        are. It is None if the seeds show no contrast.
        """
        places, halve = np.array(np.unravel_index(seeds.pixels, grey.shape)), np.float64(0.5)  # Halves cannot overflow.
        values, centres, widths, grain = grey[tuple(places)] * halve, [], [], 0.0
        for label in sorted({*seeds.labels.tolist()} - {background}):
            own = seeds.labels == label
            stroke = _largest_stroke(places[:, own])
            box = tuple(slice(max(at.min() - MARGIN, 0), at.max() + MARGIN) for at in stroke)
            noise, around = noise_level(grey[box], mask=inside[box], count=256) / 2, _around(stroke, grey.shape)
            anchor, centre = float(np.median(grey[tuple(stroke)] * halve)), float(np.median(values[own]))
            differences = abs(grey[around] * halve - anchor) * inside[around]
            nearby, unseeded = np.quantile(
                differences, [OUTSIDE, OUTSIDE_VOLUME if grey.ndim == 3 else OUTSIDE]
            ).tolist()
            apart = np.median(np.append(abs(values[~own] - centre), np.full(len(SURROUNDINGS), unseeded)))
            if width := float(max(apart, LEAST_WIDTH * np.median(abs(values[own] - centre)), noise)):
                width = nearby * WIDTH_STEP ** round(log(width / nearby, WIDTH_STEP)) if nearby else width
                centres.append(anchor + CENTRE_STEP * width * round((centre - anchor) / width / CENTRE_STEP))
                widths.append(width)
                grain = max(grain, noise / width)
        return cls(tuple(centres), tuple(widths), smoothing_for(grain, grey.ndim)) if widths else None

    def apply(self, values: Array, dtype: type = np.float32) -> Array:
        """Features of (1, pixels) `values`."""
        steps = (values * np.float64(0.5) - np.c_[list(self.centres)]) / np.c_[list(self.widths)]
        return np.tanh(np.clip(steps, -9, 9).astype(dtype)).mean(0, keepdims=True)


def _largest_stroke(places: Array) -> Array:
    """Those of the seeds at (axes, seeds) `places` that make up the largest connected part."""
    within = places - places.min(1, keepdims=True)
    marked = np.zeros(within.max(1) + 1, bool)
    marked[tuple(within)] = True
    parts = label_components(marked, connectivity=len(places))[0][tuple(within)]
    return places[:, parts == np.bincount(parts).argmax()]


def _around(places: Array, shape: tuple[int, ...]) -> tuple[Array, ...]:
    """Positions near the seeds at `places`, with as many at each doubling of the distance."""
    steps = np.random.default_rng(0).normal(size=(len(shape), len(SURROUNDINGS)))
    starts = places[:, np.linspace(0, places.shape[1] - 1, len(SURROUNDINGS)).astype(np.intp)]
    reached = starts + (steps * SURROUNDINGS / np.linalg.norm(steps, axis=0)).astype(np.intp)
    return tuple(np.clip(reached, 0, np.c_[list(shape)] - 1))


def measure(channels: Array, scale: Scale | Window, dtype: type) -> Steps[Array]:
    """The features of every pixel, channel axis first."""
    flat = channels.reshape(len(channels), -1)
    features: Array = np.empty(flat.shape, dtype)
    for start in range(0, flat.shape[1], CHUNK):
        features[:, start : start + CHUNK] = scale.apply(flat[:, start : start + CHUNK], dtype)
        yield Progress("Preparing", start / flat.shape[1])
    return features.reshape(channels.shape)


def smooth(features: Array, inside: Array, sigma: float, spacing: tuple[float, ...]) -> Steps[None]:
    """Blur `features` in place by `sigma` pixels of the finest axis, using only pixels that are `inside`."""
    if sigma > 0:
        widths = [min(sigma * min(spacing) / step, n) for step, n in zip(spacing, inside.shape, strict=True)]
        share = 1.0 if inside.all() else np.maximum(gaussian(inside, widths, 3), 1e-6)
        for index, plane in enumerate(features):
            plane[...] = gaussian(plane * inside, widths, 3) / share
            yield Progress("Preparing", index / len(features))


def smoothing_for(ratio: float, ndim: int) -> float:
    """The blur, in pixels, for noise that is `ratio` times the contrast."""
    sigma = min((ratio / QUIET) ** (2 / ndim) / 3.545, 3.0)  # A blur divides noise by (2√π σ)^(ndim / 2).
    return round(max(float(sigma), LEAST), 1) if ratio > CLEAN else 0.0
