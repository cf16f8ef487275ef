import numpy as np
import pytest

from limner import InputError
from limner.grid.edt import distance_to
from limner.metrics.distance import maximum_error, mean_absolute_error


def test_two_points_with_spacing_equal_brute_force():
    rows, columns = np.indices((6, 7))
    first, second = (distance_to((rows == r) & (columns == c), spacing=(1, 3)) for r, c in ((1, 1), (4, 5)))
    gap = abs(np.hypot(rows - 1, 3 * (columns - 1)) - np.hypot(rows - 4, 3 * (columns - 5)))
    assert mean_absolute_error(first, second) == pytest.approx(gap.mean())
    assert maximum_error(first, second) == pytest.approx(np.hypot(3, 12))


def test_infinite_distances_agree_only_with_each_other():
    assert maximum_error([[np.inf]], [[np.inf]]) == 0
    assert mean_absolute_error([[np.inf]], [[3]]) == np.inf


def test_maps_must_match():
    with pytest.raises(InputError, match="same size"):
        maximum_error(np.zeros((2, 3)), np.zeros((3, 2)))
