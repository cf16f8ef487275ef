"""Python's memory, saved with NumPy, Bokeh and Panel already imported, so that the page need not import them."""

import ast
import json
from pathlib import Path
from typing import Any, NamedTuple

from .bytecode import Files, bundle
from .toolchain import HERE, STATIC, BuildError, node_and_npm, node_modules, run

INPUTS = (HERE / "snapshot.py", HERE / "guest/snapshot.mjs", HERE / "guest/warm_up.py", STATIC / "js/boot/unpack.mjs")
ALLOCATE = "metadata.memorySize?alignMemory(getMemory(metadata.memorySize+memAlign),memAlign):0"
# Pyodide's snapshots know nothing of extension modules or of a change of engine. Two hooks in its loader mend that:
# one puts each extension back at its old address; the other lets the browser install its own fast call path.
# Neither changes anything in an ordinary start, which does not give these settings.
HOOKS = {
    f"var memoryBase={ALLOCATE};": (
        f"var memoryBase=Module.placeLibrary?.(libName,handle,()=>{ALLOCATE})??({ALLOCATE});"
    ),
    "addOnPreRun(function setEmscriptenTrampoline(){": "(Module.deferTrampoline??addOnPreRun)(function(){",
}
# In WebKit the single file's worker can import no module, so the page runs the loader as the body of a function.
AS_FUNCTION = {"import.meta.url": '"file:///pyodide/"', "export default ": "return "}


class Snapshot(NamedTuple):
    memory: bytes
    links: dict[str, Any]
    """Where the extension modules lie in that memory."""
    imported: set[str]
    """The files of the modules that it holds."""


def loader(*, as_function: bool = False) -> bytes:
    """Pyodide's JavaScript, with the hooks."""
    text = (node_modules() / "pyodide/pyodide.asm.mjs").read_text(encoding="utf-8")
    for old, new in (HOOKS | AS_FUNCTION if as_function else HOOKS).items():
        if old not in text:
            raise BuildError(f"Pyodide's loader no longer holds `{old}`. Adapt {Path(__file__).name}.")
        text = text.replace(old, new)
    return text.encode()


def imports_of(sources: Files) -> set[str]:
    """Whatever the project imports by its full name at the top of a file, module or not."""
    names: set[str] = set()
    for path, source in sources.items():
        for node in ast.parse(source, path).body if path.endswith(".py") else ():
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
    return names


def warm_up(imports: list[str]) -> bytes:
    """The script that imports the libraries: in the build, and in a browser that cannot resume the memory."""
    return f"{(HERE / 'guest/warm_up.py').read_text('utf-8')}\nwarm_up({imports})".encode()


def take(libraries: Files, imports: list[str], job: Path) -> Snapshot:
    (job / "pyodide.asm.mjs").write_bytes(loader())
    (job / "libraries.bundle").write_bytes(bundle(libraries))
    (job / "warm_up.py").write_bytes(warm_up(imports))
    run(*node_and_npm()[0], HERE / "guest/snapshot.mjs", node_modules(), STATIC, job)
    report = json.loads((job / "report.json").read_bytes())
    imported = {path.removeprefix("/lib/python3.14/") for path in report["imported"] if path}
    return Snapshot((job / "memory").read_bytes(), report["links"], imported)
