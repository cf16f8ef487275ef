"""Contrast, colours, projections and outlines, which are stored and compute nothing."""

import numpy as np
import pytest

import limner
from limner import InputError
from limner_app.state.display.colours import unpack
from limner_app.state.editing.viewing.display import Display
from limner_app.state.project.document import IMAGE, File
from limner_app.state.workspaces import WORKSPACES
from limner_app.state.workspaces.declaration import OUTLINES


@pytest.fixture
def display(desk):
    return Display(desk.viewer)


@pytest.fixture
def stained(desk, display, as_file, spots):
    image = np.dstack([spots()[0] * np.uint16(200), spots(1)[0][::-1]])
    desk.open(as_file("two.npy", image), workspace="distance")
    return limner.read_image(desk.session.document.image[0].data)


@pytest.fixture
def ct(desk, display, as_file, spots):
    body = np.where(spots()[1], 40, -1000) + np.random.default_rng(0).normal(0, 20, (6, 60, 90))
    desk.open(as_file("ct.npy", body.astype(np.int16)))
    return body.astype(np.int16)


def shown(desk, display):
    return unpack(desk.viewer.base.render(display.look(1)))[..., :3]


def test_the_page_shows_the_composite_that_a_script_gets(desk, display, stained):
    np.testing.assert_array_equal(shown(desk, display), limner.io.composite(stained))
    first, second = display.contrast.channels
    desk.do(display.contrast.toggle, first.key)
    desk.do(display.contrast.change, second.key, colour="#ff8000", limits=(50, 150))
    expected = limner.io.composite(stained, limits=[(0, 1), (50, 150)], colours=[None, "#ff8000"])
    np.testing.assert_array_equal(shown(desk, display), expected)


def test_display_settings_compute_nothing_outlast_undo_and_are_saved(desk, display, stained):
    desk.set(split=0.7)
    planned, depth = desk.viewer.plan, len(desk.session.history.past)
    desk.do(display.contrast.drag, 0.25, 0)
    desk.do(display.choose_opacity, 0.8)
    assert desk.viewer.plan is planned and len(desk.session.history.past) == depth
    desk.do(display.choose_layer, OUTLINES)
    before = shown(desk, display)
    desk.do(desk.session.undo)
    np.testing.assert_array_equal(shown(desk, display), before)
    desk.do(desk.bench.save_project)
    saved = File(*next(iter(desk.saved.items())))
    desk.sample("gap")
    desk.open(saved)
    np.testing.assert_array_equal(shown(desk, display), before)
    assert desk.viewer.layer_name() == OUTLINES
    desk.do(display.choose_layer, "Objects")
    assert display.opacity == 0.8


def test_a_ct_opens_in_a_soft_tissue_window_which_is_dragged_typed_and_preset(desk, display, ct):
    contrast = display.contrast
    (channel,) = contrast.channels
    assert channel.limits == (-160, 240) and contrast.is_scan
    for share in (0.1, 0.25):  # Both are measured from where the drag began.
        desk.do(contrast.drag, share, 0.25, lasting=False)
    assert contrast.channels[0].limits == (-160, 640) and not desk.session.document.display.channels
    desk.do(contrast.preset, "Lung")
    desk.do(contrast.type, channel.key, "window", 1000)
    assert contrast.channels[0].limits == (-1100, -100)
    with pytest.raises(InputError, match="must be below"):
        contrast.type(channel.key, "black", 0)


def test_a_projection_is_shown_along_each_axis_and_can_be_the_input(desk, display, ct):
    desk.do(display.contrast.project, True)
    for axis in range(3):
        np.testing.assert_array_equal(desk.viewer.base.across((axis, 2)).pictures[0].array, ct.max(axis))
    assert desk.viewer.plan.scene.ndim == 3
    desk.set(IMAGE, projection=True)
    desk.do(desk.session.show, "distance")
    np.testing.assert_array_equal(desk.output(), limner.find_objects(ct.max(0)))


@pytest.mark.parametrize("key", WORKSPACES)
def test_every_workspace_has_outlines_that_leave_the_inside_clear(seeded, key):
    display = Display(seeded.viewer)
    seeded.do(seeded.session.show, key)
    seeded.do(display.choose_layer, OUTLINES)
    pixels = unpack(seeded.viewer.result.render(display.look(display.opacity)))
    assert pixels[20, 25, 3] == 0
    line = (230, 159, 0, 255) if key == "seeds" else (255, 242, 0, 255)
    assert {line, (0, 0, 0, 140)} <= {*map(tuple, pixels[20].tolist())}
