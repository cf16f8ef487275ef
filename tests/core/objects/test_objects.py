from dataclasses import replace

import numpy as np
import pytest

from limner import InputError, measure
from limner.grid.filters import gaussian
from limner.grid.morphology import fill_holes
from limner.objects import Classes, Correction, apply_corrections, connected_objects, correct_objects
from limner.strokes import Stroke, paint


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


def blobs(rng, shape):
    return connected_objects(gaussian(rng.normal(size=shape), 1.2) > 0.08)


@pytest.mark.parametrize("shape", [(40, 50), (9, 20, 24)])
def test_edits_in_windows_equal_edits_of_the_whole_image(rng, shape):
    for _ in range(8):
        found = expected = blobs(rng, shape)
        edits = []
        for kind in rng.choice(["delete", "merge", "split", "split", "erase", "add"], 8).tolist():
            plane = (axis := int(rng.integers(3)), int(rng.integers(shape[axis]))) if len(shape) == 3 else None
            stroke = Stroke(1, int(rng.integers(1, 4)), rng.integers(-3, 30, (2, 2)).tolist(), plane=plane)
            edits.append(Correction(kind, stroke))
            where = paint(shape, [stroke]) > 0
            if kind in ("erase", "add"):
                expected = np.where(where, (kind == "add") * (expected.max() + 1), expected)
            elif kind == "split":
                expected = measure.split_objects_along(expected, where, axis=plane and plane[0])
            else:
                expected = getattr(measure, f"{kind}_objects")(expected, where)
        corrected = apply_corrections(found, edits)
        pairs = np.unique(1000 * corrected.objects + expected)  # The same objects, whatever their numbers.
        assert len(pairs) == len(np.unique(expected)) == len(np.unique(corrected.objects))
        np.testing.assert_array_equal(corrected.classes, expected > 0)


def test_paint_joins_an_object_of_its_class_and_changes_no_other_pixel():
    found = np.zeros((12, 30), int)
    found[2:8, 2:8] = 1
    inwards, shape = [(5, 14), (5, 7)], [(2, 12), (9, 12), (9, 7), (2, 7)]
    for kind, stroke, number in (
        ("paint", Stroke(1, 3, inwards), 1),
        ("add", Stroke(1, 3, inwards), 2),
        ("paint", Stroke(4, 3, inwards), 2),
        ("paint", Stroke(1, 1, shape, "polygon"), 2),
        ("paint", Stroke(1, 1, shape[::-1], "polygon"), 1),
        ("erase", Stroke(0, 3, inwards), 0),
    ):
        touched = paint(found.shape, [replace(stroke, label=1)]) > 0
        corrected = apply_corrections(found, [Correction(kind, stroke)])
        np.testing.assert_array_equal(corrected.objects, np.where(touched, number, found))
        np.testing.assert_array_equal(corrected.classes, np.where(touched, stroke.label, found))


def test_outlines_on_neighbouring_slices_are_one_object():
    square = [(1, 1), (1, 5), (5, 5), (5, 1)]
    edits = [Correction("paint", Stroke(1, 1, square, "polygon", (1, index))) for index in (2, 3, 1, 6)]
    assert correct_objects(np.zeros((8, 8, 8), int), edits)[3, :, 3].tolist() == [0, 1, 1, 1, 0, 0, 2, 0]


@pytest.mark.parametrize("shape", [(60, 70), (14, 20, 24)])
def test_holes_are_filled_object_by_object(rng, shape):
    found = blobs(rng, shape) * (rng.random(shape) > 0.05)
    expected = found.copy()
    for number in range(found.max(), 0, -1):
        expected[fill_holes(found == number) & (expected == 0)] = number
    assert (expected != found).any()
    np.testing.assert_array_equal(correct_objects(found, [Correction("fill_holes")]), expected)


def test_the_largest_piece_of_each_class_is_kept():
    found, edit = np.array([[1, 1, 0, 2, 2, 2, 0, 3, 0, 2, 0, 4, 4]]), [Correction("keep_largest")]
    kept = apply_corrections(found, edit, classes=np.choose(found, [0, 1, 1, 5, 5]))
    assert kept.classes.tolist() == [[0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 5, 5]]
    assert "more than one piece" in apply_corrections(kept.objects, edit, classes=kept.classes).problems[0]
    with pytest.raises(InputError, match="needs a stroke"):
        Correction("paint")


def test_classes_have_names_of_their_own_and_labels_that_lead_back_to_them():
    classes = Classes().with_class(1, name=" nucleus\n").added("stroma").added()
    assert [each.name for each in classes.listed([7])] == ["nucleus", "stroma", "class 3", "class 7"]
    assert len({classes[number].colour for number in range(4)}) == 4
    assert [classes.number(classes.label(number)) for number in range(4)] == [0, 1, 2, 3]
    assert Classes().number(255) == 255
    for change, why in (
        ({"name": "stroma"}, "already"),
        ({"name": " "}, "needs a name"),
        ({"colour": "red"}, "rrggbb"),
    ):
        with pytest.raises(InputError, match=why):
            classes.with_class(1, **change)
    other = Classes().added("liver").added("spleen").added("kidney").added("stroma")
    assert [each.name for each in classes.adopting(other).listed()] == ["nucleus", "stroma", "kidney"]
