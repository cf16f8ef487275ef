"""Records the README's animation and screenshot from the real app.

Run it in the test environment, after ``python build.py site``: ``python tests/tools/record_pictures.py dist/site``.
"""

import io
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / name) for name in ("core", "app", "tests")]

from browser.driver import App  # noqa: E402
from browser.hosting import Host, Visitor, launch_chromium  # noqa: E402

COINS = (303, 384)


def scenes(app):
    """Acts, and yields how many milliseconds to hold each frame."""
    mouse = app.page.mouse
    yield 900
    for label, (row, col) in ((1, (118, 146)), (3, (186, 36)), (4, (250, 162))):
        app.choose_label(label)
        with app.settling():
            mouse.move(*app.screen(COINS, (row, col)))
            mouse.down()
            for step in range(1, 5):
                mouse.move(*app.screen(COINS, (row + 3 * step, col + 4 * step)))
                yield 70
            mouse.up()
        yield 700
    app.sample("autumn-leaf")
    with app.settling():
        app.slider("Step").press("Home")
    for _ in range(5):
        yield 350
        app.press("Step")
    app.slide("Step", 1)
    yield 1200
    app.sample("nuclei")
    yield 1500
    app.choose("Layer", "Distance")
    yield 1300
    app.sample("camera")
    app.choose("Compare with", "Image")
    yield 2000


def picture(page):
    page.wait_for_timeout(500)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


if __name__ == "__main__":
    folder = ROOT / "docs" / "pictures"
    folder.mkdir(exist_ok=True)
    with Host({"/": Path(sys.argv[1])}) as host, sync_playwright() as playwright:
        visitor = Visitor(launch_chromium(playwright), viewport={"width": 1366, "height": 768})
        app = App(visitor.open(f"{host.origin}/"))
        frames, holds = zip(*((picture(app.page), hold) for hold in scenes(app)), strict=True)
        frames[0].save(folder / "tour.webp", save_all=True, append_images=frames[1:], duration=holds, quality=80)
        app.page.emulate_media(color_scheme="dark")
        app.sample("nuclei")
        picture(app.page).save(folder / "distance.webp", quality=88)
