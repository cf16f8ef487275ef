// The pool of Python workers: starts and replaces them, and carries calls and answers between them and the page's Python.
import { handOver, on, onDocument, parse, sendAtOnce } from "../boot/bridge.js";
import { version } from "../boot/parts.js";
import { spawn } from "../boot/spawn.js";
import { root } from "./dom.js";

const IDLE_MS = 5000; // So long after the last result, the pool starts without being asked for.
const HANDS_ON_MS = 400; // So long after the pointer's last press, drag or release, every core is left to the page.
const [MOST_WORKERS, MOST_DEATHS] = [8, 6];
const workers = new Map(); // By a number that is never used again. Each is {worker, ready, held}.
let [count, deaths, wanted, live, idle, handsOn] = [0, 0, false, false, null, null];

/** A worker for each core, but one that the page keeps if there are several; and for each gigabyte after the first. */
function size() {
  const cores = navigator.hardwareConcurrency ?? 2;
  const gigabytes = navigator.deviceMemory ?? (matchMedia("(pointer: coarse)").matches ? 2 : 8);
  return Math.min(cores > 2 ? cores - 1 : cores, Math.floor(gigabytes - 1), MOST_WORKERS);
}

function fill() {
  wanted = true;
  try {
    while (workers.size < size() && deaths < MOST_DEATHS) add(++count);
  } catch (error) {
    console.warn(error); // The page's own Python does the work.
    deaths = MOST_DEATHS;
  }
}

function add(number) {
  function receive({ type, kind, text, buffers }) {
    if (!workers.has(number)) return;
    if (kind === "answer") {
      sendAtOnce("pool-answer", parse(kind, text, buffers));
      root.dataset.pooled = Number(root.dataset.pooled ?? 0) + buffers.length; // The calls that were made there.
    } else if (kind === "retire") replace(number);
    else if (type === "started") {
      workers.get(number).ready = true;
      sendAtOnce("pool-joined", { worker: number });
      update();
    }
  }

  function died(error) {
    if (!workers.has(number)) return;
    console.warn(error);
    deaths++;
    setTimeout(() => deaths--, 60_000);
    replace(number);
  }

  const worker = spawn("limner pool", receive, died);
  workers.set(number, { worker });
  worker.postMessage({ type: "boot", module: "pool_worker", way: root.dataset.start, lockInfo: version.pyodide, restIsLocal: true });
}

function replace(number) {
  workers.get(number).worker.terminate();
  workers.delete(number);
  sendAtOnce("pool-lost", { worker: number });
  update();
  fill();
}

/** While the live result is computed, one worker leaves its core to that, unless the page has a core of its own. */
function update() {
  const ready = [...workers.values()].filter((each) => each.ready);
  root.dataset.pool = ready.length;
  ready.forEach((each, place) => {
    const yields = place === 0 && ready.length >= navigator.hardwareConcurrency;
    const hold = { live: Boolean(handsOn), others: Boolean(handsOn) || (live && yields) };
    if (each.held !== (each.held = JSON.stringify(hold))) handOver(each.worker, "hold", hold);
  });
}

on("pool-wake", fill);
on("pool-call", ({ worker, ...message }) => workers.has(worker) && handOver(workers.get(worker).worker, "call", message));

on("status", (status) => {
  live = status.live === "running";
  clearTimeout(idle);
  if (!wanted && status.state !== "running") idle = setTimeout(fill, IDLE_MS);
  update();
});

for (const type of ["pointerdown", "pointermove", "pointerup"]) {
  const touch = (event) => {
    if (type === "pointermove" && !event.buttons) return;
    clearTimeout(handsOn);
    handsOn = setTimeout(() => update((handsOn = null)), HANDS_ON_MS);
    update();
  };
  addEventListener(type, touch, true);
}

// A Python that has been started again knows nothing of these workers or their calls.
onDocument(() => {
  for (const { worker } of workers.values()) worker.terminate();
  workers.clear();
  wanted = false;
  update();
});
