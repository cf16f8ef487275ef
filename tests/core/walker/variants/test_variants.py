"""Minimum cut, shortest paths, eigenvectors, simulated walkers and the experiment."""

import numpy as np
import pytest

from limner import InputError
from limner.grid.filters import gaussian
from limner.scenes.seeded import noisy_regions, weak_boundary
from limner.walker import minimum_cut, precompute_eigenvectors, release_walkers, shortest_paths
from limner.walker.experiments import weights_and_connectivity
from peers import scipy

GRAPHS = pytest.mark.parametrize(
    ("shape", "connectivity", "spacing"), [((20, 24), 4, None), ((20, 24), 8, (1, 2)), ((6, 7, 8), 10, (3, 1, 1))]
)


@GRAPHS
@pytest.mark.parametrize("beta", [10, 200])
def test_the_cut_weighs_what_scipy_s_flow_does(shape, connectivity, spacing, beta, rng, reference, dense_weights):
    image, seeds = gaussian(rng.random(shape), 1), np.zeros(shape, int)
    seeds[..., 0], seeds[..., -1] = 1, 2
    options = {"weights": "gaussian", "beta": beta, "connectivity": connectivity, "spacing": spacing}
    matrix = dense_weights(image, power=1, **options)

    def flow():
        capacities = np.pad(np.round(matrix * 1e7), (0, 2)).astype(np.int32)
        capacities[-2, :-2], capacities[:-2, -1] = (2**29 * (seeds.ravel() == label) for label in (1, 2))
        return scipy.sparse.csgraph.maximum_flow(
            scipy.sparse.csr_array(capacities), seeds.size, seeds.size + 1
        ).flow_value

    side = minimum_cut(image, seeds, **options).labels.ravel() == 1
    assert matrix[side][:, ~side].sum() == pytest.approx(reference(flow) / 1e7, abs=1e-5)


@GRAPHS
def test_paths_equal_dijkstra_s(shape, connectivity, spacing, rng, reference, dense_weights, scatter_seeds):
    image, seeds = gaussian(rng.random(shape), 1), scatter_seeds(shape)
    options = {"weights": "gaussian", "beta": 90, "connectivity": connectivity, "spacing": spacing}

    def distances():
        lengths = scipy.sparse.csr_array(dense_weights(image, power=1, **options)).power(-1.0)
        return [
            scipy.sparse.csgraph.dijkstra(lengths, indices=np.flatnonzero(seeds == k), min_only=True) for k in (1, 2)
        ]

    front, back = reference(distances)
    found = shortest_paths(image, seeds, **options).probabilities[0].ravel()
    np.testing.assert_allclose(found, back / (front + back), atol=1e-6)


@pytest.mark.parametrize("method", [minimum_cut, shortest_paths])
def test_a_large_image_with_four_labels_is_reduced(method):
    scene = noisy_regions(300, 0.03, 0)
    scene.seeds[:] = np.where(gaussian(scene.seeds > 0, 4) > 0.01, scene.truth, 0)
    result = method(scene.image, scene.seeds)
    assert result.reduced
    assert "reduced copy" in result.notices[0]
    assert (result.labels == scene.truth).mean() > 0.96


@pytest.mark.parametrize("shape", [(18, 20), (6, 7, 8)])
def test_eigenvectors_equal_dense_algebra(shape, rng, dense_weights, scatter_seeds):
    image, seeds = gaussian(rng.random(shape), 1), scatter_seeds(shape)
    matrix, basis = dense_weights(image), precompute_eigenvectors(image, count=30, weights="gaussian", beta=90)
    degree = matrix.sum(1)
    laplacian = np.diag(degree) - matrix
    values = np.linalg.eigvalsh(laplacian / np.sqrt(np.outer(degree, degree)))
    np.testing.assert_allclose(basis.values, values[:30], rtol=0.02, atol=1e-9)

    free, q = seeds.ravel() == 0, np.array([basis.vector(k).ravel() for k in range(20)]).T
    b = matrix[free] @ (seeds.ravel() == np.c_[[1, 2]]).T
    x = np.clip(q[free] @ np.linalg.solve(q[free].T @ laplacian[free][:, free] @ q[free], q[free].T @ b), 1e-9, 1)
    found = basis.solve(seeds, 20).approximate.probabilities[0].ravel()
    np.testing.assert_allclose(found[free], x[:, 0] / x.sum(1), atol=5e-3)


def test_more_eigenvectors_agree_better():
    scene = noisy_regions(80, 0.2, 0)
    basis = precompute_eigenvectors(scene.image, count=60)
    few, many = basis.solve(scene.seeds, 2), basis.solve(scene.seeds, 99)
    assert few.agreement < 0.9 < 0.98 < many.agreement
    assert many.count == 60
    assert many.approximate.reduced
    with pytest.raises(InputError, match="count"):
        basis.solve(scene.seeds, 0)


def test_the_tally_nears_the_solved_probability(rng, dense_weights, dense_solve, scatter_seeds):
    image, seeds = gaussian(rng.random((12, 12)), 1), scatter_seeds((12, 12), (3, 7))
    exact = dense_solve(dense_weights(image, 30), seeds)
    start = np.unravel_index(abs(exact[0] - 0.7).argmin(), seeds.shape)
    walk = release_walkers(image, seeds, start, count=3000, rng=0, weights="gaussian", beta=30)
    np.testing.assert_allclose(walk.expected, exact[:, *start], atol=1e-3)
    np.testing.assert_allclose(walk.shares, walk.expected, atol=0.03)
    np.testing.assert_array_equal(seeds[tuple(walk.positions.astype(int).T)], walk.arrived)
    assert walk.tally.sum() == 3000


def test_walkers_move_one_edge_a_step_and_say_when_they_run_out():
    scene, options = weak_boundary(32), {"count": 9, "max_steps": 6, "stride": 1, "rng": 0}
    steps = release_walkers.steps(scene.image, scene.seeds, (3, 3), **options)
    positions = [now.preview().positions for now in steps if now.preview]
    assert len(positions) == 6
    assert (abs(np.diff(positions, axis=0)).sum(2) == 1).all()
    assert "9 walkers had not arrived" in release_walkers(scene.image, scene.seeds, (3, 3), **options).notices[0]
    with pytest.raises(InputError, match="not a pixel"):
        release_walkers(scene.image, scene.seeds, (3, 32))


def test_the_experiment_covers_every_pairing():
    table = weights_and_connectivity(size=24, volume_size=12, trials=2, noise=0.05, rng=0)
    assert len(set(zip(table["connectivity"], table["weights"], strict=True))) == len(table) == 15
    assert table["dice"][table["scene"] == "image"].min() > 0.8
