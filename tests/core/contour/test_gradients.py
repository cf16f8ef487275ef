"""Forces and kernels against finite differences and brute force."""

import itertools

import numpy as np
import pytest

from limner.contour.cells import Cells, Grid
from limner.contour.densities import Bins
from limner.contour.energy import Energy, bhattacharyya, misclassification, pearson, symmetric_chi2
from limner.contour.level_set import curvature, signed_distance
from limner.contour.prior.eigen import Family
from limner.contour.solver.length import Length, grow
from limner.contour.starts import outline_length
from peers import ndi

# The separation, the prior term, the shrinkage, and whether the template has a space of its own.
FORMS = [
    (bhattacharyya, pearson, 0, False),
    (bhattacharyya, symmetric_chi2, 0.01, True),
    (misclassification, symmetric_chi2, 0, False),
]


def differences(function, at, step):
    return np.array([(function(at + move) - function(at - move)) / (2 * step) for move in step * np.eye(len(at))])


@pytest.fixture(params=itertools.product(FORMS, [(12,), (4, 3, 3)]))
def case(request, rng):
    (separation, chi2, shrinkage, projected), shape = request.param
    spaces = [Bins(np.zeros(len(each)), np.ones(len(each)), each, (), 0.8) for each in [(9,)] * projected + [shape]]
    *examples, background = (spaces[0].density(rng.random(spaces[0].size) ** 8) for _ in range(7))
    family, grid = Family.fit(np.array(examples), 3), Grid((40, 40), (1, 1))
    cells = [Cells.of(bins.index(rng.random((len(bins.shape), 40, 40))), bins, grid) for bins in spaces]
    energy = Energy(tuple(spaces), separation, chi2, family, 0.7, 0.2, shrinkage, background if projected else None, 3)
    inside = np.flatnonzero(rng.random(1600) < 0.3)
    return energy, cells, [each.histogram(inside) for each in cells], family.weights[:2].sum(0)


def test_the_force_on_the_contour_is_the_energys_gradient(case):
    energy, cells, histograms, omega = case

    def total(amounts):
        moved = [histogram.astype(float) for histogram in histograms]
        for histogram, each in zip(moved, cells, strict=True):
            np.add.at(histogram, each.index.ravel()[:20], amounts)
        return energy.fit(moved, cells, omega).total

    forces = energy.forces(energy.fit(histograms, cells, omega))
    found = sum(each.look_up(force, np.arange(20)) for each, force in zip(cells, forces, strict=True))
    np.testing.assert_allclose(found, 1600 * differences(total, np.zeros(20), 1e-3), rtol=1e-4, atol=1e-5)


def test_the_force_on_the_weights_is_the_energys_gradient(case):
    energy, cells, histograms, omega = case
    expected = differences(lambda moved: energy.fit(histograms, cells, moved).total, omega, 1e-7)
    np.testing.assert_allclose(energy.weight_gradient(energy.fit(histograms, cells, omega)), expected, rtol=1e-5)


def test_a_step_of_the_weights_lowers_the_energy(case):
    energy, cells, histograms, _ = case
    fit = energy.fit(histograms, cells)
    assert energy.adapt(fit).total < fit.total


def test_parzen_density_is_a_gaussian_blur(reference, rng):
    counts = np.zeros(64)
    counts[20:40] = rng.integers(0, 50, 20)
    expected = reference(lambda: ndi.gaussian_filter1d(counts / counts.sum(), 1.5, truncate=8))
    np.testing.assert_allclose(Bins(np.zeros(1), np.ones(1), (64,), (), 1.5).density(counts), expected, atol=1e-12)


def test_eigen_distributions_are_the_singular_vectors(rng):
    densities = rng.dirichlet(np.ones(20), 7)
    expected = np.linalg.svd(densities - densities.mean(0))[2][:3]
    np.testing.assert_allclose(abs(Family.fit(densities, 3).vectors @ expected.T), np.eye(3), atol=1e-9)


def test_plain_length_and_curvature_of_a_circle(disc):
    assert Length(np.zeros((1, 96, 96)), (1, 1), 0).of(disc(30)) == pytest.approx(2 * np.pi * 30, rel=0.06)
    phi = np.hypot(*(np.indices((96, 96)) - 48.0)) - 30
    np.testing.assert_allclose(curvature(phi, np.flatnonzero(abs(phi) < 0.5), (1, 1)), 1 / 30, rtol=0.1)
    assert abs(signed_distance(disc(30), (1, 1)) - phi).max() < 1


@pytest.mark.parametrize("sides", [(1, 1, 1), (2, 1, 1)])
def test_area_and_curvature_of_a_ball(sides):
    phi = np.linalg.norm((np.indices((40 // sides[0], 40, 40)).T * sides).T - 19.3, axis=0) - 15
    assert Length(np.zeros((1, *phi.shape)), sides, 0).of(phi < 0) == pytest.approx(4 * np.pi * 15**2, rel=0.06)
    assert outline_length(phi < 0, sides) == pytest.approx(4 * np.pi * 15**2, rel=0.03)
    np.testing.assert_allclose(curvature(phi, np.flatnonzero(abs(phi) < 0.5), sides), 2 / 15, rtol=0.1)


def test_length_is_cheap_along_an_edge(disc):
    length = Length(disc(30)[None] * 1.0, (1, 1), 1)
    assert length.of(disc(30)) < 0.2 * length.of(disc(27))


def test_the_cut_is_near_the_best_of_all_labellings(rng):
    free, excess = np.array([6, 7, 8, 9, 11, 12, 13, 14]), []
    for _ in range(6):
        length, mask = Length(rng.random((1, 4, 5)), (1, 1), 1), rng.random((4, 5)) < 0.5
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
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (23, 31), (5, 9, 11)])
def test_grow_is_a_square_dilation(reference, rng, reach, shape):
    mask = rng.random(shape) < 0.3 / len(shape) ** 3
    expected = reference(lambda: ndi.binary_dilation(mask, np.ones((3,) * len(shape)), reach))
    np.testing.assert_array_equal(grow(mask, reach), expected)
