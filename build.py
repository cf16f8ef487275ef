"""Set up, build, serve, test and benchmark Limner. Needs Python 3.11 or later, and fetches the rest into .build/."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(description=__doc__)
    commands = top.add_subparsers(dest="command", required=True)
    serve = commands.add_parser("serve", help="build the site, serve it on loopback and open it")
    serve.add_argument("--port", type=int, help="0 picks a free port")
    serve.add_argument("--no-browser", action="store_true")
    site = commands.add_parser("site", help="write dist/site/ and the single file dist/limner.html")
    site.add_argument("--quick", action="store_true", help="leave out the single file")
    for command in (serve, site):
        command.add_argument("--out", type=Path, default=ROOT / "dist", help="the folder to write in place of dist")
    test = commands.add_parser("test", help="run the checks and the tests")
    test.add_argument(
        "stages", nargs="*", help="any of lint, types, imports, app, core, oldest, pyodide, browser (default: all)"
    )
    commands.add_parser("bench", help="print the benchmark tables; further arguments go to tests/benchmarks/run.py")
    return top


def hand_over(python: Path, script: str, arguments: list[str]) -> int:
    paths = os.pathsep.join(str(ROOT / name) for name in ("core", "app", "tests"))
    variables = {"PYTHONPATH": paths, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # One core, as in a browser.
    return subprocess.call([python, ROOT / script, *arguments], cwd=ROOT, env=os.environ | variables)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Limner needs Python 3.11 or later.")
    options = parser().parse_args(sys.argv[1:2] if sys.argv[1:2] == ["bench"] else None)
    sys.path.insert(0, str(ROOT / "app"))
    from limner_app import site
    from limner_app.site.toolchain import environment

    try:
        if options.command == "serve":
            site.serve(options.port, not options.no_browser, out=options.out)
        elif options.command == "site":
            print(f"Wrote {site.build(options.out, single_file=not options.quick)}")
        elif options.command == "test":
            return hand_over(Path(sys.executable), "tests/stages.py", options.stages)
        else:
            return hand_over(environment("bench"), "tests/benchmarks/run.py", sys.argv[2:])
    except site.BuildError as error:
        sys.exit(str(error))
    return 0


if __name__ == "__main__":
    sys.exit(main())
