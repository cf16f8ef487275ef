import numpy as np
import pytest

from limner import estimate_coverage, sdt, split_objects
from limner.grid.edt import distance_to
from limner.grid.filters import gaussian
from limner.scenes.masks import ball

TRUTH = ball((96, 96), np.array([25, 25]), 12) | ball((96, 96), np.array([30, 65]), 8)


def logistic(log_odds):
    return 1 / (1 + np.exp(-log_odds))


CLASSIFIERS = {
    "sure": lambda rng: np.where(TRUTH, 0.999, 0.001),
    "hedging": lambda rng: 0.15 + 0.7 * gaussian(TRUTH, 1),
    "blotchy": lambda rng: logistic(8 * gaussian(TRUTH, 1) - 4 + 5 * gaussian(rng.normal(size=TRUTH.shape), 2)),
    "speckled": lambda rng: logistic(6.0 * TRUTH - 3 + rng.normal(0, 1.5, TRUTH.shape)),
    "forest": lambda rng: rng.binomial(20, np.where(TRUTH, 0.9, 0.02)) / 20,
}


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_classifiers_map_gives_the_distances_to_its_objects(name, rng):
    probabilities, exact = CLASSIFIERS[name](rng), distance_to(TRUTH)
    assert abs(sdt(probabilities) - exact).mean() > 5
    assert abs(sdt(estimate_coverage(probabilities)) - exact).mean() < 2  # A blurred outline still counts.
    assert split_objects(probabilities).max() == 2


@pytest.mark.parametrize("published", [False, True])
def test_a_doubtful_object_keeps_its_probability(published):
    faint = ball(TRUTH.shape, np.array([75, 50]), 6)
    coverage = estimate_coverage(np.select([TRUTH, faint], [0.8, 0.3], 0.01), published=published)
    np.testing.assert_array_equal(coverage, np.select([TRUTH, faint], [0.8, 0.3], 0))


def test_two_values_of_which_one_is_zero_are_a_mask():
    np.testing.assert_array_equal(estimate_coverage(TRUTH / 255), TRUTH)
