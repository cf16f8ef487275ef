"""Named classes, and the tools that edit a mask directly."""

import numpy as np
import pytest

import limner
from limner.objects import Classes
from limner.strokes import Stroke, paint
from limner_app.state.display.pictures import Look
from limner_app.state.editing.classes import ClassList
from limner_app.state.project.document import File

SHAPE = (60, 90)


@pytest.fixture
def named(desk, as_file, spots):
    """The list of classes of a desk that has `spots` open: a nucleus and a stroma."""
    desk.open(as_file("spots.png", spots()[0]))
    classes = ClassList(desk.viewer)
    desk.do(classes.change, 1, name="nucleus")
    assert desk.do(classes.add, "stroma") == 2
    return classes


def seed(desk, number, *points):
    desk.do(desk.viewer.corrector.draw, Stroke(desk.session.document.classes.label(number), 3, points), "seeds")


def correct(desk, kind, stroke=None):
    desk.do(desk.viewer.corrector.correct, kind, stroke, desk.session.key)


def test_a_click_of_each_class_needs_no_background_and_is_named_everywhere(desk, named, spots):
    assert "“nucleus”" in desk.viewer.plan.recipe.hint
    seed(desk, 1, (20, 25))
    seed(desk, 2, (38, 64))
    assert (desk.output("labels") != spots()[1] * np.where(np.arange(90) < 45, 1, 2)).sum() < 25
    assert desk.viewer.report.table["class"].tolist() == ["nucleus", "stroma"]
    assert "Probability of stroma" in desk.viewer.plan.recipe.drawing.layers
    result = desk.viewer.plan.recipe.products.found
    desk.do(named.change, 2, name="=vessel", colour="#123456")
    assert desk.viewer.plan.recipe.products.found is result
    sheet = desk.viewer.result
    assert (sheet.read(38, 64), sheet.read(2, 2)) == (["=vessel"], ["background"])
    assert sheet.legend().keys == {"nucleus": "#e69f00", "=vessel": "#123456"}
    assert ((sheet.render(Look(0.4)) > 0) == (desk.output("labels") > 0)).all()
    assert b"'=vessel" in desk.export("table.csv")


def box(number, top, left, bottom, right):
    return Stroke(2, 1, [(top, left), (top, right), (bottom, right), (bottom, left), (top, left)], around=number)


def test_each_box_gives_an_object_of_the_chosen_class_in_one_step(desk, named, spots):
    desk.do(desk.bench.draw, box(1, 7, 12, 33, 38), "seeds")
    desk.do(desk.bench.draw, box(2, 5, 10, 35, 40), "seeds")  # Another try.
    first = desk.output("labels")
    assert np.unique(first).tolist() == [0, 2] and "accepted" not in desk.session.document.step("seeds").files
    desk.do(desk.bench.draw, box(1, 20, 46, 56, 82), "seeds")
    assert (desk.output("labels") != spots()[1] * np.where(np.arange(90) < 45, 2, 1)).sum() < 25
    desk.do(desk.session.undo)
    np.testing.assert_array_equal(desk.output("labels"), first)


def test_quick_boxes_all_count_even_if_the_next_image_opens(desk, named, as_file, spots):
    first = desk.session.project.current
    desk.add(as_file("second.png", spots(1)[0]))
    second = desk.session.project.current

    def hurry():
        for each in (box(1, 5, 10, 35, 40), box(2, 20, 46, 56, 82), box(1, 40, 2, 58, 30)):
            desk.bench.draw(each, "seeds")
        desk.session.turn_to(first)

    desk.do(hurry)
    assert desk.session.project.current == first
    desk.do(desk.session.turn_to, second)
    assert desk.output("labels")[[20, 38], [25, 64]].tolist() == [1, 2]
    assert len(desk.session.document.step("seeds").strokes) == 1


def test_a_box_may_cross_an_accepted_object_and_a_click_outside_it_is_the_next(desk, named, spots):
    desk.do(desk.bench.draw, box(1, 5, 10, 35, 40), "seeds")
    desk.do(desk.bench.draw, box(2, 20, 30, 56, 82), "seeds")
    assert (desk.output("labels") != spots()[1] * np.where(np.arange(90) < 45, 1, 2)).sum() < 25
    desk.do(desk.bench.draw, Stroke(1, 3, [(5, 85)]), "seeds")
    assert desk.viewer.report.table["class"].tolist() == ["nucleus", "stroma", "nucleus"]


def test_the_pieces_in_one_box_are_one_object(desk, named):
    desk.do(desk.bench.draw, box(1, 3, 5, 57, 85), "seeds")
    for pixel in ((20, 25), (38, 64)):
        desk.do(desk.bench.draw, Stroke(1, 3, [pixel]), "seeds")
    assert desk.output("objects")[[20, 29, 38], [25, 43, 64]].tolist() == [1, 0, 1]


def test_a_click_in_a_box_adds_to_what_the_box_found(desk, named):
    desk.do(desk.bench.draw, box(2, 20, 38, 58, 84), "seeds")
    desk.do(desk.bench.draw, Stroke(255, 3, [(54, 42)]), "seeds")
    assert desk.output("labels")[[38, 54], [64, 42]].tolist() == [2, 2]


def test_a_box_around_seeds_confines_their_object(desk, named):
    seed(desk, 2, (20, 25))
    desk.do(desk.bench.draw, box(2, 5, 10, 35, 40), "seeds")
    assert len(desk.session.document.step("seeds").strokes) == 2


def test_removing_a_class_takes_its_work_with_it_in_one_step(desk, named, as_file, spots):
    seed(desk, 2, (20, 25))
    desk.add(as_file("second.png", spots(1)[0]))
    seed(desk, 2, (38, 64))
    desk.do(desk.bench.act, "Accept object")
    seed(desk, 1, (20, 25))
    seed(desk, 2, (5, 80))
    correct(desk, "add", Stroke(2, 5, [(52, 8)]))
    before = desk.output("labels")
    desk.do(named.remove, 2)
    assert np.unique(desk.output("labels")).tolist() == [0, 1]
    assert [each.name for each in named.listed()[1]] == ["nucleus"]
    assert not desk.session.project.images[0].own.step("seeds").strokes
    with pytest.raises(limner.InputError, match="always stay"):
        named.remove(1)
    desk.do(desk.session.undo)
    np.testing.assert_array_equal(desk.output("labels"), before)


@pytest.mark.parametrize("key", ["seeds", "contour", "distance", "cells"])
def test_mask_edits_solve_nothing_again_and_reach_every_result(desk, named, key):
    seed(desk, 1, (20, 25))
    seed(desk, 1, (38, 64))
    desk.do(desk.session.show, key)
    found, before = desk.viewer.plan.recipe.products.found, desk.output("objects") > 0
    solved, steps = desk.viewer.results.peek(found), len(desk.session.history.past)
    strokes = Stroke(0, 3, [(20, 10), (20, 22)]), Stroke(2, 1, [(50, 4), (50, 20), (57, 12)], "polygon")
    correct(desk, "erase", strokes[0])
    correct(desk, "paint", strokes[1])
    correct(desk, "classify", Stroke(2, 1, [(38, 64)]))
    assert desk.viewer.results.peek(found) is solved and len(desk.session.history.past) == steps + 3
    labels = limner.read_labels(desk.export("labels.png"))
    np.testing.assert_array_equal(labels > 0, paint(SHAPE, strokes, over=before) > 0)
    assert (labels[38, 64], labels[52, 12]) == (2, 2)
    assert desk.viewer.report.table["class"].tolist().count("stroma") == 2
    if key == "distance":
        assert desk.output("distance")[52, 12] == 0 < desk.output("distance")[20, 18]


def test_touching_objects_of_one_class_stay_apart_where_nothing_was_found(desk, named):
    with pytest.raises(limner.InputError, match="no objects"):
        correct(desk, "fill_holes")
    for left in (10, 30):
        correct(desk, "add", Stroke(2, 1, [(10, left), (30, left + 19)], "box"))
    assert desk.viewer.report.table["pixels"].tolist() == [420, 420]
    seed(desk, 1, (40, 66))
    desk.do(desk.bench.act, "Accept object")
    assert not desk.session.document.corrections("seeds")
    assert desk.viewer.report.table["class"].tolist() == ["nucleus", "stroma", "stroma"]


@pytest.mark.parametrize("role", ["truth", "marks"])
def test_a_segmentation_from_slicer_brings_its_classes(desk, as_file, spots, role):
    segments = Classes().added("liver").with_class(2, name="spleen", colour="#804020").added("Background")
    values = paint(SHAPE, [Stroke(1, 5, [(20, 25)]), Stroke(2, 5, [(38, 64)]), Stroke(3, 3, [(55, 5), (5, 50)])])
    desk.open(as_file("spots.png", spots()[0]))
    desk.do(
        desk.bench.load, role, File("organs.seg.nrrd", limner.io.write_labels(values, format="nrrd", classes=segments))
    )
    assert desk.session.document.classes.named == segments.named[:2]
    if role == "marks":
        assert desk.viewer.report.table["class"].tolist() == ["liver", "spleen"]
