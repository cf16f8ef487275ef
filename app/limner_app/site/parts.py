"""The parts that the page loads, each gzipped, so that no host needs to compress anything."""

import gzip
import json
from pathlib import Path

from . import bytecode
from .bytecode import Files
from .toolchain import HERE, LOCKS, STATIC, browser_packages, cached, digest, node_modules

OPTIONAL = {
    "imagecodecs": ("imagecodecs",),
    "tifffile": ("tifffile",),
    "nibabel": ("nibabel",),
    "pydicom": ("pydicom",),
    "roifile": ("roifile",),
    "markdown": ("markdown_it", "mdurl", "latex2mathml"),
}
BOKEH_SCRIPTS = (
    *(f"bokeh/server/static/js/{name}.min.js" for name in ("bokeh", "bokeh-widgets", "bokeh-tables")),
    "panel/dist/panel.min.js",
)
START = ("pyodide.js", "pyodide.wasm", "python/stdlib", "python/packages", "python/project", "bokehjs")


def compress(data: bytes) -> bytes:
    packed = gzip.compress(data, 6, mtime=0)
    return packed[:9] + b"\xff" + packed[10:]  # The byte that would name the building system.


def bundle(files: Files) -> bytes:
    """Many files as one, in the form that the worker unpacks."""
    index = json.dumps([[name, len(data)] for name, data in files.items()], separators=(",", ":")).encode()
    return b"".join([len(index).to_bytes(4, "little"), index, *files.values()])


def _bundle_of(name: str) -> str:
    if not name.startswith("site-packages/"):
        return "stdlib"
    top = name.removeprefix("site-packages/")
    return next((bundle for bundle, packages in OPTIONAL.items() if top.startswith(packages)), "packages")


def _third_party() -> Files:
    def make(folder: Path) -> None:
        bundles: dict[str, Files] = {}
        for name, data in bytecode.read_zip(libraries).items():
            bundles.setdefault(_bundle_of(name), {})[name] = data
        parts = {f"python/{name}": bundle(files) for name, files in bundles.items()}
        parts["pyodide.js"] = (node_modules() / "pyodide/pyodide.asm.mjs").read_bytes()
        parts["pyodide.wasm"] = (node_modules() / "pyodide/pyodide.asm.wasm").read_bytes()
        parts["bokehjs"] = b"\n;".join((browser_packages() / name).read_bytes() for name in BOKEH_SCRIPTS)
        (folder / "python").mkdir()
        for name, data in parts.items():
            (folder / name).write_bytes(compress(data))

    libraries = bytecode.libraries()
    key = digest(libraries.parent.name, HERE / "parts.py", LOCKS / "package-lock.json")
    return bytecode.read_folder(cached("parts", key, make))


def collect() -> Files:
    """Every part by name, compressed."""
    own = {"python/project": bundle(bytecode.project())}
    for folder in ("samples", "lessons"):
        own |= bytecode.read_folder(STATIC / folder, f"{folder}/")
    return _third_party() | {name: compress(data) for name, data in own.items()}
