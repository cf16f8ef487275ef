"""Times a project of 500 fields of 1 megapixel in the page, while its other images are being computed."""

import time
from pathlib import Path

import numpy as np

from benchmarks.page import scene
from browser.driver import App
from browser.hosting import wait_until_started
from browser.memory import retained
from limner.io import write_labels

COUNT, SHAPE = 500, (1024, 1024)
COUNT_WRITES = """() => {
  const { put } = IDBObjectStore.prototype;
  window.written = 0;
  IDBObjectStore.prototype.put = function (value, key) {
    if (!value.version || value.digests) written += value.size ?? value.length ?? JSON.stringify(value).length;
    return put.call(this, value, key);
  };
}"""


def actions(browser, page, scratch, count=COUNT):
    app, rows, field = App(page), [], np.tile(scene("512²"), (2, 2))
    for number in range(count):
        (folder := Path(scratch, "plate", ("control", "drug")[number % 2])).mkdir(parents=True, exist_ok=True)
        (folder / f"field {number}.tif").write_bytes(write_labels(np.roll(field, number, 1), format="tiff"))

    def timed(action, do):
        start = time.perf_counter()
        do()
        seconds = time.perf_counter() - start
        rows.append({"action": action, "seconds": seconds, "page MB": retained(browser, page)[0]})

    def shows(selector):
        page.locator(selector).first.wait_for(state="attached")

    def next_image():
        page.keyboard.press("ArrowRight")
        page.locator("#title", has_text="field 2.tif").wait_for()

    timed("before opening", lambda: None)
    timed(
        "list the folder",
        lambda: (app.pick("Add a folder…", Path(scratch, "plate")), shows(f'[data-images="{count}"]')),
    )
    timed("store it", lambda: (shows("html[data-storing], .tile[data-drawn]"), shows("html:not([data-storing])")))
    app.workspace("Distance")
    timed("show the next image", next_image)
    app.wait()
    shows('.tile:nth-child(4)[data-state="done"]')
    page.evaluate(COUNT_WRITES)
    app.tool("Mask brush")
    timed("a correction, to its result", lambda: app.draw(SHAPE, (300, 300), (320, 380)))
    page.wait_for_function("written > 0 && !('storing' in document.documentElement.dataset)")
    rows[-1]["stored kB"] = page.evaluate("written") / 1000
    timed("tick it off", lambda: (app.button("Reviewed").click(), shows(".tile .reviewed")))
    page.locator("#tiles").evaluate("(strip) => (strip.scrollLeft = strip.scrollWidth)")
    timed("thumbnails at the far end", lambda: shows(".tile:last-child[data-drawn]"))
    timed("save", lambda: app.download(app.button("Save").click))
    timed("reload", lambda: (page.reload(), wait_until_started(page), shows('.tile:nth-child(4)[data-state="done"]')))
    return rows
