"""Every finished edit survives, in the right work: closed tabs, a wrong clock, other tabs, and earlier releases."""

import json
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from browser.driver import App, spots, upload
from browser.hosting import wait_until_started
from limner.steps import drain
from limner_app.state.output import project_file
from limner_app.state.project.files import File

SHAPE, COINS = (120, 180), (303, 384)
# Python hears nothing more, as when it is busy until the tab closes.
DEAFEN = "Worker.prototype.postMessage = () => {}"
HOLD_START = """const { postMessage } = Worker.prototype;
Worker.prototype.postMessage = function (...given) {
  if (given[0].type !== "boot" || !sessionStorage.hold) return postMessage.apply(this, given);
  window.release = () => postMessage.apply(this, given);
};"""
WATCH_STORAGE = """window.connections = [];
const { transaction } = IDBDatabase.prototype;
IDBDatabase.prototype.transaction = function (...given) {
  connections.push(this);
  return transaction.apply(this, given);
};
if (navigator.storage) navigator.storage.persist = async () => (window.persisted = true);"""
RECORDS = """() => new Promise((resolve) => {
  indexedDB.open(`limner:${location.pathname}:work`).onsuccess = ({ target: { result: database } }) => {
    const [reading, found] = [database.transaction(["records", "files"]), []];
    const all = reading.objectStore("records").getAll();
    all.onsuccess = () => all.result.forEach(({ work, title, document }) => {
      const entry = reading.objectStore("files").get([work, JSON.parse(document).images[0]]);
      entry.onsuccess = () => found.push({ title, own: JSON.parse(entry.result).own });
    });
    reading.oncomplete = () => resolve(found);
    database.close();
  };
})"""
PUT_BACK = """({ record, files, entries = {}, journal }) => new Promise((resolve) => {
  const prefix = `limner:${new URL(".", location.href).pathname}`;
  localStorage.setItem(`${prefix}:strokes:${record.work}`, JSON.stringify(journal));
  const request = indexedDB.open(`${prefix}:work`, 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("records", { keyPath: "work" }).put(record);
    const store = request.result.createObjectStore("files");
    for (const [digest, text] of Object.entries(files)) store.put(Uint8Array.fromBase64(text), [record.work, digest]);
    for (const [digest, text] of Object.entries(entries)) store.put(text, [record.work, digest]);
  };
  request.onsuccess = () => resolve(request.result.close());
})"""


def starts(app):
    return [stroke.points[0] for stroke in app.project().step("seeds").strokes]


def wait_for_records(app, *expected):
    """Wait until the stored records are these, each as its title and its number of seed strokes."""
    for _ in range(300):
        records = app.page.evaluate(RECORDS)
        steps = [record["own"]["steps"].get("seeds", {}) for record in records]
        found = [(record["title"], len(step.get("strokes", ()))) for record, step in zip(records, steps, strict=True)]
        if sorted(found) == sorted(expected):
            return
        app.page.wait_for_timeout(100)
    raise AssertionError(found)


def reopen(app, title):
    app.menu("Recent")
    with app.settling():
        app.page.locator("#stored .formats button", has_text=title).first.click()


def test_strokes_survive_a_closed_tab_and_a_clock_set_back_and_none_is_taken_during_start_up(visitor, site_url):
    visitor.context.add_init_script(HOLD_START)
    app = App(visitor.open(site_url))
    seeded = starts(app)
    wait_for_records(app, ("coins.npy", len(seeded)))
    app.page.evaluate(DEAFEN)
    app.drag(COINS, (10, 10))
    app.page.close()

    visitor.context.add_init_script("{ const { now } = Date; Date.now = () => now() - 1e9; }")
    app = App(page := visitor.open(site_url))
    reopen(app, "coins.npy")
    assert starts(app) == [*seeded, (10, 10)]
    app.draw(COINS, (20, 20))
    page.evaluate(f"sessionStorage.hold = true; {DEAFEN}")
    app.drag(COINS, (30, 30))
    page.reload()
    expect(page.locator("#poster")).to_have_count(0)
    app.drag(COINS, (40, 40))
    page.wait_for_function("'release' in window")
    page.evaluate("release()")
    assert wait_until_started(page) == "ready"
    app.wait()
    app.draw(COINS, (50, 50))
    assert starts(app) == [*seeded, (10, 10), (20, 20), (30, 30), (50, 50)]


def test_undo_spares_another_tabs_work_and_cleared_work_stays_cleared(visitor, site_url):
    visitor.context.add_init_script(WATCH_STORAGE)
    first = App(visitor.open(site_url))
    coins = ("coins.npy", len(starts(first)))
    wait_for_records(first, coins)
    assert not first.page.evaluate("window.persisted"), "A sample that is only looked at is no reason to ask."
    first.open(upload("spots.png", spots()[0]))
    first.page.evaluate("connections.forEach((connection) => connection.close())")
    first.draw(SHAPE, (40, 50), label=1)
    first.open(upload("other.png", spots(1)[0]))
    wait_for_records(first, coins, ("spots.png", 1), ("other.png", 0))
    assert first.page.evaluate("window.persisted")

    second = App(visitor.open(site_url))
    reopen(second, "spots.png")
    second.draw(SHAPE, (5, 5))
    others = (coins, coins, ("other.png", 0))
    wait_for_records(second, *others, ("spots.png", 2))
    second.page.close()
    reopen(first, "spots.png")
    assert starts(first) == [(40, 50), (5, 5)]
    for _ in range(3):  # To the other image, to this tab's older spots, and to before their stroke.
        first.press("Undo")
    wait_for_records(first, *others, ("spots.png", 2), ("spots.png", 0))

    first.page.on("dialog", lambda dialog: dialog.accept())
    first.menu("Recent")
    first.button("Clear all").click()
    wait_for_records(first)
    first.page.keyboard.press("Escape")
    first.workspace("Contour")
    first.page.wait_for_timeout(1500)
    assert first.page.evaluate(RECORDS) == []
    first.draw(SHAPE, (20, 30), (60, 70))
    wait_for_records(first, ("spots.png", 0))


def continued(visitor, site_url, fixture):
    """The page after "Continue" in a browser that holds the `fixture`, and that as data."""
    stored = json.loads((Path(__file__).parents[1] / "fixtures" / fixture).read_text())
    visitor.context.route("**/blank", lambda route: route.fulfill(body="", content_type="text/html"))
    visitor.open(f"{site_url}blank", wait=False).evaluate(PUT_BACK, stored)
    page = visitor.open(site_url, wait=False)
    page.get_by_role("button", name="Continue").click()
    assert wait_until_started(page) == "ready"
    return page, stored


def test_a_record_of_0_2_0_opens_whole_and_then_unheard_slides_and_undos_survive(visitor, site_url):
    """The fixture is what 0.2.0 left in the browser when its tab closed with a stroke and a correction unheard."""
    page, stored = continued(visitor, site_url, "autosave-2.json")
    page.locator("#title", has_text="second.png").wait_for()
    app, dialogs = App(page), []

    def saved():
        return drain(project_file.read(File("", app.download(app.button("Save").click))))

    project = saved()
    first, second = (project.document(entry).step("seeds") for entry in project.images)
    assert [[stroke.points[0] for stroke in step.strokes] for step in (first, second)] == [
        [(10, 10), (21, 3)],
        [(10, 10), (21, 4)],
    ]
    assert [edit.kind for edit in second.corrections[""]] == ["erase"]
    prior = json.loads(stored["record"]["document"])["pipeline"]["steps"]["seeds"]["parameters"]["prior"]
    assert first.parameters["prior"] == prior and {file.digest for file in project.files()} == {*stored["files"]}

    page.get_by_role("button", name="This image").click()
    expect(page.get_by_role("button", name="This image")).to_have_attribute("aria-pressed", "true")
    page.wait_for_function("!Object.keys(localStorage).some((key) => key.includes(':strokes:'))")
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    page.evaluate(DEAFEN)
    for key in ("Control+z", "Control+z", "Control+y"):  # The correction goes, and the stroke before it comes back.
        page.keyboard.press(key)
    app.slider("Prior").press("ArrowRight")
    page.get_by_role("button", name="Reviewed").click()  # No journal holds this, nor the undo that follows it.
    page.keyboard.press("Control+z")
    page.reload()
    assert wait_until_started(page) == "ready" and dialogs == ["beforeunload"]
    project = saved()
    first, again = (project.document(entry).step("seeds") for entry in project.images)
    assert (again.strokes, again.corrections) == (second.strokes, {})
    assert first.parameters["prior"] == prior < again.parameters["prior"]


def test_a_record_and_a_journal_of_the_first_release_open_whole(visitor, site_url):
    """The fixture is what commit 5cac25b left in the browser when its tab closed with two strokes unheard."""
    page, stored = continued(visitor, site_url, "autosave-1.json")
    page.locator("#title", has_text="rings.png").wait_for()
    document = App(page).project()
    step = document.step("seeds")
    assert [(stroke.label, stroke.points[0]) for stroke in step.strokes] == [
        (1, (10, 10)),
        (2, (21, 3)),
        (3, (10, 28)),
        (2, (2, 19)),
    ]
    assert [(edit.kind, edit.stroke.points[0]) for edit in step.corrections[""]] == [
        ("delete", (10, 10)),
        ("split", (2, 28)),
    ]
    assert np.isclose(
        step.parameters["prior"], json.loads(stored["record"]["document"])["steps"]["seeds"]["parameters"]["prior"]
    )
    assert [file.digest for file in document.image] == list(stored["files"])
