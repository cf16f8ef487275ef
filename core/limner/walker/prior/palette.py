"""A few hundred representative colours, so that densities over any number of channels are short vectors."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.steps import Progress, Steps
from limner.walker.image.intensities import CHUNK
from limner.walker.image.lattice import Lattice

SAMPLES = 16_000
BANDWIDTH = 0.03  # Of the Parzen window, as a share of the image's standard deviation.
# Each window's width and share. In grey a wide one puts the threshold midway between two labels. In colour it does
# harm: a new colour says little about its label.
GREY_WINDOWS, COLOUR_WINDOWS = ((1, 0.3), (15, 0.7)), ((1, 1.0),)


@dataclass(frozen=True)
class Palette:
    """Each pixel's code, and for each code its mean colour, its share of the image and its row of the Parzen kernel."""

    codes: Array
    colours: Array
    shares: Array
    bandwidth: float
    kernel: Array

    def densities(self, histograms: Array) -> Array:
        """The Parzen density of each row of (labels, codes) counts, relative to the density of the whole image."""
        return np.einsum("lc,dc->ld", normalised(histograms), self.kernel)


def normalised(histograms: Array) -> Array:
    return histograms / np.maximum(histograms.sum(1, keepdims=True), 1e-30)


def parzen(colours: Array, known: Array, shares: Array, bandwidth: float) -> Array:
    """The kernel from `known` colours to `colours`, divided by the density that `shares` have there."""
    squares = np.zeros((colours.shape[1], known.shape[1]))
    for new, old in zip(colours, known, strict=True):
        squares += np.square(new[:, None] - old)
    nearest = squares.min(1, keepdims=True)  # Cancels in the division, and keeps far colours from underflowing.
    kernel = np.zeros(squares.shape)
    for width, share in GREY_WINDOWS if len(colours) == 1 else COLOUR_WINDOWS:
        window = np.exp(np.maximum((nearest - squares) / (2 * (width * bandwidth) ** 2), -50))
        kernel += window * (share / (window @ shares))[:, None]
    return kernel


def build_palette(lattice: Lattice) -> Steps[Palette]:
    """Split the colours again and again, each cell at the mean of its widest channel."""
    features, inside = lattice.features, lattice.picture.inside.ravel()
    pixels = np.flatnonzero(inside)
    sampled = pixels[np.random.default_rng(0).integers(len(pixels), size=SAMPLES)] if len(pixels) > SAMPLES else pixels
    splits = _learn_splits(features.take(sampled, 1), 7 if len(features) == 1 else 9)
    codes: Array = np.zeros(len(inside), np.intp)
    for start in range(0, len(codes), CHUNK):
        chunk = features[:, start : start + CHUNK].copy()
        for channel, threshold in splits:
            _descend(codes[start : start + CHUNK], chunk, channel, threshold)
        yield Progress("Preparing", start / len(codes))
    counts = np.bincount(codes, inside)
    codes = np.maximum(np.cumsum(counts > 0, dtype=np.intp) - 1, 0).astype(np.int16).take(codes, mode="clip")
    shares = counts[counts > 0] / len(pixels)
    colours = mean_colours(features, codes, inside, len(shares))
    variance = np.square(colours - (colours @ shares)[:, None]).sum(0) @ shares
    bandwidth = max(BANDWIDTH * float(variance) ** 0.5, 1e-6)
    return Palette(codes, colours, shares, bandwidth, parzen(colours, colours, shares, bandwidth))


def _learn_splits(sample: Array, depth: int) -> list[tuple[Array, Array]]:
    """For each level of the tree, the channel and the threshold at which each of its cells splits."""
    cells, splits, powers = np.zeros(sample.shape[1], np.intp), [], (sample.astype(float), sample.astype(float) ** 2)
    for level in range(depth):
        counts = np.maximum(np.bincount(cells, minlength=2**level), 1)
        mean, square = (np.array([np.bincount(cells, row, 2**level) for row in v]) / counts for v in powers)
        widest = (square - mean**2).argmax(0)
        # The margin keeps a cell of one colour whole, whichever way its mean was rounded.
        splits.append((widest, (mean[widest, np.arange(2**level)] + 1e-5).astype(sample.dtype)))
        _descend(cells, sample, *splits[-1])
    return splits


def _descend(cells: Array, features: Array, channel: Array, threshold: Array) -> None:
    """Move each pixel one level down the tree, in place."""
    values, size = features.ravel(), len(cells)
    if len(features) > 1:
        values = values.take((channel * size).take(cells, mode="wrap") + np.arange(size), mode="wrap")
    above = values > threshold.take(cells, mode="wrap")
    cells += cells
    cells += above


def mean_colours(features: Array, bins: Array, inside: Array, size: int) -> Array:
    """(channels, size): the mean of `features` in each bin, over the pixels that are `inside`."""
    counts = np.maximum(np.bincount(bins, inside, size), 1)
    return np.array([np.bincount(bins, plane * inside, size) for plane in features]) / counts
