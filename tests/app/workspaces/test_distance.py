import base64
import json
import zlib
from pathlib import Path

import numpy as np
import pytest

import limner
from limner.grid.edt import distance_to
from limner.objects import Correction
from limner.scenes.masks import ball
from limner.scenes.nuclei import nuclei
from limner.strokes import Stroke
from limner_app.state.output import sharing
from limner_app.state.project.document import File, to_json
from limner_app.state.teaching.lessons import read_lesson
from limner_app.state.workspaces.distance.workspace import Distance

IMAGE = nuclei(np.random.default_rng(0), (70, 80), 12, radius=7)[0]


def main_controls(desk):
    workspace, scene = desk.viewer.plan.workspace, desk.viewer.plan.scene
    return [name for name in workspace.controls() if workspace.applies(name, scene) and not workspace.is_advanced(name)]


@pytest.mark.parametrize(
    ("values", "controls"),
    [
        ({}, ["route", "sensitivity", "split", "diameter"]),
        ({"route": "threshold"}, ["route", "threshold", "split"]),
        ({"published": True}, ["threshold", "depth_radius", "radius", "crossover"]),
    ],
    ids=str,
)
def test_each_route_has_its_own_controls_and_pythons_result(values, controls, desk, as_file):
    desk.open(as_file("nuclei.npy", IMAGE), workspace="distance")
    desk.set(**values)
    assert main_controls(desk) == controls
    np.testing.assert_array_equal(desk.output(), limner.find_objects(IMAGE, **values))


def test_sensitivity_and_split_do_not_run_the_network_again(desk, as_file, monkeypatch):
    desk.open(as_file("nuclei.npy", IMAGE), workspace="distance")
    expected = limner.find_objects(IMAGE, sensitivity=0.9, split=0)
    monkeypatch.delattr("limner.distance.coverage.images.learned.run_unet")
    desk.set(sensitivity=0.9, split=0)
    np.testing.assert_array_equal(desk.output(), expected)


def test_under_added_noise_the_score_rewards_splitting(desk, as_file):
    desk.open(as_file("nuclei.npy", IMAGE), workspace="distance")
    desk.set("image", noise="gaussian", level=0.05)
    parted = desk.viewer.report.figures["Object F1"]
    desk.set(split=0)
    assert parted > 0.9 > 0.8 > desk.viewer.report.figures["Object F1"]


def test_a_deleted_object_leaves_the_distance_map(desk, as_file, spots):
    desk.open(as_file("spots.png", spots()[0]), workspace="distance")
    assert desk.output("distance")[20, 25] == 0
    desk.do(desk.session.correct, Correction("delete", Stroke(1, 1, [(20, 25)])))
    assert desk.output("distance")[20, 25] == pytest.approx(np.hypot(18, 39) - 14, abs=1.5)


@pytest.mark.parametrize("published", [False, True])
@pytest.mark.parametrize("inside", [False, True])
def test_the_slight_doubts_of_a_probability_map_do_not_shorten_distances(published, inside, desk, as_file):
    disc = ball((90, 120), np.array([45, 35]), 25)
    desk.open(as_file("classifier.npy", np.where(disc, 0.98, 0.02)), workspace="distance")
    desk.set(given=True, published=published, inside=inside)
    np.testing.assert_allclose(desk.output("distance"), distance_to(disc != inside), atol=0.01)


def test_a_version_1_project_with_a_threshold_opens_on_that_route(desk):
    desk.open(File("old.limner", (Path(__file__).parents[1] / "fixtures" / "version-1-threshold.limner").read_bytes()))
    workspace = desk.viewer.plan.workspace
    assert (workspace.route, workspace.threshold, workspace.split, workspace.published) == ("threshold", 80, 0.3, False)
    assert (desk.output()[20, 25], desk.output()[38, 64]) == (0, 1)  # The faint disc is under the threshold.


def test_version_1_links_and_lessons_keep_the_papers_coverage(desk):
    desk.sample("stray")
    old = desk.session.document.with_entries("distance", "parameters", {"coverage": "kernel", "crossover": 0.5})
    link = base64.urlsafe_b64encode(zlib.compress(json.dumps(to_json(old)).encode())).decode()
    text = b'[[step]]\nscene = { sample = "stray", parameters = { coverage = "kernel", crossover = 0.5 } }'
    lesson = desk.do(read_lesson, (File("old.toml", text),), desk.bench.samples)
    for document in (desk.do(sharing.read_fragment, link, desk.bench.samples)[0], lesson.steps[0].scene.document):
        workspace = Distance.of(document.step("distance").parameters)
        assert (workspace.published, workspace.model, workspace.crossover) == (True, "kernel", 0.5)


def test_present_values_pass_through_the_upgrade():
    for values in (Distance().values() | {"threshold": 3}, {"published": True, "threshold": 3}, {"split": 0.2}):
        assert Distance.upgraded(values) == values
    assert Distance.of(Distance.upgraded({"coverage": "given"})).given
