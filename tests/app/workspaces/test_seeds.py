"""The Seeds workspace."""

import runpy

import numpy as np
import pytest

import limner
from limner.strokes import Stroke, paint
from limner_app.state.output import exports
from limner_app.state.project.document import File
from limner_app.state.project.ownership import split


def seeds_of(desk):
    return paint((60, 90), desk.session.document.step("seeds").strokes)


def test_published_runs_the_slides_method_whatever_the_enhanced_controls_say(seeded, spots):
    seeded.set(beta=7, smoothing=3, unseeded=True, published=True)
    expected = limner.random_walker(spots()[0], seeds_of(seeded), published=True)
    np.testing.assert_allclose(seeded.output("probability_1"), expected.probabilities[0], atol=2e-3)
    plan = seeded.viewer.plan
    main = [n for n in plan.workspace.controls() if plan.workspace.applies(n, plan.scene)]
    assert [n for n in main if not plan.workspace.is_advanced(n)] == [
        "published_beta",
        "published_weights",
        "published_prior",
        "connectivity",
    ]


def test_maps_are_found_by_label_when_a_mask_leaves_one_out(seeded, as_file):
    seeded.do(seeded.session.draw, Stroke(3, 3, [(38, 64)]))
    seeded.do(seeded.bench.load, "mask", as_file("mask.png", np.arange(90) > np.full((60, 1), 40)))
    assert not seeded.output("probability_1").any()
    assert seeded.output("probability_2")[4, 60] == seeded.output("probability_3")[38, 64] == 1


def test_clicks_give_objects_and_accepted_ones_are_locked(desk, as_file, spots, tmp_path, monkeypatch):
    image, mask = spots()
    desk.open(as_file("spots.png", image))
    desk.do(desk.session.draw, Stroke(1, 3, [(20, 25)]))
    first = desk.output("objects") > 0
    assert (first != mask * (np.arange(90) < 45)).sum() < 15
    desk.do(desk.bench.act, "Accept object")
    assert not desk.session.document.step("seeds").strokes
    np.testing.assert_array_equal(desk.output("objects"), first)
    desk.do(desk.session.draw, Stroke(3, 3, [(38, 64)]))
    desk.do(desk.session.draw, Stroke(2, 5, [(20, 10), (20, 40)]))
    objects, labels = desk.output("objects"), desk.output("labels")
    np.testing.assert_array_equal(objects == 1, first)
    assert (objects[38, 64], labels[20, 25], labels[38, 64], desk.viewer.report.notices) == (2, 1, 3, ())

    script = exports.script(desk.bench.full_plan())
    for file in (*script.files, File("run.py", script.text.encode())):
        (tmp_path / file.name).write_bytes(file.data)
    monkeypatch.chdir(tmp_path)
    np.testing.assert_array_equal(runpy.run_path("run.py")["objects"], objects)
    desk.do(desk.bench.act, "Accept object")
    np.testing.assert_array_equal(desk.output("labels"), labels)
    assert "accepted" not in split(desk.session.document)[0].step("seeds").files


def test_the_background_alone_waits_until_it_surrounds_something(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]))
    desk.do(desk.session.draw, Stroke(2, 1, [(5, 10), (5, 40), (35, 40)]))
    assert "Only “background”" in desk.viewer.plan.recipe.hint
    desk.do(desk.session.draw, Stroke(2, 1, [(35, 40), (35, 10), (5, 10)]))
    assert (desk.output("labels") != spots()[1] * (np.arange(90) < 45)).sum() < 15


@pytest.mark.parametrize("reduced", [False, True])
def test_classes_that_are_kept_segment_the_next_image(reduced, seeded, as_file, spots, monkeypatch):
    if reduced:
        monkeypatch.setattr("limner_app.state.engine.grid.LARGEST_UNREDUCED", 2000)
        monkeypatch.setattr("limner_app.state.engine.grid.REDUCED_PIXELS", 2000)
    seeded.set(unseeded=True)
    seeded.do(seeded.bench.act, "Keep classes for other images")
    file = seeded.session.document.step("seeds").files["colours"]
    assert limner.walker.Appearance.from_bytes(file.data).scale == 1
    image, mask = spots(1)
    seeded.do(seeded.session.clear)
    seeded.add(as_file("next.png", image[::-1]))
    figures = seeded.viewer.report.figures
    assert figures["Objects"] == 2
    assert figures["Area of object, px²"] == pytest.approx(mask.sum(), rel=0.15)
    assert figures["Share of object, %"] + figures["Share of background, %"] == pytest.approx(100)
    seeded.do(seeded.bench.unload, "colours")
    seeded.open(file)
    assert seeded.viewer.report.figures["Objects"] == 2


@pytest.mark.parametrize("published", [False, True])
def test_the_probabilities_are_a_coverage_that_distance_counts(published, desk, as_file, spots):
    image = spots()[0]
    desk.open(as_file("spots.png", np.dstack([image, 255 - image, image // 2])))
    desk.do(desk.session.draw, Stroke(1, 3, [(18, 22), (22, 28)]))
    desk.do(desk.session.draw, Stroke(2, 3, [(54, 4), (50, 42), (4, 46), (4, 85)]))
    desk.set(unseeded=True)
    probability = desk.output("probability_1")
    desk.do(desk.session.feed, "distance", "coverage")
    desk.set(published=published)
    expected = limner.estimate_coverage(probability, published=published)
    np.testing.assert_allclose(desk.output("coverage"), expected, atol=1e-6)
    assert desk.viewer.report.figures["Objects"] == 2
