"""Round objects that overlap so deeply that only the waist of their outline tells that they are two."""

import numpy as np

from limner.arrays import Array
from limner.grid.components import label_components

# These were set on pairs of discs, against rods, ellipses and the nuclei of the Data Science Bowl.
_BETTER = 0.65  # Two circles may leave this share of the error of the best ellipse,
_ROUGHNESS, _PIXEL = 0.015, 0.18  # and an error of this share of their radius beside this many pixels.
_NOTCH = 0.45  # The least depth of the notches between them, in pixels.
_FILLED = (0.09, 0.12), (0.12, 0.23)  # By that depth in radii, the share that the outline may fill. A short rod's does.
_SMALLEST = 2.8  # The least radius, in pixels.
_OBLONG = 1.3  # The least ratio of an outline's variance along it to that across it. Rounder ones are not tried.
_SEAM = 1.2  # Half of its width, in pixels.


def waists(inside: Array, apart: Array) -> Array:
    """The pixels between the two discs of each object whose outline is two circles. The maps are 2-D log odds."""
    labels, count = label_components((inside > 0) & (apart > 0))
    points, owners = _outlines(inside, labels)
    lengths = np.bincount(owners, minlength=count + 1)
    middles = np.array([_means(each, owners, lengths) for each in points])
    y, x = points - middles.take(owners, 1)
    yy, xx, xy = (_means(each, owners, lengths) for each in (y * y, x * x, x * y))
    oblong = np.hypot(xx - yy, 2 * xy) > (_OBLONG - 1) / (_OBLONG + 1) * (xx + yy)
    y, x, owners = (each[oblong[owners]] for each in (y, x, owners))
    turn = np.arctan2(2 * xy, xx - yy) / 2  # Of the long axis, whose two ends get a circle each.
    halves = x * np.cos(turn)[owners] + y * np.sin(turn)[owners] > 0
    double, circles = _two_circles(y, x, owners, halves, lengths)
    seams = np.zeros(labels.shape, bool)
    if double.any():
        at = np.flatnonzero(double[labels])
        own = labels.take(at)
        (y, x), (rows, cols, radii) = np.divmod(at, labels.shape[1]) - middles[:, own], circles[..., own]
        powers = (y - rows) ** 2 + (x - cols) ** 2 - radii**2  # They are equal on the common chord.
        seams.flat[at] = abs(powers[0] - powers[1]) < 2 * _SEAM * np.hypot(rows[0] - rows[1], cols[0] - cols[1])
    return seams


def _two_circles(y: Array, x: Array, owners: Array, halves: Array, lengths: Array) -> tuple[Array, Array]:
    """Whether each outline is two circles; and their rows, columns and radii, as (3, 2, outlines).

    The fit begins with a circle for each of the `halves`, and each point then goes to the nearer one.
    """
    for _ in range(3):
        fits = _least_squares([2 * y, 2 * x, np.ones(len(x))], x * x + y * y, 2 * owners + halves, 2 * len(lengths))
        rows, cols, rest = fits.reshape(3, -1, 2).transpose(0, 2, 1)
        radii = np.sqrt(np.maximum(rest + rows**2 + cols**2, 1e-6))
        beyond = np.sqrt((y - rows.take(owners, 1)) ** 2 + (x - cols.take(owners, 1)) ** 2) - radii.take(owners, 1)
        halves = beyond[1] < beyond[0]
    errors, (small, large) = np.minimum(*beyond), np.sort(radii, 0)
    error, between = np.sqrt(_means(errors**2, owners, lengths)), np.hypot(rows[0] - rows[1], cols[0] - cols[1]) + 1e-9
    notch = small - np.sqrt(np.maximum(small**2 - ((between**2 + small**2 - large**2) / (2 * between)) ** 2, 0))
    in_notch = abs(beyond[0] - beyond[1]) < 0.25 * between[owners]
    allowed = np.interp(notch / small, *_FILLED) * notch
    double = (
        (error < np.hypot(_ROUGHNESS * small, _PIXEL))
        & (_means((errors - allowed[owners]) * in_notch, owners, lengths) < 0)
        & (notch > _NOTCH)
        & (small > np.maximum(_SMALLEST, 0.4 * large))
        & (between > large - 0.4 * small)  # The smaller one stands out of the larger by 0.6 of its radius.
        & (lengths > 9 * small)  # Most of the outline is free: a whole disc has 8 points to a pixel of radius.
    )
    y, x, owners = (each[double[owners]] for each in (y, x, owners))
    of_ellipse = np.sqrt(_means(_beyond_ellipses(y, x, owners, len(lengths)) ** 2, owners, lengths))
    return double & (error < _BETTER * of_ellipse), np.array([rows, cols, radii])


def _outlines(inside: Array, labels: Array) -> tuple[Array, Array]:
    """The (row, col) at which `inside` crosses 0 between two pixels, as (2, n); and the label that each bounds."""
    width, values, within, points, owners = inside.shape[1], inside.ravel(), inside.ravel() > 0, [], []
    for axis, step in enumerate((width, 1)):
        here = np.flatnonzero(within[:-step] != within[step:])
        own = np.maximum(labels.take(here), labels.take(here + step)).astype(np.intp)
        kept = (own > 0) & (here % width < width - axis)  # A row's last pixel has no neighbour on its right.
        here = here[kept]
        places = np.array(np.divmod(here, width), float)
        places[axis] += values[here] / (values[here] - values[here + step])
        points.append(places)
        owners.append(own[kept])
    return np.hstack(points), np.hstack(owners)


def _means(values: Array, owners: Array, lengths: Array) -> Array:
    return np.bincount(owners, values, len(lengths)) / np.maximum(lengths, 1)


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
