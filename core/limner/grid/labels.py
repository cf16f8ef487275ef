"""What functions of a label image share: a check, a crop, consecutive numbers and overlaps."""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_real


def as_labels(labels: ArrayLike, name: str = "label image") -> Array:
    """`labels` as 2-D or 3-D whole numbers from 0 to 2**31 - 1. It may share their memory: never write to it."""
    labels = as_real(labels, name)
    if labels.dtype == bool:
        return labels.astype(np.uint8)
    if labels.dtype.kind == "f" and (labels != np.rint(labels)).any():
        raise InputError(f"The {name} holds fractions, but labels are whole numbers. Threshold it first.")
    if int(labels.min()) < 0 or int(labels.max()) >= 2**31:
        raise InputError(
            f"The {name} runs from {labels.min()} to {labels.max()}, but labels run from 0, the background, "
            f"to {2**31 - 1:,}."
        )
    return labels if labels.dtype.kind in "iu" and np.can_cast(labels.dtype, np.int32) else labels.astype(np.int32)


def bounding_box(mask: Array) -> tuple[slice, ...]:
    """The smallest window that holds every true pixel of `mask`, which has at least one."""
    spans = (np.flatnonzero(mask.any(axis=tuple({*range(mask.ndim)} - {axis}))) for axis in range(mask.ndim))
    return tuple(slice(span[0], span[-1] + 1) for span in spans)


def compact(values: Array) -> tuple[Array, Array]:
    """The distinct non-negative integers in flat `values`, ascending, and the rank of each value among them.

    This is ``np.unique(values, return_inverse=True)``, without sorting the pixels.
    """
    if values.size == 0:
        return values, np.zeros(0, np.intp)
    if (highest := int(values.max())) < 4 * values.size + 2**16:
        present = np.zeros(highest + 1, bool)
        present[values] = True
        distinct = np.flatnonzero(present)
        ranks = np.zeros(highest + 1, np.intp)
        ranks[distinct] = np.arange(len(distinct))
        return distinct.astype(values.dtype), ranks[values]
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    distinct, ranks = np.unique(values[starts], return_inverse=True)
    return distinct, ranks.repeat(np.diff(starts, append=values.size))


def label_pairs(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """Each pair of labels that meets at some pixel of two label images, 0 included, and at how many pixels."""
    first, second = as_labels(first).ravel(), as_labels(second).ravel()
    # Pairs are counted by runs of equal pixels, and encoded as one integer each.
    starts = np.flatnonzero(np.append(True, (first[1:] != first[:-1]) | (second[1:] != second[:-1])))
    base = int(second.max()) + 1
    pairs, ranks = compact(first[starts].astype(np.int64) * base + second[starts])
    return pairs // base, pairs % base, np.bincount(ranks, np.diff(starts, append=first.size))


def commonest_labels(objects: Array, labels: Array, *, with_zero: bool = False) -> tuple[Array, Array]:
    """The distinct values of `objects`, ascending, and the label that covers most of each.

    Unless `with_zero` is set, 0 is chosen only for an object that meets no other label.
    """
    numbers, under, pixels = label_pairs(objects, labels)
    order = np.lexsort((pixels if with_zero else pixels * (under > 0), numbers))
    winners = order[np.diff(numbers[order], append=-1) != 0]
    return numbers[winners], under[winners]
