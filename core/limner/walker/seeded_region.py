"""Large volumes: the box around the seeded objects, outside which nothing need be solved."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from limner.arrays import Array, InputError
from limner.grid.morphology import boundary, dilate
from limner.grid.resample import REDUCED_PIXELS, block_maxima, reduction, shrink
from limner.regions import Region
from limner.steps import Progress, Steps, part
from limner.walker.background import BACKGROUND
from limner.walker.result import WalkerResult

LARGEST_WHOLE = 2**23  # Voxels, as in 32 slices of 512². A larger volume is solved in a box.
DOUBT = 2  # In blocks: how far a reduced copy's boundary may be from the true one.
SEARCH_VOXELS = 250_000  # In each copy of a box that may yet grow. A solve then takes a fifth of a second.
GROWTH = 0.5  # A face that the objects reach moves out by this share of the box's side.
_STAGE = "Finding the region"

Solve = Callable[[Array, Array, tuple[float, ...]], Steps[WalkerResult]]
"""Segments a volume, with its channels last, from its seeds and its spacing."""


@dataclass(frozen=True, eq=False)
class SeededRegion:
    """The part of a volume that is worth solving.

    Attributes
    ----------
    region : limner.regions.Region
        It can ``crop`` the image, and ``place`` a result back in the whole volume.
    seeds : integer array
        The seeds within it. If the objects are thick, more are added where a reduced copy leaves no doubt.
    """

    region: Region
    seeds: Array


def is_worth_a_box(seeds: Array) -> bool:
    """Whether `seeds` are of a large volume that has a background: label 2, or the frame around a single label."""
    if seeds.ndim != 3 or seeds.size <= LARGEST_WHOLE:
        return False
    labels = np.unique(seeds[seeds != 0])
    return len(labels) == 1 or BACKGROUND in labels


def narrow(image: Array, seeds: Array, spacing: tuple[float, ...], solve: Solve) -> Steps[SeededRegion]:
    """The region of the seeds and their objects, from a reduced copy of the volume.

    That copy can be trusted for an object that is many blocks thick. A smaller one is solved again on finer copies of
    the box, which grows for as long as the object reaches its faces.
    """
    shape, painted = np.array(seeds.shape), Region.around(seeds)
    if painted is None:
        raise InputError("There are no seeds; paint some of the object and some of the background.")

    def coarse(box: Region, limit: int) -> Steps[tuple[Array, Array, Array, Array]]:
        """The labels on a copy of the `box`, the size of its blocks, and the corners of its objects in the volume."""
        yield Progress(_STAGE, 0)
        factors = np.array(reduction(box.shape, spacing, limit))
        small, marks = shrink(image[box.window], [*factors, 1]), block_maxima(seeds[box.window], factors.tolist())
        try:
            labels = (yield from part(solve(small, marks, tuple(factors * spacing)), 0, 0, stage=_STAGE)).labels
        except InputError:  # Small seeds were lost in the blocks. Any other fault meets the real solve too.
            labels = np.full(marks.shape, BACKGROUND)
        found = Region.around(labels != BACKGROUND) or Region.around(marks)
        assert found
        return labels, factors, factors * found.start + box.start, factors * found.stop + box.start

    labels, blocks, low, high = yield from coarse(Region((0, 0, 0), seeds.shape), REDUCED_PIXELS)
    start = np.minimum(low - (DOUBT + 1) * blocks, painted.start).clip(0)
    stop = np.minimum(np.maximum(high + (DOUBT + 1) * blocks, painted.stop), shape)
    box, guide = Region(tuple(start), tuple(stop)), _guide(labels)
    if (labels != BACKGROUND).any() and np.isin(np.union1d(labels, seeds[seeds != 0]), guide).all():
        return SeededRegion(box, _with_guide(box.crop(seeds), guide, box, blocks, spacing))
    while True:
        _, blocks, low, high = yield from coarse(box := Region(tuple(start), tuple(stop)), SEARCH_VOXELS)
        below, above = (low - start < blocks) & (start > 0), (stop - high < blocks) & (stop < shape)
        if not (below | above).any():
            return SeededRegion(box, box.crop(seeds))
        more = np.ceil(GROWTH * (stop - start)).astype(int)
        start, stop = np.maximum(start - below * more, 0), np.minimum(stop + above * more, shape)


def _guide(labels: Array) -> Array:
    """The `labels` on a shell of blocks on each side of every boundary, just beyond `DOUBT`, and otherwise 0."""
    near = dilate(boundary(labels), DOUBT - 1)
    return labels * (dilate(near, 1) & ~near)


def _with_guide(seeds: Array, guide: Array, box: Region, blocks: Array, spacing: tuple[float, ...]) -> Array:
    """The `seeds` of a `box`, and between them the `guide`: one voxel for each block that the walker will make."""
    seeds, steps = seeds.copy(), reduction(box.shape, spacing, REDUCED_PIXELS)
    lattice = tuple(slice(step // 2, None, step) for step in steps)
    at = (np.arange(a, b)[some] // n for a, b, some, n in zip(box.start, box.stop, lattice, blocks, strict=True))
    np.copyto(seeds[lattice], guide[np.ix_(*at)], "unsafe", where=seeds[lattice] == 0)
    return seeds


def placed(result: WalkerResult, box: Region, shape: tuple[int, ...]) -> WalkerResult:
    """A `result` in the `box` as one of the whole volume, in which the rest is certain to be background."""
    labels = np.full(shape, BACKGROUND, result.labels.dtype)
    probabilities = np.zeros((len(result.label_values), *shape), np.float32)
    probabilities[result.label_values.tolist().index(BACKGROUND)] = 1
    labels[box.window], probabilities[:, *box.window] = result.labels, result.probabilities
    weights = box.place(result.edge_weights, shape)
    return replace(result, labels=labels, probabilities=probabilities, _weakest_edges=weights)
