import numpy as np
import pytest

from limner import InputError, estimate_coverage, sdt
from limner.distance import (
    KERNELS,
    fit_coverage,
    kernel_coverage,
    kernel_density,
    soft_threshold,
    uniform_coverage,
)
from limner.distance.coverage.masks import streaks
from limner.grid.edt import distance_to
from limner.grid.filters import gaussian
from limner.scenes.masks import ball, corrupt, discs, lines
from limner.steps import drain
from peers import ndi


def error(coverage, clean):
    return abs(sdt(coverage) - distance_to(clean)).mean()


def test_density_equals_scipys_convolution(rng, reference):
    mask = rng.random((30, 41)) < 0.3
    rows, columns = np.mgrid[-2:3, -4:5]
    kernel = np.clip(1 - (np.hypot(2 * rows, columns) / 4.5) ** 2, 0, 1) ** 3
    expected = reference(lambda: ndi.convolve(mask * 1.0, kernel / kernel.sum()))
    np.testing.assert_allclose(kernel_density(mask, radius=4.5, spacing=(2, 1)), expected, atol=1e-9)


def test_seven_distinct_kernels_keep_a_full_mask_full():
    point = ball((11, 11, 11), np.full(3, 5), 0)
    assert len({kernel_density(point, kernel=kernel, radius=4).max() for kernel in KERNELS}) == 7
    assert all((kernel_coverage(np.ones((3, 4)), kernel=kernel, normalise=True) == 1).all() for kernel in KERNELS)


def test_soft_threshold_spans_its_width():
    values = soft_threshold([0, 0.2, 0.25, 0.3, 0.35, 0.4, 1], crossover=0.3, width=0.2, steepness=2)
    np.testing.assert_allclose(values, [0, 0, 0.125, 0.5, 0.875, 1, 1], atol=1e-12)
    assert soft_threshold([0.29, 0.31], crossover=0.3, width=0).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (kernel_coverage, {"radius": 5, "crossover": 0.5, "width": 0.3, "steepness": 1, "p_min": 0.4}),
        (kernel_coverage, {"kernel": "uniform", "normalise": True, "within_mask": True, "spacing": (1, 2)}),
        (estimate_coverage, {"salt": 0.4, "pepper": 0.1, "smoothing": 4, "spacing": (1, 2)}),
        (uniform_coverage, {"rho": 0.3}),
    ],
)
def test_each_option_has_an_effect(function, options, rng):
    mask = corrupt(rng, discs(rng, (64, 64), 4), 0.1, 0.4)
    default = function(mask)
    for name, value in options.items():
        assert abs(function(mask, **{name: value}) - default).max() > 0.05, name


def test_clean_masks_pass_through(rng):
    points = np.zeros((90, 90), bool)
    points[5::17, 3::13] = True
    scenes = [lines(rng, radius=0), lines(rng, count=25, radius=0), ~lines(rng, radius=0), discs(rng), points]
    scenes += [lines(rng, (20, 30, 25), radius=0), discs(rng, (30, 30, 30), 3), np.zeros((9, 9)), np.ones((9, 9))]
    for mask in [*scenes, np.ones((1, 1)), np.array([[0, 1, 1, 0, 0, 1]])]:
        np.testing.assert_array_equal(estimate_coverage(mask), mask)


def test_one_stray_pixel_is_removed_and_nothing_else():
    clean = np.zeros((60, 60), bool)
    clean[10:30, 10:35] = clean[20, 35:55] = True
    noisy = clean.copy()
    noisy[50, 50] = True
    np.testing.assert_array_equal(estimate_coverage(noisy) > 0.5, clean)
    np.testing.assert_array_equal(estimate_coverage(noisy, salt=0, pepper=0), noisy)


def test_thin_lines_survive_light_salt(rng):
    clean = lines(rng, count=3, radius=0)
    assert error(estimate_coverage(corrupt(rng, clean, 0.005, 0)), clean) < 0.5


def test_a_faint_line_is_found_in_heavy_salt(rng):
    clean = np.zeros((128, 128), bool)
    clean[20:110, 60:65] = clean[5:20, 5:20] = True
    found = [estimate_coverage(corrupt(rng, clean, 0.15, 0.65))[20:110, 58:67].max(1) > 0.5 for _ in range(6)]
    assert np.mean(found) > 0.8


def test_a_slanted_faint_line_is_found_across_the_bands_of_a_tall_mask(monkeypatch):
    monkeypatch.setattr(streaks, "_BAND", 32)
    rows, cols = np.indices((128, 100))
    line = abs(cols - 20 - rows / 2) < 2.5
    evidence = np.where(line, 0.3, -0.1)
    found = drain(streaks.draw_segments(drain(streaks.likely_lines(evidence, 15)), evidence, 15))
    assert found[line].mean() > 0.6
    assert distance_to(line)[found].max() <= 3


def test_noise_is_measured(rng):
    fit = fit_coverage(corrupt(rng, discs(rng, count=15), 0.1, 0.3))
    assert (fit.salt, fit.pepper) == pytest.approx((0.1, 0.3), abs=0.04)
    assert fit.salt < fit.crossover < 1 - fit.pepper
    assert fit_coverage(corrupt(rng, discs(rng, count=15), 0.01, 0.05)).smoothing < fit.smoothing


@pytest.mark.parametrize("scene", [discs, lines])
def test_beats_the_papers_settings_on_its_own_sets(scene, rng):
    errors = []
    for _ in range(8):
        clean = scene(rng)
        noisy = corrupt(rng, clean)
        errors.append([error(estimate(noisy), clean) for estimate in (estimate_coverage, kernel_coverage)])
    ours, papers = np.mean(errors, 0)
    assert ours < 0.9 * papers


@pytest.mark.parametrize(("salt", "pepper"), [(0.02, 0.1), (0.35, 0.3)])
def test_noisy_volumes_are_cleaned(salt, pepper, rng):
    clean = ball((30, 32, 34), np.array([12, 15, 20]), 9)
    assert np.mean((estimate_coverage(corrupt(rng, clean, salt, pepper)) > 0.5) != clean) < 0.025


@pytest.mark.parametrize("shape", [(1, 60), (60, 1), (2, 2), (5, 70), (1, 30, 30), (3, 4, 5)])
@pytest.mark.parametrize(
    "options", [{}, {"smoothing": 1}, {"salt": 0.8}, {"pepper": 0.99}, {"salt": 0.1, "smoothing": 0}]
)
def test_any_shape_gives_probabilities(shape, options, rng):
    mask = (rng.random(shape) < 0.3).astype(np.int16)[::-1] * 255
    mask.flags.writeable = False
    p = estimate_coverage(mask, **options)
    assert p.shape == shape
    assert 0 <= p.min() <= p.max() <= 1


@pytest.mark.parametrize("shape", [(110, 110), (32, 32, 32)])
def test_outlines_are_truer_than_smoothing_makes_them(shape, rng):
    clean = discs(rng, shape, 25 if len(shape) == 2 else 6)
    noisy = corrupt(rng, clean, 0.05, 0.15)
    smoothed = min(np.sum((gaussian(noisy, sigma) > 0.45) != clean) for sigma in (0.8, 1, 1.3))
    assert np.sum((estimate_coverage(noisy) > 0.5) != clean) < 0.95 * smoothed


def test_narrow_lines_do_not_swell_under_light_noise(rng):
    clean = lines(rng, count=4, radius=1)
    assert np.sum((estimate_coverage(corrupt(rng, clean, 0.005, 0.02)) > 0.5) != clean) < 0.05 * clean.sum()


def test_published_is_the_papers_kernel_and_takes_no_noise(rng):
    noisy = corrupt(rng, discs(rng))
    np.testing.assert_array_equal(estimate_coverage(noisy, published=True), kernel_coverage(noisy))
    with pytest.raises(InputError, match="salt has no effect"):
        estimate_coverage(noisy, published=True, salt=0.1)


def test_impossible_noise_is_refused():
    with pytest.raises(InputError, match="no denser"):
        estimate_coverage(np.eye(9), salt=0.5, pepper=0.6)
