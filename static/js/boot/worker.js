// The worker: starts Pyodide from the parts that the page hands it, then passes letters to and from Python.
import { loadPyodide } from "pyodide";
import { inflate, scriptAddress } from "./inflate.js";

const LIBRARY = "/lib/python3.14";
const EMPTY_ZIP = Uint8Array.of(80, 75, 5, 6, ...Array(18).fill(0));
const asked = new Map();
const installing = new Map();
let files = null;
let receive = null;

/** A part, still compressed. The page does all the fetching. */
function part(name) {
  if (!asked.has(name)) {
    const request = {};
    request.promise = new Promise((resolve, reject) => Object.assign(request, { resolve, reject }));
    asked.set(name, request);
    postMessage({ type: "want", name });
  }
  return asked.get(name).promise;
}

const read = async (name) => new Uint8Array(await inflate(await part(name)).arrayBuffer());

/** A bundle is the length of an index, the index (JSON: [[name, size], ...]), then the files end to end. */
function unpack(bundle) {
  let offset = 4 + new DataView(bundle.buffer).getUint32(0, true);
  const made = new Set();
  for (const [name, size] of JSON.parse(new TextDecoder().decode(bundle.subarray(4, offset)))) {
    const path = `${LIBRARY}/${name}`;
    const folder = path.slice(0, path.lastIndexOf("/"));
    if (!made.has(folder)) files.mkdirTree(folder);
    made.add(folder);
    files.writeFile(path, bundle.subarray(offset, (offset += size)), { canOwn: true });
  }
}

function install(name) {
  if (!installing.has(name)) {
    installing.set(name, read(`python/${name}`).then(unpack));
    installing.get(name).catch(() => installing.delete(name));
  }
  return installing.get(name);
}

const script = {
  read,
  install,
  took: (number) => postMessage({ type: "took", number }),
  post: (kind, text, buffers) =>
    postMessage({ type: "letter", kind, text, buffers }, buffers.map((bytes) => bytes.buffer)),
};

async function startPyodide(version) {
  const [wasm, glue, library] = [part("pyodide.wasm"), part("pyodide.js"), read("python/stdlib")];
  const realFetch = fetch;
  self.fetch = async (url) =>
    String(url).endsWith(".wasm") ? inflate(await wasm, "application/wasm") : new Response(EMPTY_ZIP);
  const pyodide = await loadPyodide({
    indexURL: "file:///pyodide/",
    env: { PYTHONPATH: LIBRARY },
    lockFileContents: { info: version.pyodide, packages: {} },
    createPyodideModule: (await import(await scriptAddress(await glue))).default,
    stderr: (line) => console.error(line),
    async fsInit(FS) {
      files = FS;
      unpack(await library);
    },
  });
  self.fetch = realFetch;
  return pyodide;
}

async function boot(version) {
  const bundles = ["packages", "project"].map((name) => read(`python/${name}`));
  const pyodide = await startPyodide(version);
  pyodide._api.on_fatal = die;
  (await Promise.all(bundles)).forEach(unpack);
  receive = await pyodide.runPython(`
import gc, importlib
gc.disable()
importlib.invalidate_caches()
from limner_app.worker import start
start`)(script);
}

function die(error) {
  postMessage({ type: "died", message: String(error?.message ?? error) });
}

onmessage = ({ data }) => {
  if (data.type === "letter") receive(data.number, data.kind, data.text, data.buffers, data.subject);
  else if (data.type === "boot") boot(data.version).catch(die);
  else if (data.type === "part") {
    const request = asked.get(data.name);
    asked.delete(data.name);
    if (data.blob) request.resolve(data.blob);
    else request.reject(new Error(data.problem));
  }
};
