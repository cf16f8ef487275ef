import numpy as np
import pytest

from limner import InputError
from limner.objects import Correction, connected_objects, correct_objects
from limner.strokes import Stroke


def test_parts_of_each_label_are_numbered_and_corners_join():
    labels = np.array([[1, 2, 2, 1], [2, 1, 2, 3]])
    assert connected_objects(labels, background=2).tolist() == [[1, 0, 0, 2], [0, 1, 0, 3]]


def test_corrections_apply_in_turn_whatever_the_numbers():
    bar = np.pad(np.ones((6, 30), int), 2)
    split = Correction("split", Stroke(1, 1, [(0, 20), (9, 20)]))
    delete, merge = Correction("delete", Stroke(1, 1, [(4, 4)])), Correction("merge", Stroke(1, 1, [(4, 4), (4, 30)]))
    np.testing.assert_array_equal(correct_objects(bar, [split, merge]), bar)
    for number in (1, 9):
        left = correct_objects(bar * number, [split, delete]) > 0
        assert not left[:, :20].any() and left[2:8, 21:32].all()
    with pytest.raises(InputError, match="must be one of"):
        Correction("grow", split.stroke)
