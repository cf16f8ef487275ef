// Starts Python in a worker, shows its document, and starts it again if it dies.
import * as bridge from "./bridge.js";
import { keepOffline, showFooter } from "./footer.js";
import { home, part, stored, version } from "./parts.js";
import { applyPatch, loadBokeh, render } from "./render.js";
import { spawn } from "./spawn.js";
import * as status from "./status.js";

const PATIENCE = 180_000; // Milliseconds from the last byte to ready.
const MOST_DEATHS_A_MINUTE = 3;
const deaths = [];
const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
let keeping = false;
let way = "resumed"; // How Python starts: from the build's saved memory or, once that has failed, the "ordinary" way.

function download(names) {
  const total = names.reduce((sum, name) => sum + version.parts[name].size, 0);
  const [wanted, counted] = [way, new Map()];
  const count = (name, bytes) => {
    const received = [...counted.set(name, bytes).values()].reduce((sum, each) => sum + each);
    if (document.documentElement.dataset.state === "failed" || way !== wanted) return;
    if (received < total) status.loading(`Loading ${megabytes(received)} of ${megabytes(total)} MB`, received / total);
    else status.loading("Starting Python");
  };
  count(names[0], 0);
  return Promise.all(names.map((name) => part(name, (bytes) => count(name, bytes)).then(({ size }) => count(name, size))));
}

/** Before a reload: wait for Python to handle what was sent, and for the autosave that follows. */
async function settle() {
  if (document.documentElement.dataset.state !== "ready") return;
  await Promise.race([bridge.caughtUp(), sleep(10_000)]);
  await sleep(1000);
}

/** Once start-up is over, well or badly: a stored version that cannot start must still be offered its update. */
function startKeeping() {
  if (!keeping) keepOffline(settle);
  keeping = true;
}

function giveUp(opening, error) {
  console.error(error);
  status.failed(`${opening} ${status.explain(error)} `, status.button("Try again", () => location.reload()));
  startKeeping();
}

const launch = (restarted) => run(restarted).catch((error) => giveUp("Limner could not start.", error));

async function run(restarted) {
  document.documentElement.dataset.start = way;
  if (restarted) status.loading("Python stopped. Starting it again");
  const worker = spawn("limner", receive, died);
  let [alive, wasReady, inTurn] = [true, false, Promise.resolve()];

  function died(error) {
    if (!alive) return;
    alive = false;
    worker.terminate();
    bridge.close();
    deaths.push(performance.now());
    const hopeless = !wasReady || deaths.at(-MOST_DEATHS_A_MINUTE) > performance.now() - 60_000;
    if (hopeless && way === "ordinary") return giveUp(wasReady ? "Python keeps stopping." : "Limner could not start.", error);
    console.warn(error);
    if (hopeless) way = "ordinary";
    launch(restarted || wasReady);
  }

  async function handle({ kind, text, buffers }) {
    if (!alive) return;
    const payload = bridge.parse(kind, text, buffers);
    if (kind === "$patch") applyPatch(payload);
    else if (kind === "$document") {
      await render(payload).then((shown) => bridge.open(worker, shown, restarted, () => alive), died);
    } else if (kind === "$ready") {
      wasReady = true;
      status.ready();
      worker.postMessage({ type: "idle" });
      startKeeping();
    } else bridge.deliver(kind, payload);
  }

  function receive(data) {
    if (data.type === "letter") inTurn = inTurn.then(() => handle(data)).catch(reportError);
    else if (data.type === "took") bridge.took(data.number);
  }

  const arrived = restarted ? Promise.resolve() : download(version.start[way]);
  arrived.then(loadBokeh).catch(died);
  arrived.then(() => sleep(PATIENCE)).then(() => wasReady || died(new Error("It is taking far too long.")), died);
  const rest = version.parts["python/rest"].url;
  const restIsLocal = restarted || version.single || Boolean(await stored(rest));
  worker.postMessage({ type: "boot", module: "worker", way, lockInfo: version.pyodide, restUrl: home + rest, restIsLocal });
}

if (document.documentElement.dataset.state !== "failed") {
  launch(false);
  showFooter();
}
