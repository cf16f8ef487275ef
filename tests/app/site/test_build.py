"""The build: repeatable, whole, and served on loopback."""

import gzip
import json
import re
import shutil
import socket
import subprocess
import sys
import tomllib
from urllib.request import ProxyHandler, build_opener

import pytest

from limner_app.site import BuildError, build, bytecode, manual, page, parts, serve, snapshot, toolchain


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build(tmp_path_factory.mktemp("dist"))


def digests(folder):
    return {name: toolchain.digest(data) for name, data in bytecode.read_folder(folder).items()}


def test_a_build_from_the_downloads_alone_is_identical_and_needs_no_network(site, tmp_path, monkeypatch):
    for kept in (toolchain.node_modules().parent, toolchain.browser_packages().parent):
        shutil.copytree(kept, tmp_path / "cache" / kept.name, symlinks=True)
    node, _ = toolchain.node_and_npm()
    monkeypatch.setattr(manual, "environment", {"manual": toolchain.environment("manual")}.get)
    monkeypatch.setenv("LIMNER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    monkeypatch.setattr(toolchain, "environment", None)  # With no pip and no npm, nothing can be fetched.
    for module in (toolchain, page, snapshot):
        monkeypatch.setattr(module, "node_and_npm", lambda: (node, None))
    assert digests(build(tmp_path / "dist")) == digests(site)


def test_the_page_names_exactly_the_parts_that_are_there(site):
    html = (site / "index.html").read_text(encoding="utf-8")
    named = json.loads(re.search('id="limner-version">(.*?)</script>', html)[1])["parts"]
    assert {part["url"]: part["size"] for part in named.values()} == {
        f"parts/{file.name}": file.stat().st_size for file in (site / "parts").iterdir()
    }
    for name, data in bytecode.read_folder(toolchain.STATIC / "samples", "samples/").items():
        assert gzip.decompress((site / named[name]["url"]).read_bytes()) == data


def test_no_module_is_lost_between_the_saved_memory_and_the_bundles():
    names = ("os.pyc", "xml/__init__.pyc", "site-packages/a/__init__.pyc", "site-packages/a/b.cpython-314.so")
    data = ("site-packages/a/style.css", "site-packages/unused/table.json")
    start, in_memory, rest = parts.divide(dict.fromkeys(names + data, b""), {names[0], *names[2:]})
    assert start == {names[3]: b"", data[0]: b"", "rest.txt": b"xml"}
    assert list(in_memory) == [names[0], names[2]]
    assert list(rest) == [names[1], data[1]]


def test_every_shipped_package_has_its_licence(site):
    notices = (site / "licences.txt").read_text(encoding="utf-8").lower().replace("_", "-")
    locked = re.findall(r"^([\w-]+)==", (toolchain.LOCKS / "browser.txt").read_text(), re.MULTILINE)
    for name in {"limner", "pyodide", "python", *locked} - set(bytecode.ONLY_FOR_TESTS):
        assert re.search(f"^=+\n{name}", notices, re.MULTILINE), name


def test_the_oldest_lock_holds_each_lower_bound():
    def plain(requirement):
        return re.sub(r"(\.0)+$", "", requirement.partition(";")[0].replace(">=", "=="))

    needed = tomllib.loads((toolchain.CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    locked = re.findall(r"^[\w-]+==\S+", (toolchain.LOCKS / "oldest.txt").read_text(), re.MULTILINE)
    assert set(map(plain, needed)) <= set(map(plain, locked))


def test_every_package_that_bokeh_and_panel_bundle_has_its_licence(site):
    """The bundles that are not minified name each of their modules."""
    scripts = [
        (toolchain.browser_packages() / name.replace(".min", "")).read_text("utf-8") for name in parts.BOKEH_SCRIPTS
    ]
    bundled = set(re.findall(r"/\* ((?:@[\w-]+/)?[\w.-]+)/\S+ \*/ function _\(", "".join(scripts)))
    own = {"client", "core", "document", "embed", "models", "protocol", "styles"}
    noticed = set(re.findall("^--- (.+) ---$", (site / "licences.txt").read_text("utf-8"), re.MULTILINE))
    assert {"nouislider", "proj4", "sucrase"} <= bundled - own <= noticed


def test_the_locks_name_no_host():
    assert not any("://" in file.read_text() for file in toolchain.LOCKS.iterdir())


def test_an_interrupted_step_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("LIMNER_CACHE", str(tmp_path))
    with pytest.raises(ZeroDivisionError):
        toolchain.cached("step", "key", lambda folder: ((folder / "half").touch(), 1 / 0))
    folder = toolchain.cached("step", "key", lambda folder: (folder / "whole").touch())
    assert list(bytecode.read_folder(folder)) == ["whole"]
    assert toolchain.cached("step", "key", None) == folder


def test_serve_answers_on_loopback_and_names_a_port_that_is_taken(tmp_path):
    command = [sys.executable, toolchain.CHECKOUT / "build.py", "serve", "--port=0", "--no-browser", "--out", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://127\S+", line)))
            assert b'id="limner-version"' in build_opener(ProxyHandler({})).open(address).read()
        finally:
            server.terminate()
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(BuildError, match="--port"):
        serve(taken.getsockname()[1], False, out=tmp_path)
