"""A static host, a browser and a watched visitor, for the browser tests and the start-up benchmark."""

import os
import shutil
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from limner_app.site.server import QuietHandler
from limner_app.site.toolchain import CHECKOUT, STATIC, cache_folder

START_TIMEOUT = 120_000
# Chromium can resolve no name and reach no address but loopback, whatever a page or a worker asks.
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def build_probe(folder, edition="A"):
    """Build a copy of the project whose page is the one in probe/, and return its site."""
    probe, skip = Path(__file__).with_name("probe"), shutil.ignore_patterns("__pycache__", "state", "views")
    shutil.copytree(CHECKOUT / "app", folder / "app", ignore=skip)
    shutil.copytree(STATIC, folder / "static", ignore=shutil.ignore_patterns("css", "page", "samples", "lessons"))
    for name in ("build.py", "LICENSE"):
        shutil.copy(CHECKOUT / name, folder)
    for name, data in {
        "app/limner_app/views/page.py": (probe / "page.py").read_bytes() + f"EDITION = {edition!r}\n".encode(),
        "static/js/page/main.js": (probe / "main.js").read_bytes() + f"window.edition = {edition!r};\n".encode(),
        "static/index.html": (probe / "index.html").read_bytes(),
        "static/samples/edition.txt": edition.encode(),
        "docs/README.md": b"# A manual of one page\n\n## More\n\n| [Changes](../CHANGELOG.md) |\n|---|\n",
        "CHANGELOG.md": b"# Changes\n",
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    command = [sys.executable, folder / "build.py", "site"]
    subprocess.run(command, env=os.environ | {"LIMNER_CACHE": str(cache_folder())}, check=True)
    return folder / "dist/site"


class Host:
    """Serves ``folders`` (by path prefix), records ``requests``, and answers 404 where ``refuse(path)`` is true."""

    def __init__(self, folders):
        self.folders, self.requests, self.refuse = folders, [], lambda path: False
        host = self

        class Handler(QuietHandler):
            def send_head(self):
                path = urlsplit(self.path).path
                host.requests.append(path)
                prefix = max((prefix for prefix in host.folders if path.startswith(prefix)), key=len, default=None)
                if prefix is None or host.refuse(path):
                    return self.send_error(404)
                del self.headers["If-Modified-Since"]  # A test may swap in a folder that is older.
                self.directory, self.path = str(host.folders[prefix]), "/" + path.removeprefix(prefix)
                return super().send_head()

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def __exit__(self, *error):
        self.stop()


def debian_package(name, program=None):
    """The program of a Debian package, installed now if we are root."""
    program = program or name
    if not shutil.which(program) and shutil.which("apt-get") and os.geteuid() == 0:
        quiet = {"env": os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, "stdout": subprocess.DEVNULL}
        subprocess.run(["apt-get", "update"], **quiet)
        subprocess.run(["apt-get", "install", "-y", "--no-install-recommends", name], **quiet)
    return shutil.which(program)


def find_chromium(playwright):
    """A Chromium on PATH, else Playwright's download, else Debian's package."""
    for name in ("chromium", "chromium-browser", "google-chrome", "chrome"):
        if found := shutil.which(name):
            return found
    own = Path(playwright.chromium.executable_path)
    if not own.exists():
        subprocess.run([sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"])
    if found := str(own) if own.exists() else debian_package("chromium"):
        return found
    raise RuntimeError("The browser tests need Chromium: put it on PATH, or let Playwright download it.")


def find_firefox():
    return shutil.which("firefox") or debian_package("firefox-esr")


def find_webkit():
    """WebKitGTK's driver, and the virtual screen that it needs."""
    return debian_package("webkit2gtk-driver", "WebKitWebDriver"), debian_package("xvfb", "Xvfb")


def fetch_browsers():
    """Install what is missing, before test files run side by side."""
    with sync_playwright() as playwright:
        print(*filter(None, [find_chromium(playwright), find_firefox(), *find_webkit()]), sep="\n")


def launch_chromium(playwright, *flags):
    return playwright.chromium.launch(executable_path=find_chromium(playwright), args=[LOOPBACK_ONLY, *flags])


def machine(cores, gigabytes):
    """A script that tells the page of other hardware, by which it sizes its pool. With one gigabyte it has none."""
    values = {"hardwareConcurrency": cores, "deviceMemory": gigabytes}
    define = "Object.defineProperty(navigator, name, { value, configurable: true })"
    return f"for (const [name, value] of Object.entries({values})) {define};"


def wait_until_started(page):
    """Wait for the page to be ready or to fail, and return which."""
    page.wait_for_selector("html:is([data-state=ready], [data-state=failed])", state="attached", timeout=START_TIMEOUT)
    return page.get_attribute("html", "data-state")


def wait_until_offline(page):
    page.wait_for_selector("html[data-state=ready][data-offline=ready]", state="attached", timeout=START_TIMEOUT)


class Visitor:
    """A browser profile whose console errors and requests to other origins gather in ``problems``."""

    def __init__(self, browser, **options):
        self.context = browser.new_context(**{"viewport": {"width": 1400, "height": 900}} | options)
        self.context.set_default_timeout(60_000)
        self.problems, self.warnings, self.origins = [], [], set()
        self.context.on("console", lambda line: line.type == "warning" and self.warnings.append(line.text))
        self.context.on("console", lambda line: line.type == "error" and self.problems.append(line.text))
        self.context.on("weberror", lambda event: self.problems.append(f"{event.error.message}\n{event.error.stack}"))
        self.context.on("request", self._check)

    def _check(self, request):
        address = urlsplit(request.url)
        if address.scheme not in ("blob", "data", "file") and address[:2] not in self.origins:
            self.problems.append(f"A request to another origin: {request.url}")

    def open(self, url, *, wait=True, start="resumed"):
        self.origins.add(urlsplit(url)[:2])
        page = self.context.new_page()
        page.goto(url, timeout=START_TIMEOUT)
        if wait:
            assert wait_until_started(page) == "ready", "\n".join([page.inner_text("#boot"), *self.problems])
            assert page.get_attribute("html", "data-start") == start, "\n".join(self.warnings)
        return page

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.context.close()
        assert not self.problems, "\n".join(self.problems)
