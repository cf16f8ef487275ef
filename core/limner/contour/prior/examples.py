"""What a prior keeps of one image and its mask, and the file that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from limner import archive
from limner.arrays import Array, InputError, as_channels, as_mask, require_shape, without_alpha
from limner.contour.densities import Bins, components, span
from limner.contour.prior import cues
from limner.contour.prior.cues import cue_cell, measure_cues
from limner.contour.starts import outline_length
from limner.grid.resample import shrink

_LEVELS = {1: (256,), 2: (96, 64), 3: (64, 32, 32)}
_MOST_PIXELS = 2**18


@dataclass(frozen=True, eq=False)
class Example:
    """One outlined image, summarised.

    Attributes
    ----------
    name : str
    channels : int
        The image's number of channels, 1 for grey.
    dtype : str
        The name of the image's dtype.
    area, length : float
        The object's share of the image, and its outline's length over the square root of the pixel count.
    span : (2, components) array
        The low and high end of the image's values.
    colours : (components, n) uint8 array
        A palette of the image's values, finer than any bins, from 0 at the low end of the span to 255 at the high end.
    counts : (2, n) uint32 array
        How many pixels of the object, and of the background, have each colour.
    moments : (sets, cues + 1, cues + 1) array
        Mean products of the cues and, last, the mask: for the image in grey and, if it has any, in colour.
    """

    name: str
    channels: int
    dtype: str
    area: float
    length: float
    span: Array = field(repr=False)
    colours: Array = field(repr=False)
    counts: Array = field(repr=False)
    moments: Array = field(repr=False)

    def repeats(self, other: "Example") -> bool:
        """Whether `other` was made from the same image and mask."""
        return self.area == other.area and all(
            np.array_equal(getattr(self, key), getattr(other, key)) for key in _ARRAYS
        )

    def palette(self) -> Array:
        """`colours` on the image's own scale."""
        low, high = self.span[:, :, None]
        return low + (high - low) / 255 * self.colours


def summarise(image: ArrayLike, mask: ArrayLike, channel_axis: int | None, name: str) -> Example:
    """The example made of an image and a mask that is not zero on the objects."""
    channels, mask = without_alpha(as_channels(image, channel_axis, (2,))), as_mask(mask, ndims=(2,))
    require_shape(mask, channels.shape[1:], "mask")
    if not mask.any():
        raise InputError("The mask is empty; mark the object in it, or leave this example out.")
    values = components(channels)
    low, high = span(values)
    sides = [values[:, side] for side in (mask, ~mask)]
    sides = [side[:, :: side.shape[1] // _MOST_PIXELS | 1] for side in sides]
    object_low, object_high = span(sides[0])  # A small object may lie wholly in the image's outermost thousandth.
    low, high = np.minimum(low, object_low), np.maximum(high, object_high)
    palette = Bins.covering(low, high, _LEVELS[len(values)])
    indices = [palette.index(side) for side in sides]
    counts = np.array([np.bincount(index, minlength=palette.size) for index in indices])
    used, index = np.flatnonzero(counts.any(0)), np.concatenate(indices)
    colours = np.array([np.bincount(index, plane)[used] for plane in np.hstack(sides)]) / counts.sum(0)[used]
    colours = np.clip((colours.T - low) / np.where(high > low, high - low, 1), 0, 1).T * 255
    target = shrink(mask, cue_cell(mask.shape))
    moments = np.array([_moments(values[:count], target) for count in sorted({1, len(values)})], np.float32)
    area, length = float(mask.mean()), outline_length(mask) / mask.size**0.5
    arrays = np.array([low, high]), colours.round().astype(np.uint8), counts[:, used].astype(np.uint32), moments
    return Example(name, len(channels), channels.dtype.name, area, length, *arrays)


def _moments(values: Array, target: Array) -> Array:
    rows = np.concatenate([measure_cues(values), target[None]], dtype=float).reshape(-1, target.size)
    return np.einsum("ip,jp->ij", rows, rows) / target.size


VERSION = 1
_FACTS = {"name": str, "channels": int, "dtype": str, "area": float, "length": float}
_ARRAYS = {"span": np.float64, "colours": np.uint8, "counts": np.uint32, "moments": np.float32}


def encode(examples: Sequence[Example]) -> bytes:
    """The file that holds `examples`."""
    facts = [{key: getattr(example, key) for key in _FACTS} for example in examples]
    arrays = {f"{number}/{key}": getattr(example, key) for number, example in enumerate(examples) for key in _ARRAYS}
    return archive.pack("prior", VERSION, {"examples": facts}, arrays)


def decode(data: bytes) -> tuple[Example, ...]:
    """The examples in a file, each checked."""
    _, meta, arrays = archive.unpack(data, "prior", VERSION)
    damaged = InputError("This prior file is damaged or incomplete; try another copy of it.")
    try:
        examples = tuple(
            Example(*(facts[key] for key in _FACTS), *(arrays[f"{number}/{key}"] for key in _ARRAYS))
            for number, facts in enumerate(meta["examples"])
        )
    except (KeyError, TypeError) as error:
        raise damaged from error
    if not all(map(_is_sound, examples)) or len({example.name for example in examples}) < len(examples):
        raise damaged
    return examples


def _is_sound(example: Example) -> bool:
    arrays = [getattr(example, key) for key in _ARRAYS]
    if not all(isinstance(getattr(example, key), kind) for key, kind in _FACTS.items()):
        return False
    components, colours, side = min(example.channels, 3), example.counts.size // 2, cues.COUNT + 1
    shapes = [(2, components), (components, colours), (2, colours), (min(components, 2), side, side)]
    return bool(
        components > 0
        and [array.shape for array in arrays] == shapes
        and [array.dtype for array in arrays] == list(_ARRAYS.values())
        and all(np.isfinite(array).all() for array in arrays)
        and 0 < example.area <= 1
        and 0 <= example.length < 1e6
        and abs(example.span).max() < 1e303  # Bins and bit depths leave room above it.
        and (example.span[0] <= example.span[1]).all()
        and example.counts[0].any()
        and (example.moments[:, 0, 0] == 1).all()
        and (example.moments[:, -1, 0] > 0).all()
    )
