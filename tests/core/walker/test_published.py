"""The choice between the slides' method and the enhanced one, and that every option counts."""

import inspect

import numpy as np
import pytest

from limner import InputError, random_walker
from limner.grid.components import label_components
from limner.scenes.seeded import noisy_regions, scattered_cells
from limner.walker import learn_appearance

SCENE = noisy_regions(24, 0.1, 0)
CHANGES = {
    "published": True,
    "spacing": (1, 3),
    "mask": np.arange(24) != np.full((24, 1), 23),
    "weights": "reciprocal",
    "beta": 9,
    "connectivity": 8,
    "smoothing": 2,
    "prior": 5,
    "unseeded": True,
    "tolerance": 0.5,
    "max_iterations": 1,
    "max_pixels": 200,
}


def test_published_is_slide_30_with_gaussian_weights(dense_weights, dense_solve):
    found = random_walker(SCENE.image, SCENE.seeds, published=True)
    np.testing.assert_allclose(found.probabilities, dense_solve(dense_weights(SCENE.image), SCENE.seeds), atol=1e-3)
    assert (found.beta, found.smoothing) == (90, 0)


def test_the_published_prior_finds_objects_that_hold_no_seed():
    scene = scattered_cells(noise=0.05, rng=0)
    found = [random_walker(scene.image, scene.seeds, published=True, prior=prior).labels for prior in (0, 1)]
    assert label_components(found[0] == 1)[1] < 16 == label_components(found[1] == 1)[1]


def test_published_refuses_what_it_would_ignore():
    for option in ({"unseeded": True}, {"appearance": learn_appearance(SCENE.image, SCENE.seeds)}):
        with pytest.raises(InputError, match="published"):
            random_walker(SCENE.image, SCENE.seeds, published=True, prior=1, **option)


@pytest.mark.parametrize("published", [False, True])
def test_every_option_changes_the_result(published):
    assert {*inspect.signature(random_walker).parameters} - {*CHANGES} == {
        "image",
        "seeds",
        "appearance",
        "channel_axis",
    }
    plain = random_walker(SCENE.image, SCENE.seeds, published=published).probabilities
    for name in CHANGES.keys() - ({"published", "unseeded"} if published else set()):
        changed = random_walker(SCENE.image, SCENE.seeds, **{"published": published, name: CHANGES[name]})
        assert abs(changed.probabilities - plain).max() > 1e-5, name
