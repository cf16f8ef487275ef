"""Accessibility, and the layout at each width."""

import pytest

from browser.driver import App
from limner_app.site.toolchain import node_modules

SAMPLES = ("organ", "autumn-leaf", "nuclei", "cat")

# What sticks out of the window, and which of the page's parts overlap or are wider inside than out.
FAULTS = """() => {
    const selector = "header, #method, #tools, #stage, [data-slot=layers], #results, footer";
    const parts = [...document.querySelectorAll(selector)];
    const name = (part) => part.id || part.dataset.slot || part.tagName;
    const faults = parts.filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => `${name(part)} clips`);
    if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
    const placed = parts.filter((part) => getComputedStyle(part).position !== "sticky");
    for (const [index, first] of placed.entries()) {
        for (const second of placed.slice(index + 1)) {
            const [a, b] = [first, second].map((part) => part.getBoundingClientRect());
            const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
            const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
            if (across > 1 && down > 1) faults.push(`${name(first)} overlaps ${name(second)}`);
        }
    }
    return faults;
}"""


@pytest.fixture(scope="module")
def app(module_page):
    app = App(module_page)
    module_page.evaluate((node_modules() / "axe-core/axe.min.js").read_text("utf-8"))
    for section in ("advanced", "image", "sweep"):
        app.unfold(section)
    return app


def serious_faults(page):
    page.wait_for_timeout(500)  # The results fade back in.
    found = page.evaluate("axe.run({preload: false})")["violations"]
    return [(v["id"], node["html"]) for v in found if v["impact"] in ("serious", "critical") for node in v["nodes"]]


@pytest.mark.parametrize("sample", SAMPLES)
def test_each_workspace_passes_axe_in_both_themes_and_fits_each_width(app, sample):
    page = app.page
    page.set_viewport_size({"width": 1366, "height": 768})
    app.sample(sample)
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        assert serious_faults(page) == []
    for width, height in ((1920, 1080), (1366, 768), (820, 1180), (390, 844)):
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_timeout(300)
        assert page.evaluate(FAULTS) == [], width


def test_a_lesson_can_be_followed_on_a_phone(app):
    app.page.set_viewport_size({"width": 390, "height": 844})
    app.menu("Learn")
    app.press("Stochastic distance transform")
    app.press("Show me")
    assert app.page.evaluate(FAULTS) == []
    assert serious_faults(app.page) == []
    for part in (app.button("Show me"), app.page.locator("#stage")):  # The task and its effect are on one screen.
        box = part.bounding_box()
        assert 0 <= box["y"] < box["y"] + box["height"] <= 844
