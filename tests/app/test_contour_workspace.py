"""The Contour workspace's two variants, and what the first release stored of it."""

from pathlib import Path

import numpy as np
import pytest

import limner
from limner.scenes.leaves import leaf_scene
from limner_app.state.project.document import File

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
    assert main == {"smoothness", "prior_weight", "k", "time_step", "mode"}
    assert not offered & {"edge_weight", "evidence_weight", "scheme"}


def test_adding_the_same_files_again_changes_nothing(desk, as_file):
    desk.open(as_file("leaf.png", LEAF.image), workspace="contour")
    files = as_file("a.png", LEAF.image), as_file("a_mask.png", LEAF.mask)
    for _ in range(2):
        desk.do(desk.bench.act, "Add files…", files)
    assert [action.item for action in desk.viewer.plan.recipe.actions if action.item] == ["a"]


def test_a_version_1_project_of_the_papers_mode_opens_as_published(desk):
    path = Path(__file__).parent / "fixtures" / "version-1-contour.limner"
    desk.open(File(path.name, path.read_bytes()))
    expected = limner.active_contour(LEAF.image, channel_axis=-1, published=True, colour=True, time_step=0.3)
    assert desk.viewer.plan.workspace.published
    np.testing.assert_array_equal(desk.output(), expected.mask)
