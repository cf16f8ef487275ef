"""Channels, contrast and further steps, with the pointer and the keys."""

import io

import numpy as np
import pytest
import tifffile
from playwright.sync_api import expect

from browser.driver import App, spots, upload

NAME = "<b>GFP</b>"
_PIXEL = """([row, col]) => {
    const { image: [pixels] } = Bokeh.documents[0].get_model_by_name("canvas").renderers[0].data_source.data;
    return [...new Uint8Array(Uint32Array.of(pixels[row * pixels.shape[1] + col]).buffer).slice(0, 3)].join();
}"""


@pytest.fixture(scope="module")
def app(module_page):
    return App(module_page)


def shows(app, pixel, colour):
    app.page.wait_for_function(f"(pixel) => ({_PIXEL})(pixel) === '{colour}'", arg=pixel)


def field(app, label):
    return app.page.get_by_role("textbox", name=label, exact=True)


def test_each_channel_has_its_colour_and_contrast_and_each_step_its_channel(app):
    image, stream = spots()[0], io.BytesIO()
    names = {"axes": "CYX", "Channel": {"Name": [NAME, "DAPI"]}}
    green = np.where(np.arange(180) < 90, image, spots(1)[0][0, 0])
    tifffile.imwrite(stream, np.stack([green, image]), ome=True, metadata=names)
    app.open(upload("field.ome.tif", stream.getvalue()))
    app.workspace("Distance")
    expect(app.page.get_by_label("Channel", exact=True).filter(visible=True)).to_have_value("DAPI")
    assert app.figure("Objects") == 2

    app.menu("Contrast")
    app.page.locator("#channels").get_by_role("button", name=f"Show {NAME}").click(modifiers=["Shift"])
    field(app, f"White of {NAME}").fill("100")
    app.page.keyboard.press("Enter")
    shows(app, (40, 50), "0,255,0")
    app.page.get_by_label(f"Colour of {NAME}").fill("#ff8000")
    shows(app, (40, 50), "255,128,0")
    with app.telling() as told:
        field(app, f"Black of {NAME}").fill("200")
        app.page.keyboard.press("Enter")
    assert "must be below" in told[0]
    expect(field(app, f"Black of {NAME}")).not_to_have_value("200")
    app.page.keyboard.press("Escape")

    app.press("Add a step")
    app.type("Name of this step", "Green")
    expect(app.page.locator('[data-figure="Objects"]')).to_have_text("1")
    app.press("Remove Green")
    expect(app.page.locator('[data-figure="Objects"]')).to_have_text("2")


def test_a_ct_is_windowed_by_preset_by_typing_and_by_dragging(app):
    app.open(upload("ct.npy", np.where(spots()[1], 40, -1000).astype(np.int16)))
    reading = app.page.locator("#channels output")
    expect(reading).to_have_text("W 400 L 40")
    shows(app, (40, 50), "128,128,128")
    app.menu("Contrast")
    app.button("Lung").click()
    expect(field(app, "Level")).to_have_value("-600")
    field(app, "Window").fill("1000")
    app.page.keyboard.press("Enter")
    expect(reading).to_have_text("W 1000 L -600")
    shows(app, (40, 50), "255,255,255")

    app.button("Window and level").click()
    box = app.page.locator("#stage").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + 40
    app.page.mouse.move(x, y)
    app.page.mouse.down()
    app.page.mouse.move(x + box["width"] / 4, y, steps=5)
    expect(reading).to_have_text("W 2000 L -600")  # Before the button comes up.
    app.page.mouse.up()
    expect(app.page.locator("html:not([data-adjusting])")).to_have_count(1)
    assert app.project().display.channel("Grey int16").limits == pytest.approx((-1600, 400), abs=1)
