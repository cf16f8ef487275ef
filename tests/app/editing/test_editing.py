"""Strokes, undo, errors and Cancel, with made-up gestures."""

import asyncio

import numpy as np
import pytest

import limner
from limner.objects import Correction
from limner.strokes import Stroke, paint
from limner_app.state.editing.viewing.display import Display
from limner_app.state.project.document import Document, File
from limner_app.state.project.history import History, Version
from limner_app.state.project.project import Project


def assert_fresh(desk, image):
    """The labels are those of a new run on the strokes, but where the two best probabilities all but tie."""
    expected = limner.random_walker(image, paint(image.shape, desk.session.document.step("seeds").strokes))
    second, best = np.sort(expected.probabilities, axis=0)[-2:]
    assert (best - second)[desk.output() != expected.labels * (expected.labels != 2)].max(initial=0) <= 2e-3


def test_draw_erase_undo_equals_a_fresh_run(seeded, spots):
    for stroke in (Stroke(3, 5, [(38, 64)]), Stroke(0, 30, [(4, 60), (4, 85)])):
        seeded.do(seeded.session.draw, stroke)
        assert_fresh(seeded, spots()[0])
    seeded.do(seeded.session.undo)
    assert len(seeded.session.document.step("seeds").strokes) == 3
    assert_fresh(seeded, spots()[0])
    seeded.do(seeded.session.redo)
    assert len(seeded.session.document.step("seeds").strokes) == 4


def test_strokes_drawn_during_a_solve_all_count(seeded, spots):
    async def scribble():
        for label, col in ((3, 58), (4, 64), (5, 70)):
            seeded.session.draw(Stroke(label, 1, [(38, col)]))
            await asyncio.sleep(0.002)

    seeded.do(scribble)
    assert np.unique(seeded.output()).tolist() == [0, 1, 3, 4, 5]
    assert_fresh(seeded, spots()[0])


def test_a_drag_of_a_slider_is_one_step_to_undo(seeded):
    before = seeded.session.document
    for prior in (0.9, 0.5, 0.2):
        seeded.set(prior=prior)
    seeded.do(seeded.session.undo)
    assert seeded.session.document == before


def test_history_is_capped_in_bytes():
    def version(number):
        document = Document((File("a", bytes([number]) * 10**6),), "seeds")
        return Version(Project.of(document), document, str(number))

    history = History(version(0), max_bytes=3_500_000)
    for number in range(1, 9):
        history.push(version(number))
    assert [kept.work for kept in history.past] == ["5", "6", "7"]


def test_the_published_walker_asks_for_a_second_label(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]))
    desk.set(published=True)
    desk.do(desk.session.draw, Stroke(1, 3, [(20, 25)]))
    assert "Only “object”" in desk.viewer.plan.recipe.hint
    assert desk.viewer.result is None


def test_cancel_stops_the_job_and_refresh_finishes_it(seeded):
    seeded.do(lambda: (seeded.session.set("seeds", beta=7), seeded.bench.cancel()))
    assert seeded.viewer.status.state == "cancelled"
    seeded.do(seeded.viewer.refresh)
    assert seeded.viewer.report.chosen["beta"] == 7


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.png", b"GIF89a" + bytes(40), "GIF"),
        ("b.png", b"\x89PNG\r\n\x1a\n\0\0", "b.png"),
        ("c.csv", b"a,b\n1,2", "x"),
    ],
)
def test_an_unreadable_file_is_named_and_the_work_stays(seeded, name, data, cause):
    before = seeded.session.document
    seeded.open(File(name, data))
    assert seeded.told[-1].startswith(name)
    assert cause in seeded.told[-1]
    assert seeded.session.document is before


def test_a_failed_result_is_a_sentence_and_the_app_carries_on(seeded):
    seeded.do(seeded.session.show, "contour")
    seeded.set(mode="template")
    assert seeded.viewer.status.state == "failed"
    assert "prior" in seeded.viewer.status.text
    assert seeded.viewer.result is None
    seeded.do(seeded.session.undo)
    assert seeded.output("mask").any()


def test_opening_another_image_can_be_undone(seeded, as_file, spots):
    before = seeded.session.document, seeded.session.work
    seeded.open(as_file("other.png", spots(1)[0]))
    assert not seeded.session.document.step("seeds").strokes
    assert seeded.session.work != before[1]
    seeded.do(seeded.session.undo)
    assert (seeded.session.document, seeded.session.work) == before


def test_a_truth_gives_scores_and_one_of_another_size_is_explained(seeded, as_file, spots):
    seeded.do(seeded.bench.load, "truth", as_file("small.png", np.eye(5)))
    assert "60 × 90" in seeded.told[-1]
    assert "5 × 5" in seeded.told[-1]
    truth = spots()[1]
    seeded.do(seeded.bench.load, "truth", as_file("truth.png", 255 * truth))
    found = seeded.output() == 1
    assert seeded.viewer.report.figures["IoU"] == pytest.approx((found & truth).sum() / (found | truth).sum())


def test_exported_labels_serve_as_their_own_truth(seeded):
    seeded.do(seeded.bench.load, "truth", File("labels.png", seeded.export("labels.png")))
    assert seeded.viewer.report.figures["Dice"] == 1


def test_objects_are_corrected_by_hand_with_undo(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    edits = {"split": [(20, 64), (56, 64)], "merge": [(20, 25), (38, 58)], "delete": [(38, 70)]}
    for (kind, points), count in zip(edits.items(), (3, 2, 1), strict=True):
        desk.do(desk.session.correct, Correction(kind, Stroke(1, 1, points)))
        assert len(desk.viewer.report.table) == desk.viewer.report.figures["Objects"] == count
    desk.do(desk.session.undo)
    assert len(desk.viewer.report.table) == 2


def test_the_table_and_the_canvas_select_each_other(desk, as_file, spots):
    display = Display(desk.viewer)
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    objects = desk.output("objects")
    desk.do(display.click, 38, 64)
    assert display.selected == objects[38, 64] > 0
    np.testing.assert_array_equal(display.selection.pictures[0].array, objects == display.selected)
    np.testing.assert_allclose(desk.do(display.select, int(objects[20, 25])), (20, 25), atol=1)
    assert display.read(20, 25) == f"value {spots()[0][20, 25]} · object {objects[20, 25]}"


def test_a_broken_chain_still_shows_its_own_workspace(seeded):
    seeded.do(seeded.session.feed, "distance", "mask")
    seeded.do(lambda: (seeded.session.show("seeds"), seeded.session.clear()))
    seeded.do(seeded.session.show, "distance")
    assert "comes from Seeds" in seeded.viewer.status.text
    assert (seeded.viewer.plan.workspace.key, seeded.viewer.result) == ("distance", None)


def test_a_chained_start_replaces_the_drawn_one_and_takes_new_strokes(seeded):
    found = seeded.output() == 1
    seeded.do(seeded.session.draw, Stroke(1, 1, [(2, 2), (9, 9)], "box"), "contour")
    seeded.do(seeded.session.feed, "contour", "mask")
    seeded.do(seeded.session.draw, Stroke(1, 1, [(38, 64)]))
    found[38, 64] = True
    np.testing.assert_array_equal(seeded.viewer.results.value(seeded.viewer.plan.scene.marks) > 0, found)


def test_with_no_label_2_the_frames_label_is_the_background(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]))
    desk.do(desk.session.draw, Stroke(3, 3, [(20, 25)]))
    desk.do(desk.session.draw, Stroke(1, 3, [(54, 4), (50, 42), (4, 46)]))
    np.testing.assert_array_equal(desk.output("objects") > 0, desk.output("labels") == 3)
    assert "“object”" in desk.viewer.report.notices[-1]


def test_an_example_is_taught_with_its_corrections(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="contour")
    desk.do(desk.session.correct, Correction("delete", Stroke(1, 1, [(20, 25)])))
    area = np.count_nonzero(desk.output("objects"))
    assert area == desk.output("mask").sum() == pytest.approx(np.pi * 14**2, rel=0.05)
    desk.do(desk.bench.act, "Add as example")
    prior = limner.contour.Prior.from_bytes(desk.session.document.step("contour").files["prior"].data)
    assert prior.examples[0].area == pytest.approx(area / (60 * 90))


def test_a_mask_confines_the_walker(seeded, as_file):
    mask = np.zeros((60, 90), bool)
    mask[:, :50] = True
    seeded.do(seeded.bench.load, "mask", as_file("mask.png", mask))
    np.testing.assert_array_equal(seeded.viewer.result.pictures[0].array[10:] > 0, mask[10:])
    seeded.do(seeded.bench.unload, "mask")
    seeded.do(seeded.session.draw, Stroke(2, 3, [(38, 64)]))
    seeded.do(seeded.session.show, "distance")
    objects = seeded.output()
    seeded.do(seeded.session.feed, "seeds", "mask")
    drawn = seeded.viewer.result.pictures[0].array
    assert (drawn[20, 25], drawn[38, 64]) == (1, 2)
    assert not drawn[:45, :40][objects[:45, :40] == 0].any()
