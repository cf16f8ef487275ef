"""Offline use and updates, on the small page in probe/, of which there are two editions."""

import shutil

import pytest

from browser.hosting import START_TIMEOUT, build_probe, wait_until_offline, wait_until_started

UPDATE = "A new version is ready"
EDITIONS = """async () => [edition, ...await python(`
from limner_app.views.page import EDITION
result = [EDITION, (await shell.fetch("samples/edition.txt")).decode()]`)].join("")"""
STORED = "async () => (await (await caches.open((await caches.keys())[0])).keys()).map(request => request.url)"


@pytest.fixture(scope="module")
def second_edition(tmp_path_factory):
    return build_probe(tmp_path_factory.mktemp("probe"), "B")


@pytest.fixture
def kept(visitor, host):
    """Edition A, open and stored."""
    page = visitor.open(f"{host.origin}/app/")
    wait_until_offline(page)
    return page


def come_back(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def reload(page):
    page.reload()
    assert wait_until_started(page) == "ready"
    return page.evaluate(EDITIONS)


def test_an_update_waits_for_consent_and_then_swaps_everything(visitor, host, kept, second_edition):
    host.folders["/app/"] = second_edition
    come_back(kept)
    kept.get_by_text(UPDATE).wait_for()
    assert kept.evaluate(EDITIONS) == "AAA"
    kept.close()

    page, other_tab = visitor.open(f"{host.origin}/app/"), visitor.open(f"{host.origin}/app/index.html?x#y")
    assert page.evaluate(EDITIONS) == "AAA", "Closing every tab is no consent."
    with page.expect_navigation(timeout=START_TIMEOUT):
        page.get_by_text(UPDATE).click()
    wait_until_offline(page)
    host.stop()
    assert page.evaluate(EDITIONS) == "BBB"
    assert other_tab.evaluate(EDITIONS) == "AAA", "An open tab keeps its own version, with the server gone too."
    assert reload(other_tab) == "BBB"


def test_an_interrupted_update_leaves_the_old_version_and_is_resumed(visitor, host, kept, second_edition):
    host.folders["/app/"], host.refuse = second_edition, lambda path: "edition" in path
    with kept.expect_console_message(lambda line: "could not be loaded" in line.text):
        come_back(kept)
    assert not kept.get_by_text(UPDATE).is_visible()
    assert all("404" in problem for problem in visitor.problems)

    host.refuse = lambda path: True
    assert reload(kept) == "AAA"
    wait_until_offline(kept)
    visitor.problems.clear()

    host.refuse = lambda path: False
    come_back(kept)
    with kept.expect_navigation(timeout=START_TIMEOUT):
        kept.get_by_text(UPDATE).click()
    wait_until_offline(kept)
    assert kept.evaluate(EDITIONS) == "BBB"
    visitor.problems[:] = [problem for problem in visitor.problems if "404" not in problem]
    for _ in range(100):
        if (copies := sum("edition" in url for url in kept.evaluate(STORED))) == 1:
            break
        kept.wait_for_timeout(100)
    assert copies == 1, "The old version's parts should be deleted."


def test_the_manifest_and_the_icons_follow_the_server_and_outlast_it(host, kept, probe_folder, tmp_path):
    newer = shutil.copytree(probe_folder, tmp_path / "newer", ignore=shutil.ignore_patterns("limner.html"))
    names = ["manifest.json", "icon-192.png"]
    for name in names:
        (newer / name).write_bytes((newer / name).read_bytes() + b" newer")
    host.folders["/app/"] = newer
    come_back(kept)
    ends = "names => Promise.all(names.map(async name => (await (await {}(name)).text()).slice(-5)))"
    for _ in range(300):
        if kept.evaluate(ends.format("caches.match"), names) == ["newer"] * 2:
            break
        kept.wait_for_timeout(100)
    host.stop()
    assert kept.evaluate(ends.format("fetch"), names) == ["newer"] * 2


def test_two_copies_on_one_host_are_independent_even_when_nested(visitor, host, kept, second_edition):
    host.folders["/app/next/"] = second_edition
    inner = visitor.open(f"{host.origin}/app/next/")
    wait_until_offline(inner)
    host.stop()
    assert [reload(kept), reload(inner)] == ["AAA", "BBB"]
    assert not kept.get_by_text(UPDATE).is_visible()


def test_it_can_be_installed_and_offers_the_single_file_and_the_licences(kept, host, probe_folder):
    devtools = kept.context.new_cdp_session(kept)
    assert devtools.send("Page.getAppManifest")["manifest"]["scope"] == f"{host.origin}/app/"
    errors = {error["errorId"] for error in devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]}
    assert errors <= {"in-incognito"}
    for link, name in {"Download as one file": "limner.html", "Licences": "licences.txt"}.items():
        with kept.expect_download() as download:
            kept.get_by_role("link", name=link).click()
        assert download.value.path().read_bytes() == (probe_folder / name).read_bytes()
