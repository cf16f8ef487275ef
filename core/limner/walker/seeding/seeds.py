"""Seeds: checked, renumbered from 0, and carried to a reduced copy."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_real, require_shape

MAX_PROBABILITIES = 2**28  # Labels times pixels: 1 GB as float32.


@dataclass(frozen=True)
class Seeds:
    """The flat position of each seed, and its label as an index into `values`, the user's own numbers."""

    pixels: Array
    labels: Array
    values: Array
    notices: tuple[str, ...] = ()

    def counts(self, bins: Array, size: int) -> Array:
        """(labels, size): the number of each label's seeds in each bin. `bins` has one a pixel."""
        slots = self.labels * size + bins[self.pixels]
        return np.bincount(slots, minlength=len(self.values) * size).reshape(-1, size)

    def among(self, values: Array) -> "Seeds":
        """The same seeds, as some of the ascending labels `values`."""
        return replace(self, labels=np.searchsorted(values, self.values)[self.labels], values=values)

    def with_more(self, pixels: Array, label: int) -> "Seeds":
        """These seeds and more of one `label`, at flat positions that have none."""
        labels = np.append(self.labels, np.full(len(pixels), label))
        return replace(self, pixels=np.append(self.pixels, pixels), labels=labels)

    def indicators(self, size: int) -> Array:
        """(labels, size): true at each label's seeds."""
        x = np.zeros((len(self.values), size), bool)
        self.impose(x)
        return x

    def free(self, reached: Array) -> Array:
        """The pixels that are `reached` and are not seeds."""
        free = reached.copy()
        free[self.pixels] = False
        return free

    def impose(self, x: Array) -> None:
        """Make every seed certain in (labels, pixels) probabilities."""
        x[:, self.pixels] = 0
        x[self.labels, self.pixels] = 1

    def reduced(self, shape: tuple[int, ...], factors: tuple[int, ...]) -> "Seeds":
        """One seed for each block that holds any. A contested block goes to the label with most of its seeds there."""
        if max(factors) == 1:
            return self
        small = tuple(-(-n // f) for n, f in zip(shape, factors, strict=True))
        blocks = np.ravel_multi_index(np.array(np.unravel_index(self.pixels, shape)) // np.c_[list(factors)], small)
        pairs, votes = np.unique(blocks.astype(np.int64) * len(self.values) + self.labels, return_counts=True)
        blocks, labels = (part.astype(np.intp) for part in np.divmod(pairs, len(self.values)))
        order = np.argsort(-votes / np.bincount(self.labels)[labels], kind="stable")
        pixels, first = np.unique(blocks[order], return_index=True)
        return replace(self, pixels=pixels, labels=labels[order[first]])


def as_seeds(seeds: ArrayLike | None, inside: Array, least: int = 2) -> Seeds:
    """Check `seeds` against the mask `inside`. They must have at `least` so many labels."""
    array = np.zeros(inside.shape, np.uint8) if seeds is None else as_real(seeds, "seed map", None)
    require_shape(array, inside.shape, "seed map")
    pixels = np.flatnonzero(array.ravel() != 0)
    numbers = array.ravel()[pixels]
    if (numbers < 0).any():
        raise InputError("Seeds must not be negative: 0 is unmarked. To leave pixels out, pass a mask.")
    if array.dtype.kind not in "iu":
        if (numbers % 1 != 0).any() or (numbers > np.float64(2**31 - 1)).any():
            raise InputError("Seeds must be whole numbers: 0 is unmarked, and labels start at 1.")
        numbers = numbers.astype(np.int32)
    kept = inside.ravel()[pixels]
    notices = () if kept.all() else (f"{np.count_nonzero(~kept)} seed pixels lie outside the mask and were ignored.",)
    pixels, numbers = pixels[kept], numbers[kept]
    values = np.unique(numbers)
    where = " inside the mask" if notices else ""
    if len(values) == 0 < least:
        raise InputError(f"There are no seeds{where}; paint some of the object and some of the background.")
    if len(values) < least and len(pixels) < np.count_nonzero(inside):
        if where:
            raise InputError("The seeds inside the mask are all of one kind; paint seeds of another there.")
        raise InputError(f"Only label {values[0]} has seeds; paint a second label.")
    if len(values) * inside.size > MAX_PROBABILITIES:
        raise InputError(
            f"The seeds hold {len(values)} labels, and this image allows {MAX_PROBABILITIES // inside.size}; "
            "use fewer labels or crop the image."
        )
    return Seeds(pixels, np.searchsorted(values, numbers), values, notices)
