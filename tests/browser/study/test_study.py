"""A folder of fields, from the pairing of its channels to the zip of its results."""

import csv
import io
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from browser.driver import App, spots, upload
from browser.hosting import wait_until_started

SHAPE = (120, 180)
CONDITION = "<b>drug"
# Notes the kind of each thing that goes into the browser's storage.
WATCH_WRITES = """() => {
  const { put } = IDBObjectStore.prototype;
  window.written = [];
  IDBObjectStore.prototype.put = function (value, key) {
    written.push(value instanceof Blob ? "file" : typeof value === "string" ? "entry" : key ? "result" : "record");
    return put.call(this, value, key);
  };
}"""


@pytest.fixture(scope="module")
def app(module_page):
    return App(module_page)


def stored(app):
    app.page.locator("html:not([data-storing])").wait_for(state="attached")


def test_a_folder_becomes_a_reviewed_study_that_survives_a_reload(app, tmp_path):
    page = app.page
    for seed, (folder, field) in enumerate([("control", "a"), ("control", "b"), ("heat", "c")]):
        (tmp_path / folder).mkdir(exist_ok=True)
        for channel, image in (("DAPI", spots(seed)[0]), ("GFP", spots(seed)[0] // 2)):
            (tmp_path / folder / f"{field}_{channel}.png").write_bytes(upload("a.png", image)["buffer"])
    (tmp_path / "heat" / "Thumbs.db").write_bytes(b"clutter")
    app.workspace("Distance")
    app.pick("Add a folder…", tmp_path)
    expect(page.locator("#pairing tr").nth(1)).to_have_text("a.pnga_DAPI.pnga_GFP.png")
    app.press("Merge the channels")
    tiles = app.computed(3)
    expect(tiles.locator(".condition")).to_have_text(["control", "control", "heat"])
    expect(tiles.locator(".figure")).to_have_text(["2"] * 3)
    expect(page.locator(".tile[data-drawn]")).to_have_count(3)

    stored(app)
    page.evaluate(WATCH_WRITES)
    app.tool("Delete objects")
    app.draw(SHAPE, (40, 50))
    expect(tiles.locator(".figure")).to_have_text(["1", "2", "2"])
    page.wait_for_function("written.includes('result') && written.includes('record')")
    assert set(page.evaluate("written")) == {"entry", "record", "result"}
    page.keyboard.press("k")
    expect(page.locator("#title")).to_have_text("b.png")
    app.button("This image").click()
    expect(app.button("This image")).to_have_attribute("aria-pressed", "true")
    app.slide("Sensitivity", 0.6)
    expect(page.locator(".overrides")).to_contain_text("Sensitivity: 0.6")
    page.keyboard.press("x")
    expect(page.locator("#title")).to_have_text("c.png")
    expect(page.locator(".overrides")).to_have_count(0)
    tiles.nth(2).focus()
    for keys, selected in [("Shift+ArrowLeft", "bc"), ("Control+ArrowLeft", "bc"), ("Control+Space", "abc")]:
        page.keyboard.press(keys)
        expect(page.locator(".tile[aria-pressed=true] .name")).to_have_text([f"{name}.png" for name in selected])
    tiles.nth(0).click(modifiers=["Control"])
    page.get_by_role("combobox", name="Condition").fill(CONDITION)
    page.keyboard.press("Enter")
    expect(tiles.locator(".condition")).to_have_text(["control", CONDITION, CONDITION])
    app.computed(3)
    app.button("Remove").click()
    app.computed(1)
    stored(app)
    page.evaluate("written.length = 0")
    app.button("Undo").click()
    app.computed(3)
    page.wait_for_function("written.filter((kind) => kind === 'result').length >= 2")
    stored(app)

    page.reload()
    assert wait_until_started(page) == "ready"
    page.evaluate(WATCH_WRITES)
    expect(app.computed(3).locator(".figure")).to_have_text(["1", "2", "2"])
    expect(page.locator("#image-counts")).to_have_text("3 of 3 · 1 reviewed · 1 excluded")
    app.menu("Export")
    with zipfile.ZipFile(io.BytesIO(app.download(app.button("Labels and tables").click))) as archive:
        rows = list(csv.DictReader(archive.read("objects.csv").decode("utf-8-sig").splitlines()))
        assert [name[0] for name in archive.namelist() if name.endswith("-objects.png")] == ["a", "c"]
    assert [(row["image"], row["condition"]) for row in rows] == [("a.png", "control"), *[("c.png", CONDITION)] * 2]
    assert not {"result", "file"} & set(page.evaluate("written")), "Nothing was computed or stored again."


def test_a_pairing_can_be_declined(app):
    app.pick("New project…", upload("day_d0.png", spots()[0]), upload("day_d1.png", spots(1)[0]))
    app.press("Keep them separate")
    expect(app.computed(2).locator(".name")).to_have_text(["day_d0.png", "day_d1.png"])


def test_a_table_in_camera_pixels_asks_for_their_size(app):
    page = app.page
    points = np.random.default_rng(0).normal((10, 20), 0.5, (3000, 2))
    rows = (f"{647 if at % 3 else 561},{x},{y}" for at, (x, y) in enumerate(points))
    app.open(upload("cell.csv", "\n".join(["channel,x [px],y [px]", *rows]).encode()))
    expect(page.locator("[data-slot=facts]")).to_contain_text("camera's pixel size")
    app.type("Camera pixel", 100)
    app.type("Pixel size", 10)
    app.choose("Channel", "561")
    table = csv.DictReader(app.export("table.csv").decode("utf-8-sig").splitlines())
    largest = max(table, key=lambda row: int(row["pixels"]))
    assert abs(float(largest["centroid_col (nm)"]) - 1000) < 20 and abs(float(largest["centroid_row (nm)"]) - 2000) < 20
    assert " nm" in app.readout(app.screen((1, 1), (0, 0)))
