"""The ``limner`` command."""

import argparse
import io
import os
import signal
import sys
from pathlib import Path


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="limner", description="Image segmentation, in a browser tab or over a folder."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    serve = commands.add_parser("serve", help="serve the app on this computer, and open it")
    serve.add_argument("--port", type=int, help="the port on 127.0.0.1; 0 takes any that is free")
    serve.add_argument("--no-browser", action="store_true", help="do not open a browser")
    run = commands.add_parser("run", help="apply a saved project's steps to many files")
    run.add_argument("project", type=Path, help="a .limner file, saved from the page")
    files = run.add_argument(
        "files", nargs="+", default=[], help="images or folders (default: the project's own images)"
    )
    files.required = False  # With "*" in place of "+", files could not follow an option.
    run.add_argument("--out", type=Path, required=True, help="the folder for the results")
    run.add_argument("--step", help="the name of the step to run (default: the one that was showing)")
    run.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="how many cores to use (default: all)")
    run.add_argument("--overwrite", action="store_true", help="replace results that are there already")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A file's name may not fit the encoding.
            stream.reconfigure(errors="backslashreplace")
    options = parser.parse_args(arguments)
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # It unwinds as Ctrl-C does.
    try:
        return _serve(options) if options.command == "serve" else _run(options)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        signal.signal(signal.SIGTERM, usual)


def _serve(options: argparse.Namespace) -> int:
    from limner_app.site import BuildError, serve

    try:
        serve(options.port, not options.no_browser)
    except (BuildError, OSError) as error:
        return _fail(error)
    return 0


def _run(options: argparse.Namespace) -> int:
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # The cores go to files, not to NumPy's threads.
        os.environ.setdefault(name, "1")
    from limner import InputError
    from limner_app.folder_run.run import run_on_files

    try:
        done = run_on_files(options.project, options.files, options.out, options.jobs, options.overwrite, options.step)
        return 0 if done else 1
    except (InputError, OSError) as error:
        return _fail(error)


def _fail(error: Exception) -> int:
    print(f"limner: {error}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
