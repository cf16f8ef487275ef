"""Saliency: what is near the start and cut off from the frame by edges is likely to be the object.

Without examples it is the evidence for a start that only touches the object. With them, its maps are among the features
of the projection.
"""

import numpy as np

from limner.arrays import Array
from limner.contour.cells import Cells, Grid
from limner.contour.densities import Bins
from limner.contour.starts import thickness
from limner.grid.filters import box_mean

_THRESHOLD = 0.28  # On a scale from the score far from the start, 0, to that of the most salient places, 1.
_OPEN = 0.05  # What a place counts for if nothing parts it from the frame.


def salient_colours(values: Array, index: Array, bins: Bins, start: Array, grid: Grid) -> Array:
    """Evidence for each pixel, positive for the object: how much its colour gathers at salient places.

    It depends on colour alone, so it neither holds the outline to the start nor keeps it from the frame. `values` are
    the image's components, and `index` their `bins`.
    """
    cells, widths = Cells.of(index, bins, grid), blur_widths(start, grid, 5)

    def by_bin(feature: Array) -> Array:
        return bins.smooth(cells.sums(feature)) / (cells.everywhere * cells.index.size + 0.05)

    near = box_mean(box_mean(grid.mean(start), widths), widths)
    enclosed = _squash(_frame_distance(standardised(grid.mean(values)))) + _OPEN
    salient = np.maximum(enclosed * cells.means(by_bin(enclosed)) * near, 0)
    table = by_bin(box_mean(salient, widths) + 2 * salient)
    score, far = cells.means(table), near < 0.3 * near.max()
    high, low = np.average(score, weights=salient**2), score[far].mean() if far.any() else score.min()
    return ((table - low) / max(high - low, 0.1 * high) - _THRESHOLD).astype(np.float32).take(index)


def saliency_maps(values: Array, start: Array | None, grid: Grid) -> dict[str, Array]:
    """Maps by name, on the cells of `grid`, that no gain or offset of the components `values` changes.

    Priors hold samples of them, so their names and definitions belong to the file's format.
    """
    z = standardised(grid.mean(values))
    places = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in z.shape[1:]), indexing="ij")
    weights = None if start is None else grid.mean(start)
    offsets = [place - np.average(place, weights=weights) for place in places]
    squared = np.sum(np.square(offsets), 0)
    central = np.exp(-2 * squared)
    colour = np.ravel_multi_index(tuple(np.clip(z * 2.5 + 8, 0, 15).astype(np.intp)), (16,) * len(z))
    counts = np.bincount(colour.ravel()) + 1

    def by_colour(feature: Array) -> Array:
        """The mean of `feature` over the cells of each cell's colour."""
        means = (np.bincount(colour.ravel(), feature.ravel()) + feature.mean()) / counts
        return means.astype(np.float32).take(colour)

    rim, distance = max(z.shape[-1] // 12, 1), _frame_distance(z)
    enclosed, rough = _squash(distance), _squash(box_mean(_changes(z)[-1], 13))
    left, right = (_norm(z - side.mean(-1, keepdims=True)) for side in (z[..., :rim], z[..., -rim:]))
    unlike_sides = _squash(np.minimum(left, right))
    salient = _over_peak(enclosed * by_colour(enclosed) * central)
    around = _over_peak(box_mean(box_mean(salient, 15), 15))
    return {f"standard {number}": plane / 2 for number, plane in enumerate(z)} | {
        "central": central,
        "central rows": np.exp(-4 * offsets[-2] ** 2),
        "unlike the sides": unlike_sides,
        "very salient colour": _over_peak(by_colour(salient)),
        "cornered": squared**2 / 4,
        "deep": distance / (box_mean(distance, 7).max() + 1e-9),
        "rough colour": by_colour(rough),
        "enclosed and unlike the sides": enclosed * unlike_sides,
        "enclosed": enclosed,
        "salient": salient,
        "salient nearby": box_mean(salient, 7),
        "salient around": around,
        "salient colour": by_colour(around),
    }


def blur_widths(start: Array, grid: Grid, least: int) -> list[int]:
    """The odd sides, in cells, of a box filter that is about 0.4 times as wide as the start."""
    reach = 0.8 * start.ndim * thickness(start, grid.steps) / grid.cell
    return [max(int(reach / side) | 1, least) for side in grid.sides]


def frame_of(plane: Array) -> Array:
    """The outermost rows and columns. A volume's first and last planes are not part of its frame."""
    frame = np.ones(plane.shape, bool)
    frame[..., 1:-1, 1:-1] = False
    return frame


def standardised(means: Array) -> Array:
    """Components with the colour contrasts doubled, a mean of 0 and a total variance of 1."""
    z = (means - means.mean(tuple(range(1, means.ndim)), float, keepdims=True)) / (np.ptp(means[0]) or 1)
    z[1:] *= 2
    return (z / (np.sqrt((z * z).sum(0).mean()) or 1)).astype(np.float32)


def geodesic_distance(colours: Array, source: Array, usual: Array) -> Array:
    """The least sum of colour changes along a path of a few straight legs from the cells of `source`.

    Changes up to their median over the cells of `usual` are noise, and cost nothing.
    """
    changes = _changes(colours)
    sample = np.mean(changes, 0)[usual]
    ordinary = np.median(sample[:: len(sample) // 1024 | 1])
    distance = np.where(source, np.float32(0), np.float32(np.inf))
    climbs = [np.cumsum(np.maximum(change - ordinary, 0), axis) for axis, change in enumerate(changes)]
    for axis, climb in 2 * list(enumerate(climbs))[::-1]:
        backwards = np.flip(np.minimum.accumulate(np.flip(distance + climb, axis), axis), axis) - climb
        distance = np.minimum(np.minimum.accumulate(distance - climb, axis) + climb, backwards)
    return np.maximum(distance, 0)


def _frame_distance(colours: Array) -> Array:
    return geodesic_distance(colours, frame_of(colours[0]), np.ones(colours.shape[1:], bool))


def _changes(colours: Array) -> list[Array]:
    """For each axis, the distance in colour from each cell to the one before it."""
    return [_norm(np.diff(colours, axis=axis, prepend=colours.take([0], axis))) for axis in range(1, colours.ndim)]


def _squash(feature: Array) -> Array:
    """A map that is never negative, brought below 1; twice its mean becomes a half."""
    return feature / (feature + 2 * feature.mean() + 1e-6)


def _norm(vectors: Array) -> Array:
    return np.sqrt((vectors * vectors).sum(0))


def _over_peak(feature: Array) -> Array:
    return feature / (feature.max() + 1e-9)
