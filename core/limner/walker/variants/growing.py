"""Growing many objects at once, such as cells from their nuclei. Objects that lie far apart share a linear system."""

from __future__ import annotations

from math import prod

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_channels, as_mask, as_spacing, require_shape
from limner.grid.components import label_components
from limner.grid.edt import nearest_index
from limner.grid.labels import as_labels, compact
from limner.grid.watershed import borders, watershed
from limner.options import number, optional_number
from limner.steps import Progress, Steps, part, stepwise
from limner.walker.segmentation import random_walker

COLOURS = 8  # Four would keep neighbours apart in a plane. With eight, most neighbours' neighbours differ too.
COLLAR = 0.2  # An object's outline may lie this share of its radius beyond its mask.
ITERATIONS = 4  # Only the likeliest object matters, and for 99 pixels in 100 it has settled by then.


@stepwise
def grow_objects(
    labels: ArrayLike,
    image: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    distance: float | None = None,
    channel_axis: int | None = None,
    spacing: ArrayLike | None = None,
    beta: float | None = None,
    smoothing: float = 1.0,
) -> Steps[Array]:
    """Grow each object through an image, under its own number: a pixel joins the object that its walker reaches first.

    The walk ends at a narrow collar around each object, so a nucleus's own outline does not part it from its cell.
    Thousands of objects cost about what eight do.

    Parameters
    ----------
    labels : integer array
        The objects, such as nuclei, in 2-D or 3-D. 0 is no object.
    image : array
        What they grow through, such as a stain of the cytoplasm. They meet at its edges, or else midway.
    mask : array, optional
        They grow only where it is not zero. See `limner.measure.stained_area`.
    distance : float, optional
        They grow only into pixels this near to an object, in the units of `spacing`. With neither this nor a `mask`,
        they fill the image.
    channel_axis : int, optional
        The axis of `image` that holds colours or channels. None for grey.
    spacing : float or sequence, optional
        The size of a pixel along each axis.
    beta : float, optional
        β of the Gaussian weights, for the image scaled to [0, 1]. Raise it to make edges harder to cross; at 0 only
        nearness counts. None chooses it from the image.
    smoothing : float
        Gaussian blur in pixels before the edges are weighed. Raise it for noise.

    Returns
    -------
    int32 array
        The grown objects, each of which holds the one that it grew from. What none of them can reach is 0.

    Examples
    --------
    >>> grow_objects([[7, 0, 0, 0, 0, 0, 3]], [[0, 0, 9, 9, 9, 9, 9]], smoothing=0).tolist()
    [[7, 7, 3, 3, 3, 3, 3]]
    >>> grow_objects([[7, 0, 0, 0, 0, 0, 3]], np.ones((1, 7)), distance=1).tolist()
    [[7, 7, 0, 0, 0, 3, 3]]
    """
    labels = as_labels(labels).astype(np.int32)
    require_shape(labels, as_channels(image, channel_axis).shape[1:], "label image")
    spacing, seeded, room = as_spacing(spacing, labels.ndim), labels > 0, np.ones(labels.shape, bool)
    beta, smoothing = optional_number(beta, "beta"), number(smoothing, "smoothing")
    if mask is not None:
        require_shape(mask := as_mask(mask), labels.shape, "mask")
        room = mask | seeded
    distance = optional_number(distance, "distance")
    if not seeded.any():
        return labels
    labels, colours, room = _starts(labels, room, spacing, smoothing, distance)
    seeded = labels > 0
    yield Progress("Preparing", 0.1)
    if colours.max() == 1:
        return watershed(np.zeros(labels.shape), labels, mask=room)
    walking = random_walker.steps(
        image,
        colours,
        weights="gaussian",
        prior=0,
        channel_axis=channel_axis,
        spacing=spacing,
        mask=room,
        beta=beta,
        smoothing=smoothing,
        tolerance=0.05,
        max_iterations=ITERATIONS,
    )
    result = yield from part(walking, 0.1, 0.9)
    # A patch of one colour nearly always holds one object. Any other is shared out along its least certain line.
    patches, count = label_components(result.labels)
    lowest, highest = np.full(count + 1, labels.max()), np.zeros(count + 1, np.int32)
    np.minimum.at(lowest, patches[seeded], labels[seeded])
    np.maximum.at(highest, patches[seeded], labels[seeded])
    grown = np.where(seeded, labels, np.where(lowest == highest, highest, 0)[patches])
    return watershed(result.uncertainty, grown, mask=patches > 0) if (grown == 0)[patches > 0].any() else grown


def _starts(
    labels: Array, room: Array, spacing: tuple[float, ...], smoothing: float, distance: float | None
) -> tuple[Array, Array, Array]:
    """The objects with their collars, the same in their colours, and the part of the `room` within `distance`."""
    nearest = nearest_index(seeded := labels > 0, spacing=spacing)
    there, here = np.unravel_index(nearest, labels.shape), np.indices(labels.shape, sparse=True)
    away = np.sqrt(sum(np.square((there[axis] - here[axis]) * step) for axis, step in enumerate(spacing)))
    room = room if distance is None else room & (away <= distance)
    territories = labels.ravel()[nearest] * room
    seeded = _joined(territories * (away <= _collar(labels, spacing, smoothing)), seeded)
    return territories * seeded, _colouring(territories) * seeded, room


def _collar(labels: Array, spacing: tuple[float, ...], smoothing: float) -> float:
    """How far the seeds reach beyond the objects: past each one's own blurred outline, which would wall it in."""
    size = np.count_nonzero(labels) / len(compact(labels[labels > 0])[0]) * prod(spacing)
    radius = 0.6 * size ** (1 / labels.ndim)  # Nearly so for a disc and for a ball.
    return min(2 * smoothing * min(spacing) + COLLAR * radius, radius / 2)


def _joined(territories: Array, seeded: Array) -> Array:
    """The pixels of `territories` that their objects reach without crossing a gap in the mask."""
    parts, count = label_components(territories)
    return (np.bincount(parts[seeded], minlength=count + 1) > 0)[parts]


def _colouring(territories: Array) -> Array:
    """A colour from 1 for each pixel's territory, chosen greedily to differ from its first and second neighbours'."""
    numbers, ranks = compact(territories.ravel())
    here, there = (ranks[side].astype(np.int64) for side in borders(territories))
    neighbours: list[set[int]] = [set() for _ in numbers]
    for pair in np.unique(here * len(numbers) + there).tolist():
        one, other = divmod(pair, len(numbers))
        neighbours[one].add(other)
        neighbours[other].add(one)
    colours, used = [0] * len(numbers), [0] * (COLOURS + 1)
    for rank in sorted(np.flatnonzero(numbers).tolist(), key=lambda rank: -len(neighbours[rank])):
        clashes = [0] * (COLOURS + 1)
        for near in neighbours[rank]:
            clashes[colours[near]] += 1000
            for further in neighbours[near]:
                clashes[colours[further]] += 1
        colours[rank] = min(zip(clashes[1:], used[1:], range(1, COLOURS + 1), strict=True))[2]
        used[colours[rank]] += 1
    return np.array(colours, np.uint8)[ranks].reshape(territories.shape)
