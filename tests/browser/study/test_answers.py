"""From four images to a plot by condition, with a real pointer."""

import csv
import json

import numpy as np
import pytest
from playwright.sync_api import expect

import limner
from browser.driver import App, upload

SHAPE, DRUG = (48, 128), "<b>%>drug"
NAMES = ("control_1.png", "control_2.png", f"{DRUG}_1.png", f"{DRUG}_2.png")


def field(bright):
    """Three discs, so many of them `bright`."""
    rows, cols = np.indices(SHAPE)
    image = np.random.default_rng(bright).normal(20, 3, SHAPE)
    for place in range(3):
        image[np.hypot(rows - 20 - 4 * place, cols - 24 - 40 * place) < 9 + place] += 200 if place < bright else 120
    return image


@pytest.fixture(scope="module")
def app(module_page):
    app = App(module_page)
    app.open(*(upload(name, field(bright)) for bright, name in enumerate(NAMES)))
    app.workspace("Distance")
    app.computed(4)
    app.press("+ Classify")
    return app


def test_a_threshold_is_dragged_typed_and_undone(app):
    page, tally = app.page, app.page.locator(".tally b")
    expect(tally).to_have_text("6 of 12 (50.0%), all images")
    app.slider("Threshold").hover()
    box = page.locator(".gate-bars").bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] - 5, box["y"] + 30)
    page.mouse.up()
    expect(tally).to_contain_text("12 of 12")
    expect(page.locator('[data-figure="% positive"]')).to_have_text("100")
    app.type("Value", "250,5")
    expect(tally).to_contain_text("0 of 12")
    app.press("Undo")
    app.press("Undo")
    expect(tally).to_contain_text("6 of 12")


def test_rows_and_objects_find_each_other_across_images(app):
    page, selected = app.page, app.page.locator(".slick-cell.selected")
    page.locator("[data-dock=table]").click()
    expect(page.locator(".slick-row:has(.words)").first).to_be_visible()
    expect(page.locator("[data-slot=table-bar] p")).to_have_text("12 objects in 4 images.")
    before = page.locator("#dock-table").bounding_box()
    page.locator("#dock-handle").hover()
    page.mouse.down()
    page.mouse.move(300, before["y"] - 130)
    page.mouse.up()
    assert page.locator("#dock-table").bounding_box()["height"] > before["height"] + 50
    page.locator(".slick-row", has_text="control_2.png").filter(has_text="positive").click()
    expect(page.locator("#title")).to_contain_text("control_2.png")
    page.wait_for_function("Bokeh.documents[0].get_model_by_name('canvas').renderers.at(-1).data_source.data.dw[0] > 1")
    app.wait()
    app.button("Select and move").click()
    app.drag(SHAPE, (28, 104))
    expect(selected.nth(2)).to_have_text("3")
    expect(selected.nth(0)).to_have_text("control_2.png")
    expect(page.locator(".slick-cell", has_text=f"{DRUG}_1.png")).to_have_count(3)
    page.locator("#dock-table summary").click()
    page.get_by_role("checkbox", name="pixels").click()
    page.keyboard.press("Escape")
    app.button("pixels").click()
    expect(page.locator('.slick-row[data-row="0"] .slick-cell').nth(2)).to_have_text("3")


def test_the_plot_finds_an_image_and_is_saved_with_its_summary(app):
    page = app.page
    page.locator("[data-dock=plots]").click()
    expect(page.locator(".conditions tr", has_text=DRUG).locator("td").nth(2)).to_have_text("83.3")
    page.locator(".plot circle", has_text=f"{DRUG}_2.png").click()
    expect(page.locator("#title")).to_contain_text(f"{DRUG}_2.png")
    page.get_by_label("Plot", exact=True).select_option("area")
    expect(page.locator(".plot circle[data-object]")).to_have_count(12)
    picture = limner.read_image(app.download(app.button("Picture: PNG").click)).data
    assert picture.shape[:2] == (1050, 1600) and (picture[..., :3] == (0, 114, 178)).all(-1).any()
    rows = csv.DictReader(app.download(app.button("CSV: By condition").click).decode("utf-8-sig").splitlines())
    assert {row["condition"]: row["images"] for row in rows} == {"control": "2", DRUG: "2"}
    app.menu("Export")
    assert len(json.loads(app.download(app.button("Annotations: COCO").click))["annotations"]) == 12
