// Imports the page's libraries in Pyodide and saves its memory. Arguments: node_modules, the static folder, the job's folder.
import crypto from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

process.on("uncaughtException", (error) => {
  console.error(error.stack ?? error); // Node's own report would quote a line of a megabyte.
  process.exit(1);
});

const [modules, staticFolder, job] = process.argv.slice(2);
const load = (...path) => import(pathToFileURL(join(...path)));
const { EMPTY_ZIP, LIBRARY, tableChecksum, toggleConstants, unpack } = await load(staticFolder, "js/boot/unpack.mjs");
const { loadPyodide } = await load(modules, "pyodide/pyodide.mjs");
const { default: createModule } = await load(job, "pyodide.asm.mjs");

// Nothing that differs between two builds may reach the memory: no clock, entropy, time zone or language.
// The worker seeds the random generators afresh.
let [ticks, noise] = [0, 1];
Date.now = () => 1e12;
performance.now = () => ++ticks;
crypto.randomFillSync = (bytes) => bytes.forEach((_, i) => (bytes[i] = noise = (noise * 48271) % 2147483647));
process.env.TZ = "UTC";

const libraries = [];
const placeLibrary = (path, handle, allocate) => {
  const { HEAPU8, HEAPU32, freeTableIndexes, wasmTable } = pyodide._module;
  // ctypes borrows and frees a slot. Leave it empty: the page could not know which function went into it.
  for (const slot of freeTableIndexes.splice(0)) wasmTable.set(slot, null);
  const [copy, size] = HEAPU32.subarray((handle + 28) / 4); // dlopen's copy of the file, which is never read again.
  HEAPU8.fill(0, copy, copy + size);
  libraries.push({ path, handle, address: allocate(), firstSlot: wasmTable.length });
  return libraries.at(-1).address;
};

/** Freed blocks still hold old data, which would cost download time. Claim them all, zero them, and free them. */
function wipeFreeMemory(module) {
  const [blocks, top] = [[], module._sbrk(0)];
  for (let size = 1 << 20; size >= 16; size /= 2) {
    while (blocks.push(module._calloc(size, 1)) && blocks.at(-1) + size < top);
    module._free(blocks.pop());
  }
  blocks.forEach((block) => module._free(block));
}

let freshMemory;
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (...given) => {
  const made = await instantiate(...given);
  freshMemory ??= made.instance?.exports.memory?.buffer.slice();
  return made;
};

writeFileSync(join(job, "empty.zip"), EMPTY_ZIP);
const pyodide = await loadPyodide({
  _makeSnapshot: true,
  _sysExecutable: "/python",
  stdLibURL: join(job, "empty.zip"),
  env: { PYTHONPATH: LIBRARY, PYTHONHASHSEED: "0", LANG: "C.UTF-8" },
  createPyodideModule: (settings) => createModule({ ...settings, placeLibrary, deferTrampoline() {} }),
  fsInit: (files) => unpack(files, new Uint8Array(readFileSync(join(job, "libraries.bundle")))),
});
for (const name in pyodide.loadedPackages) delete pyodide.loadedPackages[name]; // A snapshot may name none.
const imported = JSON.parse(pyodide.runPython(readFileSync(join(job, "warm_up.py"), "utf8")));
wipeFreeMemory(pyodide._module);
const checksum = tableChecksum(pyodide._module.wasmTable, libraries[0].firstSlot);
const snapshot = pyodide.makeMemorySnapshot();
toggleConstants(snapshot, freshMemory);
writeFileSync(join(job, "memory"), snapshot);
writeFileSync(join(job, "report.json"), JSON.stringify({ imported, links: { libraries, checksum } }));
