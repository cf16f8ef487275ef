"""Under Pyodide: run pytest in the checkout, on the browser's own packages."""

import os
import sys
from importlib import import_module

sys.path.append("/packages")
sys.pycache_prefix, sys.dont_write_bytecode = "/bytecode", False
os.environ["LIMNER_REFERENCES"] = "/scratch/references"
os.chdir("/mnt/limner")
unsupported = ["-p", "no:cacheprovider", "-p", "no:faulthandler", "--capture=sys"]
sys.exit(import_module("pytest").main([*unsupported, *sys.argv[1:]]))
