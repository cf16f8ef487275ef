"""Clicks, boxes and accepted objects in Seeds, and cells from nuclei, with a real pointer."""

import numpy as np
import pytest

from browser.driver import App, spots, upload

SHAPE = (120, 180)


@pytest.fixture(scope="module")
def app(module_page):
    return App(module_page)


def test_a_click_and_a_box_each_give_an_object_and_a_right_click_takes_away(app):
    app.open(upload("spots.png", spots()[0]))
    app.draw(SHAPE, (40, 50))
    with app.settling():
        app.page.mouse.click(*app.screen(SHAPE, (100, 20)), button="right")
    assert [stroke.label for stroke in app.project().step("seeds").strokes] == [1, 2]
    app.press("Accept object")
    app.tool("Box")
    app.draw(SHAPE, (40, 92), (112, 164))
    assert app.figure("Objects") == 2
    app.load("Load a ground truth to score against…", upload("truth.png", spots()[1]))
    assert app.figure("Dice") > 0.98


def test_painted_classes_are_counted_in_distance(app):
    app.open(upload("more.png", spots(1)[0]))
    app.tick("Find similar objects too")
    app.draw(SHAPE, (38, 45), (42, 55), label=1)
    app.draw(SHAPE, (112, 8), (112, 170), label=2)
    assert app.figure("Share of object, %") == pytest.approx(100 * spots()[1].mean(), abs=1)
    app.press("Coverage for Distance")
    assert app.figure("Objects") == 2


def test_nuclei_grow_into_cells_through_a_second_file(app):
    radius = np.hypot(*np.mgrid[-60:60, -60:120])
    app.open(upload("nuclei.png", 20 + 200 * (radius < 12) + np.random.default_rng(0).normal(0, 3, SHAPE)))
    app.workspace("Cells")
    app.load("Load cytoplasm…", upload("stain.png", np.select([radius < 12, radius < 30], [200, 100], 10)))
    assert app.figure("Median nucleus to cytoplasm") == pytest.approx(190 / 90, abs=0.2)
