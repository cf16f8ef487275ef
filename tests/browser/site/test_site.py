"""The real app as a site and as one file: its first screen, its size, working offline, and surviving Python's death."""

import json
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

import limner
from browser.driver import App, upload
from browser.hosting import Host, wait_until_offline, wait_until_started

SHAPE = (60, 80)
RADIUS = np.hypot(*(np.indices(SHAPE) - np.array([30, 40])[:, None, None]))
DISC = RADIUS < 18
PICTURE = (np.where(DISC, 200, 60) + np.random.default_rng(0).normal(0, 8, SHAPE)).astype(np.uint8)
# Stands in for an engine that lays out WebAssembly's table in some other way.
ANOTHER_TABLE = """
const prelude = `const { get } = WebAssembly.Table.prototype;
  WebAssembly.Table.prototype.get = function (slot) {
    const found = get.call(this, slot);
    return found && slot === this.length - 1 ? Object.defineProperty(found, "name", { value: "0" }) : found;
  };`;
window.Worker = class extends Worker {
  constructor(address, options) {
    const request = new XMLHttpRequest();
    request.open("GET", address, false);
    request.send();
    const source = `{${prelude}}${request.responseText}`;
    const blob = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    super(address.startsWith("data:") ? `data:text/javascript,${encodeURIComponent(source)}` : blob, options);
  }
};"""


def seed_the_disc(app):
    app.open(upload("disc.png", PICTURE))
    app.draw(SHAPE, (30, 35), (30, 45), label=1)
    app.draw(SHAPE, (5, 5), (5, 70), label=2)


def use_all_four_methods(app):
    def exported(key):
        return limner.read_labels(app.export(key))

    seed_the_disc(app)
    assert np.mean((exported("labels.png") == 1) == DISC) > 0.98
    app.workspace("Contour")
    app.draw(SHAPE, (16, 26), (44, 54))
    assert np.mean((exported("mask.png") > 0) == DISC) > 0.97
    app.workspace("Distance")
    assert np.mean((exported("objects.png") > 0) == DISC) > 0.97
    app.workspace("Edges")
    on_the_rim = abs(RADIUS[exported("edges.png") > 0] - 18) < 2
    assert on_the_rim.sum() > 80
    assert on_the_rim.mean() > 0.9


def version_of(site_folder):
    return json.loads(
        re.search('id="limner-version">(.*?)</script>', (site_folder / "index.html").read_text("utf-8"))[1]
    )


def test_one_small_file_gives_the_first_screen_and_ready_needs_under_16_mb(visitor, site_folder):
    # The offline store fills after ready, and would be counted too.
    visitor.context.add_init_script("delete Navigator.prototype.serviceWorker")
    with Host({"/": site_folder}) as host:
        page = visitor.open(host.origin)
        ready = page.evaluate("performance.getEntriesByName('limner-ready')[0].startTime")
        listing = "performance.getEntries().filter(entry => entry.name.startsWith('http')).map(entry => entry.toJSON())"
        entries = page.evaluate(listing)
        assert page.workers[0].evaluate(listing) == [], "The console names a module that was needed too early."
        page.close()
    sizes = {entry["name"]: entry["encodedBodySize"] for entry in entries if entry["startTime"] < ready}
    assert sizes[f"{host.origin}/"] < 400_000
    assert 10e6 < sum(sizes.values()) < 16e6, sizes


def test_the_layout_the_sample_and_the_progress_show_before_any_part_has_come(visitor, site_url):
    visitor.context.add_init_script("window.fetch = () => new Promise(() => {})")
    page = visitor.open(site_url, wait=False)
    assert page.locator("#poster").evaluate("image => image.naturalWidth") > 300
    assert page.locator("#poster").is_visible()
    assert re.fullmatch(r"Loading 0\.0 of \d+\.\d MB", page.inner_text("#boot"))


def test_after_one_visit_everything_works_with_the_server_gone(visitor, site_folder):
    with Host({"/course/": site_folder}) as host:
        page = visitor.open(f"{host.origin}/course/")
        wait_until_offline(page)
        assert "Ready to work offline" in page.inner_text("#site")
    page.reload()
    assert wait_until_started(page) == "ready"
    app = App(page)
    use_all_four_methods(app)
    app.menu("Learn")
    app.press("Stochastic distance transform")
    assert app.page.inner_text(".lesson h2") == "One stray pixel"
    urls = [part["url"] for part in version_of(site_folder)["parts"].values()]
    assert all(page.evaluate("urls => Promise.all(urls.map(async url => Boolean(await caches.match(url))))", urls))

    with visitor.context.expect_page() as opened:
        page.get_by_role("link", name="Help on Distance").click()
    manual = opened.value
    expect(manual.get_by_role("heading", level=1)).to_contain_text("Distance")
    manual.wait_for_function("document.querySelector('article img').naturalWidth > 0")
    manual.get_by_placeholder("Search").fill("millilitres")
    manual.keyboard.press("Enter")
    manual.locator("#search-results").get_by_role("link", name="Outline an organ").first.click()
    expect(manual.get_by_role("heading", level=1)).to_contain_text("Outline an organ")


def test_all_four_methods_work_from_the_single_file(visitor, site_folder):
    single = site_folder / "limner.html"
    if not single.exists():
        pytest.skip("LIMNER_SITE was built with --quick")
    assert single.stat().st_size < 50e6
    visitor.context.set_offline(True)
    page = visitor.open(single.as_uri())
    use_all_four_methods(App(page))
    page.click("#help")
    expect(page.locator("#no-manual")).to_be_visible()
    expect(page.locator("a.manual:visible")).to_have_count(0)


@pytest.mark.parametrize("single", [False, True])
def test_where_the_saved_memory_cannot_be_resumed_it_starts_the_ordinary_way(visitor, site_folder, single):
    if single and not (site_folder / "limner.html").exists():
        pytest.skip("LIMNER_SITE was built with --quick")
    visitor.context.add_init_script(ANOTHER_TABLE)
    with Host({"/": site_folder}) as host:
        page = visitor.open((site_folder / "limner.html").as_uri() if single else host.origin, start="ordinary")
        app = App(page)
        assert app.page.get_attribute("html", "data-live") == "done"
        if not single:
            use_all_four_methods(app)
        page.close()


def test_the_work_survives_the_death_of_python_and_an_update(visitor, site_folder, tmp_path):
    with Host({"/": site_folder}) as host:
        page = visitor.open(host.origin)
        app = App(page)
        seed_the_disc(app)
        before = app.export("labels.png")
        with app.settling():
            page.workers[0].evaluate("setTimeout(close)")
            page.wait_for_selector("html[data-state=loading]", state="attached")
        assert app.export("labels.png") == before

        newer = shutil.copytree(site_folder, tmp_path / "newer", ignore=shutil.ignore_patterns("limner.html"))
        html = (newer / "index.html").read_bytes().replace(version_of(site_folder)["id"].encode(), b"newer")
        (newer / "index.html").write_bytes(html)
        wait_until_offline(page)
        host.folders["/"] = newer
        page.evaluate("dispatchEvent(new Event('online'))")
        with page.expect_navigation():
            page.get_by_text("A new version is ready").click()
        assert wait_until_started(page) == "ready"
        assert '"newer"' in page.text_content("#limner-version")
        assert App(page).export("labels.png") == before
        wait_until_offline(page)
