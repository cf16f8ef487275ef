"""The choice of a task on the first screen, and the steps that follow."""

import json

import pytest
from playwright.sync_api import expect

from browser.driver import App, spots, upload
from browser.hosting import Visitor, wait_until_started
from limner_app.site.toolchain import node_modules

SHAPE = (120, 180)


@pytest.fixture(scope="module")
def app(browser, site_url):
    """A page on which all the tasks were in sight, and one was chosen, before Python had loaded."""
    with Visitor(browser, viewport={"width": 1280, "height": 720}, service_workers="block") as visitor:
        held = []
        visitor.context.route("**/parts/*", lambda route: held.append(route))
        page = visitor.open(site_url, wait=False)
        expect(page.locator("[data-begin]")).to_have_count(7)
        for width, height in ((390, 844), (1280, 720)):
            page.set_viewport_size({"width": width, "height": height})
            for part in (*page.locator("[data-begin]").all(), page.locator("#stage")):
                expect(part).to_be_in_viewport(ratio=0.99)
        page.get_by_role("button", name="Measure an area").click()
        expect(page.locator("#task-awaited")).to_contain_text("Measure an area begins")
        visitor.context.route("**/parts/*", lambda route: route.continue_())
        for route in held:
            route.continue_()
        assert wait_until_started(page) == "ready"
        expect(page.locator("#title")).to_have_text("glands.jpg")
        yield App(page)


def test_a_task_goes_on_from_its_sample_to_own_files_and_ends_in_the_answer(app):
    expect(app.page.locator("#task-chooser")).to_be_hidden()
    image, mask = spots()
    app.add(upload("spots.png", image))
    app.draw(SHAPE, (36, 44), (44, 56))
    app.steps_done(1)
    expect(app.page.locator('[data-class][data-label="2"]')).to_have_attribute("aria-pressed", "true")
    app.draw(SHAPE, (110, 8), (100, 84), (8, 92), (8, 170))
    app.button("Looks right").click()
    app.steps_done(3)
    head, row = (line.split(",") for line in app.download(app.button("Areas").click).decode().splitlines())
    app.steps_done(4)
    assert (head[2], float(row[2])) == ('"Share of target', pytest.approx(100 * mask.mean(), abs=1.5))


def test_labelling_begins_with_the_box_in_hand(app):
    card = app.task("label", upload("photograph.png", spots(1)[0]))
    expect(app.page.locator("[data-tool=box]")).to_have_attribute("aria-pressed", "true")
    app.draw(SHAPE, (12, 20), (68, 80))
    with app.settling():  # With the box in hand, a click is a seed.
        app.page.mouse.click(*app.screen(SHAPE, (40, 50)))
    coco = json.loads(app.download(card.get_by_role("button", name="COCO").click))
    assert len(coco["annotations"]) == 1
    app.steps_done(2)
    app.button("Close the steps").click()
    expect(card).to_have_count(0)


def test_a_task_goes_from_its_choice_to_its_export_by_keyboard_alone(app):
    page = app.page

    def keys(*names):
        for name in names:
            page.keyboard.press(name)

    keys("t")
    expect(page.locator("[name=task-source][value=many]")).to_be_focused()  # As it was last.
    with app.settling():
        keys("ArrowLeft", "ArrowLeft", *["Tab"] * 5, "Enter")
    expect(page.locator("#ink")).to_be_focused()
    with app.settling():
        keys("Space", *["Shift+ArrowRight", "Shift+ArrowDown"] * 2, *["Shift+ArrowRight"] * 4, "Space")
    keys("t")
    expect(page.locator(".task [aria-current] > button")).to_be_focused()
    keys(*["Tab"] * 4)
    expect(app.button("COCO")).to_be_focused()
    assert len(json.loads(app.download(lambda: keys("Enter")))["annotations"]) == 2


def test_the_tasks_and_their_steps_pass_axe_in_both_themes(app):
    app.task("count", on="here")
    app.button("Tasks").click()
    app.page.evaluate((node_modules() / "axe-core/axe.min.js").read_text("utf-8"))
    for theme in ("light", "dark"):
        app.page.emulate_media(color_scheme=theme)
        assert app.page.evaluate("axe.run('#tasks, [data-slot=tabs]', {preload: false})")["violations"] == []
    app.button("Hide the tasks").click()


def test_learning_opens_the_lessons(app):
    app.button("Tasks").click()
    app.page.get_by_role("button", name="Learn a method").click()
    expect(app.button("Begin: Random walker")).to_be_visible()
    app.page.keyboard.press("Escape")
