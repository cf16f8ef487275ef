"""The watershed without a queue: every pixel slides downhill at once, and then basins spill over their lowest passes.

The result is a minimum spanning forest rooted at the markers, as flooding gives.
"""

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_real, require_shape
from limner.grid.components import flat_offset, follow, label_components, neighbour_windows


def watershed(height: ArrayLike, markers: ArrayLike, *, mask: ArrayLike | None = None, connectivity: int = 1) -> Array:
    """Spread the non-zero `markers` over the landscape `height`, lowest ground first, and within `mask` if given.

    Level ground is shared by distance. Pixels that no marker can reach stay 0. The result has the markers' dtype.
    """
    height, markers = as_real(height, "height", None), np.asarray(markers)
    require_shape(markers, height.shape, "markers", "height")
    marked = markers != 0 if mask is None else (markers != 0) & np.asarray(mask, bool)
    basin, count = basins(height, mask=mask, connectivity=connectivity, sinks=marked)
    label = np.zeros(count + 1, markers.dtype)
    label[basin[marked]] = markers[marked]
    free, flat = label == 0, height.ravel()
    here, there = borders(basin, connectivity=connectivity)
    first, second = basin.ravel()[here], basin.ravel()[there]
    level = np.maximum(flat[here], flat[there]).astype(np.result_type(height, np.float32), copy=False)
    root = np.arange(count + 1)
    # Borůvka's rounds: each free basin joins the one across its lowest pass, which at least halves their number.
    while len(live := np.flatnonzero((first != second) & (free[first] | free[second]))):
        first, second, level = first[live], second[live], level[live]
        lowest, chosen = np.full(count + 1, np.inf, level.dtype), np.full(count + 1, len(live))
        for side in (first, second):
            np.minimum.at(lowest, side, level)
        for side in (first, second):
            passes = np.flatnonzero(lowest[side] == level)
            np.minimum.at(chosen, side[passes], passes)
        moving = np.flatnonzero(free & (chosen < len(live)))
        target = first[chosen[moving]] + second[chosen[moving]] - moving
        root[moving] = target
        stays = moving[(root[target] == moving) & (moving < target)]  # One of two that chose each other.
        root[stays] = stays
        root = follow(root)
        first, second = root[first], root[second]
    return label[root][basin]


def basins(
    height: Array, *, mask: ArrayLike | None = None, connectivity: int = 1, sinks: Array | None = None
) -> tuple[Array, int]:
    """Number from 1 the regions that drain to each minimum of `height`, or to each true pixel of `sinks`.

    Returns int32 labels, 0 outside `mask`, and their count.
    """
    inside = np.pad(np.ones(height.shape, bool) if mask is None else np.asarray(mask, bool), 1)
    core = (slice(1, -1),) * height.ndim
    ground = np.full(inside.shape, np.inf, np.result_type(height, np.float32))
    np.copyto(ground[core], height, where=inside[core])
    ground = ground.ravel()
    offsets = [flat_offset(*pair, inside.shape) for pair in neighbour_windows(height.ndim, connectivity)]
    offsets += [-offset for offset in offsets]
    margin = max(offsets)
    lowest, way = ground[margin:-margin].copy(), np.zeros(ground.size, np.uint8)
    for index, offset in enumerate(offsets, 1):
        beside = ground[margin + offset :][: len(lowest)]
        np.maximum(way[margin:-margin], (beside < lowest).view(np.uint8) * np.uint8(index), out=way[margin:-margin])
        np.minimum(lowest, beside, out=lowest)
    sunk = np.zeros(ground.size, bool) if sinks is None else np.pad(sinks, 1).ravel()
    moving = inside.ravel() & ~sunk
    way *= moving
    parent = np.array([0, *offsets]).take(way, mode="clip")
    parent += np.arange(ground.size)
    stuck = moving & (way == 0)
    _cross_plateaus(parent, stuck, ground, offsets, sum(height.shape))
    number, count = label_components(stuck.reshape(inside.shape), connectivity=connectivity)
    extra = np.flatnonzero(sunk)
    number.ravel()[extra] = np.arange(count + 1, count + 1 + len(extra))
    return number.ravel()[follow(parent).reshape(inside.shape)[core]], count + len(extra)


def borders(labels: Array, *, connectivity: int = 1) -> tuple[Array, Array]:
    """The flat indices of both pixels of every pair of neighbours that have different non-zero labels."""
    filled, heres, theres = labels != 0, [], []
    for here, there in neighbour_windows(labels.ndim, connectivity):
        differs = np.zeros(labels.shape, bool)
        differs[here] = (labels[here] != labels[there]) & filled[here] & filled[there]
        heres.append(np.flatnonzero(differs))
        theres.append(heres[-1] + flat_offset(here, there, labels.shape))
    return np.concatenate(heres), np.concatenate(theres)


def _cross_plateaus(parent: Array, stuck: Array, ground: Array, offsets: list[int], rounds: int) -> None:
    """Point `stuck` pixels along level ground to the nearest way down, breadth first, and clear them.

    Only a maze outlasts the `rounds`. What is left of it drains whole to one side, which is an equally low way out.
    """
    level, exits = np.flatnonzero(stuck), np.zeros(len(ground), bool)
    heights = ground[level]
    for offset in offsets:
        exits[level[ground[level + offset] == heights] + offset] = True
    front = np.flatnonzero(exits & ~stuck)
    for step in range(rounds):
        if not len(front):
            break
        reached = []
        for offset in offsets:
            beside = front + offset
            # After the first step no test of height is needed: stuck neighbours are always level with each other.
            beside = beside[stuck[beside] if step else stuck[beside] & (ground[beside] == ground[front])]
            parent[beside] = beside - offset
            stuck[beside] = False
            reached.append(beside)
        front = np.concatenate(reached)
