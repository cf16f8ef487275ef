"""What ``python build.py bench`` runs: tables of times or of accuracy, as Markdown."""

import argparse
import inspect
import math
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import accuracy, answers, contrast, functions, page, scans, startup, study
from benchmarks.chromium import times_in_chromium
from benchmarks.inputs import SHAPES
from browser.hosting import Host, Visitor, launch_chromium, machine
from browser.memory import peak_megabytes
from limner.io import write_picture
from limner.table import Table
from limner_app.site import build
from limner_app.state.output.project_file import write_project
from limner_app.state.project.document import Document, File

SMALL, LARGE = "512²", "2048²"


@contextmanager
def opened(options):
    """The page in Chromium, ready for input."""
    with (
        Host({"/": options.site()}) as host,
        sync_playwright() as playwright,
        Visitor(launch_chromium(playwright)) as visitor,
    ):
        yield visitor.open(f"{host.origin}/")


def function_table(options):
    """Each function natively and in Chromium, with the widest gap to its peer first.

    A growth is the factor for ten times the pixels, judged from 512² to 2048².
    """
    rows = {}
    for size in options.sizes:
        browser = {} if options.native else times_in_chromium(size, options.only, options.scratch)
        for name, row in functions.native(size, options.only).items():
            row |= {"native / peer": row["native s"] / row["peer s"], "Chromium s": browser.get(name, np.nan)}
            rows[name, size] = {"function": name, "size": size, **row}
    for name in (name for name, size in rows if size == LARGE and SMALL in options.sizes):
        for column in ("native s", "Chromium s", "peak MB"):
            small, large = (rows[name, size][column] for size in (SMALL, LARGE))
            rows[name, LARGE][f"growth of {column}"] = (large / small) ** math.log(10, 16) if small else np.nan
    return sorted(rows.values(), key=lambda row: (-np.nan_to_num(row["native / peer"]), -row["native s"]))


def page_table(options):
    """Each action in Chromium: until the page answers, until its first and last overlays, and until it is done."""
    rows = []
    with Host({"/": options.site()}) as host, sync_playwright() as playwright:
        for kind in [*options.sizes, *["512² colour"] * ("512²" in options.sizes)]:
            browser = launch_chromium(playwright)
            with Visitor(browser) as visitor:
                timed = page.actions(visitor.open(f"{host.origin}/"), kind)
                rows += [row | {"peak MB": peak_megabytes(browser)} for row in timed]
            browser.close()
    return rows


def scan_table(options):
    """An organ of 1.7 litres in a synthetic CT of 512 × 512 × 300, in Chromium."""
    with opened(options) as shown:
        return scans.actions(shown, options.scratch)


def contrast_table(options):
    """Dragging the window and level, in Chromium."""
    with opened(options) as shown:
        return contrast.actions(shown)


def target_table(options):
    """The work that has a target, in Chromium on two cores, with and without the pool. Strokes are medians of five."""
    found = {}
    with Host({"/": options.site()}) as host, sync_playwright() as playwright:
        for workers, gigabytes in ((2, 8), (0, 1)):
            browser = launch_chromium(playwright)
            with Visitor(browser) as visitor:
                visitor.context.add_init_script(machine(cores=2, gigabytes=gigabytes))
                targets = page.Targets(visitor.open(f"{host.origin}/"), workers, options.scratch, options.small)
                found[workers] = targets.all(options.only)
            browser.close()
    return [
        {"work": name, "with the pool, s": shared, "without, s": found[0][name], "gain": found[0][name] / shared}
        for name, shared in found[2].items()
    ]


def cores_table(options):
    """``limner run`` with one core and with two, start-up included."""
    rng, rows, side = np.random.default_rng(7), [], 300 if options.small else 1000
    field = page.scene("2048²")[:side, :side]
    photo = (np.tile(field[..., None], (3, 4, 3)) + rng.normal(0, 10, (3 * side, 4 * side, 3))).clip(0, 255)
    work = {
        "Count 40 fields of 1 megapixel": [field] * 40,
        "Edges of 12 megapixels of colour": [photo.astype(np.uint8)],
    }
    for (name, images), workspace in zip(work.items(), ("distance", "edges"), strict=True):
        alone, shared = (command_seconds(options, images, workspace, "--jobs", str(cores)) for cores in (1, 2))
        rows.append({"work": name, "two cores, s": shared, "one, s": alone, "gain": alone / shared})
    return rows


def command_seconds(options, images, workspace, *flags):
    folder, files = Path(tempfile.mkdtemp(dir=options.scratch)), [write_picture(image) for image in images]
    for number, data in enumerate(files):
        (folder / f"{number}.png").write_bytes(data)
    (folder / "p.limner").write_bytes(write_project(Document((File("a.png", files[0]),), workspace)).data)
    command = [sys.executable, "-m", "limner_app.cli", "run", "p.limner", "*.png", "--out", "out", *flags]
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def study_table(options):
    """A project of 500 fields of 1 megapixel, in Chromium."""
    with opened(options) as shown:
        return study.actions(shown.context.browser, shown, options.scratch)


def answer_table(options):
    """The table, a threshold and the plot with 300,304 objects, in Chromium."""
    with opened(options) as shown:
        return answers.actions(shown)


def command_table(options):
    """``limner run`` of the Distance workspace on images of 512², start-up included."""
    image = page.scene("512²")
    return [{"files": count, "seconds": command_seconds(options, [image] * count, "distance")} for count in (1, 20)]


def startup_table(options):
    """Start-up in Chromium from loopback, and sizes."""
    return [{"what": what, "figure": figure} for what, figure in startup.measure(options.site()).items()]


def main():
    tables = {
        "startup": startup_table,
        "functions": function_table,
        "page": page_table,
        "scan": scan_table,
        "contrast": contrast_table,
        "targets": target_table,
        "study": study_table,
        "answers": answer_table,
        "command": command_table,
        "cores": cores_table,
    }
    parser = argparse.ArgumentParser(prog="python build.py bench", description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)} (default: all), or accuracy alone")
    parser.add_argument(
        "--sizes", nargs="+", default=["128", "512", "2048", "96"], choices=["128", "512", "2048", "96"]
    )
    parser.add_argument(
        "--only", default="", metavar="REGEX", help="only the functions, targets or accuracy tables that match"
    )
    parser.add_argument("--native", action="store_true", help="do not time the functions in Chromium")
    parser.add_argument("--small", action="store_true", help="run targets and cores on small inputs, as a check")
    options = parser.parse_args()
    if options.tables == ["accuracy"]:
        accuracy.print_tables(options.only)
        return
    if unknown := set(options.tables) - tables.keys():
        parser.error(f"there is no table called {min(unknown)}")
    options.sizes = [size for size in SHAPES if size[:-1] in options.sizes]
    with tempfile.TemporaryDirectory() as options.scratch:
        options.site = cache(lambda: os.environ.get("LIMNER_SITE") or build(Path(options.scratch) / "dist"))
        for name in options.tables or tables:
            table = str(Table.from_rows(tables[name](options))).replace("| nan ", "| – ")
            print(f"\n{inspect.getdoc(tables[name])}\n\n{table}", flush=True)


if __name__ == "__main__":
    main()
