"""The slides' properties, and what the defaults are for."""

import numpy as np
import pytest

from limner import random_walker, read_image, read_labels
from limner.grid.components import label_components
from limner.grid.filters import gaussian
from limner.scenes.seeded import blob, noisy_regions, scattered_cells, weak_boundary
from limner.walker import minimum_cut


def two_points(size=41):
    seeds = np.zeros((size, size), np.uint8)
    seeds[size // 2, 8], seeds[size // 2, -9] = 3, 7
    return seeds


@pytest.mark.parametrize("options", [{}, {"weights": "gaussian", "prior": 0}, {"weights": "reciprocal"}])
@pytest.mark.parametrize("size", [41, 151])
def test_a_blank_image_splits_midway(size, options):
    result = random_walker(np.full((size, size), 5), two_points(size), **options)
    assert result.label_values.tolist() == [3, 7]
    assert np.isfinite(result.probabilities).all()
    assert (result.labels[:, : size // 2 - size // 40] == 3).all()
    assert (result.labels[:, size // 2 + size // 40 + 1 :] == 7).all()


def test_pure_noise_splits_like_a_blank_image_on_average(rng):
    runs = [random_walker(rng.random((41, 41)), two_points(), weights="gaussian", beta=3, prior=0) for _ in range(30)]
    mean = np.mean([run.probabilities[0] for run in runs], 0)
    assert (mean[:, :16] > 0.5).all()
    assert (mean[:, 25:] < 0.5).all()


@pytest.mark.parametrize("options", [{}, {"weights": "gaussian", "beta": 90}])
def test_a_gap_in_a_boundary_is_bridged_where_the_minimum_cut_shrinks(options, iou):
    scene = weak_boundary(64)
    assert iou(random_walker(scene.image, scene.seeds, published=bool(options)).labels, scene.truth) > 0.95
    cut = minimum_cut(scene.image, scene.seeds, **options).labels
    assert min(iou(cut, scene.truth, label) for label in (1, 2)) < 0.1


def test_the_maximum_principle_and_that_regions_hold_seeds(rng, scatter_seeds):
    image, seeds = gaussian(rng.random((40, 40)), 1), scatter_seeds((40, 40))
    result = random_walker(image, seeds, prior=0, tolerance=1e-8)
    x = np.pad(result.probabilities[0], 1, "edge")
    around = np.array([x[:-2, 1:-1], x[2:, 1:-1], x[1:-1, :-2], x[1:-1, 2:]])
    assert ((around.min(0) - 1e-6 <= x[1:-1, 1:-1]) & (x[1:-1, 1:-1] <= around.max(0) + 1e-6))[seeds == 0].all()
    parts, count = label_components(result.labels)
    assert len(np.unique(parts[seeds > 0])) == count


@pytest.mark.parametrize("noise", [0.01, 0.3])
def test_defaults_find_four_labels_in_noise(noise, iou):
    scene = noisy_regions(128, noise, 1)
    result = random_walker(scene.image, scene.seeds)
    assert min(iou(result.labels, scene.truth, label) for label in (1, 2, 3, 4)) > 0.9
    assert (result.smoothing > 0) == (noise > 0.1)


def test_defaults_find_an_organ_in_a_noisy_volume(iou):
    scene = blob((32, 40, 40), 0.25, 1)
    assert iou(random_walker(scene.image, scene.seeds).labels, scene.truth) > 0.85


def test_colour_tells_apart_what_brightness_cannot(rng, iou):
    scene = noisy_regions(96, 0)
    image = np.where((scene.truth == 1)[..., None], (0.7, 0.4, 0.4), (0.4, 0.7, 0.4)) + rng.normal(0, 0.1, (96, 96, 3))
    assert iou(random_walker(image, np.minimum(scene.seeds, 2), channel_axis=-1).labels, scene.truth) > 0.95


def test_unseeded_objects_are_found_only_on_request(iou):
    scene = scattered_cells(rng=0)
    found = [random_walker(scene.image, scene.seeds, unseeded=unseeded).labels for unseeded in (False, True)]
    assert [label_components(labels == 1)[1] for labels in found] == [1, 16]
    assert iou(found[1], scene.truth) > 0.9


def test_uncertainty_and_edge_weights_mark_the_boundary():
    scene = weak_boundary(64)
    result = random_walker(scene.image, scene.seeds, weights="gaussian", beta=90, prior=0)
    np.testing.assert_allclose(result.uncertainty, 2 * result.probabilities.min(0), atol=1e-6)
    assert result.uncertainty[32, 28:37].max() > 0.9
    np.testing.assert_allclose(result.edge_weights[5, 30:35], [1, 0, 0, 0, 1], atol=1e-6)
    assert result.edge_weights[32, 32] == pytest.approx(1)


def test_people_s_scribbles_on_photographs(shared_data):
    scores = []
    for path in sorted((shared_data / "grabcut" / "images").iterdir())[::12]:
        truth = read_image(path.parent.parent / "masks" / f"{path.stem}.png").data
        marks = read_labels(path.parent.parent / "full" / f"{path.stem}.png")
        found = random_walker(read_image(path).data, marks, channel_axis=-1).labels == 1
        scores.append((found & (truth == 255)).sum() / ((found | (truth == 255)) & (truth != 128)).sum())
    assert np.mean(scores) > 0.92
