"""Times what a user does in the page, from the input event, by the page's own clock."""

from contextlib import contextmanager

import numpy as np

from browser.driver import App, upload
from browser.hosting import wait_until_offline
from limner.scenes import leaves, nuclei

MOMENTS = {"busy": "answers s", "shown": "first overlay s", "last": "last overlay s", "settled": "done s"}

# Notes the last input, the first and last pictures of a result after it, and the moment that the page settles.
STOPWATCH = """() => {
    const times = (window.times = {});
    for (const type of ["pointerup", "keydown", "change"]) {
        const restart = () => Object.assign(times, { input: performance.now(), busy: null, shown: null, last: null });
        addEventListener(type, restart, true);
    }
    new MutationObserver(() => {
        times.busy ??= performance.now();
        times.settled = performance.now();
    }).observe(document.documentElement, { attributeFilter: ["data-busy", "data-settled"] });
    const offer = URL.createObjectURL; // A download ends an action too.
    URL.createObjectURL = (blob) => ((times.settled = performance.now()), offer(blob));
    const result = Bokeh.documents.at(-1).get_model_by_name("result").data_source;
    result.properties.data.change.connect(() => {
        if (result.data.image[0].length === 1) return;
        times.last = performance.now();
        times.shown ??= times.last;
    });
}"""


def scene(kind):
    rng = np.random.default_rng(2027)
    if kind == "512² colour":
        return leaves.leaf_scene(rng, size=512).image
    shape = {"128²": (128, 128), "512²": (512, 512), "2048²": (512, 512), "96³": (96, 96, 96)}[kind]
    image = nuclei.nuclei(rng, shape, radius=10)[0]
    image = (255 * (image - image.min()) / np.ptp(image)).astype(np.uint8)
    return np.tile(image, (4, 4)) if kind == "2048²" else image


def actions(page, kind):
    app, rows, image = App(page), [], scene(kind)
    page.evaluate(STOPWATCH)
    shape = image.shape[:2] if "colour" in kind else image.shape[-2:]

    @contextmanager
    def timed(action):
        yield
        times = page.evaluate("times")
        since = {title: ((times[name] or np.nan) - times["input"]) / 1000 for name, title in MOMENTS.items()}
        rows.append({"action": action, "size": kind, **since})

    def at(*shares):
        return [(int(row * shape[0]), int(col * shape[1])) for row, col in shares]

    name = "scene.npy" if kind == "96³" else "scene.png"
    app.open(upload("warm-up.png", np.eye(8)))  # The decoders load once.
    wait_until_offline(page)
    with timed("open"):
        app.open(upload(name, image))
    if kind == "96³":
        app.button("XY").click()
    app.draw(shape, *at((0.45, 0.4), (0.55, 0.45)), label=1)
    with timed("Seeds: first solve"):
        app.draw(shape, *at((0.05, 0.05), (0.05, 0.95), (0.95, 0.95)), label=2)
    with timed("Seeds: another stroke"):
        app.draw(shape, *at((0.9, 0.1), (0.7, 0.15)))
    with timed("Seeds: prior slider"):
        app.slide("Prior", 0.3)
    with timed("Seeds: β slider, a cold solve"):
        app.slide("Edge sensitivity", 0.4)
    with timed("export"):
        app.export("labels.tiff")
    if kind != "96³":
        app.tool("Mask brush")
        with timed("Edit: mask brush"):
            app.draw(shape, *at((0.3, 0.3), (0.35, 0.6)), label=1)
        app.tool("Region box")
        with timed("Seeds: a region of a quarter"):
            app.draw(shape, *at((0.02, 0.02), (0.52, 0.52)))
        for _ in range(2):
            app.press("Undo")
    for workspace, slider in (("Contour", "Smoothness"), ("Distance", "Split"), ("Edges", "Edge threshold")):
        with timed(f"{workspace}: first visit"):
            app.workspace(workspace)
        with timed(f"{workspace}: slider"):
            app.slide(slider, 0.3)
    if kind == "512²":
        with timed("Edges: noise slider"):
            app.slide("Noise σ", 0.3)
        with timed("Edges: train on 50,000 patches"):
            app.press("Train on this image")
    with timed("switch back"):
        app.workspace("Distance")
    with timed("save"):
        saved = app.download(app.button("Save").click)
    app.open(upload("warm-up.png", np.eye(8)))
    with timed("reopen a project"):
        app.open(upload("work.limner", saved))
    with timed("batch of 2"):
        app.open(upload(f"a-{name}", image), upload(f"b-{name}", image))
    return rows
