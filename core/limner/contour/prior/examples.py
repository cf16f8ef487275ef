"""What a prior keeps of one image and its mask: a palette and samples of features, but no picture."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_image, as_mask, as_spacing, require_shape
from limner.contour.cells import SEARCH_SIDE, Grid
from limner.contour.densities import Bins, components, span, without_outliers
from limner.contour.evidence.saliency import saliency_maps
from limner.contour.evidence.texture import TEXTURE_SIDE, texture
from limner.contour.starts import outline_length

SAMPLES = 512  # Of the object, and as many of the background.
_LEVELS = {1: (256,), 2: (96, 64), 3: (64, 32, 32)}  # The palette's, by the number of components.
_MOST_PIXELS = 2**18


@dataclass(frozen=True, eq=False)
class Example:
    """One outlined image or volume, summarised.

    Attributes
    ----------
    name : str
    channels, ndim : int
        The image's number of channels, 1 for grey, and of spatial axes.
    dtype : str
        The name of the image's dtype.
    area, length : float
        The object's size and its outline's, where the image is a square or cube of side 1.
    features : list of str
        The names of the features that were sampled. Each begins with "bank" or, for a saliency map, with the number
        of components that it was measured on: a colour image has its maps in grey too.
    span : (2, components) array
        The low and high end of the image's values.
    colours : (components, n) uint8 array
        A palette of the image's values, finer than any bins, from 0 at the low end of the span to 255 at the high end.
    counts : (2, n) uint32 array
        How many pixels of the object, and of the background, have each colour.
    samples : (components + features, 2, SAMPLES) float16 array
        Random pixels of the object and of the background: their components as shares of the span, then their features.
    """

    name: str
    channels: int
    ndim: int
    dtype: str
    area: float
    length: float
    features: list[str] = field(repr=False)
    span: Array = field(repr=False)
    colours: Array = field(repr=False)
    counts: Array = field(repr=False)
    samples: Array = field(repr=False)

    def repeats(self, other: "Example") -> bool:
        """Whether `other` was made from the same image and mask."""
        same = (np.array_equal(getattr(self, key), getattr(other, key)) for key in ("span", "colours", "counts"))
        return (self.area, self.length) == (other.area, other.length) and all(same)

    def levels(self, shares: Array) -> Array:
        """Components on the image's own scale, from (components, n) shares of its span."""
        low, high = self.span[:, : len(shares), None]
        return low + (high - low) * shares


def summarise(
    image: ArrayLike, mask: ArrayLike, channel_axis: int | None, spacing: ArrayLike | None, name: str
) -> Example:
    """The example made of an image and a mask that is not zero on the objects."""
    channels, mask = as_image(image, channel_axis), as_mask(mask)
    require_shape(mask, channels.shape[1:], "mask")
    if not mask.any():
        raise InputError("The mask is empty; mark the object in it, or leave this example out.")
    values, grid = components(channels), Grid.of(mask.shape, as_spacing(spacing, mask.ndim))
    flat, places = values.reshape(len(values), -1), [np.flatnonzero(side) for side in (mask, ~mask)]
    sides = [flat[:, each[:: len(each) // _MOST_PIXELS | 1]] for each in places]
    ends = np.array([span(values), span(sides[0])])  # A small object may lie wholly among the image's outliers.
    low, high = ends[:, 0].min(0), ends[:, 1].max(0)

    def shares(levels: Array) -> Array:
        return np.clip((levels.T - low) / np.where(high > low, high - low, 1), 0, 1).T

    palette = Bins.covering(low, high, _LEVELS[len(values)])
    indices = [palette.index(side) for side in sides]
    counts = np.array([np.bincount(index, minlength=palette.size) for index in indices])
    used, index = np.flatnonzero(counts.any(0)), np.concatenate(indices)
    colours = np.array([np.bincount(index, plane)[used] for plane in np.hstack(sides)]) / counts.sum(0)[used]

    rng = np.random.default_rng(0)
    pixels = np.concatenate([_spread_over(each if len(each) else places[0], rng) for each in places])
    features = _features_at(pixels, without_outliers(values, low, high), grid)
    samples = np.vstack([shares(flat[:, pixels]), *features.values()]).reshape(-1, 2, SAMPLES).astype(np.float16)
    size = float(mask.mean()), outline_length(mask, grid.steps) / grid.extent ** (mask.ndim - 1)
    arrays = np.array([low, high]), (255 * shares(colours)).round().astype(np.uint8), counts[:, used].astype(np.uint32)
    return Example(name, len(channels), mask.ndim, channels.dtype.name, *size, list(features), *arrays, samples)


def _spread_over(pixels: Array, rng: np.random.Generator) -> Array:
    """One of `pixels` from each of `SAMPLES` equal stretches, in an order that tells nothing of where they lie."""
    return pixels[((rng.permutation(SAMPLES) + rng.random(SAMPLES)) * (len(pixels) / SAMPLES)).astype(np.intp)]


def _features_at(pixels: Array, values: Array, grid: Grid) -> dict[str, Array]:
    coarse, fine = grid.with_side(SEARCH_SIDE), grid.with_side(TEXTURE_SIDE)
    maps = {
        f"{count} {name}": plane
        for count in sorted({1, len(values)})
        for name, plane in saliency_maps(values[:count], None, coarse).items()
    }
    found = {name: coarse.enlarge(plane, 1).take(pixels) for name, plane in maps.items()}
    names, bank = texture(values, fine)
    cells = np.array(np.unravel_index(pixels, grid.shape)) // np.c_[list(fine.factors)]
    return found | dict(zip(names, bank.at(np.ravel_multi_index(tuple(cells), bank.shape)), strict=True))
