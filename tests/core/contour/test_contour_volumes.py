"""The contour in 3-D."""

import numpy as np
import pytest

import limner
from limner.contour import box, ellipse

SHAPE, SPACING = (16, 48, 48), (3, 1, 1)
BALL = ellipse(SHAPE, (3, 8, 10, 13, 38, 40))
SMALL = [ellipse(SHAPE, (z, y, x, z + 5, y + 15, x + 15)) for z, y, x in [(1, 3, 4), (9, 28, 6), (6, 12, 29)]]


@pytest.mark.parametrize("published", [False, True])
def test_a_noisy_ball_is_found(iou, rng, published):
    result = limner.active_contour(BALL + rng.normal(0, 0.2, SHAPE), spacing=SPACING, published=published)
    assert iou(result.mask, BALL) > 0.95
    assert result.stopped == "stationary"
    np.testing.assert_array_equal(result.history[-1].mask, result.mask)


@pytest.mark.parametrize("axis", range(3))
def test_a_start_on_one_slice_is_enough(iou, rng, axis):
    on_slice = np.indices(SHAPE)[axis] == SHAPE[axis] // 2
    start = box(SHAPE, (2, 5, 7, 14, 41, 43)) & on_slice
    assert iou(limner.active_contour(BALL + rng.normal(0, 0.3, SHAPE), start, spacing=SPACING).mask, BALL) > 0.95


def test_an_example_from_a_volume_or_a_slice_finds_the_rest(iou, rng):
    truth = SMALL[0] | SMALL[1]
    image = 0.4 * truth + SMALL[2] + rng.normal(0, 0.06, SHAPE)
    for prior in (
        limner.train_prior([image], [SMALL[0]], spacing=SPACING),
        limner.train_prior([image[10]], [truth[10]]),
    ):
        assert iou(limner.active_contour(image, None, prior, spacing=SPACING).mask, truth) > 0.93


def test_spacing_weights_the_length(rng):
    image = BALL + rng.normal(0, 0.3, SHAPE)
    lengths = [limner.active_contour(image, spacing=each).energies["length"][-1] for each in (None, SPACING, (6, 2, 2))]
    assert lengths[0] != lengths[1] == lengths[2]
