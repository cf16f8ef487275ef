// The worker: starts Python from the parts that the page hands it, then passes letters both ways.
import { decompress, unzstd } from "./decompress.js";
import { startOrdinarily } from "./python.js";
import { resume } from "./resume.js";
import { unpack } from "./unpack.mjs";

const REST = "python/rest"; // Every module that the saved memory lacks.
const asked = new Map();
const [installing, installed] = [new Map(), new Set()];
let [files, receive, rest] = [];

/** A part, as an ArrayBuffer that is still compressed. The page does the fetching. */
function part(name) {
  if (!asked.has(name)) {
    const request = {};
    request.promise = new Promise((resolve, reject) => Object.assign(request, { resolve, reject }));
    asked.set(name, request);
    postMessage({ type: "want", name });
  }
  return asked.get(name).promise;
}

const read = async (name) => decompress(await part(name));

function unpackOnce(name, bundle) {
  if (!installed.has(name)) unpack(files, bundle);
  installed.add(name);
}

async function install(name) {
  if (!installed.has(name) && !installing.has(name)) {
    installing.set(name, read(name).then((bundle) => unpackOnce(name, bundle)));
    installing.get(name).catch(() => installing.delete(name));
  }
  return installing.get(name);
}

/** An import cannot wait. If one needs the rest before it has come, this gets it at once, still compressed. */
function restNow() {
  if (rest.bytes) return rest.bytes;
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  request.open("GET", rest.url, false);
  request.send();
  if (request.status !== 200) throw new Error(`The file ${rest.url} could not be loaded.`);
  return request.response;
}

const script = {
  read,
  install: (name) => Promise.all([install(REST), install(`python/${name}`)]),
  hasRest: () => installed.has(REST),
  installRestNow: () => unpackOnce(REST, unzstd(restNow())),
  took: (number) => postMessage({ type: "took", number }),
  post: (kind, text, buffers) =>
    postMessage({ type: "letter", kind, text, buffers }, buffers.flatMap((bytes) => bytes.buffer ?? [])),
  readBlob: (blob) => new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob)),
};

/** Hold a lock for life, so that the page can tell when that ends. A worker with no origin has no locks. */
function showSignOfLife() {
  const lock = `limner worker ${Math.random()}`;
  navigator.locks?.request(lock, () => new Promise(() => postMessage({ type: "holding", lock }))).catch(() => {});
}

async function boot({ module, way, lockInfo, restUrl, restIsLocal }) {
  showSignOfLife();
  const [pyodide, project, bytes] = await Promise.all([
    (way === "resumed" ? resume : startOrdinarily)({ read, lockInfo }),
    read("python/project"),
    restIsLocal ? part(REST) : null,
  ]);
  [files, rest] = [pyodide.FS, { bytes, url: restUrl }];
  if (way === "ordinary") installed.add(REST);
  pyodide._api.on_fatal = die;
  unpack(files, project);
  const start = pyodide.runPython(`import importlib; importlib.invalidate_caches(); from limner_app.${module} import start; start`);
  script.heapBytes = () => pyodide._module.HEAPU8.length;
  receive = await start(script);
  postMessage({ type: "started" });
}

function die(error) {
  postMessage({ type: "died", message: `${error}` });
}

onmessage = ({ data }) => {
  if (data.type === "letter") receive(data.number, data.kind, data.text, data.buffers, data.subject);
  else if (data.type === "boot") boot(data).catch(die);
  else if (data.type === "idle") install(REST).catch(console.warn); // It is tried again when it is needed.
  else if (data.type === "part") {
    const request = asked.get(data.name);
    asked.delete(data.name);
    if (data.bytes) request.resolve(data.bytes);
    else request.reject(new Error(data.problem));
  }
};
