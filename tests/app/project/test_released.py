"""What Limner 0.2.0 stored opens whole. That release wrote the fixtures, so they are never made again.

No result is pinned, since better defaults move those.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import limner
from limner.strokes import Stroke
from limner_app.state.output import sharing
from limner_app.state.pipeline.planning import with_defaults
from limner_app.state.project.document import IMAGE, File, to_json
from limner_app.state.project.project import project_to_json
from limner_app.state.teaching.coursework import Coursework
from limner_app.state.teaching.lessons import lesson_files
from limner_app.state.teaching.tutor import Tutor
from limner_app.state.workspaces import step_title

FIXTURES = Path(__file__).parents[1] / "fixtures" / "release-0.2.0"


def fixture(name):
    return File(name, (FIXTURES / name).read_bytes())


def lost(stored, opened, path=""):
    """The paths of the `stored` JSON data that `opened` lacks or has otherwise. Parameters may be migrated."""
    if isinstance(stored, dict) and isinstance(opened, dict):
        parts = ((key, value, opened.get(key)) for key, value in stored.items() if key != "parameters")
    elif isinstance(stored, list) and isinstance(opened, list | tuple) and len(stored) == len(opened):
        parts = zip(range(len(stored)), stored, opened, strict=True)
    else:
        return [] if stored == opened else [path]
    return [each for key, old, new in parts for each in lost(old, new, f"{path}/{key}")]


@pytest.fixture
def plate(desk):
    desk.open(fixture("plate.limner"))
    return desk


def test_a_project_keeps_all_that_was_stored(plate):
    project = plate.session.project
    with zipfile.ZipFile(FIXTURES / "plate.limner") as zipped:
        assert lost(json.loads(zipped.read("limner.json"))["meta"], project_to_json(project)) == []
        contents = {name: zipped.read(name) for name in zipped.namelist() if name.startswith("files/")}
    assert {f"files/{file.digest}": file.data for file in project.files()} == contents
    first, _, third, _ = map(project.document, project.images)
    assert [*project.conditions.values()] == ["control", "control", "drug, 5 µM", "drug"]
    assert [each.step("distance").parameters["min_size"] for each in (first, third)] == [30, 40]
    assert {"prior": 0.3, "unseeded": True}.items() <= first.step("seeds").parameters.items()
    assert {"width": 0.5, "unit": "µm"}.items() <= first.step(IMAGE).parameters.items()
    assert (step_title(first, "distance-2"), first.step("distance-2").parameters["route"]) == ("Foci", "threshold")


def test_its_corrections_gates_and_region_still_act(plate):
    whole, corrected, confined, _ = plate.results().values()
    assert whole.figures["Objects"] == 3  # One of the two discs was split.
    assert not corrected.labels()[16, 20] and corrected.labels()[40, 12]
    assert corrected.table["class"].tolist() == ["nucleus, bright", "débris, not bright"]
    assert confined.labels()[30, 51] and not confined.labels()[16, 20]
    assert {"area (µm²)", "count of Foci", "bright"} <= confined.table.columns.keys()


@pytest.mark.parametrize("key", ["seeds", "contour", "distance-2", "cells", "edges"])
def test_each_of_its_steps_has_a_result(plate, key):
    plate.do(plate.session.show, key)
    assert plate.output().shape == (48, 72)


def test_its_prior_and_its_classes_serve_another_image(plate):
    prior, rows, cols = plate.session.document.step("contour").files["prior"], *np.indices((48, 72))
    disc = np.hypot(rows - 22, cols - 34) < 11
    image = (56 + 120 * disc + np.random.default_rng(0).normal(0, 6, disc.shape)).astype(np.uint8)
    examples = limner.contour.Prior.from_bytes(prior.data)
    found = limner.active_contour(image, np.hypot(rows - 22, cols - 34) < 15, prior=examples).mask
    assert examples.names == ("a",) and (found != disc).mean() < 0.03

    plate.open(File("new.png", limner.io.write_picture(image)))
    plate.add(fixture("seeds.limner-classes"))
    assert [plate.session.document.classes[number].name for number in (1, 2)] == ["nucleus", "débris"]
    assert ((plate.output("labels") > 0) != disc).mean() < 0.03


def test_a_link_keeps_its_work_and_every_sample_is_still_there(desk):
    links = (FIXTURES / "links.txt").read_text().split()
    (worked, _), *plain = (desk.do(sharing.read_fragment, link, desk.bench.samples) for link in links)
    assert len({document.sample for document, lacks in plain if not lacks}) == 22
    step = worked.step("seeds")
    assert (step.strokes[-1], step.parameters["prior"]) == (Stroke(3, 4, [(240, 20), (240, 60)]), 0.3)
    assert [edit.kind for edit in worked.corrections("seeds")] == ["erase"] and step.gates[0].threshold == 20
    assert (worked.classes[1].name, worked.region.stop) == ("left", (251, 251))
    desk.do(desk.bench.open_document, worked)
    assert desk.output().any()


def test_a_recorded_lesson_keeps_its_words_scenes_and_goal(desk):
    tutor, files = Tutor(desk.bench), lesson_files((fixture("week-1.zip"),))
    lesson = desk.do(tutor.read, files)
    first, second = lesson.steps
    assert (lesson.title, first.title, first.text) == ("Week 1", "Weights", r"The weight is $e^{-\beta d^2}$.")
    assert (first.choices, first.answer, first.task) == (("Nothing", "It ignores edges"), 2, "Lower β.")
    assert (second.goal.figure, second.goal.at_least, second.goal.strokes) == ("Dice", 0.9, 2)
    with zipfile.ZipFile(FIXTURES / "week-1.zip") as zipped:
        stored = json.loads(zipped.read("step-1-solution.json"))
    assert lost(stored, to_json(with_defaults(first.solution.document))) == []
    desk.do(tutor.start, Coursework.blank(lesson))
    desk.do(tutor.solve)
    assert desk.session.document.step("seeds").parameters["published_beta"] == 1
    assert desk.viewer.layer_name() == "Uncertainty" and desk.output().any()
