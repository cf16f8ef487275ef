// Files in, by picker, drop or paste, and files out. Their bytes stay in Blobs, which Python reads when it needs them.
import { on, send } from "../../boot/bridge.js";
import { $, element, root } from "../dom.js";
import { tell } from "../status.js";

const MAX_BYTES = 2 ** 30; // As limner.io.MAX_FILE_BYTES, but checked before a file is copied. A project may be larger.
const SMALL_BYTES = 2 ** 24; // Files up to this size are copied several at a time.
const MAX_FILES = 20_000;
const picker = $("#picker");
const order = new Intl.Collator(undefined, { numeric: true });
const workerReadsBlobs = !(location.protocol === "file:" && navigator.vendor.startsWith("Apple")); // See docs/architecture.md.
let sending = Promise.resolve();

/** A Blob, or bytes, in the form in which Python takes a file's contents. */
export const forPython = (data) => (!(data instanceof Blob) ? (workerReadsBlobs ? new Blob([data]) : data) : workerReadsBlobs ? data : data.arrayBuffer());

/** A copy of a picked file, which stays whole if that is changed or moved, with the digest that Python would give it. */
async function copy({ file, path }) {
  const place = { name: file.name, folder: path.split("/").slice(0, -1).filter(Boolean).join("/") };
  try {
    if (file.size > MAX_BYTES) return { ...place, digest: "", data: await forPython(await new Response(file.stream()).blob()) };
    const bytes = await file.arrayBuffer();
    const hash = new Uint8Array((await crypto.subtle?.digest("SHA-256", bytes)) ?? 0).slice(0, 16);
    return { ...place, digest: [...hash].map((byte) => byte.toString(16).padStart(2, "0")).join(""), data: await forPython(bytes) };
  } catch {
    throw new Error(`${file.name} could not be read, so nothing was opened.`);
  }
}

/** `finding` gives each file with its path. Selections reach Python in the order in which they were made. */
function sendFiles(kind, value, finding) {
  sending = sending.then(async () => {
    try {
      const found = (await finding).filter(({ path }) => !/(^|\/)\.[^/]*\//.test(path)).sort((a, b) => order.compare(a.path, b.path));
      const large = found.find(({ file }) => file.size > MAX_BYTES && !file.name.endsWith(".limner"))?.file;
      if (large) return tell(`${large.name} holds ${(large.size / 2 ** 30).toFixed(1)} GiB; the page takes files of up to 1 GiB.`, true);
      if (found.length > MAX_FILES) return tell(`These are ${found.length} files; the page takes ${MAX_FILES} at a time.`, true);
      const files = [];
      const together = found.some(({ file }) => file.size > SMALL_BYTES) ? 1 : 16;
      while (files.length < found.length) {
        if (found.length > 1) $("#status span").textContent = `Reading file ${files.length + 1} of ${found.length}`;
        files.push(...(await Promise.all(found.slice(files.length, files.length + together).map(copy))));
      }
      if (files.length) send(kind, { value, files });
    } catch (error) {
      tell(error.message, true);
    }
  });
}

const listed = (files) => [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));

/** Ask for "one" file, for "many", or for a "folder". */
export function pickFiles(kind, value, what) {
  const wanted = { multiple: what !== "one", webkitdirectory: what === "folder" };
  // Emptied first, or picking the same file again would be no change.
  Object.assign(picker, { value: "", ...wanted, onchange: () => sendFiles(kind, value, listed(picker.files)) }).click();
}

/** The files in and under a dropped entry. */
async function within(entry) {
  if (entry.isFile) return [{ file: await new Promise((...settle) => entry.file(...settle)), path: entry.fullPath }];
  const [reader, entries] = [entry.createReader(), []];
  for (let more; (more = await new Promise((...settle) => reader.readEntries(...settle))).length; ) entries.push(...more);
  return (await Promise.all(entries.map(within))).flat();
}

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  root.dataset.dropping = "";
});
addEventListener("dragleave", (event) => event.relatedTarget || delete root.dataset.dropping);
addEventListener("drop", (event) => {
  event.preventDefault();
  delete root.dataset.dropping;
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const inFolders = entries.some((entry) => entry.isDirectory);
  sendFiles("open", null, inFolders ? Promise.all(entries.map(within)).then((found) => found.flat()) : listed(event.dataTransfer.files));
});
addEventListener("paste", (event) => sendFiles("open", null, listed(event.clipboardData.files)));

// A large file comes in parts, under a number, and the last has its name. One that was given up has neither name nor data.
const parts = new Map();
export function download({ number, name, data }) {
  const whole = [...(parts.get(number) ?? []), new Blob([data ?? ""])];
  parts.delete(number);
  if (!name) return data && parts.set(number, whole);
  const href = URL.createObjectURL(new Blob(whole, { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
on("download", download);
