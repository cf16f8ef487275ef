"""Position and shape from the first and second moments."""

import itertools

import numpy as np

from limner.arrays import Array
from limner.grid.runs import Runs


def moments(runs: Runs, shape: tuple[int, ...], edges: Array) -> tuple[Array, Array]:
    """The centroid (objects × axes) and covariance (objects × axes × axes) of each object's pixel centres.

    Row i of `edges` is the step along axis i.
    """
    length = runs.length.astype(float)
    pixels = runs.total(length)
    middles = [index.astype(float) for index in np.unravel_index(runs.start, shape)]
    middles[-1] += (length - 1) / 2
    centroid = [runs.total(length * middle) / pixels for middle in middles]
    offsets = [middle - centre[runs.owner] for middle, centre in zip(middles, centroid, strict=True)]
    covariance = np.empty((len(pixels), len(shape), len(shape)))
    for i, j in itertools.combinations_with_replacement(range(len(shape)), 2):
        covariance[:, i, j] = covariance[:, j, i] = runs.total(length * offsets[i] * offsets[j]) / pixels
    covariance[:, -1, -1] += runs.total(length * (length**2 - 1) / 12) / pixels  # The spread within each run.
    return np.column_stack(centroid) @ edges, edges.T @ covariance @ edges


def axis_lengths(covariance: Array) -> Array:
    """The full axes, longest first, of the solid ellipse or ellipsoid that has each `covariance`."""
    variances = np.linalg.eigvalsh(covariance)[:, ::-1].clip(0)
    return 2 * np.sqrt((covariance.shape[-1] + 2) * variances)


def eccentricity(axes: Array) -> Array:
    """0 for a disc or a ball, and towards 1 for a line."""
    ratio = np.divide(axes[:, -1], axes[:, 0], out=np.ones(len(axes)), where=axes[:, 0] > 0)
    return np.sqrt(1 - ratio**2)


def orientation(covariance: Array) -> Array:
    """The angle from the row axis to the major axis, from -π/2 to π/2, anticlockwise as displayed."""
    return np.arctan2(2 * covariance[:, 0, 1], covariance[:, 0, 0] - covariance[:, 1, 1]) / 2
