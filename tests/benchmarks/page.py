"""Times what a user does in the page, from the input event, by the page's own clock."""

import re
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import limner
from browser.driver import App, upload
from browser.hosting import wait_until_offline
from limner.io import write_picture
from limner.scenes import leaves, nuclei
from limner_app.site.toolchain import STATIC

PATIENCE = 900_000  # Milliseconds.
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
    return rows


class Targets:
    """The work that has a target, in a page with a pool of `workers`. `small` only shows that it all runs."""

    def __init__(self, page, workers, scratch, small):
        self.page, self.app, self.folder, self.small = page, App(page), Path(scratch), small
        page.set_default_timeout(PATIENCE // 10 if small else PATIENCE)
        page.evaluate(STOPWATCH)
        self.app.open(upload("warm-up.png", np.eye(8)))
        wait_until_offline(page)
        page.wait_for_selector(f'html[data-pool="{workers}"]', state="attached")

    def seconds(self):
        """The time from the last input to the first overlay, the last overlay, and the end."""
        times = self.page.evaluate("times")
        return [(times[name] - times["input"]) / 1000 for name in ("shown", "last", "settled")]

    def strokes(self, image):
        """Open `image`, draw an object and its background, and time five further strokes."""
        self.app.open(upload("scene.png", image))
        self.stroke(image, (0.45, 0.4), (0.55, 0.45), label=1)
        self.stroke(image, (0.05, 0.05), (0.05, 0.95), (0.95, 0.95), label=2)
        return [self.stroke(image, (0.9, across), (0.75, across + 0.05)) for across in np.arange(1, 6) / 8]

    def stroke(self, image, *shares, label=None):
        self.app.draw(image.shape, *(np.multiply(share, image.shape[:2]).astype(int) for share in shares), label=label)
        return self.seconds()

    def fields(self, count):
        """The paths of so many different fields of 1 megapixel."""
        side = 256 if self.small else 1000
        image = nuclei.nuclei(np.random.default_rng(7), (side, side), radius=10)[0]
        image = (255 * (image - image.min()) / np.ptp(image)).astype(np.uint8)
        paths = [self.folder / f"field-{number}.png" for number in range(count)]
        for number, path in enumerate(paths):
            path.write_bytes(write_picture(np.roll(image, 7 * number, (0, 1))))
        return paths

    def denoising(self):
        shape = (1040, 1480) if self.small else (3000, 4000)
        coffee = limner.read_image(STATIC / "samples/coffee.png").data
        photo = np.pad(coffee, [(0, n) for n in (*shape, 0)], "symmetric")[: shape[0], : shape[1]]
        noisy = photo + 10 * np.random.default_rng(7).standard_normal(photo.shape, np.float32)
        self.app.open(upload("photograph.npy", noisy.clip(0, 255).astype(np.uint8)))
        self.app.workspace("Edges")
        first, _, done = self.seconds()
        yield "12 megapixels of colour: first overlay", first
        yield "12 megapixels of colour: preview, denoising and edges", done
        self.app.choose("Layer", "Denoised")
        self.app.slide("Noise σ", 0.6)  # About one and a half times the noise that was added.
        yield "12 megapixels of colour: preview and denoising, at another σ", self.seconds()[1]

    def seeds(self):
        for name, result in (("2048²", "full-resolution result"), ("512²", "converged")):
            first, last, _ = np.median(self.strokes(scene("128²" if self.small else name)), axis=0)
            yield f"A further stroke at {name}: first overlay", first
            yield f"A further stroke at {name}: {result}", last

    def counting(self):
        paths = self.fields(4 if self.small else 100)
        self.app.open(upload("warm-up.png", np.eye(8)))
        self.app.workspace("Distance")
        start = time.perf_counter()
        self.app.add(*paths)
        self.app.computed(len(paths) + 1)
        yield "Count 100 fields of 1 megapixel", time.perf_counter() - start

    def background(self):
        """Each stroke changes what the other fields learn, and the next is drawn once they are being computed again."""
        image, overlays = scene("128²" if self.small else "512²"), []
        self.app.workspace("Seeds")
        self.app.open(
            upload("0.png", image),
            *(upload(path.name, path.read_bytes()) for path in self.fields(4 if self.small else 40)),
        )
        self.stroke(image, (0.45, 0.4), (0.55, 0.45), label=1)
        self.app.tick("Find similar objects too")
        for across in np.arange(1, 7) / 8:
            overlays.append(self.stroke(image, (0.9, across), (0.75, across + 0.05), label=2)[0])
            self.page.wait_for_timeout(2500)
            assert self.small or self.page.get_attribute("html", "data-waiting") != "0"
        yield "A further stroke at 512², while other images compute: first overlay", np.median(overlays[1:])

    def all(self, only):
        """Each figure's name and seconds, for the kinds of work whose names match `only`."""
        kinds = (self.seeds, self.denoising, self.counting, self.background)
        return {name: value for kind in kinds if re.search(only, kind.__name__) for name, value in kind()}
