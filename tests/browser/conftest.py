"""The built site on a loopback server, and Chromium pages that may reach nothing else."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from browser.driver import TIMEOUT
from browser.hosting import Host, Visitor, build_probe, launch_chromium
from limner_app.site import build

expect.set_options(timeout=TIMEOUT)  # What is expected may wait for Python on a busy machine.


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    """The built site: the folder that LIMNER_SITE names, else a fresh build."""
    named = os.environ.get("LIMNER_SITE")
    return Path(named).resolve() if named else build(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="session")
def site_url(site_folder):
    """The site's address, which has a sub-path."""
    with Host({"/course/limner/": site_folder}) as host:
        yield f"{host.origin}/course/limner/"


@pytest.fixture(scope="session")
def probe_folder(tmp_path_factory):
    """A site whose page is the small one in probe/."""
    return build_probe(tmp_path_factory.mktemp("probe"))


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    return launch_chromium(playwright)


@pytest.fixture
def visitor(browser):
    """A fresh profile. The test fails if it leaves anything in ``visitor.problems``."""
    with Visitor(browser) as visitor:
        yield visitor


@pytest.fixture
def host(visitor, probe_folder):
    """A server of the test's own, with the probe site at /app/."""
    with Host({"/app/": probe_folder}) as host:
        yield host
        for page in visitor.context.pages:  # Left open, they would report the server's end.
            page.close()


@pytest.fixture
def page(visitor, site_url):
    """The app, ready for input."""
    return visitor.open(site_url)


@pytest.fixture(scope="module")
def module_page(browser, site_url):
    """Like ``page``, but started once for all the tests of a file."""
    with Visitor(browser) as visitor:
        yield visitor.open(site_url)
