"""Perimeters and surface areas. Counting pixel faces would overstate a disc's by 27% and a ball's by 50%."""

import itertools
import math

import numpy as np

from limner.arrays import Array
from limner.steps import Progress, Steps


def perimeters(labels: Array, present: Array, spacing: tuple[float, ...]) -> Steps[Array]:
    """The length of the path through the centres of the border pixels of each label in `present`.

    Each border pixel adds a length that depends on which of its eight neighbours are border pixels of its object. For
    square pixels this is scikit-image's `perimeter`.
    """
    flat, width = np.pad(labels, 1).ravel(), labels.shape[1] + 2
    border = np.zeros(flat.size, bool)
    for step in (1, width):
        differs = flat[step:] != flat[:-step]
        border[step:] |= differs
        border[:-step] |= differs
    yield Progress("Measuring", 0.5)
    at = np.flatnonzero(border)
    at = at[flat[at] != 0]
    own = flat[at]

    def neighbours(*steps: int) -> Array:
        around = (at + offset for step in steps for offset in (step, -step))
        return np.add.reduce([(flat[there] == own) & border[there] for there in around], dtype=np.uint8)

    case = (neighbours(width) * 3 + neighbours(1)) * 5 + neighbours(width - 1, width + 1)
    return np.bincount(np.searchsorted(present, own), _path_lengths(*spacing).ravel()[case], len(present)).astype(float)


def _path_lengths(height: float, width: float) -> Array:
    """A border pixel's share of the path, by its number of vertical, horizontal and diagonal border neighbours."""
    lengths, diagonal = np.zeros((3, 3, 5)), math.hypot(height, width)
    for vertical, horizontal in itertools.product(range(3), repeat=2):
        faces, straight = vertical + horizontal, vertical * height + horizontal * width
        if faces in (2, 3):
            lengths[vertical, horizontal, :3] = straight / faces
        elif faces == 1:
            lengths[vertical, horizontal, 1:4] = (straight + diagonal) / 2, (straight + diagonal) / 2, diagonal
    lengths[0, 0, 2] = diagonal
    return lengths


def surfaces(labels: Array, present: Array, spacing: tuple[float, ...]) -> Steps[Array]:
    """The surface area of each label in `present`, by Crofton's formula: four times its mean projected area.

    Projections are counted on the 13 lines through a voxel's neighbours, each weighted by its share of the sphere.
    """
    padded = np.pad(labels, 1)
    flat, (_, rows, cols) = padded.ravel(), padded.shape
    filled = flat != 0
    offsets = np.array([offset for offset in itertools.product((-1, 0, 1), repeat=3) if offset > (0, 0, 0)])
    lengths = np.linalg.norm(offsets * spacing, axis=1)
    weights = 4 * _sphere_shares(offsets * spacing / lengths[:, None]) * math.prod(spacing) / lengths
    areas = np.zeros(len(present))
    for done, (step, weight) in enumerate(zip((offsets @ (rows * cols, cols, 1)).tolist(), weights, strict=True)):
        leaving = flat[:-step][(flat[:-step] != flat[step:]) & filled[:-step]]
        areas += weight * np.bincount(np.searchsorted(present, leaving), minlength=len(present))
        yield Progress("Measuring", done / len(offsets))
    return areas


def _sphere_shares(directions: Array, samples: int = 8192) -> Array:
    """The share of all directions that lies nearest to each line, from an even spiral of points on a hemisphere."""
    height, turn = (np.arange(samples) + 0.5) / samples, np.arange(samples) * math.pi * (3 - math.sqrt(5))
    points = np.column_stack([height, *(np.sqrt(1 - height**2) * (np.cos(turn), np.sin(turn)))])
    return np.bincount(np.abs(points @ directions.T).argmax(axis=1), minlength=len(directions)) / samples
