"""Batches that are stopped, selections with clutter, and tables that leave something open."""

import csv
import io
import zipfile

import numpy as np
from playwright.sync_api import expect

from browser.driver import App, spots, upload
from browser.hosting import wait_until_started

CLUTTER = [upload(name, b"clutter") for name in (".DS_Store", "Thumbs.db", "desktop.ini")]


def finished(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        rows = list(csv.DictReader(archive.read("summary.csv").decode("utf-8-sig").splitlines()))
        done = [row["image"] for row in rows if not row["error"]]
        assert all(f"{name.removesuffix('.png')}-objects.png" in archive.namelist() for name in done)
        return len(done)


def test_a_batch_survives_a_reload_and_cancel_and_can_be_cleared(page):
    def begin_and_reach(number):
        app.pick("Open", *files, *CLUTTER)
        page.wait_for_function(
            "(number) => document.querySelector('#status').textContent.match(/File (\\d+)/)?.[1] >= number", arg=number
        )

    app = App(page)
    app.open(upload("spots.png", spots()[0]), *CLUTTER)
    app.workspace("Distance")
    files = [upload(f"{seed}.png", np.tile(spots(seed)[0], (2, 2))) for seed in range(12)]
    begin_and_reach(3)
    page.reload()
    assert wait_until_started(page) == "ready"
    app.wait()
    expect(page.locator("#messages")).to_contain_text("A batch stopped after")
    kept = finished(app.download(app.button("Save what is finished").click))
    assert 2 <= kept < 12

    begin_and_reach(kept + 2)
    with app.telling() as told:
        assert kept < finished(app.download(app.button("Cancel").click)) < 12
    assert f"{kept} by an earlier run" in told[0]

    app.menu("Recent")
    expect(page.locator("#stored")).to_contain_text("Unfinished batch")
    page.once("dialog", lambda dialog: dialog.accept())
    app.button("Clear all").click()
    expect(page.locator("#stored")).not_to_contain_text("Unfinished batch")
    with app.telling() as told:
        assert finished(app.download(lambda: app.pick("Open", *files[:2], *CLUTTER))) == 2
    assert told[0] == "2 of 2 images done."


def test_a_table_in_camera_pixels_asks_for_their_size(page):
    app = App(page)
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
