"""What ``python build.py test`` runs: jobs on two cores, then one count of the results. Standard library only."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from limner_app.site import build, toolchain

ROOT = Path(__file__).resolve().parent.parent
STAGES = ("lint", "types", "imports", "app", "core", "oldest", "pyodide", "browser")
REPEATS = ("pyodide", "oldest")  # These run tests again, so their passes are counted apart.
PATIENCE = 1800  # Seconds before a job is taken to hang.
TYPED = ("bokeh", "panel", "markupsafe", "markdown_it", "latex2mathml")
FETCH_BROWSERS = "from browser.hosting import fetch_browsers; fetch_browsers()"


def typed_packages():
    """A folder that holds the packages that only the browser has, for mypy."""

    def make(folder):
        for name in TYPED:
            skip = shutil.ignore_patterns("static", "dist")
            shutil.copytree(toolchain.browser_packages() / name, folder / name, ignore=skip)

    return toolchain.cached("typed", toolchain.digest(*TYPED, toolchain.LOCKS / "browser.txt"), make)


class Run:
    def __init__(self, scratch):
        self.scratch, self.python, self.counts = scratch, toolchain.environment("test"), []
        (scratch / "references").mkdir()
        self.variables = os.environ | {"LIMNER_REFERENCES": str(scratch / "references"), "PYTHONUTF8": "1"}

    def command(self, name, command, **variables):
        """Run a command and print its output in one piece. It counts as its report's tests, or else as one."""
        began, report = time.monotonic(), self.scratch / f"{name}.xml"
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "errors": "replace"}
        try:
            done = subprocess.run(command, cwd=ROOT, env=self.variables | variables, timeout=PATIENCE, **options)
            status, output = done.returncode, done.stdout
        except subprocess.TimeoutExpired as hung:
            status, output = 1, f"{hung.stdout!r}\nStopped after {PATIENCE} s."
        counts = tally(report) if report.exists() else Counter(passed=int(status == 0))
        counts["failed"] = max(counts["failed"], int(status != 0))
        self.counts.append(Counter(failed=counts["failed"], repeated=counts["passed"]) if name in REPEATS else counts)
        verdict = "FAILED" if counts["failed"] else "ok"
        print(f"--- {name}: {verdict}, {time.monotonic() - began:.0f} s\n{output}", flush=True)

    def pytest(self, name, *arguments, python=None, **variables):
        command = [python or self.python, "-m", "pytest", "-q", f"--junitxml={self.scratch / name}.xml", *arguments]
        self.command(name, [*command, f"--basetemp={self.scratch / name}"], **variables)

    def lint(self):
        self.command("ruff check", [self.python, "-m", "ruff", "check"])
        self.command("ruff format", [self.python, "-m", "ruff", "format", "--check"])

    def types(self):
        self.command("mypy", [self.python, "-m", "mypy"], PYTHONPATH=str(typed_packages()))

    def imports(self):
        self.pytest("imports", "tests/test_imports.py")

    def app(self):
        elsewhere = ("core", "browser", "test_imports.py")
        self.pytest("app", "tests", *(f"--ignore=tests/{name}" for name in elsewhere))

    def core(self):
        self.pytest("core", "tests/core")

    def oldest(self):
        """The readers, a call of every public function and a study, with the lower bounds of pyproject.toml."""
        if sys.version_info >= (3, 13):
            print("--- oldest: skipped, since the oldest NumPy has no wheel for this Python", flush=True)
            return
        every = "tests/core/test_every_function.py::test_a_read_only_view_with_gaps_gives_the_same_result"
        study = "tests/app/study/test_study.py"
        self.pytest("oldest", "tests/core/io", every, study, python=toolchain.environment("oldest"))

    def pyodide(self):
        self.core()  # It saves the reference arrays, which need SciPy.
        mounts = {"/mnt/limner": ROOT, "/packages": toolchain.browser_packages(), "/scratch": self.scratch}
        mounts["/bytecode"] = toolchain.cached("pycache", toolchain.digest(toolchain.LOCKS / "browser.txt"), id)
        if (ROOT.parent / "shared").is_dir():
            mounts["/mnt/shared"] = ROOT.parent / "shared"
        arguments = ("-q", "--junitxml=/scratch/pyodide.xml", "tests/core")
        self.command("pyodide", toolchain.in_pyodide("run_tests.py", *arguments, mounts=mounts))

    def browser_jobs(self):
        """One job to a file, all on one build of the site."""
        paths = os.pathsep.join(str(ROOT / name) for name in ("app", "tests"))
        self.command("browsers", [self.python, "-c", FETCH_BROWSERS], PYTHONPATH=paths)
        site = os.environ.get("LIMNER_SITE") or str(build(self.scratch / "dist"))
        files = sorted((ROOT / "tests/browser").rglob("test_*.py"), key=lambda file: -file.stat().st_size)
        return [partial(self.pytest, f"{file.parent.name}.{file.stem}", file, LIMNER_SITE=site) for file in files]


def tally(report):
    counts = Counter()
    for case in ElementTree.parse(report).iter("testcase"):
        marks = {child.tag for child in case}
        counts["failed" if marks & {"failure", "error"} else "skipped" if "skipped" in marks else "passed"] += 1
    return counts


def main(stages):
    """Run the named stages, or all of them, and return the exit status."""
    if unknown := set(stages) - set(STAGES):
        sys.exit(f"There is no stage called {', '.join(sorted(unknown))}. Choose from {', '.join(STAGES)}.")
    stages = set(stages or STAGES)
    if "pyodide" in stages:
        stages.discard("core")
    with tempfile.TemporaryDirectory(prefix="limner-test-", ignore_cleanup_errors=True) as scratch:
        run = Run(Path(scratch))
        longest_first = ("pyodide", "core", "lint", "imports", "types", "app", "oldest")
        with ThreadPoolExecutor(2) as pool:
            jobs = [pool.submit(getattr(run, name)) for name in longest_first if name in stages]
            if "browser" in stages:
                jobs += [pool.submit(job) for job in run.browser_jobs()]
        for job in jobs:
            job.result()
    total = sum(run.counts, Counter())
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    if total["repeated"]:
        print(f"{total['repeated']} runs of the same tests also succeeded under Pyodide and on the oldest packages.")
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return int(total["failed"] > 0)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except toolchain.BuildError as error:
        sys.exit(str(error))
