"""A correction acts on the object that it was made on, and what is shown, listed and exported is one result."""

import csv
import io
import json

import numpy as np
import pytest

import limner
from limner.strokes import Stroke
from limner_app.state.engine import grid
from limner_app.state.output.project_file import read_project, recover, write_project
from limner_app.state.project.document import to_json
from limner_app.state.workspaces import declaration

BACKGROUND = Stroke(2, 3, [(54, 4), (50, 42), (4, 46), (4, 85)])


def correct(desk, kind, *points):
    desk.do(desk.viewer.corrector.correct, kind, Stroke(1, 1, points), desk.session.key)


def reopen(desk):
    desk.do(desk.bench.open_document, read_project(write_project(desk.session.document).data))


def assert_one_result(desk):
    """The first layer, the count, the table, the score and every export hold the same objects. Returns them."""
    objects, report = limner.read_labels(desk.export("objects.png")), desk.viewer.report
    drawn = desk.viewer.result.pictures[0]
    np.testing.assert_array_equal((drawn.array != 0) & (drawn.array != drawn.background), objects > 0)
    main = next(iter(desk.viewer.plan.recipe.products.outputs))
    np.testing.assert_array_equal(limner.read_labels(desk.export(f"{main}.png")) > 0, objects > 0)
    sizes = np.unique(objects[objects > 0], return_counts=True)[1].tolist()
    rows = csv.DictReader(io.StringIO(desk.export("table.csv").decode("utf-8-sig")))
    assert [int(row["pixels"]) for row in rows] == report.table["pixels"].tolist() == sizes
    assert report.figures["Objects"] == len(sizes)
    if file := desk.session.document.truth:
        truth = limner.read_labels(file.data) > 0
        assert report.figures["Dice"] == pytest.approx(2 * truth[objects > 0].sum() / (truth.sum() + sum(sizes)))
    return objects


@pytest.fixture
def reducing(monkeypatch):
    """Images of a few thousand pixels are reduced, as those of millions are."""
    monkeypatch.setattr(grid, "LARGEST_UNREDUCED", 3000)
    monkeypatch.setattr(grid, "REDUCED_PIXELS", 1500)


@pytest.fixture
def both(seeded):
    """`seeded`, with a stroke of label 3 in the second disc."""
    seeded.do(seeded.session.draw, Stroke(3, 3, [(38, 64)]))
    return seeded


@pytest.mark.parametrize("reduced", [False, True])
def test_after_random_edits_overlay_table_scores_and_exports_agree(desk, as_file, spots, request, rng, reduced):
    if reduced:
        request.getfixturevalue("reducing")
    session, (image, mask) = desk.session, spots()
    desk.open(as_file("spots.png", image))
    desk.do(desk.bench.load, "truth", as_file("truth.png", mask))
    for stroke in (Stroke(1, 3, [(20, 25)]), BACKGROUND):
        desk.do(session.draw, stroke)
    discs, acted = ((20, 25), (38, 64)), set()

    def paint():
        stroke = Stroke(int(rng.choice([1, 3])), 5, [discs[rng.integers(2)]])
        desk.do(desk.viewer.corrector.draw, stroke, "seeds")

    def correction():
        (row, col), kind = discs[rng.integers(2)], rng.choice(["delete", "merge", "split"])
        points = {"delete": [(row, col + 4)], "merge": discs, "split": [(row - 19, col), (row + 19, col)]}[kind]
        try:
            correct(desk, kind, *points)
            acted.add(kind)
        except limner.InputError as error:
            assert "changes nothing" in str(error)

    def slide():
        name = {"seeds": "smoothing", "contour": "smoothness", "distance": "split"}[session.key]
        desk.set(**{name: round(rng.uniform(0.2, 0.9), 2)})

    actions = (
        *[correction] * 3,
        paint,
        slide,
        lambda: reopen(desk),
        lambda: desk.do(session.show, str(rng.choice(["seeds", "contour", "distance"]))),
        lambda: desk.do(session.take_back, 0),
    )
    for _ in range(40):
        actions[rng.integers(len(actions))]()
        assert_one_result(desk)
    assert acted == {"delete", "merge", "split"}


def test_a_deletion_is_set_aside_when_its_speck_has_joined_a_large_object(seeded):
    seeded.do(seeded.session.draw, Stroke(1, 1, [(20, 40)]))
    seeded.do(seeded.session.draw, Stroke(2, 1, [(19, 39), (19, 41), (21, 41), (21, 39), (19, 39)]))
    correct(seeded, "delete", (20, 40))
    assert not assert_one_result(seeded)[20, 40]
    seeded.do(seeded.session.draw, Stroke(1, 3, [(20, 30), (20, 40)]))
    reopen(seeded)
    assert assert_one_result(seeded)[20, 25]
    assert "not the object" in seeded.viewer.report.problems[0]
    assert "set aside" in seeded.viewer.report.notices[0]


def test_pieces_that_join_only_at_full_size_are_not_deleted_together(desk, as_file, spots, reducing, monkeypatch):
    desk.open(as_file("spots.png", spots()[0]))
    wall = Stroke(2, 1, [(0, 46), (31, 46)]), Stroke(2, 1, [(33, 46), (59, 46)])
    for stroke in (BACKGROUND, Stroke(1, 1, [(20, 25), (32, 44), (32, 48), (38, 64)]), *wall):
        desk.do(desk.session.draw, stroke)
    with monkeypatch.context() as patch:
        patch.setattr(declaration, "HEAP_BYTES", 0)  # So that the preview stays on the screen.
        desk.do(desk.session.draw, Stroke(2, 1, [(31, 47), (31, 45)]))
    assert desk.viewer.plan.scene.grid.reduced and desk.viewer.report.figures["Objects"] >= 2
    correct(desk, "delete", (20, 25))
    objects = assert_one_result(desk)
    assert objects[20, 25] == objects[38, 64] > 0
    assert desk.viewer.report.problems[0]


def test_a_correction_stored_without_an_extent_acts_and_gains_one(both):
    correct(both, "delete", (20, 25))
    stored, made = to_json(both.session.document), both.session.document.corrections("seeds")
    del stored["steps"]["seeds"]["corrections"][""][0]["extent"]
    contents = {file.digest: file.data for file in both.session.document.files()}
    both.do(both.bench.open_project, recover({"version": 1, "document": json.dumps(stored)}, contents))
    assert not assert_one_result(both)[20, 25]
    assert both.session.document.corrections("seeds") == made


def test_painting_on_a_deleted_object_brings_it_back_in_one_step(both):
    correct(both, "delete", (20, 25))
    correct(both, "delete", (38, 64))
    both.do(both.viewer.corrector.draw, Stroke(2, 1, [(20, 35)]), "seeds")
    assert not assert_one_result(both).any()
    both.do(both.viewer.corrector.draw, Stroke(1, 3, [(16, 25)]), "seeds")
    assert np.unique(both.output("labels")).tolist() == [0, 1]
    both.do(both.session.undo)
    assert not assert_one_result(both).any()


@pytest.mark.parametrize(
    ("kind", "points", "why"),
    [
        ("delete", [(2, 2)], "no object"),
        ("merge", [(20, 25), (2, 2)], "two objects"),
        ("split", [(2, 25), (20, 25)], "right across"),
    ],
)
def test_a_correction_that_would_change_nothing_says_why(both, kind, points, why):
    with pytest.raises(limner.InputError, match=why):
        correct(both, kind, *points)
    assert not both.session.document.corrections("seeds")


def test_each_correction_is_taken_back_alone(both):
    correct(both, "delete", (20, 25))
    correct(both, "split", (20, 64), (56, 64))
    both.do(both.session.take_back, 0)
    assert_one_result(both)
    table = both.viewer.report.table
    assert (table["object"].tolist(), table["painted_label"].tolist()) == ([1, 2, 3], [1, 3, 3])


@pytest.mark.parametrize(
    ("values", "names", "dice"),
    [
        ((0, 1, 2), ("object as truth 1", "class 3 as truth 2"), 1),
        ((40, 255, 128), ("object as truth 255", "class 3 as truth 128"), 1),
        ((2, 1, 3), ("object as truth 1", "class 3 as truth 3"), 1),
        ((0, 3, 1), ("object as truth 1", "class 3 as truth 3"), 0),
    ],
)
def test_labels_are_matched_to_the_truths_classes(both, as_file, spots, values, names, dice):
    truth = np.choose(spots()[1] * np.where(np.arange(90) < 45, 1, 2), values)
    both.do(both.bench.load, "truth", as_file("truth.png", truth))
    figures = both.viewer.report.figures
    assert next(iter(figures)) == "Mean Dice of classes"
    assert [figures[f"Dice, {name}"] for name in names] == pytest.approx([dice, dice], abs=0.02)
    assert figures["Dice"] > 0.98


def test_class_scores_follow_corrections(both, as_file, spots):
    both.do(both.bench.load, "truth", as_file("truth.png", spots()[1] * np.where(np.arange(90) < 45, 1, 3)))
    correct(both, "delete", (38, 64))
    assert both.viewer.report.figures["Mean Dice of classes"] == pytest.approx(0.5, abs=0.02)


def test_a_label_that_the_mask_excludes_has_an_empty_map(both, as_file):
    both.do(both.bench.load, "mask", as_file("mask.png", np.indices((60, 90))[1] > 40))
    assert not both.output("probability_1").any()
    assert both.output("probability_3")[38, 64] == 1
