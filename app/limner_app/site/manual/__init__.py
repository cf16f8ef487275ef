"""Build the manual with Sphinx, from the Markdown in ``docs`` and the docstrings of ``limner``."""

import ast
from pathlib import Path
from tempfile import TemporaryDirectory

from ..bytecode import Files, read_folder, write_folder
from ..toolchain import CORE, DOCS, LOCKS, STATIC, cached, digest, environment, run
from .sources import arrange

SETTINGS = Path(__file__).with_name("sphinx")


def outline(source: bytes) -> str:
    """A module without the bodies of its functions, which the manual does not show."""
    tree = ast.parse(source)
    members = [each for node in tree.body if isinstance(node, ast.ClassDef) for each in node.body]
    for node in (*tree.body, *members):
        if isinstance(node, ast.FunctionDef):
            del node.body[1:]
    return ast.dump(tree)


def render(sources: Files, core: Files, folder: Path) -> None:
    """Write the site of `sources` into `folder`. Any warning, such as of a broken link or a missing picture, fails."""
    settings = read_folder(SETTINGS) | {"static/icon.svg": (STATIC / "app/icon.svg").read_bytes()}
    with TemporaryDirectory() as temporary:
        job = Path(temporary)
        write_folder(sources, job / "docs")
        write_folder(settings | core, job / "settings")
        options = ("--quiet", "--fail-on-warning", "--no-color", "--conf-dir=settings", "--doctree-dir=doctrees")
        run(environment("manual"), "-I", "-m", "sphinx", *options, "docs", folder, cwd=job)


def collect() -> Files:
    """Every file of the manual, by its path in the site."""
    core = read_folder(CORE, "limner/")
    modules = {name: data for name, data in core.items() if name.endswith(".py")}
    sources = arrange(read_folder(DOCS), (DOCS.parent / "CHANGELOG.md").read_bytes(), modules)
    tools = (Path(__file__), LOCKS / "manual.txt", STATIC / "app/icon.svg")
    key = digest(*tools, *read_folder(SETTINGS).values(), *sources, *sources.values(), *map(outline, modules.values()))
    return read_folder(
        cached("manual", key, lambda folder: render(sources, core, folder), "Writing the manual"), "manual/"
    )
