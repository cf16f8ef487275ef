"""Times the table, a threshold and the plot in the page, on one image with 300,304 objects."""

import time

import numpy as np

from browser.driver import App, upload
from limner.io import write_labels
from limner_app.state.output.project_file import write_project
from limner_app.state.project.document import Document, File, Step

SIDE = 548  # Objects along each side.


def project():
    """Squares of 2 × 2 pixels of random brightness, which a plain threshold finds."""
    image = np.kron(np.random.default_rng(0).integers(150, 256, (SIDE, SIDE)), [[1, 1, 0], [1, 1, 0], [0, 0, 0]])
    plain = {"route": "threshold", "threshold": 100, "polarity": "bright", "smoothing": 0, "flatten": 0}
    step = Step(plain | {"adaptive": False, "split": 0, "min_size": 0, "salt": 0, "pepper": 0, "blur": 0})
    file = File("squares.tif", write_labels(image, format="tiff"))
    return write_project(Document((file,), "distance", steps={"distance": step})).data


def actions(page):
    app, rows = App(page), []

    def timed(action, do, shown):
        start = time.perf_counter()
        do()
        shown.first.wait_for()
        rows.append({"action": action, "seconds": time.perf_counter() - start})

    def row(text):
        return page.locator(".slick-cell.l2").get_by_text(text, exact=True)

    app.add(upload("squares.limner", project()))
    page.locator('[data-figure="Objects"]', has_text=f"{SIDE**2:,}").wait_for()
    app.wait()
    timed("show the table", page.locator("[data-dock=table]").click, row("1"))
    scroller = page.locator(".slick-viewport").first
    timed("scroll to its end", lambda: scroller.evaluate("(part) => (part.scrollTop = 1e9)"), row(str(SIDE**2)))
    scroller.evaluate("(part) => (part.scrollTop = 0)")
    timed("sort it", app.button("mean").click, page.locator('.slick-row[data-row="8"]').get_by_text("255", exact=True))
    timed("classify", app.button("+ Classify").click, page.locator(".slick-cell", has_text="positive"))
    page.get_by_label("Value").fill("999")
    timed("move the threshold", lambda: page.keyboard.press("Enter"), page.locator(".slick-cell", has_text="negative"))
    timed("show the plot", page.locator("[data-dock=plots]").click, page.locator(".plot circle"))
    choose = page.get_by_label("Plot", exact=True).select_option
    timed("plot a measurement", lambda: choose(label="mean"), page.locator(".plot [data-object]"))
    return rows
