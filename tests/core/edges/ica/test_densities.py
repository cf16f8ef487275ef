import numpy as np
import pytest

from limner.edges import describe_component, shipped_basis
from limner.edges.ica.densities import Densities

CODES = np.linspace(-6, 6, 49)[None]
GRID = np.linspace(-7, 7, 14001)


def most_probable(log_density, sigma):
    return GRID[np.argmax(log_density - (CODES.T - GRID) ** 2 / (2 * sigma**2), axis=1)]


def papers_parameters(d, peak):
    k = (d * peak) ** 2
    alpha = (2 - k + np.sqrt(k * (k + 4))) / (2 * k - 1)
    return alpha, np.sqrt(alpha * (alpha + 1) / 2)


@pytest.mark.parametrize(("d", "peak", "sigma"), [(1, 0.9, 0.5), (2, 0.6, 0.6), (1, 2, 0.15)])
def test_strong_shrinkage_equals_a_search_for_the_most_probable_code(d, peak, sigma):
    alpha, a = papers_parameters(d, peak)
    assert sigma**2 * (alpha + 3) <= (a * d) ** 2  # Only then has the posterior one peak.
    expected = most_probable(-(alpha + 3) * np.log1p(abs(GRID) / (a * d)), sigma)
    np.testing.assert_allclose(Densities.fit(d, peak, 0.6 * d).shrink(CODES, sigma)[0], expected, atol=1e-3)


def test_strong_shrinkage_equals_the_papers_formula_in_heavy_noise():
    alpha, a = papers_parameters(1, 2)
    root = (abs(CODES) + a) ** 2 - 4 * (alpha + 3)
    size = np.where(root < 0, 0, np.maximum((abs(CODES) - a) / 2 + np.sqrt(abs(root)) / 2, 0))
    np.testing.assert_allclose(Densities.fit(1, 2, 0.5).shrink(CODES, 1), np.sign(CODES) * size, atol=1e-9)


def test_mild_model_recovers_its_density_and_shrinks_to_the_most_probable_code():
    log_density = -0.4 * GRID**2 / 2 - 0.7 * abs(GRID)
    p = np.exp(log_density) / np.exp(log_density).sum()
    fitted = Densities.fit(np.sqrt(p @ GRID**2), p.max() / 1e-3, p @ abs(GRID))
    assert not fitted.strong.any()
    np.testing.assert_allclose([fitted.quadratic.item(), fitted.slope.item()], [0.4, 0.7], atol=1e-3)
    np.testing.assert_allclose(fitted.shrink(CODES, 0.8)[0], most_probable(log_density, 0.8), atol=2e-3)


@pytest.mark.parametrize("density", ["strong", "mild"])
def test_both_models_soft_threshold_a_laplace_density(density):
    shrunk = Densities.fit(1, 0.5**0.5, 0.5**0.5, density).shrink(CODES, 0.5)
    np.testing.assert_allclose(shrunk, np.sign(CODES) * np.maximum(abs(CODES) - 0.25 * 2**0.5, 0), atol=1e-6)


def test_a_components_curves_are_densities_and_a_shrinkage():
    component = describe_component(shipped_basis(), 3, noise=0.2)
    for curve in (component.histogram, component.density, component.gaussian):
        assert np.trapezoid(curve, component.values) == pytest.approx(1, abs=0.03)
    assert component.density.max() == pytest.approx(component.histogram.max(), rel=0.01)
    assert component.model == "strong"
    assert (abs(component.shrunk) <= abs(component.values)).all()
    assert 0 < abs(describe_component(shipped_basis(), 3, noise=0.3).shrunk).sum() < abs(component.shrunk).sum()
    assert describe_component(shipped_basis(), 3, density="mild").model == "mild"
