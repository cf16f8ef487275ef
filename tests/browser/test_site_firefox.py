"""A smoke test in Firefox, over WebDriver BiDi: Playwright cannot drive a stock Firefox."""

import json
import re
import subprocess
import time
from itertools import count

import pytest
from websockets.sync.client import connect

from browser.hosting import START_TIMEOUT, Host, find_firefox

# Whatever Firefox would fetch for itself goes to a loopback server of the test's own, which refuses it.
PREFERENCES = {"network.proxy.type": 1, "network.proxy.http": "127.0.0.1", "network.proxy.ssl": "127.0.0.1"}
PREFERENCES |= {"network.proxy.allow_bypass": False, "network.proxy.failover_direct": False, "network.trr.mode": 5}
PREFERENCES |= {"network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False}
FIND = """var find = (selector, root = document) => root.querySelector(selector)
  ?? [...root.querySelectorAll("*")].map(node => node.shadowRoot && find(selector, node.shadowRoot)).find(Boolean);"""
SETTLED = "Number(data.settled) > {} && !('busy' in data || 'pending' in data)"


class Firefox:
    def __init__(self, socket):
        self.socket, self.numbers, self.errors = socket, count(), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.tab = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": (number := next(self.numbers)), "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(START_TIMEOUT / 1000))).get("id") != number:
            if answer["params"].get("level") == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def evaluate(self, expression):
        expression = f"var data = document.documentElement.dataset; {expression}"
        answer = self.call("script.evaluate", expression=expression, target={"context": self.tab}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"].get("value")

    def wait(self, condition):
        deadline = time.monotonic() + START_TIMEOUT / 1000
        while not self.evaluate(f"data.state === 'failed' || ({condition})"):
            assert time.monotonic() < deadline, (condition, self.errors)
            time.sleep(0.2)
        assert self.evaluate("data.state") == "ready", self.evaluate("document.getElementById('boot').textContent")

    def open(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")
        self.wait(SETTLED.format(0))

    def objects_in_sample(self, key):
        before = self.evaluate("data.settled")
        self.evaluate(f"{FIND} find('[data-send=sample][data-value={key}]').click()")
        self.wait(SETTLED.format(before))
        return self.evaluate(f"{FIND} parseFloat(find('[data-figure=Objects]').textContent)")


@pytest.fixture
def firefox(tmp_path):
    if not (program := find_firefox()):
        pytest.skip("Firefox is not on PATH, and could not be installed")
    with Host({}) as nowhere:
        port = int(nowhere.origin.rpartition(":")[2])
        preferences = PREFERENCES | {"network.proxy.http_port": port, "network.proxy.ssl_port": port}
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()]
        (tmp_path / "user.js").write_text("\n".join(lines))
        log = tmp_path / "log.txt"
        command = [program, "--headless", "--no-remote", "--profile", tmp_path, "--remote-debugging-port=0"]
        with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
            try:
                deadline = time.monotonic() + START_TIMEOUT / 1000
                while not (address := re.search(r"(ws://\S+)\s", log.read_text())):
                    assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.2)
                with connect(f"{address[1]}/session", proxy=None, max_size=None, open_timeout=60) as socket:
                    yield Firefox(socket)
            finally:
                process.terminate()


def test_the_site_works_and_then_works_offline(firefox, site_folder):
    with Host({"/course/": site_folder}) as host:
        firefox.open(f"{host.origin}/course/")
        firefox.wait("data.offline === 'ready'")
    firefox.open(f"{host.origin}/course/?again")
    assert firefox.objects_in_sample("nuclei") > 10
    assert firefox.errors == []


def test_the_single_file_works(firefox, site_folder):
    if not (site_folder / "limner.html").exists():
        pytest.skip("LIMNER_SITE was built with --quick")
    firefox.open((site_folder / "limner.html").as_uri())
    assert firefox.objects_in_sample("nuclei") > 10
    assert firefox.errors == []
