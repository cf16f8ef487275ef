"""A few hundred representative colours, so that densities over any number of channels are short vectors."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.steps import Progress, Steps
from limner.walker.network import Network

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


def build_palette(network: Network) -> Steps[Palette]:
    """Split the colours again and again, each cell at the mean of its widest channel."""
    features, pixels = network.features, np.flatnonzero(network.picture.inside)
    sampled = pixels[np.random.default_rng(0).integers(len(pixels), size=SAMPLES)] if len(pixels) > SAMPLES else pixels
    sample, size = features[:, sampled].astype(float), features.shape[1]
    codes, flat, columns = np.zeros(size, np.intp), features.ravel(), np.arange(size)
    depth = 7 if len(features) == 1 else 9
    for level in range(depth):
        cells = codes[sampled]
        counts = np.maximum(np.bincount(cells, minlength=2**level), 1)
        mean, square = (
            np.array([np.bincount(cells, row, 2**level) for row in v]) / counts for v in (sample, sample**2)
        )
        widest = (square - mean**2).argmax(0)
        # The margin keeps a cell of one colour whole, whichever way its mean was rounded.
        threshold = (mean[widest, np.arange(2**level)] + 1e-5).astype(features.dtype)
        values = flat if len(features) == 1 else flat[(widest * size)[codes] + columns]
        above = values > threshold[codes]
        codes += codes
        codes += above
        yield Progress("Preparing", level / depth)
    counts = np.bincount(codes[pixels], minlength=2**depth)
    codes = np.maximum(np.cumsum(counts > 0, dtype=np.intp) - 1, 0)[codes]
    shares = counts[counts > 0] / len(pixels)
    colours = mean_colours(features, codes, network.picture.inside.ravel(), len(shares))
    variance = np.square(colours - (colours @ shares)[:, None]).sum(0) @ shares
    bandwidth = max(BANDWIDTH * float(variance) ** 0.5, 1e-6)
    return Palette(codes, colours, shares, bandwidth, parzen(colours, colours, shares, bandwidth))


def mean_colours(features: Array, bins: Array, inside: Array, size: int) -> Array:
    """(channels, size): the mean of `features` in each bin, over the pixels that are `inside`."""
    counts = np.maximum(np.bincount(bins, inside, size), 1)
    return np.array([np.bincount(bins, plane * inside, size) for plane in features]) / counts
