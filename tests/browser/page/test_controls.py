"""Every control does something, and does what it says."""

import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from browser.driver import App, spots, upload

SHAPE = (120, 180)
# All that a press could change: the page's text and states, through its shadow trees, and the view of the image.
STATE = """() => {
    const read = (tree) => [...tree.querySelectorAll("*")].filter((node) => !node.closest("footer, script, style"))
        .map((node) => [node.shadowRoot ? read(node.shadowRoot) : "", node.children.length ? "" : node.textContent,
            node.open, node.ariaPressed, node.disabled, node.checked, node.hidden].join()).join();
    const { x_range } = Bokeh.documents[0].get_model_by_name("canvas");
    return [read(document), document.documentElement.dataset.theme, x_range.start, window.effects].join();
}"""


@pytest.fixture(scope="module")
def app(module_page):
    return App(module_page)


def open_seeded(app):
    app.open(upload("spots.png", spots()[0]))
    app.workspace("Seeds")
    app.draw(SHAPE, (40, 50), label=1)
    app.draw(SHAPE, (112, 8), (112, 170), label=2)


def test_every_button_of_the_shell_has_an_effect(app):
    page = app.page
    open_seeded(app)
    for event in ("download", "filechooser"):
        page.on(event, lambda _: page.evaluate("window.effects = (window.effects ?? 0) + 1"))
    app.slide("Edge sensitivity", 0.3)
    pressed = []
    last = ("Add a class",)  # It adds a button.
    others = "".join(f':not([aria-label="{name}"])' for name in last)
    places = (
        "header > nav > ",
        "header > nav > .menu > ",
        "#tools > ",
        "#tools > .end ",
        "#tools > .menu > ",
        "#method > .buttons ",
        "#results > details > ",
    )
    controls = page.locator(", ".join(f"{place}:is(button, summary){others}" for place in places))
    for control in [*controls.all(), *map(app.button, last)]:
        name = control.get_attribute("aria-label") or control.inner_text()
        if not control.is_visible():
            continue
        if control.get_attribute("aria-pressed") == "true":
            page.keyboard.press("v" if name != "Select and move" else "b")
        if name == "Fit to the window":
            page.keyboard.press("+")
        before = page.evaluate(STATE)
        control.click()
        page.wait_for_function(f"(before) => ({STATE})() !== before", arg=before, polling=100, timeout=30_000)
        app.wait()
        page.keyboard.press("Escape")
        pressed.append(name)
    assert {"Open", "Save", "Undo", "Redo", "Fit to the window", "Edit", "Reset to defaults"} <= set(pressed)


def test_a_size_takes_a_decimal_comma_and_refuses_the_rest(app):
    open_seeded(app)
    app.unfold("image")
    app.type("Pixel width", "0,65")
    field = app.page.get_by_label("Pixel width")
    field.hover()
    app.page.mouse.wheel(0, 120)
    for text, why in (("0", "cannot be 0"), ("abc", "takes a number")):
        field.fill(text)
        field.press("Enter")
        expect(app.page.locator("[data-slot=image]").get_by_role("alert")).to_contain_text(why)
        expect(field).to_have_value("0.65")
    assert app.project().step("image").parameters["width"] == 0.65


def test_a_slider_takes_a_typed_value_and_gives_its_automatic_one_back(app):
    open_seeded(app)
    page, automatic = app.page, app.reading("Edge sensitivity")
    app.type("Edge sensitivity", "3,25")
    field, auto = page.get_by_role("textbox", name="Edge sensitivity"), app.button("Edge sensitivity β: auto")
    refusal = page.locator("[data-slot=controls]").get_by_role("alert")
    for text, why in (("-1", "cannot be -1"), ("abc", "takes a number"), ("1,000", "could be 1.000 or 1000")):
        field.fill(text)
        field.press("Enter")
        expect(refusal).to_contain_text(why)
        expect(field).to_have_value("3.25")
    expect(auto).to_have_attribute("aria-pressed", "false")
    assert app.project().step("seeds").parameters["beta"] == 3.25
    auto.click()
    expect(auto).to_have_attribute("aria-pressed", "true")
    expect(field).to_have_value(f"{automatic:g}")
    expect(refusal).to_have_count(0)

    page.get_by_role("textbox", name="Opacity").fill("75 %")
    page.keyboard.press("Enter")
    expect(app.slider("Opacity")).to_have_attribute("aria-label", "Opacity: 75 %")
    page.locator("#brush-size > summary").click()
    page.get_by_label("Width of the brush").fill("7")
    page.keyboard.press("Enter")
    assert app.brush_size() == 7
    page.keyboard.press("Escape")


def test_the_answer_leads_and_the_rest_unfolds_while_it_is_wanted(app):
    open_seeded(app)
    answer, iterations = app.page.locator(".answer"), app.page.locator('[data-figure="Iterations"]')
    if app.page.locator("[data-fold=details][open]").count():
        app.page.locator("[data-fold=details] > summary").click()
    expect(answer.locator("dt")).to_have_text([re.compile("^objects?$"), "of the area"])
    assert 6 < app.figure("Area covered, %") < 20 and app.figure("Iterations") > 0
    expect(iterations).to_be_hidden()
    app.press("Published")
    expect(iterations).to_be_visible()
    app.press("Enhanced")
    expect(iterations).to_be_hidden()


def test_a_sweep_has_a_table_and_a_csv(app):
    open_seeded(app)
    app.unfold("sweep")
    app.button("Run the sweep").click()
    rows = app.page.locator("[data-slot=sweep] tbody tr")
    expect(rows).to_have_count(9)
    saved = [*csv.DictReader(app.download(app.button("Save the sweep as CSV").click).decode("utf-8-sig").splitlines())]
    assert [row["Objects"] for row in saved] == rows.locator("td:last-child").all_inner_texts()
    assert next(iter(saved[0])) == "Prior" and "Area covered, %" in saved[0]
    app.page.locator("[data-fold=sweep] > summary").click()


def test_the_contrast_follows_the_image_and_an_error_does_not(app):
    with app.telling():
        app.pick("Open", upload("broken.png", b"no picture"))
    app.open(upload("bright.npy", 30_000.0 + 100.0 * spots()[0]))
    expect(app.page.locator("#messages p")).to_have_count(0)
    app.menu("Contrast")
    expect(app.page.get_by_role("textbox", name="Black")).to_have_value(re.compile(r"^3\d{4}$"))
    app.page.keyboard.press("Escape")


def test_each_drag_of_a_slider_is_one_step_to_undo(app):
    open_seeded(app)
    first = app.slide("Edge sensitivity", 0.2)
    assert app.slide("Edge sensitivity", 0.8) > first
    app.press("Undo")
    assert app.reading("Edge sensitivity") == first
    expect(app.page.locator(".noUi-tooltip")).to_have_count(0)


def test_quick_presses_each_move_one_slice(app):
    app.open(upload("stack.npy", np.random.default_rng(0).random((30, 20, 20))))
    for _ in range(6):
        app.page.keyboard.press(".")
    expect(app.page.locator("[data-plane=XY][data-slice='21']")).to_be_visible()


def test_the_stage_keeps_its_size_when_a_result_arrives(app):
    app.open(upload("other.png", spots(1)[0]))
    app.workspace("Seeds")
    before = app.page.locator("#stage").bounding_box()
    app.draw(SHAPE, (40, 50), label=1)
    app.draw(SHAPE, (112, 8), (112, 170), label=2)
    assert app.page.locator("#stage").bounding_box() == before


def test_a_correction_is_listed_and_taken_back(app):
    open_seeded(app)
    count = app.figure("Objects")
    app.tool("Delete objects")
    app.draw(SHAPE, (40, 50))
    assert app.figure("Objects") == count - 1
    with app.telling() as told:
        app.drag(SHAPE, (110, 100))
    assert "no object" in told[0]
    app.press("Take back: Delete at row 40, col 50")
    assert app.figure("Objects") == count


def test_one_click_compares_the_two_variants(app):
    app.sample("regions")
    enhanced = app.figure("Dice")
    app.press("Published")
    app.press("Compare with Enhanced")
    expect(app.page.locator('[data-figure="Dice"] small')).to_have_text(f"Enhanced {enhanced:.3f}")
