// The page's end of the line to Python. Messages and widget changes leave in the order in which they happened.

const handlers = new Map();
const documentCallbacks = [];
let outbox = []; // Letters that Python has not yet begun to handle.
let worker = null; // Set while letters may leave.
let count = 0;

/** Send JSON data to Python, now or as soon as it is ready. ArrayBuffers and typed arrays arrive as bytes, and Blobs unread. */
export function send(kind, payload = {}) {
  enqueue(letter(kind, payload));
}

/** Send ahead of Python's queue, to a handler of `on_arrival`. If Python is not there, the message is dropped. */
export function sendAtOnce(kind, payload) {
  if (worker) handOver(worker, kind, payload);
}

/** Call `handler(payload)` for each message of this kind from Python. Bytes arrive as Uint8Array. */
export function on(kind, handler) {
  handlers.set(kind, [...(handlers.get(kind) ?? []), handler]);
}

/**
 * Call `callback(document, {restarted, sendFirst})` after each first render. An async callback is awaited, and what it
 * gives to `sendFirst(kind, payload)` reaches Python after "start" but ahead of the messages that were waiting.
 */
export function onDocument(callback) {
  documentCallbacks.push(callback);
}

/** The letters that Python has not yet begun to handle. */
export const unheard = () => outbox;

// The boot scripts, the pool and the journal alone use the rest.

export function letter(kind, payload, subject = "") {
  const buffers = [];
  const text = JSON.stringify(payload, (_, value) => {
    if (value instanceof ArrayBuffer) return { $bytes: buffers.push(new Uint8Array(value)) - 1 };
    if (value instanceof Blob) return { $bytes: buffers.push(value) - 1 };
    if (!ArrayBuffer.isView(value)) return value;
    return { $bytes: buffers.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength).slice()) - 1 };
  });
  return { type: "letter", kind, text, buffers, subject };
}

/** Post a letter of which no copy is kept. */
export function handOver(target, kind, payload) {
  const item = letter(kind, payload);
  target.postMessage({ ...item, number: 0 }, item.buffers.flatMap((bytes) => bytes.buffer ?? [])); // A Blob has none to transfer.
}

export function enqueue(item) {
  outbox.push(item);
  if (worker) post(item);
}

function post(item) {
  item.number = ++count;
  worker.postMessage(item);
}

/** Python has begun this letter. It is never sent again, so one that kills the worker does so only once. */
export function took(number) {
  while (outbox[0]?.number <= number) outbox.shift();
}

/** Resolves when Python has handled everything that was sent before. */
export function caughtUp() {
  return new Promise((resolve) => {
    on("$echo", resolve);
    send("$echo");
  });
}

export function parse(kind, text, buffers) {
  if (!buffers.length) return JSON.parse(text);
  return JSON.parse(text, (_, value) => {
    const bytes = buffers[value?.$bytes];
    return !bytes ? value : kind.startsWith("$") ? { buffer: bytes.buffer } : bytes; // Bokeh wants the wrapper.
  });
}

export function deliver(kind, payload) {
  for (const handler of handlers.get(kind) ?? []) {
    try {
      handler(payload);
    } catch (error) {
      reportError(error);
    }
  }
}

/** Open the line to a worker whose document is on screen. Python answers "$ready" once "start" has been handled. */
export async function open(target, document, restarted, alive) {
  const first = [letter("start", { hash: location.hash, restarted })];
  const sendFirst = (kind, payload = {}) => first.push(letter(kind, payload));
  for (const callback of documentCallbacks) {
    try {
      await callback(document, { restarted, sendFirst });
    } catch (error) {
      reportError(error);
    }
  }
  if (!alive()) return;
  worker = target;
  outbox = [...[...first, letter("$ready", {})].map((item) => ({ ...item, opening: true })), ...outbox];
  outbox.forEach(post);
}

/** The worker has gone. Messages wait for the next one; changes to its document mean nothing now. */
export function close() {
  worker = null;
  outbox = outbox.filter((item) => !item.opening && item.kind !== "$patch");
}
