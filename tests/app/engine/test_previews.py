"""A large image gets a preview on a reduced copy, and then by itself the result that is exported."""

import asyncio

import numpy as np
import pytest

import limner
from limner.edges.denoising import tiling
from limner.steps import drain
from limner.strokes import Stroke, paint
from limner_app.state.editing.sweeps import sweep
from limner_app.state.editing.viewing import planner
from limner_app.state.engine import grid
from limner_app.state.workspaces import declaration

STROKES = Stroke(1, 3, [(18, 22), (22, 28)]), Stroke(2, 3, [(54, 4), (50, 42), (4, 46), (4, 85)])


@pytest.fixture(autouse=True)
def reducing(monkeypatch):
    """Images of a few thousand pixels are reduced, as those of millions are."""
    monkeypatch.setattr(grid, "LARGEST_UNREDUCED", 3000)
    monkeypatch.setattr(grid, "REDUCED_PIXELS", 1500)


def watch(desk, name):
    """A list that gets every value of the viewer's parameter `name` but None."""
    seen = []
    desk.viewer.param.watch(lambda event: event.new is not None and seen.append(event.new), name)
    return seen


def test_the_full_result_follows_the_preview_with_its_table_and_scores(seeded, as_file, spots):
    seeded.do(seeded.bench.load, "truth", as_file("truth.png", spots()[1]))
    sheets, reports = watch(seeded, "result"), watch(seeded, "report")
    seeded.do(seeded.session.draw, third := Stroke(1, 3, [(38, 64)]))
    assert [sheet.factors for sheet in sheets] == [(2, 2)] * (len(sheets) - 1) + [(1, 1)] and sheets[1:]
    assert [(report.table is None, "Dice" in report.figures) for report in reports] == [(True, False), (False, True)]
    expected = limner.random_walker(spots()[0], paint((60, 90), [*STROKES, third])).labels
    np.testing.assert_array_equal(sheets[-1].pictures[0].array, expected)
    np.testing.assert_array_equal(limner.read_labels(seeded.export("labels.png")), expected == 1)


def test_a_change_of_view_or_a_correction_does_not_go_back_to_the_preview(seeded):
    plans = watch(seeded, "plan")
    seeded.do(seeded.viewer.param.update, layer="Uncertainty")
    seeded.do(seeded.viewer.look, probe=(20, 25))
    seeded.do(seeded.viewer.pin)
    seeded.do(seeded.viewer.param.update, layer=None)
    seeded.do(seeded.viewer.corrector.correct, "delete", Stroke(1, 1, [(20, 25)]), "seeds")
    assert plans and not any(plan.scene.grid.reduced for plan in plans)
    assert seeded.viewer.compared.factors == (1, 1)


def test_a_stroke_replaces_the_work_on_the_full_result(seeded, monkeypatch):
    monkeypatch.setattr("limner_app.state.engine.jobs._SECONDS_BETWEEN_PAUSES", 0)
    plans = watch(seeded, "plan")

    async def interrupt():
        seeded.session.draw(Stroke(1, 3, [(38, 64)]))
        while seeded.viewer.status.text != "Full resolution":
            await asyncio.sleep(0)
        seeded.session.draw(Stroke(2, 3, [(30, 44)]))

    seeded.do(interrupt)
    shown = [(len(plan.scene.step.strokes), plan.scene.grid.reduced) for plan in plans]
    assert shown == [(3, True), (4, True), (4, False)]


def test_counting_has_no_reduced_copy_and_cells_are_previewed_from_its_own_nuclei(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]))
    plans, reports = watch(desk, "plan"), watch(desk, "report")
    desk.do(desk.session.show, "distance")
    np.testing.assert_array_equal(desk.output(), limner.find_objects(spots()[0]))
    desk.do(desk.session.show, "cells")
    assert [plan.scene.grid.reduced for plan in plans] == [False, True, False]
    assert [report.figures["Objects"] for report in reports if report.figures] == [2, 2, 2]


@pytest.mark.parametrize("zoomed", [False, True])
def test_tiles_replace_the_preview_for_one_who_has_zoomed_in_and_the_visible_one_first(
    desk, as_file, spots, monkeypatch, zoomed
):
    monkeypatch.setattr(tiling, "_SIDE", 45)
    desk.open(as_file("spots.png", image := spots()[0]))
    desk.viewer.visible = ((0.7, 1), (0.6, 0.9)) if zoomed else ((0, 1), (0, 1))
    changed = []
    desk.viewer.param.watch(
        lambda e: e.new and e.new.factors == (1, 1) and changed.append(e.new.pictures[0].array != image), "result"
    )
    desk.do(desk.session.show, "edges")
    assert changed[0][30:, 45:].all() and changed[0].mean() == (0.25 if zoomed else 1)


def test_the_noise_is_that_of_the_full_image_in_the_preview_too(desk, as_file, spots, monkeypatch):
    monkeypatch.setattr(grid, "REDUCED_PIXELS", 6000)
    image = np.kron(spots()[1], np.ones((3, 3))) * 100 + np.random.default_rng(0).normal(0, 12, (180, 270))
    reports = watch(desk, "report")
    desk.open(as_file("noisy.npy", image), workspace="edges")
    assert [report.figures["Noise σ"] for report in reports[-2:]] == pytest.approx([12, 12], rel=0.1)
    np.testing.assert_array_equal(desk.output("denoised"), limner.denoise(image))


def test_results_outlive_a_switch_while_they_fit_in_memory(seeded, monkeypatch):
    labels = seeded.viewer.plan.objects
    seeded.do(seeded.session.show, "edges")
    assert labels in seeded.viewer.results.known
    monkeypatch.setattr(planner, "HEAP_BYTES", 10**5)
    seeded.set(low=0.3)
    assert labels not in seeded.viewer.results.known


@pytest.mark.parametrize("foreseen", [False, True])
def test_the_preview_stays_and_says_so_if_the_full_result_does_not_fit(seeded, monkeypatch, foreseen):
    if foreseen:
        monkeypatch.setattr(declaration, "HEAP_BYTES", 10**5)
    else:
        monkeypatch.setattr(limner.measure, "measure_objects", lambda *_, **__: bytes(2**60))
    seeded.set(smoothing=1.0)
    assert seeded.output().shape == seeded.viewer.result.pictures[0].array.shape == (30, 45)
    assert "only a preview" in seeded.viewer.report.notices[0]
    if foreseen:
        with pytest.raises(limner.InputError, match="more memory than a browser tab has"):
            seeded.export("labels.png")


def test_strokes_on_the_preview_of_a_volume_stay_on_their_own_slices(desk, as_file):
    desk.open(as_file("a.npy", np.zeros((20, 20, 20))))
    desk.do(desk.session.draw, Stroke(1, 3, [(9, 9)], plane=(0, 10)))
    plans = watch(desk, "plan")
    desk.do(desk.session.draw, Stroke(0, 9, [(9, 9)], plane=(0, 11)))
    assert plans[0].scene.grid.factors == (2, 2, 2)
    assert desk.viewer.results.value(plans[0].drawn[0]).sum((1, 2))[10:12].tolist() == [9, 0]
    assert desk.viewer.results.value(plans[0].scene.marks).any()


def test_a_sweep_is_of_the_full_image(seeded):
    swept = drain(sweep(seeded.session.document, "smoothing", seeded.viewer.focus, seeded.bench.results()))
    assert swept.describes(seeded.viewer.plan) and not swept.plan.scene.grid.reduced
