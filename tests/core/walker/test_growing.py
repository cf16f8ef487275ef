import numpy as np
import pytest

from limner import InputError, grow_objects, random_walker
from limner.grid.edt import distance_to, nearest_index
from limner.grid.filters import gaussian
from limner.measure import measure_cells, stained_area


def tissue(shape, pitch, rng):
    """Cells of random brightness, each with a small nucleus that is off its centre. Their numbers have gaps."""
    centres, nuclei = np.zeros((2, *shape), int)
    grid = np.argwhere(np.ones([n // pitch for n in shape])) * pitch + pitch // 2
    numbers = 3 * rng.permutation(len(grid)) + 1
    centres[tuple((grid + rng.integers(-1, 2, grid.shape)).T)] = numbers
    nuclei[tuple((grid + rng.integers(-2, 3, grid.shape)).T)] = numbers
    cells = centres.ravel()[nearest_index(centres > 0)]
    return rng.random(cells.max() + 1)[cells], nuclei, cells


@pytest.mark.parametrize("shape", [(240, 240), (36, 36, 48)])
def test_cells_are_found_far_better_than_by_nearness(shape, rng):
    image, nuclei, cells = tissue(shape, 12, rng)
    grown, nearest = grow_objects(nuclei, image, smoothing=0), nuclei.ravel()[nearest_index(nuclei > 0)]
    np.testing.assert_array_equal(grown[nuclei > 0], nuclei[nuclei > 0])
    assert (grown != cells).mean() < 0.5 * (nearest != cells).mean()


@pytest.mark.parametrize("brightness", [0.2, 3])
def test_a_nucleus_that_stands_out_keeps_its_cytoplasm(brightness, rng):
    left, right = (np.hypot(*(np.indices((50, 90)) - np.c_[[25, col]][..., None])) for col in (25, 65))
    image = gaussian(np.where(left < 8, brightness, 1.0), 1) + rng.normal(0, 0.01, left.shape)
    assert (grow_objects((left < 8) + 2 * (right < 8), image) == 1 + (right < left)).mean() > 0.9


def test_sharing_systems_gives_what_one_system_an_object_does(rng):
    image, nuclei, _ = tissue((72, 72), 12, rng)
    image = gaussian(image, 1)
    exact = random_walker(image, nuclei, weights="gaussian", prior=0, smoothing=1).labels
    assert (grow_objects(nuclei, image) == exact).mean() > 0.96


def test_the_work_does_not_grow_with_the_number_of_objects(rng):
    def steps(pitch):
        image, nuclei, _ = tissue((180, 180), pitch, rng)
        return len(list(grow_objects.steps(nuclei, image)))

    assert steps(6) <= steps(45) + 7  # 900 objects, and 16.


def test_a_mask_and_a_distance_confine_them(rng):
    image, nuclei, _ = tissue((48, 48), 12, rng)
    near = distance_to(nuclei > 0, spacing=(1, 2)) <= 4
    np.testing.assert_array_equal(grow_objects(nuclei, image, distance=4, spacing=(1, 2)) > 0, near)
    nuclei[:, 24:], mask = 0, np.arange(48) != np.full((48, 1), 30)
    np.testing.assert_array_equal(grow_objects(nuclei, image, mask=mask).any(0), np.arange(48) < 30)


def test_no_object_one_object_and_bad_input():
    labels = np.zeros((9, 9), int)
    assert not grow_objects(labels, labels).any()
    labels[4, 4] = 70_000
    assert (grow_objects(labels, labels) == 70_000).all()
    with pytest.raises(InputError, match="same size"):
        grow_objects(labels, np.ones((9, 8)))


@pytest.mark.parametrize("sign", [1, -1])
def test_each_cell_gets_its_ratio_whether_the_stain_is_bright_or_dark(sign, rng):
    left, right = (np.hypot(*(np.indices((60, 100)) - np.c_[[30, col]][..., None])) for col in (25, 70))
    nuclei = (left < 5) * 4 + (right < 5) * 9
    image = 500 + sign * np.select([left < 5, right < 5, np.minimum(left, right) < 14], [300, 50, 100])
    cells = grow_objects(nuclei, image, mask=stained_area(nuclei, image + rng.normal(0, 5, image.shape), level=0.5))
    table = measure_cells(nuclei, cells, image, spacing=0.5, unit="µm")
    assert table["label"].tolist() == [4, 9]
    np.testing.assert_allclose(table["nucleus_to_cytoplasm"], [3, 0.5], 0.03)
    np.testing.assert_allclose(table["cell_area (µm²)"], np.pi * 7**2, 0.05)
    np.testing.assert_array_equal(table["nucleus_sum"] + table["cytoplasm_sum"], table["cell_sum"])
