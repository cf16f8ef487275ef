"""The canvas under a mouse, fingers and keys."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import limner
from browser.driver import App, assert_same_labels, spots, upload
from browser.hosting import Visitor
from limner.strokes import paint

SHAPE = (120, 180)

OUTLINED = """([row, col]) => {
    const [image] = Bokeh.documents[0].get_model_by_name("canvas").renderers.at(-1).data_source.data.image;
    return image[row * image.shape[1] + col] > 0;
}"""


@pytest.fixture(scope="module")
def app(module_page):
    return App(module_page)


def strokes(app, key="seeds"):
    return app.project().step(key).strokes


def white_pixel(app):
    """The middle of what is pure white on the screen, in the stage."""
    app.page.mouse.move(0, 0)
    app.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 200)))")
    box = app.page.locator("#stage").bounding_box()
    white = np.argwhere((limner.read_image(app.page.screenshot(clip=box)).data == 255).all(-1))
    return box["x"] + white[:, 1].mean(), box["y"] + white[:, 0].mean()


def test_after_zoom_and_pan_the_hover_and_the_brush_hit_the_very_pixel(app):
    image = np.full((40, 90), 60, np.uint8)
    image[0, 0], image[2, 86] = 0, 255
    app.open(upload("corner.png", image))
    np.testing.assert_allclose(white_pixel(app), app.screen(image.shape, (2, 86)), atol=1.5)
    mouse = app.page.mouse
    mouse.move(*app.screen(image.shape, (6, 80)))
    for _ in range(3):
        mouse.wheel(0, -200)
    app.page.keyboard.down("Space")
    app.drag(image.shape, (10, 70), (22, 40))
    app.page.keyboard.up("Space")
    point = white_pixel(app)
    assert abs(point[0] - app.screen(image.shape, (2, 86))[0]) > 50
    assert app.readout(point) == "row 2, col 86: value 255"
    with app.settling():
        mouse.click(*point)
    assert np.argwhere(paint(image.shape, strokes(app))).tolist() == [[2, 86]]


def test_zooming_into_a_very_large_image_shows_the_pixels_that_the_overview_skips(app):
    image = np.full((2100, 2200), 60, np.uint8)
    image[0, 0], image[701, 1501] = 0, 255
    app.open(upload("huge.png", image))
    app.page.mouse.move(*app.screen(image.shape, (701, 1501)))
    for _ in range(10):
        app.page.mouse.wheel(0, -200)
    app.page.wait_for_function("() => Bokeh.documents.at(-1).get_model_by_name('detail').data_source.data.dw[0] > 1")
    assert app.readout(white_pixel(app)) == "row 701, col 1501: value 255"


def test_three_strokes_during_a_long_solve_all_count(app):
    image = np.kron(spots()[0], np.ones((6, 6), np.uint8))
    app.open(upload("large.png", image))
    for _ in range(3):
        app.add_class()
    with app.settling():
        for label, (row, col) in enumerate([(240, 300), (40, 40), (456, 768), (680, 200), (60, 1000)], 1):
            app.page.keyboard.press("10234"[label - 1])
            app.drag(image.shape, (row, col), (row + 12, col + 30))
            if label >= 2:
                expect(app.page.locator("html")).to_have_attribute("data-busy", "")
    assert [stroke.label for stroke in strokes(app)] == [1, 2, 255, 3, 4]
    assert np.unique(limner.read_labels(app.export("labels.png"))).tolist() == [0, 1, 2, 3, 4]


def test_cancel_says_that_the_result_is_stale_and_resume_finishes(app):
    app.open(upload("large.png", np.kron(spots()[0], np.ones((8, 8), np.uint8))))
    app.page.locator("[data-send=workspace][data-value=edges]").click()
    app.button("Cancel").click()
    expect(app.page.locator("#stale")).to_contain_text("not up to date")
    app.press("Resume")
    expect(app.page.locator("#stale")).to_be_hidden()
    assert app.figure("Edge pixels, %") > 0


def test_draw_erase_undo_equals_a_fresh_run(app):
    image, _ = spots()
    app.open(upload("spots.png", image))
    app.workspace("Seeds")
    app.draw(SHAPE, (38, 45), (42, 55), label=1)
    app.draw(SHAPE, (110, 8), (100, 85), (8, 95), label=2)
    app.draw(SHAPE, (76, 128), label=3)
    for key in "e]]]]":
        app.page.keyboard.press(key)
    app.draw(SHAPE, (76, 128))
    for expected_labels, keys in (([0, 1], "Control+z"), ([0, 1, 3], "Control+Shift+z"), ([0, 1], None)):
        labels = limner.read_labels(app.export("labels.png"))
        assert np.unique(labels).tolist() == expected_labels
        assert_same_labels(labels, limner.random_walker(image, paint(SHAPE, strokes(app))))
        if keys:
            with app.settling():
                app.page.keyboard.press(keys)


def test_objects_are_selected_both_ways_and_corrected_by_hand(app):
    app.open(upload("spots.png", spots()[0]))
    app.workspace("Distance")
    app.page.locator("[data-dock=table]").click()
    numbers, selected = (app.page.locator(f".slick-cell.l2{state}") for state in ("", ".selected"))
    expect(numbers).to_have_count(2)
    app.drag(SHAPE, (76, 128))
    expect(selected).to_have_text("2")
    app.wait()
    numbers.filter(has_text="1").click()
    wanted = app.screen(SHAPE, (40, 50))
    app.page.wait_for_function(OUTLINED, arg=[40, 50])
    assert abs(np.subtract(white_pixel(app), wanted)).max() < 8
    app.page.locator("[data-dock=table]").click()
    for tool, path, count in (
        ("Split an object", [(40, 128), (112, 128)], 3),
        ("Merge objects", [(40, 50), (76, 115)], 2),
        ("Delete objects", [(76, 140)], 1),
    ):
        app.tool(tool)
        app.draw(SHAPE, *path)
        assert app.figure("Objects") == count
    app.press("Undo")
    assert app.figure("Objects") == 2


def keys(app, *names):
    for name in names:
        app.page.keyboard.press(name)


def test_the_keyboards_cursor_draws_with_each_shape_of_tool_and_the_view_follows_it(app):
    """Fitted, a pixel of this image is over five of the screen, so an arrow moves by one. The cursor begins midway."""
    page, readout = app.page, app.page.locator("#readout")
    app.open(upload("small.png", spots()[0][20:60, 20:80]))
    app.workspace("Seeds")
    keys(app, "i", "b")
    expect(page.locator("#ink")).to_have_accessible_description(re.compile("^Arrows move the cursor"))
    expect(readout).to_contain_text("row 20, col 30")
    keys(app, "Space", "ArrowUp", "Escape", "ArrowDown")  # This one is dropped.
    with app.settling():
        keys(app, "Space", "ArrowRight", "ArrowRight", "ArrowDown", "Space")
    with app.settling():
        keys(app, "Shift+L", "Space", *["ArrowLeft"] * 4, "Space", *["ArrowDown"] * 3, "Space", "Enter")
    with app.settling():
        keys(app, "b", "0", *["Shift+ArrowLeft"] * 30)
        page.keyboard.down("Space")
        keys(app, "ArrowUp")
        page.keyboard.up("Space")
    document = app.project()
    assert [(stroke.label, stroke.points) for stroke in document.step("seeds").strokes] == [
        (1, ((20, 30), (20, 32), (21, 32))),
        (2, ((24, 0), (23, 0))),
    ]
    assert len(document.corrections("seeds")) == 1
    keys(app, "i", *["+"] * 6, *["ArrowRight"] * 59)
    expect(readout).to_contain_text("row 23, col 59")
    expect(page.locator("#cursor")).to_be_in_viewport(ratio=0.9)
    app.drag(SHAPE, (60, 90))
    expect(page.locator("#cursor")).to_be_hidden()


def test_a_pen_draws_while_a_palm_rests_on_the_image(browser, site_url):
    with Visitor(browser, has_touch=True) as visitor:
        app = App(visitor.open(site_url))
        app.open(upload("spots.png", spots()[0]))
        session = visitor.context.new_cdp_session(app.page)

        def pen(kind, pixel):
            x, y = app.screen(SHAPE, pixel)
            event = {"type": kind, "x": x, "y": y, "pointerType": "pen", "button": "left", "clickCount": 1}
            session.send("Input.dispatchMouseEvent", event | {"buttons": int(kind != "mouseReleased")})

        with app.settling():
            pen("mousePressed", (40, 40))
            app.page.touchscreen.tap(*app.screen(SHAPE, (100, 150)))
            pen("mouseMoved", (40, 60))
            pen("mouseReleased", (40, 60))
        assert [stroke.points for stroke in strokes(app)] == [((40, 40), (40, 60))]


def test_a_finger_draws_and_two_fingers_zoom(browser, site_url):
    with Visitor(browser, has_touch=True) as visitor:
        app = App(visitor.open(site_url))
        app.open(upload("spots.png", spots()[0]))
        session = visitor.context.new_cdp_session(app.page)

        def touch(*fingers):
            for kind, pixels in zip(("touchStart", "touchMove"), zip(*fingers, strict=True), strict=True):
                points = [dict(zip("xy", app.screen(SHAPE, p), strict=True), id=n) for n, p in enumerate(pixels)]
                session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        touch([(60, 80), (60, 70)], [(60, 100), (60, 110)])
        with app.settling():
            touch([(20, 50), (100, 130)])
        (stroke,) = strokes(app)
        np.testing.assert_allclose(stroke.points, [(40, 70), (80, 110)], atol=1)
