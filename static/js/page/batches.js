// The finished images of a batch, kept until its zip is saved, so that it resumes after Cancel or a reload.
import { on, send } from "../boot/bridge.js";
import { version } from "../boot/parts.js";
import { database, done } from "./database.js";
import { button, element, kept } from "./dom.js";
import { tell } from "./status.js";

const running = kept("sessionStorage", "batch"); // The batch that this tab last worked on, until it ends.
const transact = database("batches", ["images"], (made) =>
  made.createObjectStore("images", { keyPath: "key" }).createIndex("batch", "batch"),
);

const imagesOf = (batch) => transact("readonly", (store) => done(store.index("batch").getAll(batch)));

const forget = (batch) =>
  transact("readwrite", async (store) => (await done(store.index("batch").getAllKeys(batch))).forEach((key) => store.delete(key)));

const save = async (batch) => send("batch-kept", { kept: (await imagesOf(batch)).map(({ data }) => data) });

/** Each batch that was stopped, with how many of its images are finished. */
async function stopped() {
  const batches = new Map();
  await transact("readonly", (store) => {
    store.openCursor().onsuccess = ({ target: { result: cursor } }) => {
      if (!cursor) return;
      const { batch, total, time } = cursor.value;
      batches.set(batch, { batch, total, time, count: (batches.get(batch)?.count ?? 0) + 1 });
      cursor.continue();
    };
  });
  return [...batches.values()].sort((a, b) => b.time - a.time);
}

export const clearBatches = () => transact("readwrite", (store) => store.clear());

/** A row of the Recent menu for each batch that was stopped. `changed` is called once one is removed. */
export const batchRows = async (changed) =>
  (await stopped()).map(({ batch, count, total }) => {
    const open = button("Unfinished batch", () => save(batch), { title: "Run it on the same files again to finish it." });
    open.append(element("small", {}, `Save the results of ${count} of ${total} images`));
    const remove = () => confirm("Remove the results of this batch? This cannot be undone.") && forget(batch).then(changed);
    return element("div", { className: "formats" }, open, button("×", remove, { className: "cross", ariaLabel: "Remove this batch" }));
  });

let warned = false;

on("batch-keep", (image) => {
  running.set(image.batch);
  transact("readwrite", (store) => store.put({ ...image, version: version.id, time: Date.now() })).catch(() => {
    if (!warned) tell("This browser cannot keep the batch's results as they finish. Cancel saves them; a reload would lose them.", true);
    warned = true;
  });
});

on("batch-recall", async ({ keys }) => {
  const found = await transact("readonly", (store) => Promise.all(keys.map((key) => done(store.get(key))))).catch(() => []);
  const current = found.filter((image) => image?.version === version.id); // Another release may compute otherwise.
  send("batch-recalled", { keys, kept: Object.fromEntries(current.map(({ key, data }) => [key, data])) });
});

on("batch-forget", ({ batch }) => {
  running.set(null);
  forget(batch).catch(() => {}); // Where storage is refused, nothing was kept.
});

const interrupted = running.get();
running.set(null);
if (interrupted) {
  imagesOf(interrupted).then((images) => {
    if (!images.length) return;
    const words = `A batch stopped after ${images.length} of ${images[0].total} images. Run it on the same files again to go on.`;
    tell(words, true, button("Save what is finished", () => save(interrupted)));
  }, () => {});
}
