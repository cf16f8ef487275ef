// Resumes Python from the memory that the build saved (app/limner_app/site/snapshot.py), libraries already imported.
import { load, loadRuntime } from "./python.js";
import { LIBRARY, tableChecksum, toggleConstants, unpack } from "./unpack.mjs";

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

/**
 * Emscripten looks for each exported function in the table, and adds a slot if it is not there. WebKit shows one function
 * as two objects (its bug 165825), and would get more slots than the build had. So export the table's own objects.
 */
function withTableFunctions(exports) {
  const table = exports.__indirect_function_table;
  const byName = new Map(Array.from({ length: table.length }, (_, slot) => table.get(slot)).map((found) => [found?.name, found]));
  const own = (value) => (typeof value === "function" && byName.get(value.name)) || value;
  return Object.fromEntries(Object.entries(exports).map(([name, value]) => [name, own(value)]));
}

export async function resume({ read, lockInfo }) {
  const [[createModule, wasm], start, memory] = await Promise.all([loadRuntime(read), read("python/start"), read("python/memory")]);
  const placed = new Map();
  let installTrampoline;
  const hooks = { placeLibrary: (path) => placed.get(path), deferTrampoline: (install) => (installTrampoline = install) };

  async function createPyodideModule(settings) {
    const module = await createModule({ ...settings, ...hooks });
    if (!module.growMemory(memory.length)) throw new RangeError("Out of memory");
    unpack(module.FS, start);
    await relink(module, placed);
    return module;
  }

  const pyodide = await load(wasm, lockInfo, { _loadSnapshot: memory, createPyodideModule }, ({ exports }) => {
    toggleConstants(memory, exports.memory.buffer);
    return { exports: withTableFunctions(exports) };
  });
  installTrampoline();
  delete pyodide._api.config._loadSnapshot;
  return pyodide;
}
