"""Large volumes: the box around the seeded objects, outside which nothing need be solved."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, InputError, as_channels, as_real, as_spacing, require_shape
from limner.grid.morphology import boundary, dilate
from limner.grid.resample import REDUCED_PIXELS, block_maxima, reduction, shrink
from limner.regions import Region
from limner.steps import Progress, Steps, part, stepwise
from limner.walker.result import WalkerResult
from limner.walker.seeding.background import BACKGROUND
from limner.walker.walker import Walker

LARGEST_WHOLE = 2**23  # Voxels, as in 32 slices of 512². A larger volume is solved in a box.
DOUBT = 2  # In blocks: how far a reduced copy's boundary may be from the true one.
SEARCH_VOXELS = 250_000  # In each copy of a box that may yet grow. A solve then takes a fifth of a second.
GROWTH = 0.5  # A face that the objects reach moves out by this share of the box's side.
_STAGE = "Finding the region"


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


@stepwise
def find_region(
    image: ArrayLike,
    seeds: ArrayLike,
    *,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    weights: str | None = None,
    beta: float | None = None,
    prior: float | None = None,
) -> Steps[SeededRegion]:
    """Find the box in a volume that holds the seeds and the objects that they mark, so that only that need be solved.

    A reduced copy of the volume can be trusted for an object that is many blocks thick. A smaller one is solved again
    on finer copies of the box, which grows for as long as the object reaches its faces. `random_walker` does this by
    itself in a volume of more than 8 million voxels.

    Parameters
    ----------
    image : array
        3-D, with or without channels.
    seeds : integer array
        As for `random_walker`. Label 2 is the background, and the frame stands in if it has no seeds.
    channel_axis, spacing, weights, beta, prior
        As for `random_walker`.

    Returns
    -------
    SeededRegion
        Its ``region``, and the ``seeds`` to solve that with.

    Examples
    --------
    >>> image, seeds = np.zeros((2, 30, 30, 30), int)
    >>> image[10:16, 10:16, 20:26], seeds[12, 12, 22] = 100, 1
    >>> find_region(image, seeds).region.start
    (7, 7, 17)
    """
    volume, drawn = np.moveaxis(as_channels(image, channel_axis), 0, -1), as_real(seeds, "seed map", (3,))
    require_shape(drawn, volume.shape[:-1], "seed map")
    steps = as_spacing(spacing, 3)
    shape, painted = np.array(drawn.shape), Region.around(drawn)
    if painted is None:
        raise InputError("There are no seeds; paint some of the object and some of the background.")

    def coarse(box: Region, limit: int) -> Steps[tuple[Array, Array, Array, Array]]:
        """The labels on a copy of the `box`, the size of its blocks, and the corners of its objects in the volume."""
        yield Progress(_STAGE, 0)
        factors = np.array(reduction(box.shape, steps, limit))
        small, marks = shrink(volume[box.window], [*factors, 1]), block_maxima(drawn[box.window], factors.tolist())
        try:
            walker = Walker(small, channel_axis=-1, spacing=factors * steps, weights=weights, beta=beta, prior=prior)
            labels = (yield from part(walker.solve.steps(marks, framed=True), 0, 0, stage=_STAGE)).labels
        except InputError:  # Small seeds were lost in the blocks. Any other fault meets the real solve too.
            labels = np.full(marks.shape, BACKGROUND)
        found = Region.around(labels != BACKGROUND) or Region.around(marks)
        assert found
        return labels, factors, factors * found.start + box.start, factors * found.stop + box.start

    labels, blocks, low, high = yield from coarse(Region((0, 0, 0), drawn.shape), REDUCED_PIXELS)
    start = np.minimum(low - (DOUBT + 1) * blocks, painted.start).clip(0)
    stop = np.minimum(np.maximum(high + (DOUBT + 1) * blocks, painted.stop), shape)
    box, guide = Region(tuple(start), tuple(stop)), _guide(labels)
    if (labels != BACKGROUND).any() and np.isin(np.union1d(labels, drawn[drawn != 0]), guide).all():
        return SeededRegion(box, _with_guide(box.crop(drawn), guide, box, blocks, steps))
    while True:
        _, blocks, low, high = yield from coarse(box := Region(tuple(start), tuple(stop)), SEARCH_VOXELS)
        below, above = (low - start < blocks) & (start > 0), (stop - high < blocks) & (stop < shape)
        if not (below | above).any():
            return SeededRegion(box, box.crop(drawn))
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
