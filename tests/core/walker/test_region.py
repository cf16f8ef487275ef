"""Large volumes are solved in a box that is found from the seeds. Here the limits are made small."""

import numpy as np
import pytest

from limner import InputError, random_walker
from limner.grid.components import label_components
from limner.walker import find_region
from limner.walker.large import seeded_region

SHAPE = (40, 48, 64)


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    for name, value in {"LARGEST_WHOLE": 50_000, "REDUCED_PIXELS": 16_000, "SEARCH_VOXELS": 16_000}.items():
        monkeypatch.setattr(seeded_region, name, value)


def organ(rng):
    truth = np.linalg.norm(np.moveaxis(np.indices(SHAPE), 0, -1) - (20, 22, 44), axis=-1) < 11
    seeds = np.zeros(SHAPE, np.uint8)
    seeds[20, 22, 40:48], seeds[20, 6, 34:54] = 1, 2
    return 100 * truth + rng.normal(0, 12, SHAPE), seeds, truth


def test_a_thick_object_gets_a_box_and_a_guide_that_is_right(rng):
    image, seeds, truth = organ(rng)
    found = find_region(image, seeds)
    assert found.region.crop(truth).sum() == truth.sum() and np.prod(found.region.shape) < 0.45 * truth.size
    assert np.count_nonzero(found.seeds) > 10 * np.count_nonzero(seeds)
    assert found.region.crop(truth)[found.seeds == 1].all() and not found.region.crop(truth)[found.seeds == 2].any()


@pytest.mark.parametrize("channel_axis", [None, 0])
def test_the_result_is_of_the_whole_volume(rng, iou, channel_axis):
    image, seeds, truth = organ(rng)
    result = random_walker(image if channel_axis is None else [image, -image], seeds, channel_axis=channel_axis)
    assert iou(result.labels, truth) > 0.97
    np.testing.assert_allclose(result.probabilities.sum(0), 1, atol=1e-5)
    assert (result.probabilities[1, :, :, :20] == 1).all()
    assert result.edge_weights.shape == result.uncertainty.shape == SHAPE


def test_the_box_grows_along_a_thin_object(monkeypatch, iou):
    monkeypatch.setattr(seeded_region, "REDUCED_PIXELS", 2_000)
    truth, seeds = np.zeros(SHAPE, bool), np.zeros(SHAPE, np.uint8)
    truth[19:21, 23:25, 4:60], seeds[19, 23, 30], seeds[19, 21, 30] = True, 1, 2
    assert iou(random_walker(100 * truth, seeds).labels, truth) > 0.95


def test_refining_leaves_no_specks(rng):
    image, seeds, _ = organ(rng)
    labels = random_walker(image + rng.normal(0, 40, SHAPE), seeds, max_pixels=5_000, smoothing=0).labels
    assert label_components(labels == 1)[1] == 1


def test_there_must_be_seeds():
    with pytest.raises(InputError, match="no seeds"):
        find_region(np.zeros(SHAPE), np.zeros(SHAPE, int))
