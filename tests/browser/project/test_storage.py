"""Nothing is lost: reloads, second tabs, a browser without storage, and share links."""

from urllib.parse import urljoin

import numpy as np
from playwright.sync_api import expect

from browser.driver import App, spots, upload
from browser.hosting import wait_until_started

SHAPE = (120, 180)


def reload(app):
    app.page.reload()
    assert wait_until_started(app.page) == "ready"
    app.wait()


def starts(app):
    return [stroke.points[0] for stroke in app.project().step("seeds").strokes]


def stored(app, count):
    """The entries of the Recent menu, once it has `count` of them."""
    for _ in range(100):
        app.menu("Recent")
        expect(app.page.locator("#stored .hint")).to_be_visible()
        app.page.wait_for_timeout(200)
        if app.page.locator("#stored .formats").count() == count:
            return app.page.locator("#stored .formats")
        app.menu("Recent")
    raise AssertionError(app.page.inner_text("#stored"))


def test_reloads_and_other_tabs_lose_no_stroke(visitor, site_url):
    first = App(visitor.open(site_url))
    first.open(upload("spots.png", spots()[0]))
    first.draw(SHAPE, (40, 50), (42, 55), label=1)
    stored(first, 1)
    first.page.keyboard.press("Escape")
    first.choose_label(2)
    first.drag(SHAPE, (110, 8), (100, 85))
    reload(first)  # At once, before Python has stored that stroke.
    assert starts(first) == [(40, 50), (110, 8)]
    assert first.figure("Objects") == 1

    second = App(visitor.open(site_url))
    with second.settling():
        stored(second, 1).get_by_role("button").first.click()
    second.draw(SHAPE, (5, 5))
    first.draw(SHAPE, (76, 128))
    stored(second, 2)
    second.page.keyboard.press("Escape")
    for app, last in ((first, (76, 128)), (second, (5, 5))):
        reload(app)
        assert starts(app) == [(40, 50), (110, 8), last]

    first.sample("coins")
    first.page.on("dialog", lambda dialog: dialog.accept())
    stored(first, 2)
    first.button("Clear all").click()
    stored(first, 0)


def test_a_stroke_drawn_while_python_loads_counts_even_if_that_tab_closes(visitor, site_url):
    for offset in (200, 10):
        page = visitor.open(site_url, wait=False)
        box = page.locator("#poster").bounding_box()
        page.mouse.click(box["x"] + offset, box["y"] + 10)
        assert page.get_attribute("html", "data-state") == "loading"
        if offset == 200:
            page.close()
    assert wait_until_started(page) == "ready"
    app = App(page)
    in_closed_tab, here = starts(app)[-2:]
    assert in_closed_tab[0] == here[0] < 10
    assert in_closed_tab[1] > 10 > here[1]


def test_the_user_is_told_when_storage_is_refused(visitor, site_url):
    visitor.context.add_init_script("IDBFactory.prototype.open = () => { throw new DOMException('', 'SecurityError') }")
    app = App(visitor.open(site_url))
    expect(app.page.locator("#messages")).to_contain_text("storage is not available")
    assert app.figure("Objects") > 0


def test_the_user_is_told_when_storage_is_full_and_the_work_is_kept_once_there_is_room(visitor, site_url):
    session, origin = visitor.context.new_cdp_session(visitor.context.new_page()), {"origin": urljoin(site_url, "/")}
    session.send("Storage.overrideQuotaForOrigin", origin | {"quotaSize": 500_000})
    app = App(page := visitor.open(site_url))
    app.open(upload("noise.npy", np.random.default_rng(0).random((300, 400))))
    expect(page.locator("#messages")).to_contain_text("storage is full")
    session.send("Storage.overrideQuotaForOrigin", origin)
    app.draw((300, 400), (40, 50), label=1)
    stored(app, 1)
    reload(app)
    assert starts(app) == [(40, 50)]


def test_a_share_link_carries_the_work_and_a_bad_one_gives_a_message(visitor, site_url):
    app = App(visitor.open(site_url))
    app.sample("regions")
    app.draw((256, 256), (240, 20), (240, 60), label=3)
    app.slide("Prior", 0.4)
    app.menu("More")
    app.button("Share a link…").click()
    expect(app.page.locator("#text")).to_contain_text("never carries an image of yours")
    link = app.page.locator("#text textarea").input_value()
    app.page.keyboard.press("Escape")

    other = App(visitor.open(link))
    assert other.project() == app.project()
    with other.telling() as told:
        other.page.goto(link[:-30])
    assert "damaged" in told[0]
