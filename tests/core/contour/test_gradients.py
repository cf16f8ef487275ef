"""Forces and kernels against finite differences and brute force."""

import itertools

import numpy as np
import pytest

from limner.contour.densities import Bins, Cells
from limner.contour.energy import Energy, bhattacharyya, misclassification, pearson, symmetric_chi2
from limner.contour.level_set import curvature, signed_distance
from limner.contour.prior.eigen import Family
from limner.contour.solver.length import Length, grow
from peers import ndi

FORMS = [
    (bhattacharyya, pearson, 0),
    (bhattacharyya, symmetric_chi2, 0.01),
    (misclassification, symmetric_chi2, 0),
]


def differences(function, at, step):
    return np.array([(function(at + move) - function(at - move)) / (2 * step) for move in step * np.eye(len(at))])


@pytest.fixture(params=itertools.product(FORMS, [(12,), (4, 3, 3)]))
def case(request, rng):
    (separation, chi2, shrinkage), shape = request.param
    bins = Bins(np.zeros(len(shape)), np.ones(len(shape)), shape)
    family = Family.fit(np.array([bins.density(rng.random(bins.size) ** 8) for _ in range(6)]), 3)
    cells = Cells.of(rng.random((len(shape), 40, 40)), bins, 1)
    histogram = cells.histogram(np.arange(1600)) * rng.uniform(0.05, 0.9, bins.size)
    return Energy(bins, separation, chi2, family, 0.7, 0.2, shrinkage), cells, histogram, family.weights[:2].sum(0)


def test_the_force_on_the_contour_is_the_energys_gradient(case):
    energy, cells, histogram, omega = case
    expected = 1600 * differences(lambda moved: energy.fit(moved, cells, omega).total, histogram, 1e-3)
    np.testing.assert_allclose(energy.force(energy.fit(histogram, cells, omega)), expected, rtol=1e-5, atol=1e-6)


def test_the_force_on_the_weights_is_the_energys_gradient(case):
    energy, cells, histogram, omega = case
    expected = differences(lambda moved: energy.fit(histogram, cells, moved).total, omega, 1e-7)
    np.testing.assert_allclose(energy.weight_gradient(energy.fit(histogram, cells, omega)), expected, rtol=1e-5)


def test_a_step_of_the_weights_lowers_the_energy(case):
    energy, cells, histogram, _ = case
    fit = energy.fit(histogram, cells)
    assert energy.adapt(fit).total < fit.total


def test_parzen_density_is_a_gaussian_blur(reference, rng):
    counts = np.zeros(64)
    counts[20:40] = rng.integers(0, 50, 20)
    expected = reference(lambda: ndi.gaussian_filter1d(counts / counts.sum(), 1.5, truncate=8))
    np.testing.assert_allclose(Bins(np.zeros(1), np.ones(1), (64,)).density(counts), expected, atol=1e-12)


def test_eigen_distributions_are_the_singular_vectors(rng):
    densities = rng.dirichlet(np.ones(20), 7)
    expected = np.linalg.svd(densities - densities.mean(0))[2][:3]
    np.testing.assert_allclose(abs(Family.fit(densities, 3).vectors @ expected.T), np.eye(3), atol=1e-9)


def test_plain_length_and_curvature_of_a_circle(disc):
    assert Length(np.zeros((1, 96, 96)), 0).of(disc(30)) == pytest.approx(2 * np.pi * 30, rel=0.06)
    phi = np.hypot(*(np.indices((96, 96)) - 48.0)) - 30
    np.testing.assert_allclose(curvature(phi, np.flatnonzero(abs(phi) < 0.5)), 1 / 30, rtol=0.1)
    assert abs(signed_distance(disc(30)) - phi).max() < 1


def test_length_is_cheap_along_an_edge(disc):
    length = Length(disc(30)[None] * 1.0, 1)
    assert length.of(disc(30)) < 0.2 * length.of(disc(27))


def test_the_cut_is_near_the_best_of_all_labellings(rng):
    free, excess = np.array([6, 7, 8, 9, 11, 12, 13, 14]), []
    for _ in range(6):
        length, mask = Length(rng.random((1, 4, 5)), 1), rng.random((4, 5)) < 0.5
        cost = rng.normal(0, 1, len(free)).astype(np.float32)
        totals = {}
        for labels in itertools.product((False, True), repeat=len(free)):
            trial = mask.copy()
            trial.put(free, labels)
            totals[trial.tobytes()] = length.of(trial) + cost @ labels
        excess.append(totals[length.cut(mask, free, cost).tobytes()] - min(totals.values()))
    assert np.median(excess) == 0
    assert max(excess) < 0.1


@pytest.mark.parametrize("reach", [1, 2, 7])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (23, 31)])
def test_grow_is_a_square_dilation(reference, rng, reach, shape):
    mask = rng.random(shape) < 0.1
    expected = reference(lambda: ndi.binary_dilation(mask, np.ones((3, 3)), reach))
    np.testing.assert_array_equal(grow(mask, reach), expected)
