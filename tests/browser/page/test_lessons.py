"""The lesson's card, presenting, an exercise's report, and recording. tests/app checks what steps claim."""

import io
import re
import tomllib
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser.driver import App, spots, upload
from browser.hosting import Host, Visitor, wait_until_started
from limner_app.state.workspaces import WORKSPACES

LESSONS = Path(__file__).parents[3] / "static" / "lessons"
PROJECTOR, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 844}
MARKUP = "<img src=x onerror=alert(1)>"
# The room under the card, in lines, or less than none if it is out of view or overlaps the image. A step's figures
# come with its result, so they are counted as the one line that they take.
ROOM = """(card) => {
    const parts = [card, document.querySelector("#stage"), document.querySelector("footer")];
    const [own, stage, footer] = parts.map((part) => part.getBoundingClientRect());
    const apart = own.right <= stage.left + 1 || own.top >= stage.bottom - 1;
    const line = 1.45 * parseFloat(getComputedStyle(card).fontSize);
    const trees = [...window.Bokeh.index.all_views()].map((view) => view.shadow_el);
    const shown = trees.map((tree) => tree?.querySelector(".lesson dl")).find(Boolean);
    const bottom = own.bottom - (shown?.offsetHeight ?? 0) + line;
    const inView = own.top >= 0 && stage.top >= -1 && stage.bottom <= footer.top + 1;
    return apart && inView ? (innerHeight - footer.height - bottom) / line : -99;
}"""


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    return tmp_path_factory.mktemp("published")


@pytest.fixture(scope="module")
def host(site_folder, published):
    """The folder `published` is served beside the site, as week/."""
    with Host({"/course/": site_folder, "/course/week/": published}) as host:
        yield host


@pytest.fixture(scope="module")
def visitor(browser, host):
    with Visitor(browser, viewport=PROJECTOR) as visitor:
        yield visitor


@pytest.fixture(scope="module")
def app(visitor, host):
    """It starts from a link to a lesson."""
    return App(visitor.open(f"{host.origin}/course/#lesson=seeds"))


@pytest.fixture
def card(app):
    return app.page.get_by_role("region", name="Lesson")


def follow(app, name):
    app.page.evaluate("(name) => (location.hash = `#lesson=${name}`)", name)


def choose_method(app, name):
    with app.settling():
        app.page.locator("[data-slot=advanced]").get_by_label("Method", exact=True).select_option(label=name)


def test_a_student_predicts_tries_and_then_reads_the_notice(app, card):
    notice = card.locator("[data-part=Notice]")
    card.get_by_role("button", name="Hardly any").click()
    expect(card.locator("[aria-pressed=true]")).to_have_text("Hardly any")
    expect(notice).to_have_count(0)
    app.draw((96, 96), (48, 47))  # The step has put the select tool in hand.
    expect(notice).to_be_in_viewport(ratio=1)
    expect(card.locator(".verdict span")).to_have_text(["You predicted: Hardly any", "Answer: About half"])
    app.press("Next")
    expect(notice).to_have_count(0)
    card.get_by_label("Layer").select_option("Voltage, or heat")
    expect(notice).to_be_in_viewport(ratio=1)
    app.press("Close the lesson")
    expect(app.page.locator("#title")).to_have_text("coins.npy")


def test_the_list_of_lessons_shows_the_progress_and_goes_on_or_begins_afresh(app, card):
    def row():
        app.menu("Learn")
        app.button("All lessons, and your progress…").click()
        return app.page.locator(".lessons li", has_text="Random walker")

    expect(row()).to_contain_text(re.compile("8 steps, about 15 minutes.*2 of 8 done"))
    app.press("Continue: Random walker")
    expect(card.locator("h2")).to_have_text("A circuit, or heat")
    expect(card.get_by_label("Layer")).to_have_value("Voltage, or heat")
    row()
    app.press("Begin afresh: Random walker")
    expect(card.get_by_role("button", name="Hardly any")).to_have_attribute("aria-pressed", "false")
    expect(row().get_by_role("button")).to_have_text(["Begin"])
    app.page.keyboard.press("Escape")
    app.menu("Recent")
    expect(app.page.locator("#stored .formats")).to_have_text([re.compile(r"^Random walker \(lesson\)")])
    app.page.keyboard.press("Escape")
    app.press("Close the lesson")


def longest_steps():
    """A lesson of the step of each bundled one that needs the most room. A formula on its own line takes three.

    It ends in a real last step, since that also holds the report's row.
    """
    lessons = ((LESSONS / f"{key}.toml").read_text("utf-8") for key in WORKSPACES)

    def length(text):
        step = tomllib.loads(text)["step"][0]
        return sum(len(step[part]) for part in ("text", "question", "try", "notice")) + 50 * step["text"].count("$$")

    steps = [re.split(r"(?=\[\[step]])", text)[1:] for text in lessons]
    return "".join([*(max(each[:-1], key=length) for each in steps), max((each[-1] for each in steps), key=length)])


def test_a_clicker_turns_steps_whose_words_control_and_picture_are_in_view_together(app, card):
    """It waits for no result."""
    page, script = app.page, longest_steps()
    page.evaluate(
        "document.documentElement.requestFullscreen = undefined"
    )  # As on a phone; a full screen has one size.
    app.pick("Open", upload("longest.toml", script.encode()))
    card.get_by_role("button", name="Present").click()
    control = card.locator("select, .noUi-handle, .bk-btn, [data-send=act]").filter(visible=True)
    for step in tomllib.loads(script)["step"]:
        expect(card.locator("h2")).to_have_text(step["title"])
        for part in (".choices", "[data-part=Notice]"):
            expect(card.locator(part)).to_be_visible()
            expect(control.first if "probe" not in step["solution"] else card).to_be_visible()
            for screen in (PHONE, PROJECTOR):
                page.set_viewport_size(screen)
                page.wait_for_function(f"(card) => ({ROOM})(card) >= 0", arg=card.element_handle(), timeout=30_000)
            page.keyboard.press("PageDown")
    assert card.evaluate("(card) => parseFloat(getComputedStyle(card).fontSize)") >= 19
    page.keyboard.press("PageUp")
    expect(card.locator(".choices")).to_be_visible()
    page.keyboard.press("Escape")
    app.button("Close the lesson").click()
    expect(page.locator("#title")).to_have_text("coins.npy")
    app.wait()


def test_a_lecturer_records_and_publishes_an_exercise_and_a_student_hands_it_in(app, card, published):
    page = app.page
    app.sample("gap")
    app.menu("Learn")
    app.button("Record a lesson").click()
    page.get_by_label("Lesson's title").fill("Week 1")
    app.button("Add this state as a step").click()
    page.get_by_label("Step's title").fill("Afterwards")
    app.unfold("advanced")
    choose_method(app, "Minimum cut")
    app.button("Add this state as a step").click()
    expect(page.get_by_label("Step's title")).to_have_value("")
    page.get_by_label("Step's title").press_sequentially("Mend it")
    page.get_by_label("Question").fill("What is *wrong*?")
    page.get_by_label("Goal").select_option("Dice")
    page.get_by_label("At least").fill("0.9")
    app.button("Move the step up").click()
    expect(page.locator(".recorder ol span")).to_have_text(["Mend it", "Afterwards"])
    app.press("Preview")
    expect(card.locator("h2")).to_have_text("Mend it")
    app.press("Close the lesson")
    (published / "one.zip").write_bytes(app.download(app.button("Save the lesson").click))

    follow(app, "week/one.zip")
    card.get_by_label("Your prediction").fill(MARKUP)
    expect(card.locator(".noUi-handle:visible").first).to_be_in_viewport()  # With no solution, the main controls show.
    card.get_by_role("button", name="Check").click()
    expect(card.locator("[data-checks='1']")).to_contain_text("Not yet")
    expect(page.locator("[data-figure=Objects]")).to_be_attached()
    expect(page.locator("[data-figure=Dice]")).to_have_count(0)
    expect(page.get_by_text("Load a ground truth to score against")).to_have_css("display", "none")
    choose_method(app, "Random walker")
    card.get_by_role("button", name="Check").click()
    expect(card.locator("[data-checks='2']")).to_contain_text("met the goal")
    app.press("Next")
    card.get_by_label("Your name").fill("<b>Student")
    app.menu("Learn")
    app.button("All lessons, and your progress…").click()
    expect(page.locator(".lessons li", has_text="Week 1")).to_contain_text("Finished · <b>Student")  # So it is stored.
    page.reload()
    assert wait_until_started(page) == "ready"
    expect(card.get_by_label("Your name")).to_have_value("<b>Student")
    saved = app.download(app.button("Save the report").click)
    app.press("Finish")
    expect(page.locator(".recorder ol span")).to_have_text(["Mend it", "Afterwards"])
    expect(page.get_by_label("Question")).to_have_value("What is *wrong*?")
    app.button("Close the recorder").click()

    report = page.context.new_page()
    report.set_content(saved.decode())
    for words in ("Week 1", "<b>Student", "Goals met: 1 of 1", MARKUP, "Checks made: 2", "Minimum cut"):
        expect(report.locator("body")).to_contain_text(words)
    assert report.locator("img").evaluate_all("(all) => all.map((img) => img.naturalWidth)") == [96] * 3
    report.close()


def test_a_published_lesson_opens_with_no_network_until_it_is_withdrawn(app, card, visitor, published):
    (published / "one.zip").unlink()
    app.page.route("**/one.zip", lambda route: route.abort())
    with app.settling():
        follow(app, "week/one.zip")
        expect(app.page.locator("#messages")).to_contain_text("Going on for <b>Student")
    expect(card.locator("h2")).to_have_text("Afterwards")
    app.press("Finish")
    app.page.unroute("**/one.zip")
    follow(app, "week/one.zip")
    expect(app.page.locator("#messages")).to_contain_text("The server answered 404")
    visitor.problems[:] = [text for text in visitor.problems if not text.startswith("Failed to load resource")]


def test_a_link_opens_no_lesson_from_another_origin(app, published):
    with Host({"/": published}) as other:
        follow(app, f"{other.origin}/one.zip")
        expect(app.page.locator("#messages")).to_contain_text("only lessons on Limner's own site")
        assert not other.requests


def test_an_instructors_lesson_opens_from_a_zip_and_its_text_stays_text(app, card):
    script = r"""
        [[step]]
        title = "<i>Ours</i>"
        text = '**Bold** <img src=x onerror=alert(1)> ![a](b.png) [a](javascript:alert(1)) $\href{javascript:a}{x^2}$'
        scene = { image = "cells.png", workspace = "distance", parameters = { min_size = 2000 } }
        solution = { parameters = { min_size = 10 } }
    """
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("course/lesson.toml", script)
        archive.writestr("course/cells.png", upload("a.png", spots()[0])["buffer"])
    app.open(upload("lesson.zip", stream.getvalue()))
    assert app.figure("Objects") == 1
    app.press("Show me")
    expect(app.page.locator("[data-figure=Objects]")).to_have_text("2")
    expect(card.locator("h2")).to_have_text("<i>Ours</i>")
    expect(card.locator("strong, msup")).to_have_count(2)
    expect(card.locator("img, i, [href^=javascript]")).to_have_count(0)
    with app.telling() as told:
        app.pick("Open", upload("lesson.toml", script.encode()))
    assert told == ["lesson.toml, step 1: 'cells.png' is missing."]


def test_where_nothing_can_be_stored_the_page_asks_before_answers_are_left(app, card):
    with app.settling():
        follow(app, "seeds")
    expect(card.locator("h2")).to_have_text("Where does a walker end up?")
    app.page.evaluate("void (IDBFactory.prototype.open = () => { throw new DOMException('', 'SecurityError') })")
    card.get_by_role("button", name="Hardly any").click()
    expect(app.page.locator("#unkept")).to_be_visible()
    app.button("Close the lesson").click()
    with app.settling():
        assert b"Hardly any" in app.download(app.button("Save the report and leave").click)
    expect(card).to_be_hidden()


@pytest.mark.parametrize("key", [key for key, workspace in WORKSPACES.items() if workspace.experiments])
def test_an_experiment_ends_in_a_table_and_a_plot(app, key):
    app.menu("Learn")
    app.press(f"{WORKSPACES[key].title}: {WORKSPACES[key].experiments[0].title}")
    dialog = app.page.locator("#experiment")
    expect(dialog.locator("canvas").first).to_be_visible()
    saved = app.download(app.button("Save as CSV").click)
    assert dialog.locator("tr").count() == len(saved.splitlines()) > 3
    app.page.keyboard.press("Escape")
