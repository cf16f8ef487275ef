"""What each label looks like, learned on one image and applied to others."""

from dataclasses import dataclass, replace

import numpy as np

from limner.archive import Saveable, pack, unpack
from limner.arrays import Array, InputError
from limner.steps import Steps
from limner.walker.intensities import Scale
from limner.walker.lattice import Lattice
from limner.walker.prior.palette import Palette, mean_colours, parzen

KIND, VERSION = "appearance model", 1
MAX_COLOURS = 4096


@dataclass(frozen=True, eq=False)
class Appearance(Saveable):
    """The density of each label's intensities or colours, in the units of the image that taught it.

    Attributes
    ----------
    labels : array
        The seeds' numbers, ascending.
    colours : (channels, codes) array
        Representative values, as `scale` measures them.
    shares : (codes,) array
        How common each was in the whole image.
    histograms : (labels, codes) array
        How common each was in each label.
    bandwidth : float
        Of the Parzen window.
    """

    labels: Array
    colours: Array
    shares: Array
    histograms: Array
    bandwidth: float
    scale: Scale

    def densities(self, lattice: Lattice, palette: Palette, labels: Array) -> Steps[tuple[Array, tuple[str, ...]]]:
        """Each of `labels`' relative density at the colours of another image's `palette`, and any notices."""
        picture = lattice.picture
        if len(picture.channels) != len(self.colours):
            raise InputError(
                f"The appearance was learned from an image with {len(self.colours)} channels, and this one has "
                f"{len(picture.channels)}; learn it from an image like this one."
            )
        features, _, _ = yield from replace(picture, scale=self.scale).features()
        colours = mean_colours(features, palette.codes, picture.inside.ravel(), len(palette.shares))
        kernel = parzen(colours, self.colours, self.shares, self.bandwidth)
        densities = np.zeros((len(labels), len(palette.shares)))
        densities[np.searchsorted(labels, self.labels)] = np.einsum("lc,dc->ld", self.histograms, kernel)
        # Values in other units either lie far outside the range that was learned, or crowd into one spot of it.
        low, high, values = self.scale.low, self.scale.high, picture.channels
        far = np.count_nonzero((values < np.float64(2 * low - high)) | (values > np.float64(2 * high - low)))
        alien = far > values.size / 2 or float(values.max()) - float(values.min()) < 0.01 * (high - low)
        notice = "This image's values are unlike those that the appearance was learned from; check its scale."
        return densities, (notice,) if alien else ()

    def to_bytes(self) -> bytes:
        """A file that `from_bytes` opens."""
        meta = {"bandwidth": self.bandwidth, "low": self.scale.low, "high": self.scale.high, "lab": self.scale.lab}
        arrays = {"colours": self.colours, "shares": self.shares, "histograms": self.histograms}
        return pack(KIND, VERSION, meta, {"labels": self.labels.astype(np.int64), **arrays})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Appearance":
        """Open what `to_bytes` wrote."""
        _, meta, arrays = unpack(data, KIND, VERSION)
        try:
            labels, colours, shares, histograms = (arrays[n] for n in ("labels", "colours", "shares", "histograms"))
            bandwidth, low, high = (float(meta[name]) for name in ("bandwidth", "low", "high"))
            sound = (
                labels.dtype.kind == "i"
                and colours.dtype == shares.dtype == histograms.dtype == float
                and (labels.ndim, colours.ndim, shares.ndim) == (1, 2, 1)
                and histograms.shape == (len(labels), len(shares))
                and 0 < colours.shape[1] == len(shares) <= MAX_COLOURS
                and all(np.isfinite(v).all() for v in (low, high))
                and abs(colours).max() < 1e3
                and 1e-9 < bandwidth < 1e3
                and 1e-12 < shares.min() <= shares.max() <= 1
                and 0 <= histograms.min() <= histograms.max() < 1.001
                and (np.diff(labels, prepend=0) > 0).all()
                and meta["lab"] in (False, len(colours) == 3)
            )
        except (KeyError, TypeError, ValueError, OverflowError):
            sound = False
        if not sound:
            raise InputError(f"This {KIND} file is damaged: its contents do not fit together.")
        return cls(labels, colours, shares, histograms, bandwidth, Scale(low, high, bool(meta["lab"])))
