import numpy as np
import pytest

from limner import InputError
from limner.measure import delete_objects, merge_objects, split_objects_along


@pytest.fixture
def labels():
    labels = np.zeros((20, 40), np.uint8)
    labels[2:12, 2:30], labels[14:18, 2:8], labels[14:18, 30:38] = 255, 3, 7
    labels.flags.writeable = False
    return labels


def stroke(*window):
    mask = np.zeros((20, 40), bool)
    mask[window] = True
    return mask


def test_delete_and_merge_go_by_position(labels):
    np.testing.assert_array_equal(delete_objects(labels, [(15, 3), (0, 0)]), np.where(labels == 3, 0, labels))
    np.testing.assert_array_equal(merge_objects(labels, stroke(15)), np.where(labels == 7, 3, labels))
    np.testing.assert_array_equal(delete_objects(labels * 1.0 * 2, (15, 3)), 2 * delete_objects(labels, (15, 3)))


@pytest.mark.parametrize("correct", [delete_objects, merge_objects, split_objects_along])
def test_a_miss_changes_nothing_and_bad_positions_are_refused(labels, correct):
    for where in ([], stroke(0)):
        np.testing.assert_array_equal(correct(labels, where), labels)
    for where in ([(-1, 0)], [(0, 40)], [(1.5, 2)], [(1, 2, 3)], np.ones((3, 3), bool)):
        with pytest.raises(InputError):
            correct(labels, where)


def test_a_wide_stroke_splits_down_its_middle(labels):
    expected = labels.astype(int)
    expected[2:12, 2:12] = 256
    np.testing.assert_array_equal(split_objects_along(labels, stroke(slice(None), slice(10, 14))), expected)


def test_a_thin_diagonal_splits(labels):
    result = split_objects_along(labels, np.eye(20, 40, 10, bool))
    assert result[11, 2] != result[2, 29] and len(np.unique(result)) == 5


def test_nicks_crumbs_and_separate_parts_make_no_objects(labels):
    merged = merge_objects(labels, [(5, 5), (15, 3)])
    for where in (stroke(slice(0, 6), 12), [(2, 3), (3, 2)]):
        np.testing.assert_array_equal(split_objects_along(merged, where), merged)
    assert len(np.unique(split_objects_along(merged, stroke(slice(None), 12)))) == 4


def test_a_stroke_on_one_slice_cuts_through_a_volume(labels):
    volume, where = np.stack([labels] * 3, axis=1), np.zeros((20, 3, 40), bool)
    where[:, 1, 10:14] = True
    expected = np.stack([split_objects_along(labels, where[:, 1])] * 3, axis=1)
    np.testing.assert_array_equal(split_objects_along(volume, where), expected)
    np.testing.assert_array_equal(split_objects_along(volume, where, axis=0), volume)


def test_no_pixel_is_lost_or_changes_object(rng):
    for _ in range(20):
        labels = rng.integers(0, 3, (4, 5)).repeat(5, 0).repeat(5, 1)
        result = split_objects_along(labels, rng.random(labels.shape) < 0.4)
        np.testing.assert_array_equal(result > 0, labels > 0)
        assert all(len(np.unique(labels[result == label])) == 1 for label in np.unique(result))
