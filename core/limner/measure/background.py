"""The background between cells: a smooth surface, so that uneven light is followed, fitted where no stain lies."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from limner.arrays import Array
from limner.grid.edt import distance_to
from limner.grid.filters import gaussian
from limner.grid.morphology import dilate
from limner.grid.noise import noise_level

RING = 3  # Cytoplasm is sampled up to this many pixels from the nuclei, and background only beyond.
FAR = 0.8  # Pixels beyond this quantile of the distance from them hold the least stain.
POINTS, FEWEST = 8000, 30  # About how many pixels are sampled, and how many must show background.
DEGREE = 4  # Of the surface, a polynomial. A quadratic misses the corners of a vignette.
STIFFNESS = 0.1  # The ridge penalty, in samples. It keeps the surface level where cells hide it.
DESCENT = (0.5, 0.25, 0.12, 0.06)  # The surface sinks to the floor by fitting these darkest shares in turn.
BAND, ROUNDS = 2.5, 12  # Sigma clipping: pixels within this many deviations of the surface are fitted, so many times.
BLUR_GAIN = 3.545  # 2√π. A blur of one pixel divides the noise by this in a plane.
STANDS_OUT = 10  # The cytoplasm differs from a background by this many times the background's own texture.


@dataclass(frozen=True)
class Surface:
    """A polynomial over an image of `shape`, held to the `limits` of what was seen, and the samples' `deviation`."""

    shape: tuple[int, ...]
    weights: Array
    limits: tuple[float, float]
    deviation: float

    @classmethod
    def through(cls, image: Array, pixels: Array) -> Surface:
        """The surface through the `image` at its flat positions `pixels`."""
        terms, values = _terms(pixels, image.shape), image.ravel()[pixels]
        fitted = terms @ (weights := _fit(terms, values))
        return cls(image.shape, weights, (fitted.min(), fitted.max()), float(np.std(values - fitted)))

    def at(self, pixels: Array) -> Array:
        """Its values at flat positions."""
        return np.clip(_terms(pixels, self.shape) @ self.weights, *self.limits)

    def image(self) -> Array:
        """Its value at every pixel."""
        values = np.zeros((DEGREE + 1,) * len(self.shape))
        values[tuple(_orders(len(self.shape)).T)] = self.weights
        for size in self.shape:
            values = np.tensordot(values, _powers(np.arange(size), size), (0, 1))
        return np.clip(values, *self.limits)


@dataclass(frozen=True)
class Field:
    """One channel as floats, the same with less noise, and each pixel's distance from the nuclei."""

    image: Array
    blurred: Array
    distance: Array

    @classmethod
    def of(cls, image: Array, nuclei: Array) -> Field:
        return cls(image := image.astype(float), gaussian(image, 1), distance_to(nuclei))

    def ring(self) -> Array:
        """The flat positions of some of the cytoplasm."""
        return _some((self.distance > 0) & (self.distance <= RING))

    def furthest(self, pixels: Array) -> Array:
        """Those of the flat positions `pixels` that are far from the nuclei."""
        return pixels[self.distance.flat[pixels] >= np.quantile(self.distance.flat[pixels], FAR)]

    def background(self) -> Array | None:
        """The flat positions of some of the background. None if none shows, as in a confluent field."""
        blurred, ring, outside = self.blurred, self.ring(), self.distance > RING
        # An area of one exact value is padding, unless it is all the background that there is.
        padding = dilate(blurred == np.roll(blurred, 1, -1), 2 * RING)
        for pixels in map(_some, (outside & ~padding, outside) if padding.any() else (outside,)):
            if len(pixels) < FEWEST or not len(ring):
                continue
            trend = Surface.through(blurred, pixels)
            near, far = (np.median(blurred.flat[at] - trend.at(at)) for at in (ring, self.furthest(pixels)))
            floor = pixels[_on_floor(_terms(pixels, blurred.shape), blurred.flat[pixels] * (1 if near >= far else -1))]
            if len(floor) >= FEWEST and self._stands_out(ring, Surface.through(blurred, floor)):
                return floor
        return None

    def _stands_out(self, ring: Array, floor: Surface) -> bool:
        """Whether the `floor` is flat beside its contrast with the `ring`. The dimmest of a monolayer is not."""
        noise = noise_level(self.image, count=256) / BLUR_GAIN ** (self.image.ndim / 2)
        texture = max(floor.deviation**2 - noise**2, (floor.deviation / 5) ** 2) ** 0.5
        return bool(abs(np.median(self.image.flat[ring] - floor.at(ring))) > STANDS_OUT * texture)


def _on_floor(terms: Array, values: Array) -> Array:
    """Which `values` lie on the floor beneath a bright stain. Their deviation is measured below it, clear of stain."""
    kept = np.ones(len(values), bool)
    for share in DESCENT:
        above = values - terms @ _fit(terms[kept], values[kept])
        kept = above <= np.quantile(above, share)
    for _ in range(ROUNDS):
        above = values - terms @ _fit(terms[kept], values[kept])
        deviation = 1.4826 * np.median(-above[above <= max(above.min(), 0)])
        kept = abs(above) <= BAND * abs(deviation) + 1e-9 * np.ptp(values)
    return kept


def _orders(ndim: int) -> Array:
    """(terms, axes): the powers in each term of the polynomial. The first term is the constant."""
    return np.array([each for each in product(range(DEGREE + 1), repeat=ndim) if sum(each) <= DEGREE])


def _powers(places: Array, size: int) -> Array:
    """(places, DEGREE + 1): the powers of places on an axis that runs from −1 to 1."""
    return np.vander((2 * places + 1) / size - 1, DEGREE + 1, increasing=True)


def _terms(pixels: Array, shape: tuple[int, ...]) -> Array:
    """(pixels, terms): the monomials at flat positions."""
    axes = zip(np.unravel_index(pixels, shape), shape, _orders(len(shape)).T, strict=True)
    return np.prod([_powers(places, size)[:, orders] for places, size, orders in axes], 0)


def _fit(terms: Array, values: Array) -> Array:
    """The weights of the `terms`, by ridge regression. The constant is free, so an offset changes no other."""
    penalty = STIFFNESS * np.diag(np.arange(terms.shape[1]) > 0)
    return np.linalg.solve(terms.T @ terms + penalty, terms.T @ values)


def _some(mask: Array) -> Array:
    pixels = np.flatnonzero(mask)
    return pixels[:: len(pixels) // POINTS | 1]
