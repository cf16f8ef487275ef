"""Files into the page and out of it."""

import io
import zipfile

import numpy as np
import pytest
import roifile
from playwright.sync_api import expect

import limner
from browser.driver import App, spots, upload
from limner.arrays import describe_shape

SHAPE = (120, 180)


@pytest.fixture(scope="module")
def app(module_page):
    return App(module_page)


def test_a_file_picked_again_gives_its_new_contents(app, tmp_path):
    for value in (50, 200):
        (tmp_path / "same.png").write_bytes(upload("a.png", np.full(SHAPE, value))["buffer"])
        app.open(tmp_path / "same.png")
        assert app.readout(app.screen(SHAPE, (value // 10, 5))).endswith(f"value {value}")


@pytest.mark.parametrize("event", ["drop", "paste"])
def test_a_file_can_be_dropped_or_pasted(app, event):
    with app.settling():
        app.page.evaluate(
            """([type, bytes]) => {
                const carried = new DataTransfer();
                carried.items.add(new File([new Uint8Array(bytes)], `${type}.png`));
                const options = { dataTransfer: carried, clipboardData: carried, bubbles: true, cancelable: true };
                document.body.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
            }""",
            [event, list(upload("a.png", np.eye(9) * 255)["buffer"])],
        )
    expect(app.page.locator("#title")).to_have_text(f"{event}.png")


def test_an_unreadable_file_names_its_cause_and_the_work_stays(app):
    app.open(upload("spots.png", spots()[0]))
    truncated = upload("a.png", spots()[0])["buffer"][:900]
    for name, data, cause in (("cut.png", truncated, "truncated"), ("moving.png", b"GIF89a" + bytes(40), "GIF")):
        with app.telling() as told:
            app.pick("Open", upload(name, data))
        assert told[0].startswith(name)
        assert cause in told[0]
    assert app.project().image[0].name == "spots.png"


def test_markup_in_a_name_stays_text(app):
    name = "<img src=x onerror=alert(1)>'\"&.png"
    app.open(upload(name, spots()[0]))
    app.workspace("Contour")
    app.press("Add as example")
    app.load("Load a ground truth to score against…", upload(name, spots()[1] * 255))
    app.unfold("image")
    expect(app.page.locator("[data-slot=facts] b")).to_have_text(name)
    expect(app.page.locator(".chip", has_text=name[:-4])).to_have_count(2)
    expect(app.page.locator("img")).to_have_count(0)
    app.press(f"Remove {name[:-4]}")
    expect(app.page.locator(".chip")).to_have_count(1)


def test_two_exports_differ_and_labels_come_with_a_preview(app):
    image, _ = spots()
    app.open(upload("spots.png", image))
    app.workspace("Distance")
    np.testing.assert_array_equal(limner.read_labels(app.export("objects.png")), limner.find_objects(image))
    outlines = app.export("objects.roi")
    app.tool("Delete objects")
    app.draw(SHAPE, (40, 50))
    np.testing.assert_array_equal(limner.read_labels(app.export("objects.png")) > 0, limner.find_objects(image) == 2)
    app.menu("Export")
    preview = limner.read_image(app.download(app.button("Objects as PNG").click, lambda name: "preview" in name)).data
    assert np.ptp(preview[76, 128]) > 30
    assert np.ptp(preview[40, 50]) == 0
    with zipfile.ZipFile(io.BytesIO(outlines)) as archive:
        lefts = [roifile.ImagejRoi.frombytes(archive.read(name)).left for name in archive.namelist()]
    np.testing.assert_allclose(lefts, [29, 101], atol=1)


def test_a_project_reopens(app):
    app.open(upload("spots.png", spots()[0]))
    app.workspace("Distance")
    app.unfold("image")
    app.type("Pixel width", 0.5)
    app.choose("Unit", "µm")
    table, saved = app.export("table.csv"), app.download(app.button("Save").click)
    assert "area (µm²)" in table.decode("utf-8-sig")
    app.sample("coins")
    app.open(upload("work.limner", saved))
    assert app.export("table.csv") == table


def test_a_channel_can_be_chosen_in_a_colour_picture(app):
    image, _ = spots()
    app.open(upload("channels.png", np.dstack([np.full(SHAPE, 9), image, image[::-1]])))
    app.workspace("Distance")
    app.choose("Channel", "green")
    np.testing.assert_array_equal(limner.read_labels(app.export("objects.png")), limner.find_objects(image))


def test_every_shared_file_opens_as_python_reads_it(app, shared_data):
    app.workspace("Seeds")
    app.unfold("image")
    folders = [shared_data / name for name in ("formats", "dicom", "volumes")]
    paths = [path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix not in ("", ".txt", ".md")]
    assert len(paths) > 200
    for path in paths:
        image = limner.read_image(path)
        app.open(path)
        facts = app.page.locator("[data-slot=facts] p")
        expect(facts.first).to_have_text(path.name)
        expect(facts.nth(1)).to_contain_text(f"{describe_shape(image.shape)} pixels, {image.data.dtype.name}")
