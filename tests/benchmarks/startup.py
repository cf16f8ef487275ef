"""Cold and warm start in Chromium, from loopback, beside the stock Pyodide starting empty; and the sizes."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from browser.hosting import START_TIMEOUT, Host, launch_chromium
from limner_app.site import build
from limner_app.site.toolchain import node_modules

STOCK_PAGE = """<html><script type="module">
import { loadPyodide } from "/pyodide/pyodide.mjs";
await loadPyodide();
document.documentElement.dataset.state = "ready";
</script></html>"""

WATCH = """
window.started = new Promise((resolve, reject) => new MutationObserver(() => {
  const { state } = document.documentElement.dataset;
  if (state === "failed") reject(new Error(document.getElementById("boot").textContent));
  if (state === "ready") resolve({
    ready: performance.now() / 1000,
    painted: performance.getEntriesByName("first-contentful-paint")[0]?.startTime / 1000,
  });
}).observe(document, { subtree: true, attributeFilter: ["data-state"] }));
"""
BYTES_BY = """seconds => performance.getEntries()
  .filter(entry => entry.name.startsWith("http") && entry.startTime < 1000 * seconds)
  .reduce((sum, entry) => sum + entry.encodedBodySize, 0)"""


def visit(context, url, *, until_offline=False):
    page = context.new_page()
    page.add_init_script(WATCH)
    page.goto(url, wait_until="commit")
    figures = page.evaluate("started")
    figures["bytes"] = page.evaluate(BYTES_BY, figures["ready"])
    if until_offline:
        page.wait_for_selector("html[data-offline=ready]", state="attached", timeout=START_TIMEOUT)
    page.close()
    return figures


def one_round(playwright, origin, single_file):
    """Each cold start gets a new browser, so no compiled code is left over."""
    figures = {}
    for name, url in {"stock": f"{origin}/stock/", "cold": f"{origin}/limner/", "single": single_file.as_uri()}.items():
        browser = launch_chromium(playwright)
        context = browser.new_context(viewport={"width": 1400, "height": 900})
        figures[name] = visit(context, url, until_offline=name == "cold")
        if name == "cold":
            figures["warm"] = visit(context, url)
        browser.close()
    return figures


def measure(site=None, rounds=3):
    """``{what: figure}``, the median of the rounds. ``site`` is a built dist/site; by default one is built."""
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        site = Path(site).resolve() if site else build(Path(scratch) / "dist")
        single_file = site.parent / "limner.html"
        (Path(scratch) / "index.html").write_text(STOCK_PAGE)
        with Host({"/limner/": site, "/stock/": scratch, "/pyodide/": node_modules() / "pyodide"}) as host:
            runs = [one_round(playwright, host.origin, single_file) for _ in range(rounds)]

        def middle(name, figure="ready"):
            return median(run[name][figure] for run in runs)

        return {
            "Stock Pyodide, empty (s)": middle("stock"),
            "First screen (s)": middle("cold", "painted"),
            "Cold start (s)": middle("cold"),
            "Cold start / stock Pyodide": middle("cold") / middle("stock"),
            "Warm start (s)": middle("warm"),
            "Single file start (s)": middle("single"),
            "Downloaded by ready (MB)": middle("cold", "bytes") / 1e6,
            "Kept for offline use (MB)": sum(part.stat().st_size for part in (site / "parts").iterdir()) / 1e6,
            "Single file (MB)": single_file.stat().st_size / 1e6,
        }


def report(site=None, rounds=3):
    """The figures as a Markdown table."""
    rows = [f"| {what} | {figure:.2f} |" for what, figure in measure(site, rounds).items()]
    return "\n".join(["| Start-up | Median |", "|---|---|", *rows])


if __name__ == "__main__":
    print(report(*sys.argv[1:2]))
