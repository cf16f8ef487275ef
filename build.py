"""Set up, build, serve, test and benchmark Limner. Needs Python 3.11 or later, and fetches the rest into .build/."""

import argparse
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
    return top


def main() -> int:
    options = parser().parse_args()
    sys.path.insert(0, str(ROOT / "app"))
    from limner_app import site

    try:
        if options.command == "serve":
            site.serve(options.port, not options.no_browser, out=options.out)
        elif options.command == "site":
            print(f"Wrote {site.build(options.out, single_file=not options.quick)}")
    except site.BuildError as error:
        sys.exit(str(error))
    return 0


if __name__ == "__main__":
    sys.exit(main())
