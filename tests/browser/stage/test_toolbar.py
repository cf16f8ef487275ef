"""Classes, the mask's tools and the region, with a real pointer."""

import numpy as np
import pytest
from playwright.sync_api import expect

import limner
from browser.driver import App, spots, upload
from limner.regions import Region
from limner.strokes import Stroke, paint

SHAPE = (120, 180)


@pytest.fixture(scope="module")
def app(module_page):
    module_page.set_viewport_size({"width": 1280, "height": 720})
    return App(module_page)


def click(app, *pixels):
    for pixel in pixels:
        app.page.mouse.click(*app.screen(SHAPE, pixel))


def test_classes_are_named_in_the_bar_and_reach_the_readout_and_the_export(app):
    page = app.page
    app.open(upload("spots.png", spots()[0]))
    app.button("Class object").click()
    app.name_class("nucleus")
    app.draw(SHAPE, (40, 50))
    app.add_class("<b>stroma</b>")
    app.draw(SHAPE, (76, 128))
    assert app.readout(app.screen(SHAPE, (80, 120))).endswith("<b>stroma</b>")
    labels = limner.read_labels(app.export("labels.png"))
    assert (labels[40, 50], labels[76, 128], labels[5, 5]) == (1, 2, 0)
    for name in ("a third class", "a fourth class"):
        app.add_class(name)
    assert page.locator("#tools").bounding_box()["height"] < 45
    page.keyboard.press("2")
    app.button("Class <b>stroma</b>").click()
    app.press("Colour #cc79a7")
    assert app.project().classes[2].colour == "#cc79a7"
    app.button("Class <b>stroma</b>").click()
    app.press("Remove the class")
    assert app.figure("Objects") == 1
    expect(page.locator("[data-class]")).to_have_count(4)


def test_a_polygon_a_lasso_and_the_eraser_edit_a_mask_where_nothing_was_found(app):
    app.open(upload("blank.png", spots(1)[0]))
    corners, lasso = [(10, 10), (10, 60), (50, 60)], [(70, 100), (70, 150), (110, 150), (110, 100)]
    app.page.keyboard.press("Shift+L")
    click(app, *corners, (90, 20))
    app.page.keyboard.press("Backspace")
    with app.settling():
        click(app, corners[0])
    app.draw(SHAPE, *lasso)
    app.tool("Mask eraser")
    app.draw(SHAPE, (90, 120), (90, 130))
    filled = paint(SHAPE, [Stroke(1, 1, corners, "polygon"), Stroke(2, 1, lasso, "polygon")])
    holed = paint(SHAPE, [Stroke(0, app.brush_size(), [(90, 120), (90, 130)])], over=filled)
    np.testing.assert_array_equal(limner.read_labels(app.export("objects.png")), holed)
    for command in ("Fill holes", "Keep largest"):
        with app.settling():
            app.tool(command)
    np.testing.assert_array_equal(limner.read_labels(app.export("objects.png")), filled * (filled == 2))
    app.press("Undo")
    assert app.figure("Objects") == 2


def test_a_region_confines_the_count_and_a_click_gives_a_class(app):
    app.open(upload("spots.png", spots(2)[0]))
    app.workspace("Distance")
    app.tool("Region box")
    app.draw(SHAPE, (30, 85), (115, 175))
    assert app.project().region == Region((30, 85), (116, 176))
    assert app.figure("Objects") == 1
    app.add_class("large")
    app.draw(SHAPE, (76, 128))
    with app.settling():
        app.tool("Remove the region")
    labels = limner.read_labels(app.export("labels.png"))
    assert (labels[40, 50], labels[76, 128]) == (1, 2)


def test_the_list_of_shortcuts_has_the_key_of_every_tool(app):
    keys = app.page.locator("[data-tool]").evaluate_all("(tools) => tools.map((tool) => tool.dataset.key)")
    assert len(set(keys)) == len(keys)
    assert {key.upper() for key in keys} <= {*app.page.locator("#shortcuts kbd").all_text_contents()}
