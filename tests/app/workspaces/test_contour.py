"""The Contour workspace's two variants, and what the first release stored of it."""

from pathlib import Path

import numpy as np
import pytest

import limner
from limner.scenes.leaves import leaf_scene
from limner.strokes import Stroke
from limner_app.state.output import sharing
from limner_app.state.project.document import File
from limner_app.state.teaching.coursework import Coursework
from limner_app.state.teaching.tutor import Tutor

LEAF = leaf_scene(3, size=48, season=0.8)


@pytest.fixture
def taught(desk, as_file):
    desk.open(as_file("leaf.png", LEAF.image), workspace="contour")
    desk.do(desk.bench.act, "Add as example")
    return desk


def test_published_runs_the_paper_and_offers_its_parameters(taught):
    prior = limner.contour.Prior.from_bytes(taught.session.document.step("contour").files["prior"].data)
    taught.set(published=True)
    expected = limner.active_contour(LEAF.image, None, prior, channel_axis=-1, published=True)
    np.testing.assert_array_equal(taught.output(), expected.mask)
    workspace, scene = taught.viewer.plan.workspace, taught.viewer.plan.scene
    offered = {name for name in workspace.controls() if workspace.applies(name, scene)}
    main = {name for name in offered if not workspace.is_advanced(name)}
    assert main == {"channel", "smoothness", "prior_weight", "k", "time_step", "mode"}
    assert not offered & {"edge_weight", "evidence_weight", "scheme"}


def test_adding_the_same_files_again_changes_nothing(desk, as_file):
    desk.open(as_file("leaf.png", LEAF.image), workspace="contour")
    files = as_file("a.png", LEAF.image), as_file("a_mask.png", LEAF.mask)
    for _ in range(2):
        desk.do(desk.bench.act, "Add files…", files)
    assert [action.item for action in desk.viewer.plan.recipe.actions if action.item] == ["a"]


def test_a_box_on_one_slice_outlines_a_volume_and_teaches(desk, as_file):
    balls = [limner.contour.ellipse((20, 40, 60), (3, 12, left, 17, 26, left + 14)) for left in (6, 38)]
    noise = np.random.default_rng(0).normal(0, 10, balls[0].shape)
    desk.open(as_file("balls.npy", 100 * (balls[0] | balls[1]) + noise), workspace="contour")
    desk.do(desk.session.draw, Stroke(1, 1, [(10, 4), (28, 22)], "box", plane=(0, 10)))
    np.testing.assert_array_equal(desk.output(), balls[0])
    desk.do(desk.bench.act, "Add as example")
    desk.do(desk.session.clear)
    np.testing.assert_array_equal(desk.output(), balls[0] | balls[1])


def test_one_coin_teaches_the_others_though_they_lie_unmarked_in_its_background(desk):
    desk.sample("one-coin")
    desk.do(desk.bench.act, "Add as example")
    desk.do(desk.session.clear)
    assert np.count_nonzero(np.bincount(desk.output("objects").ravel())[1:] > 600) >= 23  # There are 24.


def test_a_version_1_project_of_the_papers_mode_opens_as_published(desk):
    path = Path(__file__).parents[1] / "fixtures" / "version-1-contour.limner"
    desk.open(File(path.name, path.read_bytes()))
    expected = limner.active_contour(LEAF.image, channel_axis=-1, published=True, colour=True, time_step=0.3)
    assert desk.viewer.plan.workspace.published
    np.testing.assert_array_equal(desk.output(), expected.mask)


def test_a_version_1_link_and_lesson_of_the_papers_mode_open_as_published(desk):
    fragment = (Path(__file__).parents[1] / "fixtures" / "version-1-contour.link").read_text().strip()
    document, _ = desk.do(sharing.read_fragment, fragment, desk.bench.samples)
    expected = {"published": True, "published_colour": True, "mode": "default", "k": 3}
    assert expected.items() <= document.step("contour").parameters.items()
    scene = "sample = 'autumn-leaf', parameters = { mode = 'paper', k = 3, max_iterations = 10 }"
    tutor, lesson = Tutor(desk.bench), File("old.toml", f"[[step]]\nscene = {{ {scene} }}".encode())
    desk.do(tutor.start, Coursework.blank(desk.do(tutor.read, (lesson,))))
    assert expected.items() <= desk.session.document.step("contour").parameters.items()
