"""Under Pyodide: run a script of the checkout, on the browser's own packages."""

import os
import runpy
import sys

os.chdir("/mnt/limner")
sys.path += ["/packages", "core", "tests"]
sys.dont_write_bytecode = True
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
