"""Perimeters and surface areas, by the Cauchy–Crofton formula.

Counting pixel faces would overstate a disc's perimeter by 27%, and a ball's surface by 50%. Instead, families of
parallel lines are laid through the pixel centres. The number of times that they leave an object gives its projection
in that direction. The perimeter is π times the mean projection, and the surface area 4 times.
"""

import itertools
import math

import numpy as np

from limner.arrays import Array
from limner.steps import Progress, Steps

_SAMPLES = 8192  # Directions that are shared out among the families of lines.


def border_sizes(labels: Array, present: Array, edges: Array) -> Steps[Array]:
    """The perimeter or surface area of each label in `present`. Row i of `edges` is the step along axis i.

    The lines run towards a pixel's neighbours, which makes 4 families in 2-D and 13 in 3-D.
    """
    factor, moves = math.pi if labels.ndim == 2 else 4, itertools.product((-1, 0, 1), repeat=labels.ndim)
    offsets = np.array([move for move in moves if move > (0,) * labels.ndim])
    lengths = np.linalg.norm(offsets @ edges, axis=1)
    # A pixel's size over a step's length is the width of the strip, or the area of the tube, that one line stands for.
    weights = factor * _shares(offsets @ edges / lengths[:, None]) * abs(np.linalg.det(edges)) / lengths
    padded = np.pad(labels, 1)
    flat, strides = padded.ravel(), [math.prod(padded.shape[axis + 1 :]) for axis in range(labels.ndim)]
    filled, sizes = flat != 0, np.zeros(len(present))
    for done, (step, weight) in enumerate(zip((offsets @ strides).tolist(), weights, strict=True)):
        leaving = flat[:-step][(flat[:-step] != flat[step:]) & filled[:-step]]
        sizes += weight * np.bincount(np.searchsorted(present, leaving), minlength=len(present))
        yield Progress("Measuring", done / len(offsets))
    return sizes


def _shares(directions: Array) -> Array:
    """The share of all directions that lies nearest to each of the unit vectors `directions`, or to its opposite."""
    even = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
    if directions.shape[1] == 2:
        points = np.array([np.cos(math.pi * even), np.sin(math.pi * even)])
    else:  # A spiral that turns by the golden angle covers a hemisphere evenly.
        turn = np.arange(_SAMPLES) * math.pi * (3 - math.sqrt(5))
        points = np.array([even, *(np.sqrt(1 - even**2) * (np.cos(turn), np.sin(turn)))])
    return np.bincount(np.abs(directions @ points).argmax(axis=0), minlength=len(directions)) / _SAMPLES
