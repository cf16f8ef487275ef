"""The parts that the page loads, each compressed, so that no host needs to compress anything.

Python and its libraries take Zstandard, which makes them a quarter smaller than gzip does. The rest is gzipped.
"""

import gzip
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from . import bytecode, snapshot
from .bytecode import Files, bundle
from .toolchain import HERE, STATIC, browser_packages, cached, digest, in_pyodide, node_modules, run

OPTIONAL = {
    "imagecodecs": ("imagecodecs",),
    "tifffile": ("tifffile",),
    "nibabel": ("nibabel",),
    "pydicom": ("pydicom",),
    "czifile": ("czifile",),
    "liffile": ("liffile",),
    "nd2": ("nd2",),
    "nrrd": ("nrrd", "pynrrd"),
    "mrcfile": ("mrcfile",),
    "roifile": ("roifile",),
    "markdown": ("markdown_it", "mdurl", "latex2mathml"),
}
BOKEH_SCRIPTS = (
    *(f"bokeh/server/static/js/{name}.min.js" for name in ("bokeh", "bokeh-widgets", "bokeh-tables")),
    "panel/dist/panel.min.js",
)
READ_ON_IMPORT = ("site-packages/bokeh/_sri/", "site-packages/pyviz_comms/", "site-packages/panel/package")
WEIGHTS = "site-packages/limner/networks/weights/"  # The first screen needs none, so they come with the rest.
_PACKING = (HERE / "parts.py", HERE / "guest/compress.py")
_ALWAYS = ("pyodide.js", "pyodide.wasm", "python/start", "python/project", "bokehjs")
START = {"resumed": (*_ALWAYS, "python/memory"), "ordinary": (*_ALWAYS, "python/imported", "python/rest")}


def compress(data: bytes) -> bytes:
    packed = gzip.compress(data, 7, mtime=0)
    return packed[:9] + b"\xff" + packed[10:]  # The byte that would name the building system.


def _optional_bundle(name: str) -> str | None:
    top = name.removeprefix("site-packages/")
    return next((bundle for bundle, packages in OPTIONAL.items() if top.startswith(packages)), None)


def _module_name(path: str) -> str:
    return path.removeprefix("site-packages/").split(".")[0].replace("/", ".").removesuffix(".__init__")


def divide(libraries: Files, imported: set[str]) -> tuple[Files, Files, Files]:
    """What must be there from the start, the modules that the saved memory makes needless, and the rest."""
    packages = {_module_name(name).split(".")[0] for name in imported}
    start, in_memory, rest = {}, {}, {}
    for name, data in libraries.items():
        if name.endswith((".pyc", ".so")):
            if name not in imported:
                rest[name] = data
            elif name.endswith(".so"):  # The memory holds an extension's data, but not its code.
                start[name] = data
            else:
                in_memory[name] = data
        elif _module_name(name).split(".")[0] in packages and not name.startswith(READ_ON_IMPORT):
            start[name] = data
        else:
            rest[name] = data
    start["rest.txt"] = "\n".join(_module_name(name) for name in rest if name.endswith((".pyc", ".so"))).encode()
    return start, in_memory, rest


def _save(parts: Files, folder: Path) -> None:
    (folder / "python").mkdir()
    for name, data in parts.items():
        (folder / name).write_bytes(data)
    run(*in_pyodide("compress.py", mounts={"/job": folder}))


def _fixed(libraries: Path) -> Files:
    """The parts that change only with the lock files."""

    def make(folder: Path) -> None:
        files = bytecode.read_zip(libraries)
        parts = {
            f"python/{title}": bundle({name: data for name, data in files.items() if _optional_bundle(name) == title})
            for title in OPTIONAL
        }
        parts["pyodide.js"] = snapshot.loader(as_function=True)
        parts["pyodide.wasm"] = (node_modules() / "pyodide/pyodide.asm.wasm").read_bytes()
        _save(parts, folder)
        scripts = b"\n;".join((browser_packages() / name).read_bytes() for name in BOKEH_SCRIPTS)
        (folder / "bokehjs").write_bytes(compress(scripts))

    key = digest(libraries.parent.name, *_PACKING, HERE / "snapshot.py")
    return bytecode.read_folder(cached("parts", key, make))


def _python(libraries: Path, wanted: set[str], weights: Files) -> Files:
    """The parts that also change when the project imports another outside module."""

    def make(folder: Path) -> None:
        files = {name: data for name, data in bytecode.read_zip(libraries).items() if not _optional_bundle(name)}
        with TemporaryDirectory() as job:
            taken = snapshot.take(files, imports, Path(job))
        start, in_memory, rest = divide(files | weights, taken.imported)
        start["links.json"] = json.dumps(taken.links).encode()
        in_memory["warm_up.py"] = snapshot.warm_up(imports)
        bundles = {"python/start": bundle(start), "python/imported": bundle(in_memory), "python/rest": bundle(rest)}
        _save({"python/memory": taken.memory, **bundles}, folder)

    with ZipFile(libraries) as archive:
        imports = sorted(wanted & {_module_name(name) for name in archive.namelist() if not _optional_bundle(name)})
    key = digest(libraries.parent.name, *_PACKING, *snapshot.INPUTS, *imports, *weights, *weights.values())
    return bytecode.read_folder(cached("snapshot", key, make, "Saving Python's memory with the libraries loaded"))


def collect(licences: bytes) -> Files:
    """Every part by name, compressed."""
    libraries, sources = bytecode.libraries(), bytecode.project_sources()
    project = bytecode.project(sources)
    weights = {name: project.pop(name) for name in list(project) if name.startswith(WEIGHTS)}
    own = {"python/project": bundle(project), "licences": licences}
    for folder in ("samples", "lessons"):
        own |= bytecode.read_folder(STATIC / folder, f"{folder}/")
    imports = snapshot.imports_of({name: data for name, data in sources.items() if not name.endswith("/cli.py")})
    return (
        _fixed(libraries) | _python(libraries, imports, weights) | {name: compress(data) for name, data in own.items()}
    )
