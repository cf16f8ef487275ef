from itertools import product

import numpy as np
import pytest

from limner import InputError, sdt
from limner.distance import distance_distribution, distance_maps, monte_carlo, realisation, rival_distance
from limner.distance.search import candidates
from limner.distance.search.pooling import pool_faint_points
from peers import ndi


def all_distances(p, spacing):
    """From every pixel (rows) to every point of the support (columns)."""
    pixels = np.argwhere(np.ones(p.shape)) * (spacing or 1)
    return np.sqrt(((pixels[:, None] - pixels[p.ravel() > 0]) ** 2).sum(-1))


def diagonal(p, spacing):
    return np.linalg.norm((np.array(p.shape) - 1) * (spacing or 1))


def by_sorting(p, p_max, spacing=None, d_max=None):
    """The slow, obvious twin: the mean and variance over the first `p_max` of mass."""
    d, cap = all_distances(p, spacing), d_max or diagonal(p, spacing)
    order = d.argsort(1)
    d = np.minimum(np.c_[np.take_along_axis(d, order, 1), np.full(p.size, cap)], cap)
    left = np.maximum(np.c_[np.cumprod(1 - p[p > 0][order], 1), np.zeros(p.size)], 1 - p_max)
    mass = -np.diff(left, axis=1, prepend=1) / p_max
    mean = (mass * d).sum(1)
    return mean.reshape(p.shape), (mass * (d - mean[:, None]) ** 2).sum(1).reshape(p.shape)


@pytest.mark.parametrize(("shape", "spacing"), [((4, 5), None), ((1, 9), (1, 3)), ((2, 3, 3), (2, 1, 0.7))])
def test_exact_transform_equals_enumeration_of_all_subsets(shape, spacing, rng):
    p = np.zeros(shape)
    p.flat[rng.choice(p.size, 7, replace=False)] = rng.uniform(0.05, 0.9, 7)
    d, moments = all_distances(p, spacing), np.zeros((2, p.size))
    for subset in map(np.array, product((False, True), repeat=7)):
        nearest = d[:, subset].min(1, initial=diagonal(p, spacing))
        moments += np.where(subset, p[p > 0], 1 - p[p > 0]).prod() * np.array([nearest, nearest**2])
    maps = distance_maps(p, p_max=1, spacing=spacing)
    np.testing.assert_allclose(maps.lower.ravel(), moments[0], atol=1e-5)
    np.testing.assert_allclose(maps.upper, maps.lower)
    np.testing.assert_allclose(maps.variance.ravel(), moments[1] - moments[0] ** 2, atol=1e-4)


@pytest.mark.parametrize(
    ("shape", "spacing", "share", "highest", "p_max", "d_max"),
    [
        ((61, 47), None, 0.05, 1.5, 0.95, None),
        ((61, 47), (1, 3), 0.05, 1.0, 0.95, 9),
        ((40, 45), (1e-3, 7e-4), 0.1, 0.1, 0.95, None),
        ((40, 45), (1e-30, 3e-30), 0.1, 0.5, 0.95, None),
        ((40, 45), (1e3, 1e9), 0.1, 0.5, 0.95, None),
        ((40, 45), None, 0.01, 0.05, 0.95, None),
        ((25, 30), None, 1.0, 0.1, 0.95, None),
        ((25, 30), (40, 30), 0.8, 0.002, 0.5, 500),
        ((25, 30), None, 0.9, 5.0, 1, None),
        ((300, 1), None, 0.1, 0.6, 1, None),
        ((11, 14, 13), (2.5, 1, 1), 0.05, 1.0, 0.9, None),
        ((9, 8, 10), None, 0.7, 0.4, 0.95, None),
    ],
)
def test_equals_sorting_every_distance(shape, spacing, share, highest, p_max, d_max, rng):
    p = np.minimum(rng.random(shape) * highest, 1) * (rng.random(shape) < share)
    p[: shape[0] // 3] = 0
    p.flags.writeable = False
    maps, unit = distance_maps(p, p_max=p_max, spacing=spacing, d_max=d_max), max(spacing or [1])
    mean, variance = by_sorting(p, p_max, spacing, d_max)
    np.testing.assert_allclose(maps.lower, mean, atol=1e-4 * unit)
    np.testing.assert_allclose(maps.variance, variance, atol=1e-3 * unit**2, rtol=1e-4)
    flipped = sdt(p[::-1], p_max=p_max, spacing=spacing, d_max=d_max)
    np.testing.assert_allclose(flipped[::-1], mean, atol=1e-4 * unit)


@pytest.mark.parametrize("share", [0.03, 0.4])
def test_a_large_image_agrees_with_single_pixels(share, rng):
    p = rng.random((330, 290)) * (rng.random((330, 290)) < share)
    p[100:200, 50:250] = 0
    maps = distance_maps(p, p_max=1)
    for pixel in map(tuple, rng.integers(0, p.shape, (25, 2))):
        one = distance_distribution(p, pixel)
        assert one.probabilities.sum() == pytest.approx(1)
        assert (np.diff(one.distances) > 0).all()
        assert (maps.lower[pixel], maps.variance[pixel]) == pytest.approx((one.mean, one.variance), abs=1e-3)


@pytest.mark.parametrize(("shape", "spacing", "rho"), [((36, 50), (1, 1.7), 0.75), ((12, 12, 22), None, 0.6)])
def test_a_solid_block_hides_its_inside(shape, spacing, rho):
    p = np.zeros(shape)
    p[..., :13] = rho
    np.testing.assert_allclose(sdt(p, spacing=spacing), by_sorting(p, 0.95, spacing)[0], atol=1e-4)


def test_lists_of_candidates_stay_short(rng, monkeypatch):
    handled, rows = [], candidates._rows
    monkeypatch.setattr(candidates, "_rows", lambda *a: handled.append(4 * len(a[1]) * a[2]) or rows(*a))
    p = (rng.random((200, 200)) < 0.02) * 0.5
    sdt(p)
    assert p.size < sum(handled) < 25 * p.size


def test_bounds_enclose_the_exact_transform_and_tighten(rng):
    p = rng.random((30, 30)) * (rng.random((30, 30)) < 0.1)
    exact, loose, tight = sdt(p, p_max=1), distance_maps(p, p_max=0.6), distance_maps(p, p_max=0.95)
    rising = np.diff([loose.lower, tight.lower, exact, tight.upper, loose.upper], axis=0)
    assert rising.min() > -1e-5
    assert (rising.mean((1, 2)) > 0.01).all()


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32])
def test_certain_points_give_scipys_edt(dtype, rng, reference):
    mask = rng.random((40, 50)) < 0.02
    expected = reference(lambda: ndi.distance_transform_edt(~mask, (1, 3)))
    np.testing.assert_allclose(sdt(mask.astype(dtype), spacing=(1, 3)), expected)
    np.testing.assert_allclose(sdt(np.maximum(mask, 1e-7), spacing=(1, 3), p_max=1), expected, atol=2e-3)


@pytest.mark.parametrize(("rho", "expected"), [(0.9, 0.1000), (0.5, 0.5141), (0.25, 0.8995)])
def test_uniform_bias_deep_inside_an_object(rho, expected):
    assert sdt(np.full((31, 31), rho), p_max=1)[15, 15] == pytest.approx(expected, abs=1e-4)


def test_empty_and_full_masks():
    assert (sdt(np.zeros((4, 5))) == 5).all()
    assert (sdt(np.zeros((4, 5)), d_max=2) == 2).all()
    assert np.isinf(rival_distance(np.zeros((4, 5)))).all()
    assert not sdt(np.ones((4, 5))).any()
    assert sdt([[0.5]], d_max=2, p_max=1) == pytest.approx(1)
    assert sdt([[0.5]]) == 0


def test_monte_carlo_is_within_its_margin(rng):
    p = rng.random((24, 24)) * (rng.random((24, 24)) < 0.3)
    exact, sampled = distance_maps(p, p_max=1, spacing=(1, 2)), monte_carlo(p, samples=200, spacing=(1, 2), rng=rng)
    assert np.mean(abs(sampled.mean - exact.lower) <= sampled.margin) > 0.88
    assert np.median(sampled.margin / np.sqrt(exact.variance / 200)) == pytest.approx(2, rel=0.1)
    assert sampled.variance.mean() == pytest.approx(exact.variance.mean(), rel=0.1)
    assert np.isinf(monte_carlo(p, samples=1).margin).all()


def test_realisations_follow_the_coverage_and_the_seed():
    p = np.tile([0, 0.3, 1], (3000, 1))
    np.testing.assert_allclose(realisation(p).mean(0), p[0], atol=0.03)
    assert (realisation(p, rng=1) == realisation(p, rng=1)).all()
    assert (realisation(p, rng=1) != realisation(p, rng=2)).any()


@pytest.mark.parametrize(("share", "k"), [(0.03, 6), (0.6, 6), (0.1, 1), (0.1, 25)])
def test_k_distance_equals_brute_force(share, k, rng):
    mask = rng.random((30, 34)) < share
    expected = np.sqrt((np.sort(all_distances(mask, (1, 3)), 1)[:, :k] ** 2).mean(1))
    np.testing.assert_allclose(
        rival_distance(mask, method="k-distance", k=k, spacing=(1, 3)).ravel(), expected, atol=1e-3
    )


def test_fuzzy_distance_equals_brute_force(rng):
    p = rng.choice([0, 0.2, 0.55, 0.9], (15, 18), p=[0.85, 0.05, 0.05, 0.05])
    d = all_distances(p, None)
    order = d.argsort(1)
    rise = np.diff(np.maximum.accumulate(p[p > 0][order], 1), axis=1, prepend=0)
    expected = (rise * np.take_along_axis(d, order, 1)).sum(1) + 0.1 * diagonal(p, None)
    np.testing.assert_allclose(rival_distance(p, method="fuzzy", coverage=p).ravel(), expected)
    np.testing.assert_allclose(rival_distance(p, method="fuzzy", coverage=p, levels=1), sdt(p > 0.5))
    np.testing.assert_allclose(rival_distance(p, method="threshold", coverage=p), sdt(p > 0.5))


def test_opening_drops_a_stray_pixel_and_closing_fills_a_hole():
    mask = np.zeros((20, 20), bool)
    mask[3:10, 3:10], mask[6, 6], mask[16, 16] = True, False, True
    assert rival_distance(mask, method="opening")[16, 16] == pytest.approx(np.hypot(7, 7))
    assert rival_distance(mask, method="closing")[6, 6] == 0
    assert rival_distance(mask, method="closing", radius=0)[6, 6] == 1


@pytest.mark.parametrize(
    ("coverage", "options", "cause"),
    [
        ([[0, 255]], {}, "from 0 to 1"),
        ([[0, np.nan]], {}, "NaN"),
        ([0, 1], {}, "2-D or 3-D"),
        ([[0, 1]], {"p_max": 0}, "p_max"),
        ([[0, 1]], {"p_max": None}, "p_max"),
        ([[0, 1]], {"d_max": -1}, "d_max"),
        ([[0, 1]], {"spacing": (1, 0)}, "spacing"),
    ],
)
def test_bad_input_is_named(coverage, options, cause):
    with pytest.raises(InputError, match=cause):
        sdt(coverage, **options)


@pytest.mark.parametrize("faint", [1e-6, 1e-4, 3e-3])
@pytest.mark.parametrize(("shape", "spacing"), [((100, 110), 1), ((12, 30, 32), (3, 1, 1))])
def test_tiny_probabilities_are_pooled_and_the_distances_hardly_move(faint, shape, spacing, rng):
    p = faint * rng.random(shape) * 2
    p[..., 10:20, 10:20] = 0.99
    assert np.count_nonzero(pool_faint_points(p, np.broadcast_to(spacing, p.ndim))) < p.size / 5
    found = sdt(p, spacing=spacing)
    for pixel in map(tuple, rng.integers(0, shape, (12, p.ndim))):
        exact = distance_distribution(p, pixel, spacing=spacing)
        mass = np.diff(np.minimum(exact.probabilities.cumsum(), 0.95), prepend=0)
        assert found[pixel] == pytest.approx(mass @ exact.distances / 0.95, abs=0.6)
