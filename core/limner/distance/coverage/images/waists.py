"""Round objects that overlap so deeply that only the waist of their outline tells that they are two."""

import numpy as np

from limner.arrays import Array
from limner.grid.components import label_components

# These were set on pairs of discs, against rods, ellipses and the nuclei of the Data Science Bowl.
_BETTER = 0.65  # Two circles may leave this share of the error of the best ellipse,
_ROUGHNESS, _PIXEL = 0.015, 0.18  # and an error of this share of their radius beside this many pixels.
_FILLED = 0.2  # The outline may fill this share of the notches between the circles.
_SMALLEST = 2.8  # The least radius, in pixels.


def waists(inside: Array, apart: Array) -> Array:
    """The pixels between the two discs of each object whose outline is two circles. The maps are 2-D log odds."""
    labels, count = label_components((inside > 0) & (apart > 0))
    points, owners = _outlines(inside, labels)
    lengths = np.bincount(owners, minlength=count + 1)

    def mean(values: Array) -> Array:
        return np.bincount(owners, values, count + 1) / np.maximum(lengths, 1)

    middles = np.array([mean(each) for each in points])
    y, x = points - middles[:, owners]
    turn = np.arctan2(2 * mean(x * y), mean(x * x - y * y)) / 2  # Of the long axis, across which the fit begins.
    halves = (x * np.cos(turn)[owners] + y * np.sin(turn)[owners] > 0).astype(np.intp)
    for _ in range(3):
        fits = _least_squares([2 * y, 2 * x, np.ones(len(x))], x * x + y * y, 2 * owners + halves, 2 * count + 2)
        rows, cols, rest = fits.reshape(3, -1, 2).transpose(0, 2, 1)
        radii = np.sqrt(np.maximum(rest + rows**2 + cols**2, 1e-6))
        beyond = np.hypot(y - rows[:, owners], x - cols[:, owners]) - radii[:, owners]
        halves = beyond.argmin(0)
    errors, (small, large) = beyond.min(0), np.sort(radii, 0)
    error, between = np.sqrt(mean(errors**2)), np.hypot(rows[0] - rows[1], cols[0] - cols[1]) + 1e-9
    notch = small - np.sqrt(np.maximum(small**2 - ((between**2 + small**2 - large**2) / (2 * between)) ** 2, 0))
    in_notch = abs(beyond[0] - beyond[1]) < 0.25 * between[owners]
    double = (
        (error < _BETTER * np.sqrt(mean(_beyond_ellipses(y, x, owners, count + 1) ** 2)))
        & (error < np.hypot(_ROUGHNESS * small, _PIXEL))
        & (mean(errors * in_notch) < _FILLED * notch * mean(in_notch))
        & (small > np.maximum(_SMALLEST, 0.4 * large))
        & (between > large - 0.4 * small)
        & (lengths > 9 * small)  # Most of the outline is free: a whole disc has 8 points to a pixel of radius.
    )
    seams = np.zeros(labels.shape, bool)
    if double.any():
        at = np.nonzero(double[labels])
        own = labels[at]
        y, x = at - middles[:, own]
        powers = (y - rows[:, own]) ** 2 + (x - cols[:, own]) ** 2 - radii[:, own] ** 2
        seams[at] = abs(powers[0] - powers[1]) < 2.4 * between[own]  # Within 1.2 pixels of the common chord.
    return seams


def _outlines(inside: Array, labels: Array) -> tuple[Array, Array]:
    """The (row, col) at which `inside` crosses 0 between two pixels, as (2, n); and the label that each bounds."""
    points, owners, within = [], [], inside > 0
    for step in np.eye(2, dtype=np.intp):
        here = np.array(np.nonzero(np.diff(within, axis=step[1])))
        ends = tuple(here), tuple(here + step[:, None])
        points.append(here + step[:, None] * inside[ends[0]] / (inside[ends[0]] - inside[ends[1]]))
        owners.append(np.maximum(labels[ends[0]], labels[ends[1]]).astype(np.intp))
    owned = np.hstack(owners) > 0
    return np.hstack(points)[:, owned], np.hstack(owners)[owned]


def _beyond_ellipses(y: Array, x: Array, owners: Array, count: int) -> Array:
    """Each point's distance from the conic that best fits its owner's points, to first order."""
    a, b, c, d, e = _least_squares([x * x, x * y, y * y, x, y], np.ones(len(x)), owners, count)[:, owners]
    slope = np.hypot(2 * a * x + b * y + d, 2 * c * y + b * x + e)
    return (a * x * x + b * x * y + c * y * y + d * x + e * y - 1) / (slope + 1e-9)


def _least_squares(terms: list[Array], target: Array, groups: Array, count: int) -> Array:
    """The weights of `terms` that best give `target` in each of `count` groups, as (terms, count)."""
    sums = np.array([[np.bincount(groups, term * other, count) for other in (*terms, target)] for term in terms])
    sums = np.moveaxis(sums, -1, 0)
    ridge = 1e-9 * (1 + sums[..., :-1].max((1, 2), keepdims=True)) * np.eye(len(terms))
    return np.linalg.solve(sums[..., :-1] + ridge, sums[..., -1:])[..., 0].T
