"""Each task, from its first step to its answer."""

import csv
import io
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import limner
from limner.arrays import InputError
from limner.strokes import Stroke
from limner_app.state.answers import exports
from limner_app.state.answers.findings import Answers
from limner_app.state.output import sharing
from limner_app.state.project.document import File
from limner_app.state.project.gates import FILTER, Gate
from limner_app.state.project.tasks import TASKS
from limner_app.state.teaching.guide import Guide
from limner_app.state.workspaces import WORKSPACES

STATIC = Path(__file__).parents[3] / "static"


@pytest.fixture
def guide(desk):
    return Guide(desk.bench)


def ticks(guide):
    return "".join("x" if done else "-" for done in guide.checklist.done)


def answer(desk, guide, key):
    desk.saved.clear()
    desk.do(exports.export, Answers(desk.bench), key)
    ((name, data),) = desk.saved.items()
    guide.note_saved(name)
    return json.loads(data) if name.endswith(".json") else list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_counting_ends_in_a_count_for_each_image_of_two_conditions(desk, guide):
    desk.do(guide.begin_on_sample, "count")
    guide.note_dock("plots", False)
    desk.results()
    assert ticks(guide) == "x-x-"
    for _ in range(6):
        assert guide.checklist.open == 1
        desk.do(guide.review)
    rows = answer(desk, guide, "images")
    assert (ticks(guide), guide.checklist.open) == ("xxxx", None)
    assert [row["condition"] for row in rows] == ["crowded"] * 3 + ["sparse"] * 3
    labelled = [82, 77, 65, 39, 23, 26]  # The Data Science Bowl's own counts.
    np.testing.assert_allclose([int(row["objects"]) for row in rows], labelled, rtol=0.2)


def test_the_assay_gives_the_ratios_on_the_sides_that_were_drawn(desk, guide):
    desk.do(guide.begin_on_sample, "cells")
    assert ticks(guide) == "x---"
    rows = answer(desk, guide, "images")
    ratios = [float(row["mean of nucleus_to_cytoplasm"]) for row in rows]
    assert min(ratios[:3]) > 1.5 > 1 > max(ratios[3:])


def test_an_area_is_taught_by_two_strokes_and_saved_with_its_share(desk, guide, as_file, spots):
    image, mask = spots()
    desk.do(guide.begin_on_files, "area", (as_file("spots.png", image),))
    assert ticks(guide) == "----"
    desk.do(desk.session.draw, Stroke(1, 3, [(18, 22), (22, 28)]))
    assert (ticks(guide), guide.checklist.open) == ("x---", 1)
    desk.do(desk.session.draw, Stroke(2, 3, [(54, 4), (50, 42), (4, 46), (4, 85)]))
    assert Answers(desk.bench).findings().chosen(None) == "Share of target, %"
    (row,) = answer(desk, guide, "figures")
    assert ticks(guide) == "xx-x"
    assert float(row["Share of target, %"]) == pytest.approx(100 * mask.mean(), abs=1.5)


def test_shares_are_plotted_by_condition_and_are_saved_after_a_filter(desk, guide, as_file, spots):
    files = tuple(replace(as_file(f"{n}.png", spots(n)[0]), folder="ab"[n]) for n in range(2))
    desk.do(guide.begin_on_files, "area", files)
    desk.do(desk.session.draw, Stroke(1, 3, [(18, 22), (22, 28)]))
    desk.do(desk.session.draw, Stroke(2, 3, [(54, 4), (50, 42), (4, 46), (4, 85)]))
    desk.results()
    answers, share = Answers(desk.bench), "Share of target, %"
    images, column, _ = answers.findings().plot(answers.findings().chosen(None), "mean")
    assert (column, images["condition"].tolist()) == (share, ["a", "b"])
    np.testing.assert_allclose(images[share], 100 * spots()[1].mean(), atol=1.5)
    assert b"Share of target" in limner.io.write_plot(images, column)

    desk.do(desk.session.edit, desk.session.document.with_step("seeds", gates=(Gate(FILTER, "area", threshold=500),)))
    larger = 100 * np.pi * 14**2 / (60 * 90)
    np.testing.assert_allclose(answers.findings().plot(share, "mean")[0][share], larger, atol=1)
    np.testing.assert_allclose([float(row[share]) for row in answer(desk, guide, "figures")], larger, atol=1)


def test_the_organ_begins_unpainted_and_a_flat_image_is_no_scan(desk, guide, as_file, spots):
    desk.do(guide.begin_on_sample, "organ")
    assert (ticks(guide), desk.session.document.truth) == ("x---", None)
    desk.add(as_file("flat.png", spots()[0]))
    assert ticks(guide) == "----"


def test_boxes_become_a_coco_file_of_only_what_was_boxed(desk, guide, as_file, spots):
    desk.do(guide.begin_on_files, "label", (as_file("a.png", spots()[0]), as_file("b.png", spots(1)[0])))
    desk.do(desk.bench.draw, Stroke(2, 1, [(5, 10), (5, 40), (35, 40), (35, 10), (5, 10)], around=1), "seeds")
    desk.do(desk.bench.draw, Stroke(1, 3, [(18, 22), (22, 28)]), "seeds")  # This must not label the other image.
    assert ticks(guide) == "-x--"
    assert len(answer(desk, guide, "coco")["annotations"]) == 1
    assert ticks(guide) == "-x-x"


def test_a_photograph_is_cleaned_into_a_png(desk, guide, as_file, spots):
    image, mask = spots()
    desk.do(guide.begin_on_files, "clean", (as_file("noisy.png", image),))
    assert (ticks(guide), desk.viewer.layer_name(), desk.viewer.comparing) == ("x--", "Denoised", "Image")
    clean = limner.read_image(desk.export("denoised.png")).data
    assert (clean.dtype, list(desk.saved)) == (np.uint8, ["noisy-denoised.png"])
    assert np.std(clean - 120.0 * mask) < np.std(image - 120.0 * mask) / 2
    desk.add(as_file("other.png", spots(1)[0]))
    every = desk.export_all(everything=True).keys()
    assert {"noisy-denoised.tif", "noisy-denoised.png", "other-denoised.tif"} <= every


def test_own_images_after_a_sample_get_the_task_and_nothing_that_was_tuned(desk, guide, as_file, spots):
    desk.do(guide.begin_on_sample, "label")
    desk.set(prior=4.0)
    desk.add(as_file("mine.png", spots()[0]))
    document = desk.session.document
    assert (document.task, document.sample, document.classes.named) == ("label", None, ())
    assert document.step("seeds").parameters == TASKS["label"].parameters


def test_a_task_loses_no_work(seeded, guide):
    before = seeded.session.project
    seeded.do(guide.begin_on_sample, "label")
    seeded.do(seeded.session.undo)
    assert (seeded.session.project, guide.checklist) == (before, None)
    seeded.do(guide.begin_here, "area")
    assert ticks(guide) == "xx--"
    seeded.do(seeded.session.undo)
    assert (seeded.session.project, guide.checklist) == (before, None)
    seeded.do(guide.begin_on_files, "count", (File("broken.png", b"no image"),))
    assert (seeded.session.project, guide.checklist) == (before, None)
    with pytest.raises(InputError, match="no task called 'nothing'"):
        guide.begin_here("nothing")


def test_a_task_is_saved_with_its_project_until_it_is_closed(seeded, guide):
    seeded.do(guide.begin_here, "area")
    seeded.do(seeded.bench.save_project)
    seeded.do(guide.close)
    assert guide.checklist is None
    seeded.open(File(*seeded.saved.popitem()))
    assert ticks(guide) == "xx--"


def test_any_image_of_a_sample_can_be_shared(desk, guide):
    desk.do(guide.begin_on_sample, "label")
    desk.do(guide.review)
    fragment, left_out = desk.do(sharing.write_fragment, desk.session.document, desk.bench.samples)
    shared, _ = desk.do(sharing.read_fragment, fragment, desk.bench.samples)
    assert (shared.title, shared.task, left_out) == ("astronaut.jpg", "label", [])


def test_the_tabs_before_python_loads_are_those_of_the_workspaces():
    waiting = re.findall(
        r'"workspace" data-value="(\w+)".*?>(\w+) <small>(.*?)<', (STATIC / "index.html").read_text("utf-8")
    )
    assert waiting == [(key, each.title, each.purpose) for key, each in WORKSPACES.items()]


@pytest.mark.parametrize("season", ["autumn", "summer"])
def test_a_leaf_is_one_object(season):
    from scipy import ndimage

    assert ndimage.label(limner.read_labels(STATIC / f"samples/{season}-leaf-truth.png"))[1] == 1
