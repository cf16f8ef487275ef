"""Unusual images give the right result, and bad input a clear message."""

import numpy as np
import pytest

import limner
from limner.contour import MODES, Prior, box


@pytest.fixture
def image(disc, rng):
    return np.clip(40 + 50 * disc(22, 44, 52) + rng.normal(0, 8, (96, 96)), 0, 127).round()


@pytest.mark.parametrize("scheme", ["cuts", "level set"])
def test_a_hot_pixel_does_not_flatten_the_rest(image, disc, iou, scheme):
    image[3, 3] = 65535
    assert iou(limner.active_contour(image, scheme=scheme).mask, disc(22, 44, 52)) > 0.97


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (1, 40), (40, 1), (2, 2)])
def test_tiny_and_thin_images(mode, shape):
    image = np.zeros(shape)
    image.flat[image.size // 3 : image.size * 2 // 3 + 1] = 1
    result = limner.active_contour(image, None, Prior().add(image, image), mode=mode)
    assert result.mask.shape == shape
    assert np.isfinite(result.energies["total"]).all()
    if image.size == 40 and mode != "paper":
        np.testing.assert_array_equal(result.mask, image)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("value", [0, 60])
def test_a_constant_image_has_no_outline(image, disc, mode, value):
    for prior in (Prior().add(image, disc(22, 44, 52)), None)[: 1 if mode == "template" else 2]:
        result = limner.active_contour(np.full((40, 50), float(value)), box((40, 50)), prior, mode=mode)
        assert (result.stopped, result.mask.any()) == ("vanished", False)
        assert "constant" in result.notices[-1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image": np.zeros((8, 8, 3))}, "channel_axis=-1"),
        ({"start": np.zeros((96, 96))}, "start is empty"),
        ({"start": np.ones((96, 96))}, "whole image"),
        ({"start": np.eye(8)}, "same size"),
        ({"prior": "leaves"}, "train_prior"),
        ({"mode": "snake"}, "mode must be one of"),
        ({"mode": "template"}, "needs a prior"),
        ({"scheme": "x"}, "scheme must be one of"),
        ({"smoothness": -1}, "smoothness must be"),
        ({"published": True, "time_step": 5}, "time_step must be"),
        ({"time_step": 0.2}, "time_step has no effect on the Enhanced"),
        ({"published": True, "edge_weight": 1}, "edge_weight has no effect on the Published"),
        ({"published": True, "mode": "default"}, "mode must be one of"),
        ({"max_iterations": 0}, "max_iterations must be"),
    ],
)
def test_bad_input_is_named(image, change, message):
    with pytest.raises(limner.InputError, match=message):
        limner.active_contour(**({"image": image} | change))


def test_every_weight_may_be_zero(leaf_prior, autumn):
    zeros = dict.fromkeys(("smoothness", "prior_weight", "constraint_weight"), 0)
    for more in ({"evidence_weight": 0, "edge_weight": 0}, {"scheme": "level set"}):
        result = limner.active_contour(
            autumn.image, None, leaf_prior, channel_axis=-1, max_iterations=20, **zeros, **more
        )
        assert result.mask[autumn.mask].mean() > 0.8
