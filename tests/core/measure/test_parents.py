"""Objects within objects, against brute force."""

import numpy as np
import pytest

from limner.measure import add_parents, measure_objects, objects_within


@pytest.mark.parametrize("shape", [(20, 30), (5, 9, 11)])
def test_objects_are_kept_and_assigned_by_most_of_their_pixels(shape, rng):
    objects, parents = rng.integers(0, 40, shape) * 3, rng.integers(-3, 5, shape).clip(0)
    kept = [n for n in np.unique(objects)[1:] if (parents[objects == n] > 0).mean() > 0.5]
    expected = sum((objects == n) * place for place, n in enumerate(kept, 1))
    np.testing.assert_array_equal(objects_within(objects, parents), expected)
    table = add_parents(measure_objects(objects), objects, parents)
    for n, parent in zip(table.first, table["parent"], strict=True):
        shares = np.bincount(parents[objects == n].astype(np.intp), minlength=5)
        assert shares[parent] == shares[1:].max() if shares[1:].any() else parent == 0
