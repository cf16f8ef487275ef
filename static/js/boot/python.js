// Starts Pyodide from Limner's parts. `read(name)` gives the contents of one.
import { loadPyodide } from "pyodide";
import { EMPTY_ZIP, LIBRARY, unpack } from "./unpack.mjs";

/** The function that makes Pyodide's Emscripten module, and its compiled WebAssembly. */
export function loadRuntime(read) {
  return Promise.all([
    read("pyodide.js").then((bytes) => new Function(`"use strict";${new TextDecoder().decode(bytes)}`)()),
    read("pyodide.wasm").then((bytes) => WebAssembly.compile(bytes)),
  ]);
}

/** `loadPyodide`, which would otherwise fetch the standard library and `wasm`. `adapt` may replace the instance. */
export async function load(wasm, lockInfo, options, adapt = (instance) => instance) {
  const [realFetch, realInstantiate] = [fetch, WebAssembly.instantiateStreaming];
  self.fetch = async () => new Response(EMPTY_ZIP);
  // Pyodide would hang in silence if instantiation failed.
  const failure = new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = (_, imports) =>
      WebAssembly.instantiate(wasm, imports).then(adapt).then((instance) => ({ instance, module: wasm }), reject);
  });
  const loading = loadPyodide({
    indexURL: "file:///pyodide/",
    lockFileContents: { info: lockInfo, packages: {} },
    stderr: (line) => console.error(line),
    ...options,
  });
  const pyodide = await Promise.race([loading, failure]);
  [self.fetch, WebAssembly.instantiateStreaming] = [realFetch, realInstantiate];
  return pyodide;
}

/** Start a fresh interpreter and import the libraries, as the build did before it saved the memory. */
export async function startOrdinarily({ read, lockInfo }) {
  const reading = ["python/start", "python/imported", "python/rest"].map(read);
  const [[createPyodideModule, wasm], ...bundles] = await Promise.all([loadRuntime(read), ...reading]);
  const pyodide = await load(wasm, lockInfo, {
    createPyodideModule,
    env: { PYTHONPATH: LIBRARY, LANG: "C.UTF-8" },
    fsInit: (files) => bundles.forEach((bundle) => unpack(files, bundle)),
  });
  pyodide.runPython(pyodide.FS.readFile(`${LIBRARY}/warm_up.py`, { encoding: "utf8" }));
  return pyodide;
}
