"""Marching cubes (Lorensen and Cline, 1987) on a mask, with each vertex moved so that the volume is the voxels' own.

Each face between a voxel of the mask and one outside it gets one vertex, on the line between their centres. It only
ever slides along that line, so every voxel's centre stays on its own side of the surface.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from limner.arrays import Array
from limner.grid.components import join_pairs
from limner.steps import Progress, Steps

# A cube's corner (plane, row, col) has the number 4 plane + 2 row + col. That bit of its case is set in the mask.
_EDGES = [(a, b) for step in (4, 2, 1) for a in range(8) if (b := a | step) != a]  # Four along each axis.
_SMOOTH = 0.1, 0.9  # The reach that smoothing may give a vertex.
_ALLOWED = 0.02, 0.98  # The reach that it may ever have, so that no two vertices meet.
_TOLERANCE = 0.002  # Of the volume of each closed surface.
_MOST_ROUNDS = 30  # A lone voxel, which is the slowest, takes about ten.


@dataclass(frozen=True)
class Crossings:
    """A closed surface through the lines between voxels.

    Attributes
    ----------
    inner : (3, vertices) array of the voxel inside the mask that each vertex belongs to
    outward : (3, vertices) array of the step from there to its neighbour outside
    reach : how much of that step each vertex takes
    faces : (3, triangles) array of vertices, anticlockwise from outside if the array's axes are right-handed
    """

    inner: Array
    outward: Array
    reach: Array
    faces: Array

    @property
    def points(self) -> Array:
        return self.inner + self.outward * self.reach


def march(mask: Array) -> Crossings:
    """The surface of a 3-D boolean `mask`, where a slightly blurred copy of it is one half."""
    padded = np.pad(mask, 2).view(np.uint8)  # One layer closes the surface at the frame, and one is for the blur.
    steps = padded.shape[1] * padded.shape[2], padded.shape[2], 1
    flat = cases = blurred = padded.ravel()
    for step, bits in zip(steps[::-1], (2, 4, 16), strict=True):
        cases = cases[:-step] + cases[step:] * np.uint8(bits)
        for _ in range(2):
            blurred = blurred[:-step] + blurred[step:]  # In all, 1 2 1 along each axis, which sums to 64.
    cubes = np.flatnonzero(cases + np.uint8(1) > 1)  # Neither empty nor full.
    cases = cases.take(cubes)

    # A line is an edge of four cubes. For each edge, the cubes that are crossed there are in the lines' own order.
    lows: list[Array] = []
    vertex_at, axes = np.empty((12, len(cubes)), np.intp), []
    for axis in range(3):
        for edge in range(4 * axis, 4 * axis + 4):
            crossed = np.flatnonzero(((cases >> _EDGES[edge][0]) ^ (cases >> _EDGES[edge][1])) & 1 != 0)
            if edge % 4 == 0:
                numbers = np.arange(len(crossed)) + sum(map(len, lows))
                lows.append(cubes.take(crossed))
                axes.append(np.full(len(crossed), axis))
            vertex_at[edge, crossed] = numbers
    faces = []
    for edges in _triangles():
        own = np.flatnonzero(edges[0].take(cases) >= 0)
        faces.append(vertex_at.take(edges.take(cases.take(own), 1) * len(cubes) + own))

    low, axis_of = np.concatenate(lows), np.concatenate(axes)
    step_of, sign = np.take(steps, axis_of), 2 * flat.take(low).astype(np.intp) - 1
    inner = low + step_of * (sign < 0)
    within, beyond = (blurred.take(at - sum(steps)) - 32.0 for at in (inner, inner + sign * step_of))
    clear = (within > 0) & (beyond < 0)  # Elsewhere the detail is too fine to outlast the blur.
    reach = np.divide(within, within - beyond, out=np.full(len(low), 0.5), where=clear).clip(*_SMOOTH)
    outward = (axis_of == np.c_[:3]) * sign.astype(np.int8)
    return Crossings(np.array(np.unravel_index(inner, padded.shape)) - 2, outward, reach, np.concatenate(faces, 1))


def keep_volumes(surface: Crossings) -> Steps[Crossings]:
    """Move each closed part of a `surface` in or out, until it holds as much as its voxels do.

    Marching cubes cuts corners: a lone voxel would keep a sixth of its volume, and a line of voxels a half.
    """
    inner, outward, reach, faces = surface.inner, surface.outward, surface.reach.copy(), surface.faces
    roots = join_pairs(len(reach), faces[0], faces[1])
    part = join_pairs(len(reach), *_distinct(roots.take(faces[1]), roots.take(faces[2]))).take(roots)
    # By the divergence theorem, on the voxels' faces across the first axis. A cavity counts as negative.
    wanted = np.bincount(part, outward[0] * (inner[0] + outward[0] / 2), len(reach))
    area, part_of_face = np.maximum(np.bincount(part, minlength=len(reach)), 1), part.take(faces[0])
    for done in range(_MOST_ROUNDS):
        yield Progress("Meshing", 1 - 0.5 ** (done + 1))
        missing = wanted - np.bincount(part_of_face, prisms(inner + outward * reach, faces), len(reach))
        unsettled = np.zeros(len(reach), bool)
        unsettled[part_of_face] = True
        unsettled &= abs(missing) > _TOLERANCE * abs(wanted)
        if not unsettled.any():
            break
        reach = np.clip(reach + (unsettled * missing / area).take(part), *_ALLOWED)
        kept = np.flatnonzero(unsettled.take(part_of_face))
        faces, part_of_face = faces.take(kept, 1), part_of_face.take(kept)
    return Crossings(inner, outward, reach, surface.faces)


def prisms(points: Array, faces: Array) -> Array:
    """The signed volume between each triangle and the first coordinate plane. Those of a closed surface sum to its."""
    height, y, z = (along.take(faces) for along in points)
    return (height[0] + height[1] + height[2]) * ((y[1] - y[0]) * (z[2] - z[0]) - (z[1] - z[0]) * (y[2] - y[0])) / 6


def _distinct(first: Array, second: Array) -> tuple[Array, Array]:
    apart = np.flatnonzero(first != second)
    return first.take(apart), second.take(apart)


@cache
def _triangles() -> Array:
    """(5, 3, 256): the edges that the corners of each triangle of each case lie on, or -1 where it has no more."""
    table, sides = np.full((5, 3, 256), -1, np.intp), _sides()
    for case in range(256):
        following = {}
        for ring in sides:
            # Round a side, each stretch of corners in the mask is cut off by itself. So voxels that share only an
            # edge or a corner stay apart, and the two cubes on a side agree.
            inside = [case >> corner & 1 for corner in ring]
            for start in (n for n in range(4) if inside[n] and not inside[n - 1]):
                stop = next(n % 4 for n in range(start, start + 4) if not inside[n % 4])
                following[_edge(ring[start - 1], ring[start])] = _edge(ring[stop - 1], ring[stop])
        found = []
        while following:
            loop = [next(iter(following))]
            while (edge := following.pop(loop[-1])) != loop[0]:
                loop.append(edge)
            # A diagonal that lay in a side of the cube could be the neighbour's too, and would have four triangles.
            fans = (loop[n:] + loop[:n] for n in range(len(loop)))
            fan = next(fan for fan in fans if not any(_share_a_side(fan[0], edge, sides) for edge in fan[2:-1]))
            found += [(fan[0], *fan[n : n + 2]) for n in range(1, len(fan) - 1)]
        table[: len(found), :, case] = np.reshape(found, (-1, 3))
    return table


def _sides() -> list[list[int]]:
    """The corners of each side of a cube, anticlockwise from outside."""
    sides = []
    for normal, first, second in ((4, 2, 1), (2, 1, 4), (1, 4, 2)):
        ring = [0, first, first + second, second]
        sides += [ring[::-1], [corner + normal for corner in ring]]
    return sides


def _edge(a: int, b: int) -> int:
    return _EDGES.index((min(a, b), max(a, b)))


def _share_a_side(edge: int, other: int, sides: list[list[int]]) -> bool:
    return any({*_EDGES[edge], *_EDGES[other]} <= {*side} for side in sides)
