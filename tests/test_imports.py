"""Imports point one way: views -> state -> limner -> NumPy."""

import ast
import re
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
METHODS = ("limner.contour", "limner.distance", "limner.edges", "limner.walker")
DECODERS = ("czifile", "imagecodecs", "liffile", "mrcfile", "nd2", "nibabel", "nrrd", "pydicom", "roifile", "tifffile")
STATE = ("limner_app.state", "limner", "numpy", "param")
VIEWS = (*STATE, "limner_app.views", "limner_app.bridge", "panel", "bokeh", "markdown_it", "markupsafe", "latex2mathml")
# What each part may import beside the standard library. The first name that a module lies within decides.
ALLOWED = {
    "limner.io": ("limner", "numpy", "resvg_py", *DECODERS),
    "limner": ("limner", "numpy"),
    "training": ("training", "limner", "numpy", "scipy", "skimage", "torch", *DECODERS),
    "limner_app.state": STATE,
    "limner_app.views": VIEWS,
    "limner_app.worker": (*VIEWS, "pyodide"),
    "limner_app.pool_worker": (*STATE, "limner_app.bridge", "limner_app.worker"),
    "limner_app.bridge": (),
    "limner_app.site.guest": ("compression",),  # It is in the standard library of the browser's Python.
    "limner_app.site.manual.sphinx": ("docutils",),  # It runs in the manual's own environment.
    "limner_app.site": ("limner_app.site",),
    "limner_app": ("limner_app", *STATE, "tqdm"),
}


def within(name, packages):
    return next((package for package in packages if f"{name}.".startswith(f"{package}.")), None)


def imported(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def forbidden(module, source):
    """The imports that this module may not have. A package is named as ``package.__init__``."""
    part = within(module, ALLOWED)
    barred = [method for method in METHODS if within(module, METHODS) not in (None, method)]
    if part == "limner_app":  # The command line runs where there is no Panel.
        barred = ["limner_app.views", "limner_app.worker"]
    return [
        name
        for name in imported(source, module.rpartition(".")[0])
        if within(name, barred) or not (name.split(".")[0] in sys.stdlib_module_names or within(name, ALLOWED[part]))
    ]


def sources(root):
    files = (ROOT / root).rglob("*.py")
    return {".".join(file.relative_to(ROOT / root).with_suffix("").parts): file.read_bytes() for file in files}


@pytest.mark.parametrize("root", ["core", "app"])
def test_no_imports_run_in_a_circle(root):
    """Those inside functions and those for type checking count too. ``limner`` itself imports only on demand."""
    files = {module: source for module, source in sources(root).items() if module != "limner.__init__"}

    def home(name):
        parent = name.rpartition(".")[0]
        return next((each for each in (name, f"{name}.__init__", parent, f"{parent}.__init__") if each in files), None)

    needs = {module: {*map(home, imported(files[module], module.rpartition(".")[0]))} - {module} for module in files}
    assert set(TopologicalSorter(needs).static_order()) >= set(files)


def test_each_folder_of_the_state_builds_on_those_before_it():
    order = [
        "project",
        "engine",
        "display",
        "workspaces",
        "pipeline",
        "output",
        "study",
        "editing",
        "answers",
        "teaching",
    ]
    for module, source in sources("app").items():
        if match := re.match(r"limner_app\.state\.(\w+)\.", module):
            later = [f"limner_app.state.{name}" for name in order[order.index(match[1]) + 1 :]]
            assert not [name for name in imported(source, module.rpartition(".")[0]) if within(name, later)], module


@pytest.mark.parametrize("root", ["core", "app"])
def test_every_module_keeps_to_its_layer(root):
    found = {module: forbidden(module, source) for module, source in sources(root).items()}
    assert found
    assert {module: names for module, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("limner.grid.filters", "def f():\n    from scipy import ndimage"),
        ("limner.grid.filters", "import tifffile"),
        ("limner.steps", "import param"),
        ("limner.steps", "import limner_app"),
        ("limner.walker.solve", "from .. import edges"),
        ("limner_app.state.engine.jobs", "import bokeh.models"),
        ("limner_app.state.engine.jobs", "from ...views import page"),
        ("limner_app.cli", "from .views.page import build"),
        ("limner_app.site.parts", "import numpy"),
    ],
)
def test_a_wrong_import_is_caught(module, source):
    assert forbidden(module, source)
