"""Accessibility, and the layout at each width."""

import pytest
from playwright.sync_api import expect

from browser.driver import App
from limner_app.site.toolchain import node_modules

SAMPLES = ("organ", "autumn-leaf", "nuclei", "cat")
SIZES = ((1920, 1080), (1280, 720), (1024, 768), (820, 1180), (390, 844))

# What sticks out of the window, and which of the page's parts overlap or are wider inside than out.
FAULTS = """() => {
    const selector = "header, #method, #tools, #stage, [data-slot=layers], #results, #dock, footer";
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
    for section in ("advanced", "image", "details", "sweep"):
        app.unfold(section)
    return app


def serious_faults(page, within="html"):
    page.wait_for_timeout(500)  # The results fade back in.
    found = page.evaluate("(within) => axe.run(within, {preload: false})", within)["violations"]
    return [(v["id"], node["html"]) for v in found if v["impact"] in ("serious", "critical") for node in v["nodes"]]


@pytest.mark.parametrize("sample", SAMPLES)
def test_each_workspace_passes_axe_in_both_themes_and_fits_each_width(app, sample):
    page = app.page
    page.set_viewport_size({"width": 1366, "height": 768})
    app.sample(sample)
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        assert serious_faults(page) == []
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_timeout(300)
        assert page.evaluate(FAULTS) == [], width


def test_a_project_passes_axe_in_each_tab_of_the_dock_and_its_image_stays_large(app):
    page = app.page
    page.set_viewport_size({"width": 1280, "height": 720})
    app.task("count")
    app.computed(6)
    for name, content in {"Images": ".tile", "Table": ".slick-row", "Plots": ".plot"}.items():
        page.emulate_media(color_scheme="dark" if name == "Table" else "light")
        app.button(name).click()
        expect(page.locator(f"#dock {content}").first).to_be_visible()
        assert serious_faults(page) == []
        assert page.evaluate(FAULTS) == []
        assert page.locator("#stage").bounding_box()["height"] >= 720 / 2
        expect(page.locator(".answer")).to_be_in_viewport(ratio=1)
    assert app.slider("Opacity").locator("xpath=../..").bounding_box()["width"] >= 65
    page.set_viewport_size({"width": 390, "height": 844})
    for part in (".plot", ".conditions"):
        page.locator(part).scroll_into_view_if_needed()
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    app.button("Plots").click()


def test_the_keyboard_gets_into_and_out_of_every_menu_and_dialog(app):
    page = app.page
    page.set_viewport_size({"width": 1280, "height": 720})
    page.keyboard.press("Tab")
    for menu in page.locator(".menu:visible").all():
        opener = menu.locator("> summary")
        opener.press("Enter")
        expect(menu).to_have_attribute("open", "")
        page.keyboard.press("Tab")
        page.keyboard.press("Escape")
        expect(menu).not_to_have_attribute("open", "")
    samples = page.locator(".menu > summary", has_text="Samples")
    samples.press("ArrowDown")
    expect(page.locator("[data-send=sample]").first).to_be_focused()
    assert serious_faults(page, "header") == []
    page.keyboard.press("Escape")
    expect(samples).to_be_focused()
    page.locator("#help").press("Enter")
    assert serious_faults(page, "#shortcuts") == []
    page.keyboard.press("Escape")
    expect(page.locator("#help")).to_be_focused()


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
