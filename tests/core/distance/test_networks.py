import numpy as np
import pytest

from limner import estimate_coverage, split_objects
from limner.distance.blurs import Blurs, quick_blur
from limner.distance.perceptron import Perceptron, shipped
from limner.distance.remake.__main__ import main
from limner.distance.remake.crowds import blob, crowd, picture
from limner.distance.remake.fitting import fit_perceptron, loss_slopes
from limner.distance.remake.seams import fit_seams, labelled_cases
from limner.grid.filters import gaussian
from limner.metrics.objects import object_f1
from limner.scenes.masks import ball, corrupt, lines


def small_crowd(rng, ndim=2, count=25, size=110):
    return crowd(rng, [blob(rng, np.full(ndim, 6.0)) for _ in range(count)], size, touching=0.4)


def test_slopes_equal_finite_differences(rng):
    layers = [rng.normal(0, 0.5, shape) for shape in ((4, 4), (3, 5), (1, 4))]
    cues, truth, known = rng.normal(size=(3, 20)).astype(np.float32), rng.random(20) < 0.5, rng.normal(size=20)

    def loss():
        return np.logaddexp(0, (Perceptron(tuple(layers))(cues) + known) * np.where(truth, -1, 1)).mean()

    for layer, slope in zip(layers, loss_slopes(layers, cues, truth, known), strict=True):
        for index in np.ndindex(layer.shape):
            before = loss()
            layer[index] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slope[index], abs=1e-4)


def test_a_network_learns_a_ring_from_cues_far_from_zero(rng):
    points = rng.normal(size=(2, 2000))
    cues, truth = 50 + 10 * points, np.hypot(*points) < 1
    network = fit_perceptron(rng, cues, truth, hidden=(8,), steps=1500, decay=0)
    assert np.mean((network(cues) > 0) == truth) > 0.9


def test_quick_blurs_are_near_the_exact_ones(rng):
    mask = rng.random((61, 80)) < 0.3
    for sigma in (1, 3, 4.5):
        assert abs(quick_blur(mask, np.full(2, sigma)) - gaussian(mask, sigma))[5:-5, 5:-5].max() < 0.03
    blurs = Blurs(mask, (1, 1))
    blocks = np.pad(blurs.at(2), [(0, 1), (0, 0)]).reshape(31, 2, 40, 2)
    np.testing.assert_array_equal(blurs.peaks(2), blocks.max((1, 3)))


@pytest.mark.parametrize(("ndim", "count", "size"), [(2, 25, 110), (3, 6, 32)])
def test_outlines_are_truer_than_smoothing_makes_them(ndim, count, size, rng):
    clean = small_crowd(rng, ndim, count, size) > 0
    noisy = corrupt(rng, clean, 0.05, 0.15)
    smoothed = min(np.sum((gaussian(noisy, sigma) > 0.45) != clean) for sigma in (0.8, 1, 1.3))
    assert np.sum((estimate_coverage(noisy) > 0.5) != clean) < 0.95 * smoothed


def test_narrow_lines_do_not_swell_under_light_noise(rng):
    clean = lines(rng, count=4, radius=1)
    assert np.sum((estimate_coverage(corrupt(rng, clean, 0.005, 0.02)) > 0.5) != clean) < 0.05 * clean.sum()


def test_a_crowd_is_parted(rng):
    truth = small_crowd(rng, count=50, size=160)
    assert object_f1(split_objects(truth), truth) > 0.93 > object_f1(split_objects(truth, split=0), truth)


def test_a_bud_with_no_neck_is_cut_off():
    mask = ball((50, 60), np.array([25, 25]), 15) | ball((50, 60), np.array([25, 40]), 8)
    labels = split_objects(mask)
    assert labels[25, 25] != labels[25, 44]


def test_seams_are_fitted_to_labelled_images(rng):
    truth = small_crowd(rng, count=6, size=40)
    network = fit_seams(rng, list(labelled_cases(rng, picture(rng, truth), truth))[:9], steps=5)
    assert [layer.shape for layer in network.layers] == [layer.shape for layer in shipped("seams").layers]
    assert all(np.isfinite(layer).all() for layer in network.layers)


def test_the_shipped_files_can_be_remade(tmp_path):
    main(["--out", str(tmp_path), "--scenes", "1", "--steps", "10"])
    assert sorted(file.stem for file in tmp_path.iterdir()) == ["outline-2d", "outline-3d", "seams"]
