"""Times a change of contrast in the page: from a move of the pointer to the new picture in the plot."""

import numpy as np

from browser.driver import App, upload

MOVES = 15
IMAGES = {
    "CT, 512² × 60, three planes": ((60, 512, 512), np.int16),
    "512², grey": ((512, 512), np.uint8),
    "1024², 2 channels of 16 bits": ((1024, 1024, 2), np.uint16),
    "1024², float": ((1024, 1024), np.float32),
    "2048², 4 channels of 16 bits": ((2048, 2048, 4), np.uint16),
}
STOPWATCH = """() => {
    let moved = 0;
    window.delays = [];
    for (const type of ["pointermove", "pointerup"]) addEventListener(type, () => (moved = performance.now()), true);
    const { data_source } = Bokeh.documents.at(-1).get_model_by_name("canvas").renderers[0];
    data_source.properties.data.change.connect(() => delays.push(performance.now() - moved));
}"""


def actions(page):
    app, rows = App(page), []
    page.evaluate(STOPWATCH)

    def seconds(act, *arguments):
        page.evaluate("delays.length = 0")
        act(*arguments)
        page.wait_for_function("delays.length && !('adjusting' in document.documentElement.dataset)")
        return page.evaluate("delays[0]") / 1000

    for name, (shape, dtype) in IMAGES.items():
        app.open(upload("image.npy", np.random.default_rng(0).integers(0, 250, shape, np.uint8).astype(dtype)))
        app.button("Window and level").click()
        box = page.locator("#stage").bounding_box()
        page.mouse.move(left := box["x"] + 100, top := box["y"] + 100)
        page.mouse.down()
        moves = [seconds(page.mouse.move, left + 4 * move, top) for move in range(1, MOVES + 1)]
        end = seconds(page.mouse.up)
        rows.append({"image": name, "a move, median s": np.median(moves), "least s": min(moves), "its end s": end})
    return rows
