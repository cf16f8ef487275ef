"""A slide's levels, and the part on the screen."""

import numpy as np
from playwright.sync_api import expect

import instruments
from browser.driver import App, spots, upload


def test_the_part_on_screen_is_taken_at_full_resolution(page):
    app, top = App(page), np.kron(spots()[0], np.ones((4, 4))).astype(np.uint8)
    expect(app.button("Take the part on screen")).to_have_count(0)
    app.open(upload("slide.tif", instruments.slide(top, tile=(128, 128))))
    app.press("1/4")
    expect(app.button("1/4")).to_have_attribute("aria-pressed", "true")
    page.mouse.move(*app.screen((120, 180), (40, 50)))
    page.mouse.wheel(0, -600)
    app.press("Take the part on screen")
    expect(app.button("Full")).to_have_attribute("aria-pressed", "true")
    first, left, last, right = map(int, app.project().step("image").parameters["part"].split(","))
    assert first < 160 < last and left < 200 < right and right - left < 720
    point = app.screen((last - first, right - left), (160 - first, 200 - left))
    assert app.readout(point).endswith(f"value {top[160, 200]}")
    app.press("Whole slide")
    expect(app.button("Whole slide")).to_have_count(0)
