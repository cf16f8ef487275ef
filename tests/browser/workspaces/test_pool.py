"""Large images in the page: the pool of workers that shares their tiles, and the full result after the preview."""

import numpy as np
from playwright.sync_api import expect

import limner
from browser.driver import App, spots, upload
from browser.hosting import machine

TWO_TILES = np.tile(spots()[0], (9, 8))
DIE_AT_THE_NEXT_CALL = """() => {
    const usual = onmessage;
    onmessage = (event) => (event.data.kind === "call" ? close() : usual(event));
}"""
NOTE_PREVIEWS = """() => {
    const note = document.getElementById("reduced");
    window.notes = [];
    new MutationObserver(() => notes.push(note.textContent)).observe(note, { childList: true });
}"""


def denoised(app):
    """The export of a large image, whose preview must have made way for the full result by itself."""
    app.open(upload("large.npy", TWO_TILES))
    app.page.evaluate(NOTE_PREVIEWS)
    app.workspace("Edges")
    assert "Preview, on a copy reduced by 2 × 2" in app.page.evaluate("notes")
    expect(app.page.locator("#reduced")).to_be_hidden()
    return limner.read_image(app.export("denoised.tiff")).data


def test_the_pool_gives_the_bits_of_one_worker_though_one_of_its_own_dies(visitor, site_url):
    visitor.context.add_init_script(machine(cores=2, gigabytes=8))
    page = visitor.open(site_url)
    expect(page.locator("html")).to_have_attribute("data-pool", "2")  # It starts when idle.
    page.workers[1].evaluate(DIE_AT_THE_NEXT_CALL)
    shared = denoised(App(page))
    assert int(page.get_attribute("html", "data-pooled")) >= 2
    expect(page.locator("html")).to_have_attribute("data-pool", "2")
    page.close()

    visitor.context.add_init_script(machine(cores=2, gigabytes=1))
    app = App(visitor.open(site_url))
    np.testing.assert_array_equal(denoised(app), shared)
    assert len(app.page.workers) == 1
