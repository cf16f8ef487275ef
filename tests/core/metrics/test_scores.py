from dataclasses import astuple

import numpy as np
import pytest

from limner import InputError
from limner.metrics.objects import object_f1, object_scores
from limner.metrics.overlap import error_map, label_scores, overlap_scores
from limner.metrics.surface import surface_distances
from peers import ndi

FOUND, TRUTH = np.array([[1, 1, 1, 0, 0, 0, 0]]), np.array([[9, 9, 0, 9, 9, 9, 0]])


def test_overlap_by_hand():
    assert astuple(overlap_scores(FOUND, TRUTH)) == pytest.approx((1 / 2, 1 / 3, 2 / 3, 2 / 5, 1 / 2))
    weighted = 1.3 * (2 / 3) * (2 / 5) / (0.3 * 2 / 3 + 2 / 5)
    assert overlap_scores(FOUND, TRUTH, beta_squared=0.3).f_measure == pytest.approx(weighted)
    assert overlap_scores(FOUND, TRUTH, ignore=TRUTH == 0).precision == 1
    assert error_map(FOUND, TRUTH, ignore=[[0, 0, 0, 0, 0, 1, 0]]).tolist() == [[1, 1, 2, 3, 3, 4, 0]]


def test_empty_masks():
    empty = np.zeros_like(TRUTH)
    assert astuple(overlap_scores(empty, empty)) == (1,) * 5 and astuple(overlap_scores(empty, TRUTH)) == (0,) * 5
    assert astuple(surface_distances(empty, TRUTH)) == astuple(surface_distances(TRUTH, empty)) == (np.inf,) * 3
    assert np.isnan(surface_distances(empty, empty).hausdorff)
    assert (object_f1(empty, empty), object_f1(empty, TRUTH), len(label_scores(empty, empty))) == (1, 0, 0)


def test_each_label_scores_as_its_own_mask(rng):
    found, truth = rng.choice([0, 3, 70_000, 2**31 - 1], (9, 11)), rng.choice([0, 3, 5, 2**31 - 1], (9, 11))
    options = {"ignore": rng.random((9, 11)) < 0.2, "beta_squared": 0.3}
    table = label_scores(found, truth, **options)
    assert table["label"].tolist() == [3, 5, 70_000, 2**31 - 1]
    for label, *scores in (row.values() for row in table.rows()):
        assert scores == pytest.approx(astuple(overlap_scores(found == label, truth == label, **options)))


@pytest.mark.parametrize(("shape", "spacing"), [((1, 12), (1, 1)), ((14, 17), (1, 3)), ((6, 7, 8), (2.5, 1, 0.5))])
def test_surface_distances_against_brute_force(rng, reference, shape, spacing):
    masks = rng.random(shape) < 0.8, rng.random(shape) < 0.2
    a, b = (np.argwhere(reference(lambda m=m: m & ~ndi.binary_erosion(m))) * spacing for m in masks)
    pairs = np.linalg.norm(a[:, None] - b, axis=-1)
    there, back = pairs.min(0), pairs.min(1)
    expected = max(*there, *back), max(np.percentile(there, 95), np.percentile(back, 95)), np.mean([*there, *back])
    assert astuple(surface_distances(*masks, spacing=spacing)) == pytest.approx(expected)


def test_two_points_with_spacing():
    found, truth = np.zeros((2, 9, 9), bool)
    found[1, 2] = truth[5, 3] = True
    assert astuple(surface_distances(found, truth, spacing=(1, 3))) == pytest.approx((5, 5, 5))
    assert surface_distances(found | truth, truth, ignore=found).hausdorff == 0


@pytest.mark.parametrize("threshold", [0.5, 0.7])
def test_object_scores_against_brute_force(rng, threshold):
    truth = rng.permutation(30).reshape(5, 6).repeat(4, 0).repeat(4, 1)
    found = np.where(rng.random(truth.shape) < 0.3, rng.integers(0, 35, truth.shape), truth * 7 % 31)
    ours, theirs = ([labels == n for n in np.unique(labels) if n] for labels in (found, truth))
    ious = [iou for a in ours for b in theirs if (iou := (a & b).sum() / (a | b).sum()) > threshold]
    count, sizes = len(ious), (len(ours), len(theirs))
    expected = 2 * count / sum(sizes), count / sizes[0], count / sizes[1], np.mean(ious), count, *sizes
    assert astuple(object_scores(found, truth, threshold=threshold)) == pytest.approx(expected)


def test_boolean_masks_are_split_into_objects():
    assert object_scores(TRUTH > 0, [[4, 4, 0, 2, 2, 2, 0]]).matched == 2
    assert object_scores(TRUTH > 0, [[4, 4, 0, 0, 0, 0, 0]], ignore=FOUND == 0).f1 == 1


@pytest.mark.parametrize("score", [overlap_scores, label_scores, error_map, surface_distances, object_scores])
def test_a_size_mismatch_is_explained(score):
    with pytest.raises(InputError, match="same size"):
        score(FOUND, TRUTH.T)


@pytest.mark.parametrize("value", [True, 1, 255, 65535])
def test_the_objects_of_a_binary_truth_are_its_components(value):
    found = np.kron(np.arange(1, 10).reshape(3, 3), np.pad(np.ones((2, 2), int), 1))
    truth = (found > 0) * value
    assert astuple(object_scores(found, truth))[-3:] == astuple(object_scores(truth, found))[-3:] == (9, 9, 9)
    assert object_scores(found, np.where(found, truth, 128), ignore=found == 0).f1 == 1
