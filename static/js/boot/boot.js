// Starts Python in a worker, shows its document, and starts it again if it dies.
import * as bridge from "./bridge.js";
import { part, version } from "./parts.js";
import { applyPatch, loadBokeh, render } from "./render.js";
import * as status from "./status.js";

const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

function download() {
  const total = version.start.reduce((sum, name) => sum + version.parts[name].size, 0);
  let received = 0;
  const count = (bytes) => {
    received += bytes;
    if (document.documentElement.dataset.state === "failed") return;
    if (received < total) status.loading(`Loading ${megabytes(received)} of ${megabytes(total)} MB`, received / total);
    else status.loading("Starting Python");
  };
  count(0);
  return Promise.all(version.start.map((name) => part(name, count)));
}

/** A worker from a blob or data address inherits the page's content security policy; one from a file would not. */
function makeWorker() {
  const address = version.single
    ? `data:text/javascript,${encodeURIComponent(WORKER_SOURCE)}`
    : URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  return new Worker(address, { type: "module", name: "limner" });
}

function parse({ kind, text, buffers }) {
  if (!buffers.length) return JSON.parse(text);
  const forBokeh = kind.startsWith("$");
  return JSON.parse(text, (_, value) => {
    const bytes = buffers[value?.$bytes];
    return !bytes ? value : forBokeh ? { buffer: bytes.buffer } : bytes;
  });
}

function launch(restarted) {
  const worker = makeWorker();
  let [alive, wasReady, inTurn] = [true, false, Promise.resolve()];

  function died(error) {
    if (!alive) return;
    alive = false;
    worker.terminate();
    bridge.close();
    console.error(error);
    if (wasReady) {
      status.loading("Python stopped. Starting it again");
      launch(true);
    } else status.failed(`Limner could not start. ${error.message}`);
  }

  async function handle(message) {
    if (!alive) return;
    const payload = parse(message);
    if (message.kind === "$document") await render(payload).then((shown) => bridge.open(worker, shown, restarted, () => alive), died);
    else if (message.kind === "$patch") applyPatch(payload);
    else if (message.kind === "$ready") {
      wasReady = true;
      status.ready();
    } else bridge.deliver(message.kind, payload);
  }

  const supply = (name) =>
    part(name).then(
      (blob) => worker.postMessage({ type: "part", name, blob }),
      (error) => worker.postMessage({ type: "part", name, problem: error.message }),
    );

  worker.onerror = (event) => died(new Error(event.message ?? "The browser refused to start a worker."));
  worker.onmessage = ({ data }) => {
    if (data.type === "letter") inTurn = inTurn.then(() => handle(data)).catch(reportError);
    else if (data.type === "took") bridge.took(data.number);
    else if (data.type === "want") supply(data.name);
    else if (data.type === "died") died(new Error(data.message));
  };
  if (!restarted) download().then(loadBokeh).catch(died);
  worker.postMessage({ type: "boot", version });
}

launch(false);
