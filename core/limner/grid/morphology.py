"""Binary morphology with Euclidean balls. What lies beyond the frame neither adds to a mask nor wears it away."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from limner.arrays import Array, as_spacing
from limner.grid.components import label_components, neighbour_windows
from limner.grid.edt import distance_to

_MOST_SHIFTS = 400  # A ball with more rows than this is quicker through the distance transform.


def dilate(mask: ArrayLike, radius: float = 1, *, spacing: ArrayLike | None = None) -> Array:
    """The pixels within `radius` of `mask`. A radius of 1 adds the face neighbours, and 1.5 those across an edge."""
    mask = np.asarray(mask, bool)
    steps, radius = np.array(as_spacing(spacing, mask.ndim)), radius * (1 + 1e-9)
    reach = np.minimum(radius / steps, np.array(mask.shape) - 1).astype(int).tolist()
    if np.prod([2.0 * r + 1 for r in reach[:-1]]) + 2 * reach[-1] > _MOST_SHIFTS:
        return distance_to(mask, spacing=steps) <= radius
    # The ball is a stack of rows. Widen the mask along its last axis, and add each row when the width is its own.
    rows: dict[int, list[tuple[int, ...]]] = {}
    for shift in product(*(range(-r, r + 1) for r in reach[:-1])):
        left = radius**2 - ((steps[:-1] * shift) ** 2).sum()
        if left >= 0:
            rows.setdefault(min(int(np.sqrt(left) / steps[-1]), reach[-1]), []).append(shift)
    wide, result = mask.copy(), np.zeros(mask.shape, bool)
    for width in range(reach[-1] + 1):
        if width:
            wide[..., width:] |= mask[..., :-width]
            wide[..., :-width] |= mask[..., width:]
        for shift in rows.get(width, ()):
            target = tuple(slice(s, None) if s >= 0 else slice(s) for s in shift)
            result[target] |= wide[tuple(slice(-s, None) if s <= 0 else slice(-s) for s in shift)]
    return result


def erode(mask: ArrayLike, radius: float = 1, *, spacing: ArrayLike | None = None) -> Array:
    """The pixels of `mask` with no background within `radius`."""
    return ~dilate(~np.asarray(mask, bool), radius, spacing=spacing)


def opening(mask: ArrayLike, radius: float = 1, *, spacing: ArrayLike | None = None) -> Array:
    """`mask` without the parts that a ball of `radius` does not fit into."""
    return dilate(erode(mask, radius, spacing=spacing), radius, spacing=spacing)


def closing(mask: ArrayLike, radius: float = 1, *, spacing: ArrayLike | None = None) -> Array:
    """`mask` with the gaps filled that a ball of `radius` does not fit into."""
    return erode(dilate(mask, radius, spacing=spacing), radius, spacing=spacing)


def fill_holes(mask: ArrayLike, *, max_size: float | None = None) -> Array:
    """`mask` with all background filled that cannot reach the frame; only holes of up to `max_size` pixels if given."""
    gaps, count = label_components(~np.asarray(mask, bool))
    filled = np.ones(count + 1, bool)
    if max_size is not None:
        filled &= np.bincount(gaps.ravel()) <= max_size
    filled[on_frame(gaps)] = False
    filled[0] = True
    return filled[gaps]


def on_frame(array: Array) -> Array:
    """The values in the first and last slice of every axis, as one flat array."""
    return np.concatenate([array.take([0, -1], axis).ravel() for axis in range(array.ndim)])


def boundary(labels: ArrayLike, *, frame: bool = False) -> Array:
    """The non-zero pixels of a mask or of labels that have a face neighbour of another value.

    With `frame`, objects are also outlined where they meet the edge of the image.
    """
    labels = np.asarray(labels)
    edge = np.full(labels.shape, frame)
    edge[(slice(1, -1),) * labels.ndim] = False
    for here, there in neighbour_windows(labels.ndim):
        differs = labels[here] != labels[there]
        edge[here] |= differs
        edge[there] |= differs
    return edge & (labels != 0)


def local_maximum(array: Array, reach: ArrayLike) -> Array:
    """The largest value within `reach` pixels along each axis (one number, or one an axis): a grey dilation."""
    result = np.array(array)
    for axis, left in enumerate(np.broadcast_to(reach, result.ndim).astype(int).tolist()):
        view, step = result.swapaxes(0, axis), 1
        while left > 0:  # Each pass doubles the window.
            step, before = min(step, left), view.copy(order="K")
            np.maximum(view[step:], before[:-step], out=view[step:])
            np.maximum(view[:-step], before[step:], out=view[:-step])
            left, step = left - step, 2 * step
    return result
