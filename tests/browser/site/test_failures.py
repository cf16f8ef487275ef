"""What the page does when it cannot start or Python dies, and what its policy forbids. On the small page in probe/."""

import time
from urllib.parse import urlsplit

import pytest

from browser.hosting import START_TIMEOUT, Host, Visitor, launch_chromium, wait_until_offline, wait_until_started

# Each attempt goes to a second server of this test's own.
REACH_OUT = """
import js
result = []
request = js.XMLHttpRequest.new()
request.open("GET", payload["url"], False)
for attempt in (lambda: js.fetch(payload["url"]), lambda: js.eval(f"import({payload['url']!r})"), request.send):
    try:
        await attempt()
    except Exception:
        result.append("refused")
"""


def failure(visitor, url):
    page = visitor.open(url, wait=False)
    assert wait_until_started(page) == "failed"
    visitor.problems.clear()
    return page, page.inner_text("#boot")


@pytest.mark.parametrize("name", ["pyodide-wasm", "bokehjs", "python-project"])
def test_a_missing_file_is_named(visitor, host, name):
    host.refuse = lambda path: name in path
    page, message = failure(visitor, f"{host.origin}/app/")
    assert name in message
    assert "404" in message
    page.close()
    visitor.problems.clear()


def test_an_old_browser_is_told_so(visitor, host):
    visitor.context.add_init_script("delete window.DecompressionStream")
    assert "too old" in failure(visitor, f"{host.origin}/app/")[1]
    assert not any("parts/" in path for path in host.requests)


def test_too_little_memory_is_named(playwright, host):
    small = launch_chromium(playwright, "--js-flags=--wasm-max-mem-pages=600")
    with Visitor(small) as visitor:
        assert "too little memory" in failure(visitor, f"{host.origin}/app/")[1]
    small.close()


def test_index_opened_from_disk_points_to_the_single_file(visitor, probe_folder):
    page, message = failure(visitor, (probe_folder / "index.html").as_uri())
    assert "single file" in message
    page.locator("#boot").get_by_role("link", name="limner.html").click()
    page.wait_for_selector("html[data-state=ready]", timeout=START_TIMEOUT)


def test_a_cut_off_single_file_says_so(visitor, probe_folder, tmp_path):
    (tmp_path / "limner.html").write_bytes((probe_folder / "limner.html").read_bytes()[:2_000_000])
    assert "incomplete" in failure(visitor, (tmp_path / "limner.html").as_uri())[1]


@pytest.mark.parametrize("death", ["import os; os.abort()", "import js; js.close()"])
def test_a_dead_worker_is_restarted_without_the_server_and_no_message_is_lost(visitor, host, death):
    page = visitor.open(f"{host.origin}/app/")
    wait_until_offline(page)
    host.stop()
    page.evaluate("code => bridge.send('run', { code })", death)
    page.wait_for_selector("html[data-state=loading]")
    page.evaluate("bridge.send('note', { number: 'meanwhile' })")
    assert wait_until_started(page) == "ready"
    page.get_by_role("button", name="Press").click()
    start = ["start", {"hash": "", "restarted": True}]
    notes = [["note", "restore", 0], ["note", "meanwhile", 0]]
    assert page.evaluate("python('result = log')") == [start, *notes, ["press", ""]]
    visitor.problems.clear()


def test_a_module_that_start_up_left_out_can_be_imported_at_once(visitor, host):
    code = "import tomllib, yaml; result = [tomllib.loads('a = 1'), yaml.safe_load('b'), pn.pane.Audio.name]"
    sent_while_loading = f"addEventListener('DOMContentLoaded', () => window.early = python({code!r}))"
    visitor.context.add_init_script(sent_while_loading)
    assert visitor.open(f"{host.origin}/app/").evaluate("early") == [{"a": 1}, "b", "Audio"]


def test_the_saved_memory_leaves_no_fixed_clock_or_randomness(visitor, host):
    code = "import random, time, uuid; result = [random.random(), np.random.rand(), uuid.uuid4().hex, time.time()]"
    first, second = (visitor.open(f"{host.origin}/app/").evaluate("code => python(code)", code) for _ in range(2))
    assert all(a != b for a, b in zip(first, second, strict=True))
    assert first[3] == pytest.approx(time.time(), abs=600)


@pytest.mark.parametrize("single", [False, True])
def test_neither_the_worker_nor_the_page_can_reach_another_origin(visitor, host, probe_folder, single):
    page = visitor.open((probe_folder / "limner.html").as_uri() if single else f"{host.origin}/app/")
    with Host({"/": probe_folder}) as other:
        url = f"{other.origin}/manifest.json"
        assert page.evaluate("([code, url]) => python(code, { url })", [REACH_OUT, url]) == ["refused"] * 3
        page.evaluate("url => fetch(url, { mode: 'no-cors' }).catch(() => {})", url)
        page.evaluate("src => Object.assign(new Image(), { src }).decode().catch(() => {})", url)
        assert other.requests == []
        assert any("Content Security Policy" in problem for problem in visitor.problems)
        visitor.open(url, wait=False).close()
        assert "/manifest.json" in other.requests, "Without the policy, that server can be reached."
    visitor.problems.clear()


def test_it_runs_inside_a_frame_of_another_origin(visitor, host, tmp_path):
    (tmp_path / "index.html").write_text(f'<link rel="icon" href="data:,"><iframe src="{host.origin}/app/"></iframe>')
    visitor.origins.add(urlsplit(host.origin)[:2])
    with Host({"/": tmp_path}) as course:
        frame = visitor.open(course.origin, wait=False).frames[1]
        assert wait_until_started(frame) == "ready"
        assert frame.evaluate("python('result = 6 * 7')") == 42
