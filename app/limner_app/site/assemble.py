"""Write the static site and the single file."""

import json
import re
from pathlib import Path

from . import page, parts
from .bytecode import Files
from .toolchain import digest, node_modules


def _write(files: Files, folder: Path) -> None:
    """Write in order, so that a page which is being served never names a part that is not there yet."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    for path in (folder / "parts").iterdir():
        if f"parts/{path.name}" not in files:
            path.unlink()


def build(out: Path, *, single_file: bool = True) -> Path:
    """Write ``out/site``, which is returned, and ``out/limner.html``."""
    contents, bundled = parts.collect(), page.bundle_scripts()
    urls = {name: f"parts/{re.sub(r'[^A-Za-z0-9]+', '-', name)}.{digest(data)}.bin" for name, data in contents.items()}
    version = {
        "parts": {name: {"url": urls[name], "size": len(data)} for name, data in contents.items()},
        "start": parts.START,
        "pyodide": json.loads((node_modules() / "pyodide/pyodide-lock.json").read_bytes())["info"],
    }
    files = {urls[name]: data for name, data in contents.items()}
    files["index.html"] = page.fill(bundled, version)
    _write(files, out / "site")
    if single_file:
        (out / "limner.html").write_bytes(page.fill(bundled, version, contents))
    return out / "site"
