"""The Python files of the page, compiled by the interpreter that will run them. Names are relative to its library."""

import json
import zipfile
from pathlib import Path

from .toolchain import CORE, HERE, LOCKS, browser_packages, cached, digest, in_pyodide, node_modules, run

Files = dict[str, bytes]

COMPILER = (HERE / "guest/compile.py", HERE / "guest/run.mjs", LOCKS / "package-lock.json")
ONLY_FOR_TESTS = ("pytest", "_pytest", "py.py", "pluggy", "iniconfig", "pygments")
NEVER_RUN = (
    *(
        "panel/command/",
        "panel/io/pyodide.py",
        "bokeh/command/",
        "bokeh/server/views/",
        "numpy/testing/",
        "numpy/typing/mypy",
    ),
    *("bokeh/server/static/", "bokeh/sampledata/", "bokeh/sphinxext/", "panel/dist/", "panel/ui/"),
    *("numpy/f2py/", "numpy/_core/include/", "numpy/_core/lib/", "numpy/random/lib/", "numpy/random/_examples/"),
    *("pydicom/data/test_files/", "pydicom/data/charset_files/", "nibabel/benchmarks/", "nibabel/cmdline/"),
    *("nd2/_ome", "nd2/index.py", "nd2/jobs/", "nd2/tiff.py"),
)
PANEL_STYLES = ("panel/dist/css/", "panel/dist/bundled/theme/", "panel/dist/assets/")
NOT_CODE = (".pyi", ".pxd", ".pyx", ".c", ".h", ".a", ".typed", ".pyc", ".md", ".rst")


def read_folder(folder: Path, prefix: str = "") -> Files:
    """Every file below the folder, in an order that is the same on every system."""
    paths = {prefix + path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    hidden = ("/.", "/__pycache__/")
    return {name: paths[name].read_bytes() for name in sorted(paths) if not any(h in f"/{name}" for h in hidden)}


def write_folder(files: Files, folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def read_zip(path: Path) -> Files:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in sorted(archive.namelist()) if not name.endswith("/")}


def bundle(files: Files) -> bytes:
    """Many files as one, in the form that the worker unpacks."""
    index = json.dumps([[name, len(data)] for name, data in files.items()], separators=(",", ":")).encode()
    return b"".join([len(index).to_bytes(4, "little"), index, *files.values()])


def _compile(files: Files, folder: Path) -> None:
    with zipfile.ZipFile(folder / "sources.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    run(*in_pyodide("compile.py", mounts={"/job": folder}))
    (folder / "sources.zip").unlink()


def _runs_in_page(name: str) -> bool:
    if ".dist-info/" in name:
        return name.endswith(".dist-info/METADATA") and not name.startswith(ONLY_FOR_TESTS)
    return name.startswith(PANEL_STYLES) or not (name.startswith(ONLY_FOR_TESTS + NEVER_RUN) or name.endswith(NOT_CODE))


def libraries() -> Path:
    """A zip of the standard library and the browser's packages."""

    def make(folder: Path) -> None:
        packages = read_folder(browser_packages())
        files = {f"site-packages/{name}": data for name, data in packages.items() if _runs_in_page(name)}
        _compile(read_zip(node_modules() / "pyodide/python_stdlib.zip") | files, folder)

    rules = repr((ONLY_FOR_TESTS, NEVER_RUN, PANEL_STYLES, NOT_CODE))
    key = digest(*COMPILER, LOCKS / "browser.txt", rules)
    return cached("libraries", key, make, "Compiling the browser's Python packages") / "compiled.zip"


def project_sources() -> Files:
    """``limner`` and ``limner_app`` with their data, less what only runs on the host."""
    files = read_folder(CORE, "site-packages/limner/") | read_folder(HERE.parent, "site-packages/limner_app/")
    return {name: data for name, data in files.items() if not name.startswith("site-packages/limner_app/site/")}


def project(sources: Files) -> Files:
    key = digest(*COMPILER, *sources, *sources.values())
    return read_zip(cached("project", key, lambda folder: _compile(sources, folder)) / "compiled.zip")
