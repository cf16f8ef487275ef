import numpy as np
import pytest

from limner.grid.threshold import otsu
from peers import skimage


def test_otsu_is_within_a_bin_of_scikit_image(rng, reference):
    values = np.concatenate([rng.normal(10, 3, 9000), rng.normal(22, 4, 3000)])
    assert abs(otsu(values) - reference(lambda: skimage.filters.threshold_otsu(values))) < np.ptp(values) / 256


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int16, np.float32])
def test_two_values_are_parted_midway(dtype):
    assert otsu(np.array([0, 0, 0, 1], dtype)) == pytest.approx(0.5)


def test_nothing_exceeds_the_threshold_of_a_constant():
    assert otsu(np.full((3, 3), 7)) == 7
