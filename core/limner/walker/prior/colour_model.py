"""Appearances in version 1 of their format: densities of colours, in the units of the image that taught them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from limner.arrays import Array, InputError
from limner.steps import Steps
from limner.walker.image.intensities import Scale
from limner.walker.image.picture import Picture
from limner.walker.prior.palette import Palette, mean_colours, parzen

MAX_COLOURS = 4096


@dataclass(frozen=True, eq=False)
class ColourModel:
    """The `file`'s (channels, codes) `colours`, with their `shares` of the image and each label's `histograms`."""

    file: bytes
    colours: Array
    shares: Array
    histograms: Array
    bandwidth: float
    scale: Scale

    @classmethod
    def of(cls, file: bytes, meta: dict[str, Any], arrays: dict[str, Array]) -> "ColourModel":
        labels, colours, shares, histograms = (arrays[n] for n in ("labels", "colours", "shares", "histograms"))
        bandwidth, low, high = (float(meta[name]) for name in ("bandwidth", "low", "high"))
        if not (
            (labels.dtype.kind, labels.ndim, colours.ndim, shares.ndim) == ("i", 1, 2, 1)
            and colours.dtype == shares.dtype == histograms.dtype == float
            and histograms.shape == (len(labels), len(shares))
            and 0 < colours.shape[1] == len(shares) <= MAX_COLOURS
            and np.isfinite([low, high]).all()
            and abs(colours).max() < 1e3
            and 1e-9 < bandwidth < 1e3
            and 1e-12 < shares.min() <= shares.max() <= 1
            and 0 <= histograms.min() <= histograms.max() < 1.001
            and (np.diff(labels, prepend=0) > 0).all()
            and meta["lab"] in (False, len(colours) == 3)
        ):
            raise ValueError
        return cls(file, colours, shares, histograms, bandwidth, Scale(low, high, bool(meta["lab"])))

    def densities(self, picture: Picture, palette: Palette) -> Steps[tuple[Array, bool]]:
        """Each label's density at the colours of another image's `palette`, and whether it is in other units."""
        require_same_features(len(self.colours), len(picture.channels))
        features, _ = yield from replace(picture, scale=self.scale).features()
        colours = mean_colours(features, palette.codes, picture.inside.ravel(), len(palette.shares))
        densities = np.einsum("lc,dc->ld", self.histograms, parzen(colours, self.colours, self.shares, self.bandwidth))
        # Values in other units either lie far outside the range that was learned, or crowd into one spot of it.
        low, high, values = self.scale.low, self.scale.high, picture.channels
        far = np.count_nonzero((values < np.float64(2 * low - high)) | (values > np.float64(2 * high - low)))
        return densities, bool(far > values.size / 2 or float(values.max()) - float(values.min()) < 0.01 * (high - low))


def require_same_features(taught: int, present: int) -> None:
    """Refuse an image that has another number of channels, or of features, than an appearance was `taught`."""
    if taught != present:
        raise InputError("The appearance was learned from an image with other channels; learn it from one like this.")
