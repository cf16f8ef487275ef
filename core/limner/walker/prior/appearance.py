"""What each label looks like, learned from strokes on some images and applied to others."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from limner.archive import Saveable, pack, unpack
from limner.arrays import Array, InputError
from limner.features import Classifier, Feature, FeatureBank, train_classifier
from limner.options import positive_number
from limner.walker.prior.colour_model import ColourModel, require_same_features
from limner.walker.seeding.seeds import Seeds

KIND, VERSION = "appearance model", 2
SAMPLES = 400  # About how many pixels are kept of each label's seeds in an image, and of the image at large.
MOST_SAMPLES = 200_000
# A stroke holds few independent samples of a coarse feature, and may differ from another in texture by chance. So a
# feature is held back by these powers of its scale and its pool, and by this factor if it is no colour or brightness.
COARSE, POOLED, TEXTURE = 0.5, 0.3, 1.25
CLEAN = 150.0  # A contrast above this many times the noise counts as no higher.
UNLIKE = 0.9  # A typical pixel this far from every taught one, in standard deviations a feature, calls for a notice.


@dataclass(frozen=True, eq=False)
class Appearance(Saveable):
    """What each label looks like: the features of painted pixels, from `learn_appearance`.

    Attributes
    ----------
    labels : array
        The seeds' numbers, ascending.
    samples : (features, pixels) float32 array
        Values of `limner.features.filter_bank`.
    painted : (pixels,) array
        The label of each sample, or 0 for one that shows the image at large.
    scale : float
        The bank's finest scale, in pixels.
    contrast : float
        The least contrast among the images that taught it, in units of their noise.
    images : int
        How many images taught it.
    colours : ColourModel or None
        In a file of version 1, the densities of the labels' colours, which stand in for the samples.
    """

    labels: Array
    samples: Array = field(repr=False)
    painted: Array = field(repr=False)
    scale: float
    contrast: float
    images: int = 1
    colours: ColourModel | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls, bank: FeatureBank, seeds: Seeds, inside: Array, scale: float, previous: "Appearance | None"
    ) -> "Appearance":
        """What one image's `seeds` teach, added to what `previous` knows."""
        groups = [np.flatnonzero(inside), *(seeds.pixels[seeds.labels == n] for n in range(len(seeds.values)))]
        chosen = [np.random.default_rng(0).choice(each, min(len(each), SAMPLES), replace=False) for each in groups]
        painted = np.repeat(np.array([0, *seeds.values.tolist()], np.int64), [len(each) for each in chosen])
        samples, contrast, images = bank.at(np.concatenate(chosen)), min(bank.contrast, CLEAN), 1
        if previous is not None:
            if previous.colours is not None:
                raise InputError(
                    "An appearance of version 1 cannot be added to; remove it, and teach the classes anew."
                )
            require_same_features(len(previous.samples), len(samples))
            samples, painted = np.hstack([previous.samples, samples]), np.append(previous.painted, painted)
            contrast, images = min(previous.contrast, contrast), previous.images + 1
        return cls(np.unique(painted[painted > 0]), samples, painted, scale, contrast, images)

    def rescaled(self, zoom: float) -> "Appearance":
        """The same appearance for images in which everything is `zoom` times as large, in pixels."""
        return replace(self, scale=self.scale * positive_number(zoom, "zoom"))

    def probabilities(self, bank: FeatureBank) -> Array:
        """The classifier's (labels, ...) probabilities at each pixel of another image's `bank`."""
        return self._classifier(bank).probabilities(bank)

    def is_unlike(self, bank: FeatureBank, inside: Array) -> bool:
        """Whether most pixels of another image's `bank` are far from every pixel that taught this."""
        require_same_features(len(self.samples), len(bank.features))
        new = bank.at(np.random.default_rng(0).choice(np.flatnonzero(inside), 100)) / self._spread[:, None]
        old = self.samples[:, :: len(self.painted) // 2000 | 1] / self._spread[:, None]
        squares = (new**2).sum(0)[:, None] + (old**2).sum(0) - 2 * np.einsum("fi,fj->ij", new, old)
        return bool(np.median(squares.min(1)) / len(new) > UNLIKE**2)

    @cached_property
    def _spread(self) -> Array:
        """How much each feature varies over the images."""
        return np.maximum(self.samples[:, self.painted == 0].std(1, dtype=float), 0.01)

    def _classifier(self, bank: FeatureBank) -> Classifier:
        coarseness = np.array([_held_back(feature) for feature in bank.features])
        marked = np.flatnonzero(self.painted)
        classes = np.searchsorted(self.labels, self.painted[marked])
        return train_classifier(self.samples[:, marked], classes, spread=self._spread * coarseness)

    def to_bytes(self) -> bytes:
        """A file that `from_bytes` opens."""
        if self.colours is not None:
            return self.colours.file
        meta = {"scale": self.scale, "contrast": self.contrast, "images": self.images}
        return pack(KIND, VERSION, meta, {"samples": self.samples, "painted": self.painted})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Appearance":
        """Open what `to_bytes` wrote, in this release or an earlier one."""
        version, meta, arrays = unpack(data, KIND, VERSION)
        try:
            return cls._from_samples(meta, **arrays) if version > 1 else cls._from_colours(data, meta, arrays)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError(f"This {KIND} file is damaged: its contents do not fit together.") from None

    @classmethod
    def _from_samples(cls, meta: dict[str, Any], samples: Array, painted: Array) -> "Appearance":
        labels, scale, contrast = np.unique(painted), float(meta["scale"]), float(meta["contrast"])
        sound = (samples.dtype, painted.dtype, samples.shape[1:]) == (np.float32, np.int64, (len(painted),))
        sound = sound and painted.ndim == 1 and len(painted) <= MOST_SAMPLES and abs(samples).max() < 1e4
        if not (sound and labels[0] == 0 and 1 < len(labels) <= 256 and 0.01 < scale < 100 and 0 <= contrast <= CLEAN):
            raise ValueError
        return cls(labels[1:], samples, painted, scale, contrast, int(meta["images"]))

    @classmethod
    def _from_colours(cls, data: bytes, meta: dict[str, Any], arrays: dict[str, Array]) -> "Appearance":
        model = ColourModel.of(data, meta, arrays)
        return cls(arrays["labels"], np.empty((0, 0), np.float32), np.empty(0, np.int64), 1, 0, 1, model)


def _held_back(feature: Feature) -> float:
    """How much more evidence the classifier needs to use this feature than a plain one."""
    size = (feature.scale / 2) ** COARSE * (feature.pool / 8 or 1) ** POOLED
    return size * (1 if feature.kind in ("intensity", "square") else TEXTURE)
