"""Serve a built site on loopback."""

import webbrowser
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from os import PathLike
from pathlib import Path

from .assemble import build
from .toolchain import CHECKOUT, BuildError, cache_folder

DEFAULT_PORT = 8642  # The browser keeps autosaves by origin, so the usual port must stay the same.
# Browsers insist on these, and the system's own table may be wrong: Windows often has .js as text/plain.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".json": "application/json", ".svg": "image/svg+xml"}


class QuietHandler(SimpleHTTPRequestHandler):
    def guess_type(self, path: str | PathLike[str]) -> str:
        return _TYPES.get(Path(path).suffix) or super().guess_type(path)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def handle(self) -> None:
        with suppress(ConnectionError):  # The tab was closed or reloaded.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


def serve(port: int | None = None, open_browser: bool = True, *, out: Path | None = None) -> None:
    """Build the site and serve it until interrupted. Port 0 picks a free one."""
    site = build(out or (CHECKOUT or cache_folder()) / "dist")
    port = DEFAULT_PORT if port is None else port
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), partial(QuietHandler, directory=site))
    except (OSError, OverflowError) as error:
        raise BuildError(f"Port {port} cannot be used ({error}). Choose another with --port.") from error
    with server, suppress(KeyboardInterrupt):
        address = f"http://127.0.0.1:{server.server_port}/"
        print(f"Limner is at {address} (Ctrl+C stops it)", flush=True)
        if open_browser:
            webbrowser.open(address)
        server.serve_forever()
