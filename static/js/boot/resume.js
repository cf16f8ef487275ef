// Resumes Python from the memory that the build saved (app/limner_app/site/snapshot.py), libraries already imported.
import { loadPyodide } from "pyodide";
import { inflate, scriptAddress } from "./inflate.js";
import { EMPTY_ZIP, LIBRARY, tableChecksum, toggleConstants, unpack } from "./unpack.mjs";

/** Link the extension modules in the build's order and at its addresses, so that every saved pointer holds. */
async function relink(module, placed) {
  const { libraries, checksum } = JSON.parse(module.FS.readFile(`${LIBRARY}/links.json`, { encoding: "utf8" }));
  for (const { path, handle, address, firstSlot } of libraries) {
    module.wasmTable.grow(firstSlot - module.wasmTable.length);
    placed.set(path, address);
    await module.loadDynamicLibrary(path, { loadAsync: true, global: false, nodelete: true }, {});
    module.LDSO.loadedLibsByHandle[handle] = module.LDSO.loadedLibsByName[path];
  }
  if (tableChecksum(module.wasmTable, libraries[0].firstSlot) !== checksum) {
    throw new Error("Python's saved memory does not fit this browser.");
  }
}

/** `part(name)` gives a gzipped Blob, and `read(name)` its contents. */
export async function resume(part, read, lockInfo) {
  const compiled = part("pyodide.wasm").then((blob) => WebAssembly.compileStreaming(inflate(blob, "application/wasm")));
  const loader = part("pyodide.js").then(async (blob) => import(await scriptAddress(blob)));
  const [{ default: createModule }, wasm, start, memory] = await Promise.all([
    loader,
    compiled,
    read("python/start"),
    read("python/memory"),
  ]);

  // Pyodide would fetch these two itself, and would hang in silence if instantiation failed.
  const [realFetch, realInstantiate] = [fetch, WebAssembly.instantiateStreaming];
  self.fetch = async () => new Response(EMPTY_ZIP);
  const failure = new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = (_, imports) =>
      WebAssembly.instantiate(wasm, imports).then((instance) => {
        toggleConstants(memory, instance.exports.memory.buffer);
        return { instance, module: wasm };
      }, reject);
  });

  const placed = new Map();
  const placeLibrary = (path, handle, allocate) => placed.get(path) ?? allocate();
  const loading = loadPyodide({
    _loadSnapshot: memory,
    indexURL: "file:///pyodide/",
    lockFileContents: { info: lockInfo, packages: {} },
    stderr: (line) => console.error(line),
    async createPyodideModule(settings) {
      const module = await createModule({ ...settings, placeLibrary });
      if (!module.growMemory(memory.length)) throw new RangeError("Out of memory");
      unpack(module.FS, start);
      await relink(module, placed);
      return module;
    },
  });
  const pyodide = await Promise.race([loading, failure]);
  [self.fetch, WebAssembly.instantiateStreaming] = [realFetch, realInstantiate];
  pyodide._module.installTrampoline();
  delete pyodide._api.config._loadSnapshot;
  return pyodide;
}
