from dataclasses import astuple

import numpy as np
import pytest

from limner import InputError
from limner.metrics.edges import edge_scores


@pytest.mark.parametrize("tolerance", [0, 1.5, 3])
def test_scores_equal_brute_force(tolerance, rng):
    found, ideal = rng.random((30, 40)) < 0.03, rng.random((30, 40)) < 0.05
    distances = np.linalg.norm(np.argwhere(found)[:, None] - np.argwhere(ideal), axis=2)
    expected = (
        (1 / (1 + distances.min(1) ** 2 / 9)).sum() / max(distances.shape),
        (distances.min(1) <= tolerance).mean(),
        (distances.min(0) <= tolerance).mean(),
    )
    assert astuple(edge_scores(found, ideal, tolerance=tolerance)) == pytest.approx(expected)


def test_empty_maps_agree_only_with_each_other():
    line, empty = np.eye(5), np.zeros((5, 5))
    assert astuple(edge_scores(empty, empty)) == astuple(edge_scores(line, line)) == (1, 1, 1)
    assert astuple(edge_scores(empty, line)) == astuple(edge_scores(line, empty)) == (0, 0, 0)


def test_bad_input_is_named():
    with pytest.raises(InputError, match="same size"):
        edge_scores(np.eye(5), np.eye(6))
    with pytest.raises(InputError, match="tolerance"):
        edge_scores(np.eye(5), np.eye(5), tolerance=-1)
