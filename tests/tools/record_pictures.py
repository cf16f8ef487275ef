"""Makes every picture of the manual and the README, by doing in the page what the tutorials say.

Run it in the test environment: ``python tests/tools/record_pictures.py [SCENE...]``. It builds the site, unless
``LIMNER_SITE`` names one. The poster that shows while Python loads is a sample, and comes from ``make_samples.py``.
"""

import io
import os
import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / name) for name in ("core", "app", "tests")]

from browser.driver import App  # noqa: E402
from browser.hosting import Host, Visitor, launch_chromium, machine  # noqa: E402
from limner_app.site import build  # noqa: E402
from tools import computed_pictures  # noqa: E402

FOLDER = ROOT / "docs/pictures"
TOUR = ("count", "cells-check", "area", "organ", "label", "clean")  # The README shows these in turn.
GLANDS, CAT = (512, 512), (300, 451)


def dock(app, name):
    """Show that part of the dock alone, or with None, fold it."""
    for tab in app.page.locator("[data-dock]").all():
        if (tab.get_attribute("data-dock") == name) != (tab.get_attribute("aria-expanded") == "true"):
            tab.click()
    app.page.wait_for_timeout(500)  # The stage fits its image again.


# A scene acts, and yields the name of each picture when the page is ready for it.


def seeds(app):
    yield "seeds"


def count(app):
    app.task("count")
    app.computed(6)
    dock(app, "images")
    yield "count-check"
    yield "screen", "nav[aria-label=Files]", "#method", "#tools", "#bar", "#results", "#dock"
    dock(app, "plots")
    yield "count"


def cells(app):
    app.task("cells")
    app.computed(6)
    dock(app, "plots")
    yield "cells"
    dock(app, None)
    yield "cells-check"
    app.menu("Contrast")
    yield "display"
    app.page.keyboard.press("Escape")
    app.press("+ Classify")
    dock(app, "table")
    app.page.locator(".tally").evaluate("(tally) => tally.scrollIntoView({ block: 'end' })")
    yield "results"


def area(app):
    app.task("area")
    dock(app, None)
    app.draw(GLANDS, (60, 40), (120, 90), (190, 150), (120, 230))
    app.steps_done(1)
    app.draw(GLANDS, (150, 310), (220, 345), (245, 400), label=1)
    app.draw(GLANDS, (260, 130), (330, 190), (440, 210), (470, 190), label=2)
    app.draw(GLANDS, (90, 490), (300, 480), (420, 450), (480, 440), label=2)
    yield "area"


def organ(app):
    app.task("organ")
    dock(app, None)
    left, top, width, height = app.page.locator("[data-plane]").first.bounding_box().values()
    with app.settling():
        app.page.mouse.move(left + 0.43 * width, top + 0.45 * height)
        app.page.mouse.down()
        app.page.mouse.move(left + 0.57 * width, top + 0.5 * height, steps=4)
        app.page.mouse.up()
    app.page.locator("#surface[aria-busy=false] canvas").wait_for()
    yield "organ"


def label(app):
    app.task("label")
    dock(app, None)
    app.draw(CAT, (78, 128), (154, 214))
    app.draw(CAT, (100, 286), (172, 350))
    yield "label"
    app.page.locator("[data-group=edit] > summary").click()
    yield "editing"
    app.page.keyboard.press("Escape")


def clean(app):
    app.task("clean")
    yield "clean"
    app.sample("camera")
    app.choose("Compare with", "Image")
    yield "edges"


def contour(app):
    app.sample("autumn-leaf")
    yield "contour"


def distance(app):
    app.sample("nuclei")
    yield "distance"
    app.press("Compare with Published")
    yield "comparing"


def learn(app):
    app.menu("Learn")
    app.press("Random walker")
    app.page.locator("[data-send=lesson-choose][data-value='2']").click()
    app.press("Show me")
    yield "learn"


SCENES = {scene.__name__: scene for scene in (seeds, count, cells, area, organ, label, clean, contour, distance, learn)}


def photograph(page, numbered):
    """The page, with a number on each of the parts that the selectors `numbered` name."""
    page.mouse.move(640, 4)
    page.wait_for_timeout(700)
    picture = Image.open(io.BytesIO(page.screenshot(style="#messages { display: none }"))).convert("RGB")
    pen = ImageDraw.Draw(picture)
    for number, selector in enumerate(numbered, 1):
        left, top, width, height = page.locator(selector).bounding_box().values()
        pen.rounded_rectangle((left + 1, top + 1, left + width - 2, top + height - 2), 6, outline="#d4145a", width=3)
        middle = (left + width - 16, top + height - 16) if height > 32 else (left + width + 16, top + height / 2)
        pen.circle(middle, 16, "#d4145a")
        pen.text(middle, str(number), "white", ImageFont.load_default(22), anchor="mm", stroke_width=0.5)
    return picture


def recorded(scenes):
    site = Path(os.environ.get("LIMNER_SITE") or build(ROOT / "dist", single_file=False))
    with Host({"/": site}) as host, sync_playwright() as playwright:
        visitor = Visitor(launch_chromium(playwright), viewport={"width": 1280, "height": 760})
        visitor.context.add_init_script(machine(2, 1))  # No pool, which would only take time to start.
        app = App(visitor.open(f"{host.origin}/"))
        app.page.set_default_timeout(60_000)
        for scene in scenes:
            for shot in SCENES[scene](app):
                name, *numbered = [shot] if isinstance(shot, str) else shot
                yield name, photograph(app.page, numbered)


def save(pictures):
    for name, picture in pictures:
        picture.save(FOLDER / f"{name}.webp", quality=80, method=5)
        print(name, flush=True)


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["computed", *SCENES]
    if "computed" in wanted:
        save(computed_pictures.pictures())
    if scenes := [name for name in wanted if name != "computed"]:
        save(recorded(scenes))
        first, *others = (Image.open(FOLDER / f"{name}.webp") for name in TOUR)
        first.save(FOLDER / "tour.webp", save_all=True, append_images=others, duration=2500, quality=80)
