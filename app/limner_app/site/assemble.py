"""Write the static site and the single file."""

import hashlib
import json
import re
from pathlib import Path

from . import licences, page, parts
from .bytecode import Files
from .toolchain import STATIC, digest, node_modules


def _write(files: Files, folder: Path) -> None:
    """Write in order, so that a page which is being served never names a part that is not there yet."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    for path in (folder / "parts").iterdir():
        if f"parts/{path.name}" not in files:
            path.unlink()


def _address(name: str, data: bytes) -> str:
    """Named for its contents, so that two versions can never mix. Hosts leave the encoding of ``.bin`` files alone."""
    return f"parts/{re.sub(r'[^A-Za-z0-9]+', '-', name)}.{hashlib.sha256(data).hexdigest()[:12]}.bin"


def build(out: Path, *, single_file: bool = True) -> Path:
    """Write ``out/site``, which is returned, and ``out/limner.html``, which the site also offers."""
    notices = licences.notices()
    contents, bundled = parts.collect(notices), page.bundle_scripts()
    urls = {name: _address(name, data) for name, data in contents.items()}
    version = {
        "parts": {name: {"url": urls[name], "size": len(data)} for name, data in contents.items()},
        "start": parts.START,
        "pyodide": json.loads((node_modules() / "pyodide/pyodide-lock.json").read_bytes())["info"],
        "offersSingle": single_file,
    }
    version["id"] = digest(page.fill(bundled, version))
    files = {urls[name]: data for name, data in contents.items()}
    files |= {name: (STATIC / "app" / name).read_bytes() for name in ("manifest.json", "icon-192.png", "icon-512.png")}
    files |= {"licences.txt": notices, "service-worker.js": bundled["serviceWorker"].encode()}
    for stale in (out / "limner.html", out / "site/limner.html"):
        stale.unlink(missing_ok=True)
    if single_file:
        files["limner.html"] = page.fill(bundled, version, contents)
    _write(files | {"index.html": page.fill(bundled, version)}, out / "site")
    if single_file:
        (out / "limner.html").write_bytes(files["limner.html"])
    return out / "site"
