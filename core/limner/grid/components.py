"""Connected components, found on runs of pixels and not on the pixels themselves."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError

Window = tuple[slice, ...]


def label_components(mask: ArrayLike, *, connectivity: int = 1) -> tuple[Array, int]:
    """Number the connected parts of `mask` from 1, in the order of their first pixels.

    Parameters
    ----------
    mask : array
        Zero is background. Neighbours join only where their values are equal, so labels that touch stay apart.
    connectivity : int
        The number of axes along which a neighbour may differ: 1 for faces, ``mask.ndim`` for corners too.

    Returns
    -------
    labels : int32 array
    count : int
    """
    values = np.ascontiguousarray(mask)
    inside = values.astype(bool, copy=False)
    changes = np.ones(values.shape, bool)
    np.not_equal(values[..., 1:], values[..., :-1], out=changes[..., 1:])
    starts = np.flatnonzero(changes)
    lengths = np.diff(starts, append=values.size)
    filled = inside.ravel()[starts]
    run = np.repeat(np.cumsum(filled, dtype=np.int32) * filled, lengths).reshape(values.shape)

    firsts, seconds = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for here, there in neighbour_windows(values.ndim, connectivity):
        if here[:-1] != there[:-1]:
            # Two runs that touch are linked once: where the later of them begins.
            links = np.zeros(values.shape, bool)
            links[here] = (changes[here] | changes[there]) & inside[here] & (values[here] == values[there])
            at = np.flatnonzero(links)
            firsts.append(run.ravel()[at])
            seconds.append(run.ravel()[at + flat_offset(here, there, values.shape)])
    root = join_pairs(int(filled.sum()) + 1, np.concatenate(firsts), np.concatenate(seconds))
    number = np.cumsum(root == np.arange(len(root)), dtype=np.int32) - 1
    of_run = np.zeros(len(starts), np.int32)
    of_run[filled] = number[root[1:]]
    return np.repeat(of_run, lengths).reshape(values.shape), int(number[-1])


def components_touching(mask: Array, marks: Array, *, connectivity: int = 1) -> Array:
    """The connected parts of `mask` that hold a true pixel of `marks`."""
    labels, count = label_components(mask, connectivity=connectivity)
    kept = np.zeros(count + 1, bool)
    kept[labels[marks]] = True
    kept[0] = False
    return kept[labels]


def neighbour_windows(ndim: int, connectivity: int = 1) -> Iterator[tuple[Window, Window]]:
    """Pairs of slices such that ``array[here]`` and ``array[there]`` line up each pair of neighbours once."""
    if not 1 <= connectivity <= ndim:
        raise InputError(f"connectivity must be from 1 to {ndim}; got {connectivity}.")
    cut = {-1: slice(1, None), 0: slice(None), 1: slice(None, -1)}
    for step in product((-1, 0, 1), repeat=ndim):
        if step > (0,) * ndim and np.count_nonzero(step) <= connectivity:
            yield tuple(cut[s] for s in step), tuple(cut[-s] for s in step)


def flat_offset(here: Window, there: Window, shape: tuple[int, ...]) -> int:
    """How far the neighbour in `there` lies from its pixel in `here`, in the flattened array."""
    offset = 0
    for a, b, length in zip(here, there, shape, strict=True):
        offset = offset * length + (b.start or 0) - (a.start or 0)
    return offset


def join_pairs(count: int, first: Array, second: Array) -> Array:
    """For each of `count` nodes, the lowest node that the edges ``(first[i], second[i])`` connect it to."""
    root = np.arange(count)
    first, second = first.astype(np.intp), second.astype(np.intp)
    while len(first):
        np.minimum.at(root, np.maximum(first, second), np.minimum(first, second))
        root = follow(root)
        first, second = root[first], root[second]
        apart = np.flatnonzero(first != second)
        first, second = first[apart], second[apart]
    return root


def follow(parent: Array) -> Array:
    """The end of each node's chain of parents, by pointer doubling. A root is its own parent."""
    while True:
        further = parent[parent]
        moved, parent = further != parent, further
        if 8 * np.count_nonzero(moved) <= len(parent):
            break
    moving = np.flatnonzero(moved)  # Only long chains are left, so the other nodes are spared.
    while len(moving):
        above = parent[moving]
        parent[moving] = further = parent[above]
        moving = moving[further != above]
    return parent
