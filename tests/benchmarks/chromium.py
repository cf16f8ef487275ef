"""Runs the function benchmarks as the page runs the core: under Pyodide, in a worker of Chromium."""

import json
import zipfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from browser.hosting import Host, launch_chromium
from limner_app.site import toolchain

PACKAGES = ("numpy", "imagecodecs", "tifffile", "roifile")
PAGE = '<script>new Worker("empty.js", { type: "module" });</script>'
RUN = """async ([origin, program]) => {
    const pyodide = await (await import(`${origin}/pyodide/pyodide.mjs`)).loadPyodide();
    pyodide.unpackArchive(await (await fetch(`${origin}/python.zip`)).arrayBuffer(), "zip");
    return pyodide.runPython(program);
}"""


def times_in_chromium(size, pattern, scratch):
    """The seconds that each case takes whose name matches `pattern`."""
    folder = Path(scratch)
    (folder / "index.html").write_text(PAGE)
    (folder / "empty.js").touch()
    roots = {toolchain.browser_packages(): PACKAGES, toolchain.CHECKOUT / "core": ["limner"]}
    with zipfile.ZipFile(folder / "python.zip", "w") as archive:
        archive.write(toolchain.CHECKOUT / "tests/peers.py", "peers.py")
        for root, names in (roots | {toolchain.CHECKOUT / "tests": ["benchmarks"]}).items():
            for file in (file for name in names for file in (root / name).rglob("*") if file.suffix != ".pyc"):
                archive.write(file, file.relative_to(root))
    program = f"import json; from benchmarks.functions import ours_alone; json.dumps(ours_alone({size!r}, {pattern!r}))"
    with (
        Host({"/": folder, "/pyodide/": toolchain.node_modules() / "pyodide"}) as host,
        sync_playwright() as playwright,
    ):
        page = launch_chromium(playwright).new_page()
        with page.expect_worker() as started:
            page.goto(f"{host.origin}/")
        return json.loads(started.value.evaluate(RUN, [host.origin, program]))
