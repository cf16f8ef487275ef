"""Cues to where an object lies in its picture, on a coarse grid: contrast with the frame, position, texture, colour.

A prior's file holds moments of these cues, so their definitions and order belong to its format.
"""

import numpy as np

from limner.arrays import Array
from limner.contour.cells import cell_size
from limner.grid.filters import box_mean
from limner.grid.resample import shrink

SIDE = 72
COUNT = 22


def cue_cell(shape: tuple[int, ...]) -> int:
    return cell_size(shape, SIDE)


def measure_cues(values: Array) -> Array:
    """(COUNT, rows, cols) cues from an image's components. The first is 1; none depends on the intensity scale."""
    cell = cue_cell(values.shape)
    z = shrink(values, (1, cell, cell))
    z -= z.mean((1, 2), keepdims=True)
    z[1:] *= 2
    z /= np.sqrt((z * z).sum(0).mean()) or 1
    _, height, width = z.shape
    y, x = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in (height, width)), indexing="ij")
    central = np.exp(-2 * (x * x + y * y))
    down, across = (_norm(np.diff(z, axis=axis, prepend=z.take([0], axis))) for axis in (1, 2))
    depth = _depth(down, across)
    rim = max(width // 12, 1)
    ends = np.minimum(*(_norm(z - side.mean(2, keepdims=True)) for side in (z[:, :, :rim], z[:, :, -rim:])))
    colour = np.ravel_multi_index(tuple(np.clip(z * 2.5 + 8, 0, 15).astype(np.intp)), (16,) * len(z))
    counts = np.bincount(colour.ravel())

    def by_colour(cue: Array) -> Array:
        return ((np.bincount(colour.ravel(), cue.ravel()) + cue.mean()) / (counts + 1)).astype(np.float32).take(colour)

    enclosed, texture = _squash(depth), _squash(box_mean(across, 13))
    salient = _to_peak(enclosed * by_colour(enclosed) * central)
    around = _to_peak(box_mean(box_mean(salient, 15), 15))
    cues = [
        np.ones_like(x),
        *(z / 2),
        *np.zeros((3 - len(z), height, width)),
        y / 2,
        central,
        np.exp(-4 * y * y),
        (x * x + y * y) ** 2 / 4,
    ]
    cues += [_squash(box_mean(across, 3)), _squash(box_mean(down, 3)), texture, _squash(ends), enclosed]
    cues += [depth / (box_mean(depth, 7).max() + 1e-9), salient, box_mean(salient, 7), around]
    cues += [by_colour(cue) for cue in (central, enclosed, texture, around, np.maximum(abs(x), abs(y)) > 0.85)]
    return np.array(cues, np.float32)


def _depth(down: Array, across: Array) -> Array:
    """The least sum of steps in colour, beyond the ordinary, along a path of a few straight legs from the frame."""
    ordinary = np.median((down + across).ravel()[::7]) / 2
    depth = np.zeros_like(down)
    depth[1:-1, 1:-1] = np.inf
    climbs = [np.cumsum(np.maximum(steps - ordinary, 0), axis) for axis, steps in enumerate((down, across))]
    for axis in (1, 0, 1, 0):
        climb = climbs[axis]
        backwards = np.flip(np.minimum.accumulate(np.flip(depth + climb, axis), axis), axis) - climb
        depth = np.minimum(np.minimum.accumulate(depth - climb, axis) + climb, backwards)
    return np.maximum(depth, 0)


def _norm(vectors: Array) -> Array:
    return np.sqrt((vectors * vectors).sum(0))


def _squash(cue: Array) -> Array:
    return cue / (cue + 2 * cue.mean() + 1e-6)


def _to_peak(cue: Array) -> Array:
    return cue / (cue.max() + 1e-9)
