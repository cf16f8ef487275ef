// Runs one Python script in Pyodide under Node. Arguments: the node_modules folder, then {argv, mounts} as JSON.
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [modules, job] = process.argv.slice(2);
const { argv, mounts } = JSON.parse(job);
const { loadPyodide } = await import(pathToFileURL(join(modules, "pyodide", "pyodide.mjs")));
// A fixed hash seed keeps the order of sets, and so the bytecode, the same from one build to the next. Without
// column numbers it is smaller.
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1" } });
for (const [at, folder] of Object.entries(mounts)) pyodide.mountNodeFS(at, folder);

const status = pyodide.runPython(
  `
import runpy, sys, traceback
sys.argv, sys.dont_write_bytecode, status = list(argv), True, 0
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
except SystemExit as stop:
    status = int(stop.code or 0)
except BaseException:
    traceback.print_exc()
    status = 1
sys.stdout.flush()
status`,
  { globals: pyodide.toPy({ argv }) },
);
process.exitCode = status;
process.stdout.write("", () => process.exit());
