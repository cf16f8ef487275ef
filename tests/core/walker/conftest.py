"""The slow, obvious twins of the walker's kernels."""

from itertools import product

import numpy as np
import pytest


@pytest.fixture
def dense_weights():
    """The textbook weights as a dense matrix, edge by edge."""

    def build(image, beta=90, weights="gaussian", connectivity=None, spacing=None, mask=None, power=2, channels=False):
        values = image if channels else image[..., None]
        shape, inside = values.shape[:-1], np.ones(values.shape[:-1], bool) if mask is None else mask
        values = (values - values[inside].min()) / (np.ptp(values[inside]) or 1)
        spacing = np.ones(len(shape)) if spacing is None else np.array(spacing) / min(spacing)
        matrix, points = np.zeros((inside.size,) * 2), np.argwhere(inside)
        for step in map(np.array, product((-1, 0, 1), repeat=len(shape))):
            moves = abs(step).sum()
            if moves == 1 or (moves and (connectivity in (8, 26) or (connectivity == 10 and step[0] == 0))):
                here = points[((points + step >= 0) & (points + step < shape)).all(1)]
                a, b = tuple(here.T), tuple((here + step).T)
                scaled = beta * ((values[a] - values[b]) ** 2).sum(1)
                weight = (np.exp(-scaled) if weights == "gaussian" else 1 / (1 + scaled)) + 1e-10
                weight /= moves**0.5 * (np.linalg.norm(step * spacing) / moves**0.5) ** power
                matrix[np.ravel_multi_index(a, shape), np.ravel_multi_index(b, shape)] = weight * inside[b]
        return matrix

    return build


@pytest.fixture
def dense_solve():
    """Slide 30 with a dense matrix."""

    def solve(matrix, seeds):
        marks, laplacian = seeds.ravel(), np.diag(matrix.sum(1)) - matrix
        x = (marks == np.unique(marks[marks > 0])[:, None]).astype(float)
        free = (marks == 0) & matrix.any(1)
        x[:, free] = np.linalg.solve(laplacian[free][:, free], matrix[free] @ x.T).T
        return x.reshape(-1, *seeds.shape)

    return solve


@pytest.fixture
def scatter_seeds(rng):
    """Three single-pixel seeds for each label, at random."""

    def scatter(shape, labels=(1, 2)):
        seeds = np.zeros(shape, np.int32)
        seeds.flat[rng.choice(seeds.size, 3 * len(labels), replace=False)] = np.repeat(labels, 3)
        return seeds

    return scatter


@pytest.fixture
def iou():
    def score(labels, truth, label=1):
        return np.count_nonzero((labels == label) & (truth == label)) / np.count_nonzero(
            (labels == label) | (truth == label)
        )

    return score
