"""Odd and bad input, for every method."""

import numpy as np
import pytest

from limner import InputError, random_walker
from limner.scenes.seeded import noisy_regions
from limner.walker import minimum_cut, precompute_eigenvectors, shortest_paths

SCENE = noisy_regions(32, 0.05, 0)


def eigenvectors(image, seeds, **options):
    return precompute_eigenvectors(image, count=12, **options).solve(seeds).approximate


def plain(image, seeds, **options):
    return random_walker(image, seeds, prior=0, **options)


every_method = pytest.mark.parametrize("method", [random_walker, plain, minimum_cut, shortest_paths, eigenvectors])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seeds": 0 * SCENE.seeds}, "no seeds"),
        ({"seeds": None}, "no seeds"),
        ({"seeds": SCENE.seeds == 1, "published": True}, "Only label 1 has seeds; paint a second"),
        ({"seeds": SCENE.seeds == 1, "unseeded": True}, "Only label 1 has seeds; paint a second"),
        ({"seeds": 2 * (SCENE.seeds == 2)}, "paint the object with label 1, or surround it"),
        ({"seeds": SCENE.seeds / 2}, "whole numbers"),
        ({"seeds": SCENE.seeds - 1.0}, "pass a mask"),
        ({"seeds": SCENE.seeds[1:]}, "same size"),
        ({"image": np.ones((32, 32, 3))}, "channel_axis=-1"),
        ({"image": np.ones((130, 130)), "seeds": np.arange(130**2).reshape(130, -1)}, "fewer labels"),
        ({"mask": np.zeros((32, 32))}, "mask is empty"),
        ({"mask": np.ones((3, 3))}, "same size"),
        ({"weights": "cubic"}, "weights must be one of"),
        ({"connectivity": 6}, "connectivity in 2-D"),
        ({"beta": -1}, "beta"),
        ({"prior": 0, "unseeded": True}, "set prior above 0"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        random_walker(**{"image": SCENE.image, "seeds": SCENE.seeds, **change})


@every_method
@pytest.mark.parametrize("seeds", [[[4]], [[1, 1, 1]], [[3, 7], [7, 9]]])
def test_seeds_everywhere_come_back_unchanged(method, seeds, rng):
    assert method(rng.random(np.shape(seeds)), seeds).labels.tolist() == seeds


@every_method
@pytest.mark.parametrize("shape", [(1, 20), (20, 1), (1, 1, 20)])
def test_a_line_splits_at_its_step(method, shape):
    seeds = np.array([1] + [0] * 18 + [2]).reshape(shape)
    assert method((np.arange(20) >= 6).reshape(shape), seeds).labels.ravel().tolist() == [1] * 6 + [2] * 14


@every_method
def test_a_mask_may_isolate_a_seed_and_a_region(method):
    mask, seeds = np.ones((32, 32), bool), SCENE.seeds.copy()
    mask[:2, :2] = mask[:, 28] = False
    mask[0, 0], seeds[0, 0], seeds[3, 28] = True, 3, 1
    result = method(SCENE.image, seeds, mask=mask)
    assert result.labels[0, 0] == 3
    assert not result.labels[:, 28:].any()
    assert result.labels[2:, :28].all()
    np.testing.assert_allclose(result.probabilities.sum(0), result.labels > 0, atol=1e-6)
    assert "outside the mask" in result.notices[0]
    assert "cuts 96 pixels off" in result.notices[1]


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize(
    ("dtype", "gain"), [("u1", 1), (">u2", 257), ("i8", 1), ("f2", 1), ("f4", 1e-20), ("f8", 1e300)]
)
def test_dtype_scale_and_layout_do_not_matter(dtype, gain, colour):
    image = np.clip(SCENE.image * 150 + 50, 0, 255).round()
    image, axis = (np.dstack([image, 255 - image, image // 2]), -1) if colour else (image, None)
    odd = np.asfortranarray((image * gain).astype(dtype))
    odd.flags.writeable = False
    result = random_walker(odd, SCENE.seeds.astype(dtype), channel_axis=axis)
    expected = random_walker(image, SCENE.seeds, channel_axis=axis)
    np.testing.assert_allclose(result.probabilities, expected.probabilities, atol=0.02)


@pytest.mark.parametrize("turn", [np.flipud, np.transpose])
def test_the_plain_walker_commutes_with_flips(turn):
    turned = plain(turn(SCENE.image), turn(SCENE.seeds), smoothing=0.5).probabilities[0]
    np.testing.assert_allclose(turned, turn(plain(SCENE.image, SCENE.seeds, smoothing=0.5).probabilities[0]), atol=2e-3)


@pytest.mark.parametrize(
    "option",
    [
        {"weights": "gaussian"},
        {"weights": "reciprocal"},
        {"beta": 0.5},
        {"connectivity": 8},
        {"spacing": (1, 4)},
        {"smoothing": 2},
        {"prior": 0},
        {"prior": 10},
        {"unseeded": True},
        {"max_pixels": 256},
    ],
)
def test_each_option_has_an_effect(option):
    changed, usual = (random_walker(SCENE.image, SCENE.seeds, **o).probabilities for o in (option, {}))
    assert abs(changed - usual).max() > 0.01


@pytest.mark.parametrize("weights", ["adaptive", "gaussian", "reciprocal"])
def test_the_chosen_values_reproduce_the_result(weights):
    scene = noisy_regions(48, 0.3, 0)
    chosen = random_walker(scene.image, scene.seeds, weights=weights)
    given = random_walker(scene.image, scene.seeds, weights=weights, beta=chosen.beta, smoothing=chosen.smoothing)
    np.testing.assert_array_equal(chosen.probabilities, given.probabilities)
