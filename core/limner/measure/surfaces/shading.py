"""Pictures of the surfaces of labels: an orthographic view with Gouraud shading, drawn by scan lines and a z-buffer."""

from dataclasses import dataclass
from math import ceil, prod

import numpy as np

from limner.arrays import Array
from limner.grid.labels import bounding_box
from limner.grid.resample import block_maxima
from limner.measure.surfaces.cubes import march

MOST_VERTICES = 30_000  # More triangles than this gives would each be smaller than a pixel, and take longer to turn.
_MOST_VOXELS = 128**3
_NORMAL_PASSES = 3  # Of averaging between neighbours, which hides the terraces between slices.
_LIGHT = np.array([-0.3, -0.35, -0.887])  # Towards it: above the viewer, and to the left.
_AMBIENT = 0.32
_DEPTHS = 2**14  # A pixel's depth, label and brightness share one 32-bit integer, so that the least is the nearest.


@dataclass(frozen=True)
class Solid:
    """Surfaces within the unit ball, ready to be drawn from any side. The arrays have their three axes first."""

    points: Array
    normals: Array
    faces: Array
    labels: Array  # One a triangle, from 1 to 255. Higher labels begin again at 1.

    @classmethod
    def of(cls, labels: Array, edges: Array) -> "Solid | None":
        """The outer surface of the non-zero `labels`, if there are any. The columns of `edges` span a voxel."""
        if not labels.any():
            return None
        labels, steps = labels[bounding_box(labels)], np.linalg.norm(edges, axis=0)
        side = steps.min()
        while True:
            factors = np.maximum(np.round(side / steps), 1).astype(int)
            side *= 1.25
            if prod(map(ceil, labels.shape / factors)) <= _MOST_VOXELS:
                small = block_maxima(labels, factors.tolist())
                if sum(np.count_nonzero(np.diff(small != 0, axis=axis)) for axis in range(3)) <= MOST_VERTICES:
                    break
        surface = march(small != 0)
        points = np.einsum("ij,jn->in", edges * factors, surface.points)
        points -= (points.min(1, keepdims=True) + points.max(1, keepdims=True)) / 2
        points /= np.linalg.norm(points, axis=0).max()
        faces = surface.faces[:: 1 if np.linalg.det(edges) > 0 else -1]
        own = (small[tuple(surface.inner)].take(faces[0]).astype(np.int32) - 1) % 255 + 1
        return cls(points.astype(np.float32), _normals(points, faces), faces, own)

    def draw(self, turn: Array, shape: tuple[int, int], radius: float) -> tuple[Array, Array]:
        """The label and the brightness, from 0 to 255, of each pixel in `shape`, where the ball has a `radius`.

        The rows of the rotation `turn` are the directions to the right, downwards and away from the viewer.
        """
        x, y, depth = np.einsum("ij,jn->in", turn.astype(np.float32), self.points)
        x, y = x * np.float32(radius) + (shape[1] - 1) / 2, y * np.float32(radius) + (shape[0] - 1) / 2
        lit = np.einsum("j,jn->n", (_LIGHT @ turn).astype(np.float32), self.normals)
        brightness = 255 * (_AMBIENT + (1 - _AMBIENT) * lit.clip(0, 1))
        (x0, x1, x2), (y0, y1, y2) = x.take(self.faces), y.take(self.faces)
        front = np.flatnonzero((x1 - x0) * (y2 - y0) < (y1 - y0) * (x2 - x0))
        values = np.array([y, x, (depth + 1) * (_DEPTHS / 2 - 1), brightness], np.float32)
        triangle, rows, left, right = _scan_lines(values, self.faces.take(front, 1), shape[0])

        first, stop = (np.ceil(end[0]).clip(0, shape[1]).astype(np.intp) for end in (left, right))
        line, columns = _ranges(first, stop)
        slopes = (right[1:] - left[1:]) / np.maximum(right[0] - left[0], 1e-6)
        along = columns.astype(np.float32) - left[0].take(line)
        depth, brightness = (left[1:].take(line, 1) + slopes.take(line, 1) * along).astype(np.int32)
        keys = depth << 16 | (self.labels.take(front).take(triangle) << 8).take(line) | brightness
        nearest = np.full(shape, _DEPTHS << 16, np.int32)
        np.minimum.at(nearest.ravel(), (rows * shape[1]).take(line) + columns, keys)
        return (nearest >> 8).astype(np.uint8), nearest.astype(np.uint8)


def _scan_lines(values: Array, faces: Array, height: int) -> tuple[Array, Array, Array, Array]:
    """Each row of pixels that each triangle crosses: the triangle, the row, and the other values at its two ends.

    `values` has a column for each vertex, which begins with its y and its x.
    """
    a, b, c = faces
    for _ in range(2):  # Sort the three corners from top to bottom.
        a, b = np.where(values[0].take(a) <= values[0].take(b), (a, b), (b, a))
        b, c = np.where(values[0].take(b) <= values[0].take(c), (b, c), (c, b))
    triangle, rows = _ranges(*(np.ceil(values[0].take(end)).clip(0, height).astype(np.intp) for end in (a, c)))
    a, b, c, y = a.take(triangle), b.take(triangle), c.take(triangle), rows.astype(np.float32)

    def crossing(upper: Array, lower: Array) -> Array:
        start, end = values.take(upper, 1), values.take(lower, 1)
        return start[1:] + (end[1:] - start[1:]) * ((y - start[0]) / (end[0] - start[0]))

    long, short = crossing(a, c), crossing(*np.where(y < values[0].take(b), (a, b), (b, c)))
    left, right = np.where(long[0] <= short[0], (long, short), (short, long))
    return triangle, rows, left, right


def _ranges(starts: Array, stops: Array) -> tuple[Array, Array]:
    """For all the integers from each start to its stop: which range they are in, and their values."""
    counts = stops - starts
    owner = np.arange(len(counts)).repeat(counts)
    return owner, np.arange(len(owner)) + (starts + counts - counts.cumsum()).take(owner)


def _normals(points: Array, faces: Array) -> Array:
    """A unit normal for each vertex, from the triangles around it."""
    a, b, c = (points.take(corner, 1) for corner in faces)
    of_faces = np.cross(b - a, c - a, axis=0)
    for _ in range(_NORMAL_PASSES):
        normals = np.array([sum(np.bincount(corner, along, points.shape[1]) for corner in faces) for along in of_faces])
        normals /= np.maximum(np.linalg.norm(normals, axis=0), 1e-30)
        of_faces = normals.take(faces, 1).sum(1)
    return normals.astype(np.float32)
