"""Cues to where an object lies in its picture, on a coarse grid: colour, position, texture, contrast with the frame.

A prior's file holds moments of these cues, so their definitions and order belong to its format.
"""

import numpy as np

from limner.arrays import Array
from limner.contour.densities import cell_size
from limner.grid.filters import box_mean
from limner.grid.resample import shrink

COUNT = 33


def cue_cell(shape: tuple[int, ...]) -> int:
    """The side in pixels of the cells on which cues are measured."""
    return cell_size(shape, 72)


def cell_colours(values: Array, cell: int) -> Array:
    """Cell means of the components, with the colour contrasts doubled, over the highest brightness."""
    colours = shrink(values, (1, cell, cell))
    colours[1:] *= 2
    return (colours / (abs(colours[0]).max() or abs(colours).max() or 1)).astype(np.float32)


def measure_cues(values: Array) -> Array:
    """(COUNT, rows, cols) cues from an image's components. The first is 1; none depends on the intensity scale."""
    plain = cell_colours(values, cue_cell(values.shape))
    z = plain - plain.mean((1, 2), keepdims=True)
    z /= np.sqrt((z * z).sum(0).mean()) or 1
    y, x = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in z.shape[1:]), indexing="ij")
    colour = np.ravel_multi_index(tuple(np.clip(z * 2.5 + 8, 0, 15).astype(np.intp)), (16,) * len(z))
    counts = np.bincount(colour.ravel()) + 1

    def by_colour(cue: Array) -> Array:
        """The mean of `cue` over the cells of each cell's colour."""
        return ((np.bincount(colour.ravel(), cue.ravel()) + cue.mean()) / counts).astype(np.float32).take(colour)

    down, across = colour_steps(z)
    depth, rim = frame_depth(down, across), max(z.shape[2] // 12, 1)
    sides = (_norm(z - side.mean(2, keepdims=True)) for side in (z[:, :, :rim], z[:, :, -rim:]))
    unlike_sides, enclosed = squash(np.minimum(next(sides), next(sides))), squash(depth)
    rough_across, rough_down, texture = (squash(box_mean(*each)) for each in ((across, 3), (down, 3), (across, 13)))
    central = np.exp(-2 * (x * x + y * y))
    salient = _over_peak(enclosed * by_colour(enclosed) * central)
    around = _over_peak(box_mean(box_mean(salient, 15), 15))
    coloured = [
        by_colour(cue) for cue in (around, central, enclosed, texture, unlike_sides, np.fmax(x * x, y * y) > 0.72)
    ]
    absent = np.zeros((6 - 2 * len(z), *x.shape), np.float32)
    cues = [np.ones_like(x), *(z / 2), *plain, *absent, y / 2, central, np.exp(-4 * y * y), (x * x + y * y) ** 2 / 4]
    cues += [rough_across, rough_down, texture, unlike_sides, enclosed, depth / (box_mean(depth, 7).max() + 1e-9)]
    cues += [salient, box_mean(salient, 7), around, *coloured, enclosed * unlike_sides, enclosed * y]
    cues += [around * cue for cue in (enclosed, unlike_sides, coloured[0], rough_across + rough_down, around)]
    return np.array(cues, np.float32)


def colour_steps(colours: Array) -> tuple[Array, Array]:
    """The distance in colour from each cell to the one above it, and to the one on its left."""
    down, across = (_norm(np.diff(colours, axis=axis, prepend=colours.take([0], axis))) for axis in (1, 2))
    return down, across


def frame_depth(down: Array, across: Array) -> Array:
    """The least sum of `colour_steps`, beyond the ordinary, along a path of a few straight legs from the frame."""
    ordinary = np.median((down + across).ravel()[:: down.size // 1024 | 1]) / 2
    depth = np.zeros_like(down)
    depth[1:-1, 1:-1] = np.inf
    climbs = [np.cumsum(np.maximum(steps - ordinary, 0), axis) for axis, steps in enumerate((down, across))]
    for axis in (1, 0, 1, 0):
        climb = climbs[axis]
        backwards = np.flip(np.minimum.accumulate(np.flip(depth + climb, axis), axis), axis) - climb
        depth = np.minimum(np.minimum.accumulate(depth - climb, axis) + climb, backwards)
    return np.maximum(depth, 0)


def squash(cue: Array) -> Array:
    """A cue that is never negative, brought below 1; twice its mean becomes a half."""
    return cue / (cue + 2 * cue.mean() + 1e-6)


def _norm(vectors: Array) -> Array:
    return np.sqrt((vectors * vectors).sum(0))


def _over_peak(cue: Array) -> Array:
    return cue / (cue.max() + 1e-9)
