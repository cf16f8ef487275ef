"""The textbook walker against exact solves, and ceilings on its iterations."""

import numpy as np
import pytest

from limner import random_walker
from limner.grid.filters import gaussian
from peers import skimage

TEXTBOOK = {"weights": "gaussian", "prior": 0}


def framed_box(shape):
    seeds = np.full(shape, 2)
    seeds[(slice(1, -1),) * len(shape)] = 0
    seeds[tuple(slice(n // 2 - 1, n // 2 + 2) for n in shape)] = 1
    return seeds


@pytest.mark.parametrize("weights", ["gaussian", "reciprocal"])
@pytest.mark.parametrize(
    ("shape", "connectivity", "spacing"),
    [
        ((21, 26), 4, None),
        ((21, 26), 8, (1, 3)),
        ((2, 200), 8, None),
        ((200, 2), 8, None),
        ((1, 400), 4, None),
        ((7, 8, 9), 6, (5, 1, 1)),
        ((7, 8, 9), 10, None),
        ((7, 8, 9), 26, (2, 0.5, 1)),
        ((50, 2, 2), 26, None),
    ],
)
def test_equals_a_dense_solve(shape, connectivity, spacing, weights, rng, dense_weights, dense_solve, scatter_seeds):
    image, seeds = gaussian(rng.random(shape), 1), scatter_seeds(shape, (2, 5, 9))
    options = {"beta": 90, "weights": weights, "connectivity": connectivity, "spacing": spacing}
    result = random_walker(image, seeds, prior=0, **options)
    np.testing.assert_allclose(result.probabilities, dense_solve(dense_weights(image, **options), seeds), atol=1e-3)


def test_channels_and_a_mask_equal_a_dense_solve(rng, dense_weights, dense_solve):
    image, seeds, mask = rng.random((24, 24, 5)), framed_box((24, 24)), np.ones((24, 24), bool)
    mask[5:8, 2:20] = False
    image[~mask] = np.nan
    result = random_walker(image, seeds, channel_axis=-1, mask=mask, beta=9, **TEXTBOOK)
    exact = dense_solve(dense_weights(np.nan_to_num(image), 9, mask=mask, channels=True), seeds)
    np.testing.assert_allclose(result.probabilities, exact, atol=1e-3)


@pytest.mark.parametrize("beta", [0, 1e3, 1e4, 1e5, 1e9])
def test_an_extreme_beta_equals_a_dense_solve(beta, rng, dense_weights, dense_solve):
    image, seeds = gaussian(rng.random((28, 28)), 1.5), framed_box((28, 28))
    result = random_walker(image, seeds, beta=beta, **TEXTBOOK)
    assert result.stop == "converged"
    assert 0 <= result.probabilities.min() <= result.probabilities.max() <= 1
    np.testing.assert_allclose(result.probabilities.sum(0), 1, atol=1e-6)
    np.testing.assert_allclose(result.probabilities, dense_solve(dense_weights(image, beta), seeds), atol=1e-3)


@pytest.mark.filterwarnings("ignore:The probability range")
@pytest.mark.parametrize("beta", [90, 2000, 50_000])
def test_equals_scikit_image_on_a_photograph(beta, reference, scatter_seeds):
    image = reference(lambda: skimage.exposure.rescale_intensity(skimage.data.camera()[::4, ::4] * 1.0))
    seeds = scatter_seeds(image.shape)
    seeds[50:100, 25] = 1
    seeds[5, 5:120] = 2
    theirs = {"beta": beta * 10 * image.std(), "mode": "bf", "return_full_prob": True}
    exact = reference(lambda: skimage.segmentation.random_walker(image, seeds, **theirs))
    np.testing.assert_allclose(random_walker(image, seeds, beta=beta, **TEXTBOOK).probabilities, exact, atol=1e-3)


@pytest.mark.parametrize("beta", [10, 1000, 100_000])
@pytest.mark.parametrize("shape", [(32, 32), (96, 96), (256, 256), (32, 32, 32)])
def test_iterations_grow_with_neither_size_nor_beta(shape, beta, rng):
    result = random_walker(gaussian(rng.random(shape), 1.5), framed_box(shape), beta=beta, **TEXTBOOK)
    assert result.stop == "converged"
    assert result.iterations <= 16


def test_a_tighter_tolerance_is_met(rng, dense_weights, dense_solve):
    image, seeds = gaussian(rng.random((24, 24)), 1), framed_box((24, 24))
    result = random_walker(image, seeds, beta=90, tolerance=1e-7, **TEXTBOOK)
    np.testing.assert_allclose(result.probabilities, dense_solve(dense_weights(image), seeds), atol=3e-7)


def test_stopping_early_is_reported(rng):
    result = random_walker(rng.random((90, 90)), framed_box((90, 90)), beta=500, max_iterations=1, **TEXTBOOK)
    assert (result.stop, result.iterations) == ("iteration limit", 1)
    assert "not converged" in result.notices[0]


@pytest.mark.parametrize(("shape", "connectivity"), [((21, 26), 8), ((7, 8, 9), 26)])
def test_a_lattice_in_pieces_equals_a_dense_solve(shape, connectivity, rng, dense_weights, dense_solve, monkeypatch):
    monkeypatch.setattr("limner.walker.solver.graph.PIECE", 37)
    image, seeds, options = gaussian(rng.random(shape), 1), framed_box(shape), {"connectivity": connectivity}
    result = random_walker(image, seeds, beta=90, **options, **TEXTBOOK)
    np.testing.assert_allclose(result.probabilities, dense_solve(dense_weights(image, **options), seeds), atol=1e-3)
