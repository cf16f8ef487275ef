"""Write the static site and the single file."""

import hashlib
import json
import re
from pathlib import Path

from . import licences, manual, page, parts
from .bytecode import Files, bundle, write_folder
from .toolchain import STATIC, digest, node_modules


def _write(files: Files, folder: Path) -> None:
    """Write in order, so that a page which is being served never names a part that is not there yet."""
    write_folder(files, folder)
    for path in (*folder.glob("parts/*"), *folder.glob("manual/**/*")):
        if path.is_file() and path.relative_to(folder).as_posix() not in files:
            path.unlink()


def _address(name: str, data: bytes) -> str:
    """Named for its contents, so that two versions can never mix. Hosts leave the encoding of ``.bin`` files alone."""
    return f"parts/{re.sub(r'[^A-Za-z0-9]+', '-', name)}.{hashlib.sha256(data).hexdigest()[:12]}.bin"


def build(out: Path, *, single_file: bool = True) -> Path:
    """Write ``out/site``, which is returned, and ``out/limner.html``, which the site also offers.

    The site has the manual twice: as files, and as one part, from which the service worker answers for them offline.
    """
    notices, pages = licences.notices(), manual.collect()
    embedded, bundled = parts.collect(notices), page.bundle_scripts()
    contents = embedded | {"manual": parts.compress(bundle(pages))}
    urls = {name: _address(name, data) for name, data in contents.items()}
    version = {
        "parts": {name: {"url": urls[name], "size": len(data)} for name, data in contents.items()},
        "start": parts.START,
        "pyodide": json.loads((node_modules() / "pyodide/pyodide-lock.json").read_bytes())["info"],
        "offersSingle": single_file,
    }
    version["id"] = digest(page.fill(bundled, version))
    files = pages | {urls[name]: data for name, data in contents.items()}
    files |= {name: (STATIC / "app" / name).read_bytes() for name in ("manifest.json", "icon-192.png", "icon-512.png")}
    files |= {"licences.txt": notices, "service-worker.js": bundled["serviceWorker"].encode()}
    for stale in (out / "limner.html", out / "site/limner.html"):
        stale.unlink(missing_ok=True)
    if single_file:
        files["limner.html"] = page.fill(bundled, version, embedded)
    _write(files | {"index.html": page.fill(bundled, version)}, out / "site")
    if single_file:
        (out / "limner.html").write_bytes(files["limner.html"])
    return out / "site"
