"""Firefox over WebDriver BiDi, and WebKit over WebDriver: Playwright cannot drive the stock build of either."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from itertools import count

from websockets.sync.client import connect

from browser.hosting import START_TIMEOUT, Host

PATIENCE = START_TIMEOUT / 1000
# Whatever Firefox would fetch for itself goes to a loopback server of the test's own, which refuses it.
PREFERENCES = {"network.proxy.type": 1, "network.proxy.http": "127.0.0.1", "network.proxy.ssl": "127.0.0.1"}
PREFERENCES |= {"network.proxy.allow_bypass": False, "network.proxy.failover_direct": False, "network.trr.mode": 5}
PREFERENCES |= {"network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False}
PRELUDE = """var data = document.documentElement.dataset;
var find = (selector, root = document) => root.querySelector(selector)
  ?? [...root.querySelectorAll("*")].map(node => node.shadowRoot && find(selector, node.shadowRoot)).find(Boolean);"""
WATCH_ERRORS = """window.errors = [];
console.error = (error) => errors.push(`${error}`);
addEventListener("error", ({ message }) => errors.push(message));
addEventListener("unhandledrejection", ({ reason }) => errors.push(`${reason}`));"""
SETTLED = "Number(data.settled) > {} && !('busy' in data || 'pending' in data)"


def until(condition, explain):
    """The first true value that `condition()` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.3)
    return value


@contextmanager
def running(command, log, **variables):
    """Run a program with its output in `log`. Afterwards it ends, with all that it started."""
    options = {"env": os.environ | variables, "stderr": subprocess.STDOUT, "start_new_session": True}
    with log.open("w") as output, subprocess.Popen(command, stdout=output, **options) as process:
        try:
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


class Engine:
    """One tab. A subclass gives `navigate`, `run`, `perform` and `errors`."""

    def evaluate(self, expression):
        return self.run(f"{PRELUDE} {expression}")

    def wait(self, condition):
        until(lambda: self.evaluate(f"data.state === 'failed' || ({condition})"), lambda: (condition, self.errors))
        assert self.evaluate("data.state") == "ready", (self.evaluate("find('#boot').textContent"), self.errors)

    def open(self, url):
        self.navigate(url)
        self.wait(f"data.state === 'ready' && {SETTLED.format(0)}")

    @contextmanager
    def settling(self):
        before = self.evaluate("data.settled")
        yield
        self.wait(SETTLED.format(before))

    def sample(self, key):
        with self.settling():
            self.evaluate(f"find('[data-send=sample][data-value={key}]').click()")

    def drag_on_image(self):
        """A short drag of the mouse from the middle of the stage."""
        box = "find('#stage').getBoundingClientRect()"
        x, y = (int(self.evaluate(f"{box}.{at} + {box}.{size} / 2")) for at, size in (("x", "width"), ("y", "height")))
        start, end = ({"type": "pointerMove", "x": x + across, "y": y} for across in (0, 30))
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        with self.settling():
            self.perform([{"type": "pointer", "id": "mouse", "actions": [start, down, end, up]}])


class Firefox(Engine):
    def __init__(self, connection):
        self.connection, self.numbers, self.errors = connection, count(), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.tab = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self.connection.send(json.dumps({"id": (number := next(self.numbers)), "method": method, "params": params}))
        while (answer := json.loads(self.connection.recv(PATIENCE))).get("id") != number:
            if answer["params"].get("level") == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def navigate(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def run(self, script):
        answer = self.call("script.evaluate", expression=script, target={"context": self.tab}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"].get("value")

    def perform(self, actions):
        self.call("input.performActions", context=self.tab, actions=actions)


@contextmanager
def firefox(program, folder):
    with Host({}) as nowhere:
        port = int(nowhere.origin.rpartition(":")[2])
        preferences = PREFERENCES | {"network.proxy.http_port": port, "network.proxy.ssl_port": port}
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()]
        (folder / "user.js").write_text("\n".join(lines))
        log = folder / "log.txt"
        with running([program, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port=0"], log):
            address = until(lambda: re.search(r"(ws://\S+)\s", log.read_text()), log.read_text)[1]
            with connect(f"{address}/session", proxy=None, max_size=None, open_timeout=60) as connection:
                yield Firefox(connection)


class WebKit(Engine):
    def __init__(self, port, log):
        self.port, self.log, self.session = port, log, "/session"
        wanted = {"timeouts": {"script": START_TIMEOUT}}
        self.session += "/" + self.call("", capabilities={"alwaysMatch": wanted})["sessionId"]

    @property
    def errors(self):
        return self.run("errors")

    def call(self, path, **body):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request("POST", self.session + path, json.dumps(body))
        with connection.getresponse() as response:
            value = json.load(response)["value"]
        assert response.status == 200, (value, self.log.read_text())
        return value

    def navigate(self, url):
        self.call("/url", url=url)
        self.run(WATCH_ERRORS)

    def run(self, script):
        return self.call("/execute/sync", script="return eval(arguments[0])", args=[script])

    def perform(self, actions):
        self.call("/actions", actions=actions)


@contextmanager
def webkit(driver, xvfb, folder):
    """WebKitGTK, Safari's engine, has no headless mode, and so gets a virtual screen."""

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    screen, log = folder / "screen.txt", folder / "log.txt"
    with running([xvfb, "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp"], screen):
        display = until(lambda: re.search(r"^(\d+)\n", screen.read_text(), re.MULTILINE), screen.read_text)[1]
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        homes = {f"XDG_{kind}_HOME": str(folder) for kind in ("CACHE", "CONFIG", "DATA")}
        software = {"GDK_BACKEND": "x11", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        with running([driver, f"--port={port}"], log, DISPLAY=f":{display}", **homes, **software):
            until(is_listening, log.read_text)
            yield WebKit(port, log)
