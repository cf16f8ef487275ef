"""A round field with a sharp edge: a field stop, the view through an eyepiece, a well or a Petri dish."""

from dataclasses import dataclass

import numpy as np

from limner.arrays import Array
from limner.grid.components import label_components
from limner.grid.morphology import boundary, fill_holes
from limner.grid.resample import shrink
from limner.grid.threshold import otsu

_BLOCKS = 96  # The pool is looked for in a copy with about this many blocks across.
_SMALLEST = 150  # A disc of fewer pixels across is an object, as in a crop around one cell,
_LEAST_SPAN, _SURE_SPAN = 0.45, 0.75  # and so is one that spans less of the shorter side. Above the second, never.
_ROUNDNESS = 0.025  # Of the radius: how far the edge may stray from a circle. A tilt of 18° gives this.
_TRIALS, _AGREEING = 48, 0.5  # So many circles are tried, and this share of the edge must lie on one.
_STRAYS = 0.005  # A disc that may be an object is one, if more than this share of its surround looks like it.
_RAYS, _RADII = 360, np.arange(0.6, 1.045, 0.01)  # Where the edge is sampled, in radii.
_SHARPNESS, _FOOT = 4, 0.2  # The edge is this many times as steep as the field, and begins at this share of its slope.


@dataclass(frozen=True)
class Pool:
    """The `surround` of a round field, with its edge; its `radius` in pixels; and whether it may be one object."""

    surround: Array
    radius: float
    may_be_object: bool


def find_pool(grey: Array) -> Pool | None:
    """The round field of a 2-D image, if it has one."""
    side = min(grey.shape)
    if grey.ndim != 2 or side < _SMALLEST:
        return None
    stride = max(side // (4 * _BLOCKS), 1)
    factor = round(side / stride / _BLOCKS)
    small, block = shrink(grey[::stride, ::stride], factor), stride * factor
    bright = small > otsu(small)
    for region in (bright, ~bright):
        if (circle := _circle_around_middle(region)) is None:
            continue
        centre, radius, strays = (circle[0] + 0.5) * block - stride / 2, circle[1] * block, circle[2]
        may_be_object = 2 * radius < _SURE_SPAN * side
        if 2 * radius < max(_SMALLEST, _LEAST_SPAN * side) or (may_be_object and strays > _STRAYS):
            continue
        if reach := _reach(grey, centre, radius):
            rows, cols = (np.arange(grey.shape[axis], dtype=np.float32) - float(centre[axis]) for axis in (0, 1))
            return Pool(rows[:, None] ** 2 + cols**2 > reach**2, radius, may_be_object)
    return None


def _circle_around_middle(region: Array) -> tuple[Array, float, float] | None:
    """The centre and radius of the part of `region` that fills the middle of the image, if that part is a disc.

    The last value is the share of the rest of the image that lies in `region` too.
    """
    middle = tuple(slice(length // 3, length - length // 3) for length in region.shape)
    if region[middle].mean() < 0.4:
        return None
    labels = label_components(region)[0]
    disc = fill_holes(labels == np.bincount(labels[middle][region[middle]]).argmax())
    points = np.argwhere(boundary(disc))
    if len(points) < _BLOCKS / 2:
        return None
    # Objects dent the edge, and glare joins it to the table. So the circle is the one through three of its points that
    # most others lie near.
    design, squares = np.column_stack([2 * points, np.ones(len(points))]), (points**2).sum(1)
    triples = np.random.default_rng(0).integers(len(points), size=(_TRIALS, 3))
    triples = triples[abs(np.linalg.det(design[triples])) > 1]
    centres = np.linalg.solve(design[triples], squares[triples, None])[:, :2]
    distances = np.hypot(*(points.T - centres).transpose(1, 0, 2))
    radii = np.take_along_axis(distances, triples[:, :1], 1)
    near = max(abs(distances - radii) < np.clip(_ROUNDNESS * radii, 0.7, 1.5), key=np.count_nonzero, default=None)
    if near is None or near.mean() < _AGREEING:
        return None
    centre = np.linalg.lstsq(design[near], squares[near])[0][:2]
    radius = float(np.hypot(*(points[near] - centre).T).mean())
    within = np.hypot(*(np.indices(region.shape) - centre[:, None, None])) < radius
    fills = np.count_nonzero(disc != within) < 0.2 * np.count_nonzero(within)
    if not fills or np.count_nonzero(near) < radius:
        return None
    return centre, radius, np.count_nonzero(region & ~disc) / np.count_nonzero(~disc)


def _reach(grey: Array, centre: Array, radius: float) -> float:
    """The radius at which the edge begins. It is 0 if the light only fades, with no edge."""
    turns = np.linspace(0, 2 * np.pi, _RAYS, endpoint=False)
    places = centre[:, None, None] + radius * np.array([np.sin(turns), np.cos(turns)])[..., None] * _RADII
    seen = ((places > -0.5) & (places < np.reshape(grey.shape, (2, 1, 1)) - 0.5)).all((0, 2))
    if not seen.any():
        return 0
    profile, outermost = grey[tuple(np.rint(places[:, seen]).astype(np.intp))].mean(0), _RADII > 0.945
    slopes = abs(np.diff(profile, prepend=profile[0]))
    edge = int(np.argmax(slopes * outermost))
    if slopes[edge] <= _SHARPNESS * np.median(slopes) or np.ptp(profile[outermost]) < np.ptp(profile) / 3:
        return 0
    return radius * float(_RADII[np.flatnonzero(slopes[:edge] < _FOOT * slopes[edge])[-1]])
