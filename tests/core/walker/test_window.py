"""Grey images and volumes, whose contrast comes from the seeds."""

import numpy as np
import pytest

from benchmarks.accuracy.walker import mean_iou, organs
from limner import random_walker
from limner.grid.components import label_components
from limner.grid.filters import gaussian


def abdomen(shape, rng, air=-1000):
    """An organ in fat, beside a larger one of the same density; then the seeds, on the middle slices, and the organ."""
    at = np.meshgrid(*(np.linspace(-1, 1, n) for n in shape), indexing="ij")
    organ, other = (np.sqrt(sum(x**2 for x in at[:-1]) + (at[-1] - centre) ** 2) for centre in (-0.35, 0.4))
    tissue = np.where((organ < 0.3) | (other < 0.42), 40.0, -90)
    image = np.where(np.sqrt(sum(x**2 for x in at)) < 0.95, gaussian(tissue, 0.6) + rng.normal(0, 10, shape), air)
    shown = np.ones(shape, bool) if len(shape) == 2 else (abs(at[0]) < 1.1 / shape[0]) | (abs(at[1]) < 1.1 / shape[1])
    return image, shown * np.select([organ < 0.1, abs(organ - 0.46) < 0.03], [1, 2]), organ < 0.3


@pytest.mark.parametrize("shape", [(96, 96), (41, 41, 41)])
def test_a_ring_holds_a_label_in_and_leaves_no_specks(shape, rng, iou):
    image, seeds, organ = abdomen(shape, rng)
    labels = random_walker(image, seeds).labels
    assert iou(labels, organ) > 0.75
    assert label_components(labels == 1)[1] == 1


def test_air_metal_and_padding_change_nothing():
    image, seeds, _ = abdomen((96, 96), np.random.default_rng(0))
    expected = random_walker(image, seeds).labels == 1
    spoilt = abdomen((96, 96), np.random.default_rng(0), air=-3024)[0]
    spoilt[20:24, 70:74] = 30_000
    found = random_walker(np.pad(spoilt, 40, constant_values=-3024), np.pad(seeds, 40)).labels == 1
    assert np.count_nonzero(found != np.pad(expected, 40)) <= 0.01 * expected.sum()


def test_grey_that_was_saved_as_colour_is_grey(rng):
    image, seeds, _ = abdomen((64, 64), rng)
    found = random_walker(np.dstack([image] * 3), seeds, channel_axis=-1)
    np.testing.assert_array_equal(found.probabilities, random_walker(image, seeds).probabilities)


def test_organs_in_a_real_scan(shared_data):
    assert mean_iou(organs(shared_data)) > 0.79
