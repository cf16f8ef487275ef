"""A scan in three planes and a surface, used with the pointer."""

import gzip
from itertools import count

import nibabel
import numpy as np
import pytest
from playwright.sync_api import expect

from browser.driver import App, upload

# In RAS, and in millimetres. The scan is stored as sagittal slices, so two of its planes are transposed on the screen.
CENTRE, RADIUS, SIDES = np.array([19.5, 15, 7]), 12, np.array([96, 80, 64])
AFFINE = np.array([[0, 0, 3, -46.5], [-2, 0, 0, 39], [0, 2, 0, -31], [0, 0, 0, 1]])
BALL = np.linalg.norm(np.moveaxis(np.indices((40, 32, 32)), 0, -1) @ AFFINE[:3, :3].T + AFFINE[:3, 3] - CENTRE, axis=-1)
BALL = BALL < RADIUS
STAMPS = count(1)
DOWN_AND_ACROSS = {"Axial": (1, 0), "Sagittal": (2, 1), "Coronal": (2, 0)}
BRIGHT_MIDDLE = """(name) => {
    const plot = Bokeh.documents.at(-1).get_model_by_name(name);
    const { ctx } = Bokeh.index.find_one(plot).canvas_view.primary;
    const { width, height, data } = ctx.getImageData(0, 0, ctx.canvas.width, ctx.canvas.height);
    let [x, y, count] = [0, 0, 0];
    for (let at = 0; at < 0.8 * width * height; at++)
        if (data[4 * at] > 128) [x, y, count] = [x + (at % width), y + Math.floor(at / width), count + 1];
    return count > 500 && [x / count, y / count];
}"""


@pytest.fixture
def app(module_page):
    """Each test's file differs in its time stamp, since the crosshair stays put when the same scan is opened again."""
    app, scan = App(module_page), nibabel.Nifti1Image(100 * BALL.astype("i2"), AFFINE).to_bytes()
    app.open(upload("scan.nii.gz", gzip.compress(scan, mtime=next(STAMPS))))
    app.workspace("Seeds")
    return app


def pane(app, name):
    return app.page.locator(f"[data-plane={name}]")


def wait_for_slice(app, name, index):
    app.page.locator(f'[data-plane={name}][data-slice="{index}"]').wait_for()


def screen(app, name, place, shown=tuple(DOWN_AND_ACROSS)):
    """Where radiologists expect a `place` in RAS: each axis runs against the screen's."""
    box, (down, across) = pane(app, name).bounding_box(), DOWN_AND_ACROSS[name]
    zoom = min(min((np.array([box["height"], box["width"]]) - 28) / SIDES[[*DOWN_AND_ACROSS[each]]]) for each in shown)
    return box["x"] + box["width"] / 2 - zoom * place[across], box["y"] + box["height"] / 2 - zoom * place[down]


def test_a_scan_goes_from_strokes_in_three_planes_to_millilitres_and_a_mesh(app):
    mouse = app.page.mouse
    with app.settling():
        mouse.click(*screen(app, "Axial", CENTRE))  # The middle slice passes through the ball's lower end.
    mouse.move(*screen(app, "Coronal", CENTRE))
    for name, index in (("Sagittal", 9), ("Coronal", 12)):  # The first stroke has brought them there.
        wait_for_slice(app, name, index)
    for name in ("Coronal", "Sagittal"):
        with app.settling():
            mouse.click(*screen(app, name, CENTRE))
    for name, plot in (("Sagittal", "canvas"), ("Coronal", "canvas-2")):
        box, middle = pane(app, name).bounding_box(), app.page.wait_for_function(BRIGHT_MIDDLE, arg=plot).json_value()
        np.testing.assert_allclose(np.add(middle, (box["x"], box["y"])), screen(app, name, CENTRE), atol=4)
    assert app.figure("Volume, mL") == pytest.approx(12 * BALL.sum() / 1000, abs=0.01)

    surface = app.page.locator("#surface[aria-busy=false] canvas")
    before = surface.evaluate("(canvas) => canvas.toDataURL()")
    surface.hover()
    mouse.down()
    mouse.move(*screen(app, "Axial", CENTRE))
    mouse.up()
    app.page.wait_for_function("(old) => document.querySelector('#surface canvas').toDataURL() !== old", arg=before)
    stl = app.download(app.button("Save STL").click)
    corners = np.frombuffer(stl[84:], [("vectors", "<f4", (4, 3)), ("spare", "<u2")])["vectors"][:, 1:]
    np.testing.assert_allclose(np.linalg.norm(corners - CENTRE, axis=-1), RADIUS, atol=1.5)


def test_the_wheel_keys_and_shift_move_the_planes_and_compute_nothing(app):
    page, settled = app.page, app.page.get_attribute("html", "data-settled")
    page.mouse.move(*screen(app, "Coronal", (0, 0, 0)))
    page.mouse.wheel(0, -100)
    wait_for_slice(app, "Coronal", 21)
    for _ in range(5):
        page.keyboard.press("ArrowDown")
    wait_for_slice(app, "Coronal", 16)
    page.keyboard.down("Shift")
    page.mouse.move(*screen(app, "Axial", (19.5, 15, 0)))
    page.keyboard.up("Shift")
    wait_for_slice(app, "Sagittal", 9)
    wait_for_slice(app, "Coronal", 12)
    assert page.get_attribute("html", "data-settled") == settled


def test_one_plane_fills_the_stage_and_is_the_one_that_edges_takes(app):
    app.press("Coronal")
    expect(pane(app, "Axial")).to_be_hidden()
    assert pane(app, "Coronal").locator("> b").all_inner_texts() == [*"SIRL"]
    with app.settling():
        app.page.mouse.click(*screen(app, "Coronal", (19.5, 0, 11), ["Coronal"]))
    stroke = app.project().step("seeds").strokes[0]
    assert (stroke.plane, stroke.points) == ((2, 20), ((9, 10),))
    app.button("All").click()
    expect(pane(app, "Axial")).to_be_visible()
    app.workspace("Edges")
    expect(app.page.locator(".pane:visible")).to_have_attribute("data-plane", "Coronal")
