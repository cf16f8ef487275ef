// Files in, by picker, drop or paste, and files out.
import { on, send } from "../boot/bridge.js";
import { $, element, root } from "./dom.js";
import { tell } from "./status.js";

const MAX_BYTES = 2 ** 30; // As limner.io.MAX_FILE_BYTES, but checked before the files are read into memory.
const picker = $("#picker");

async function sendFiles(kind, value, chosen) {
  const order = new Intl.Collator(undefined, { numeric: true });
  const files = [...chosen].sort((a, b) => order.compare(a.name, b.name));
  if (!files.length) return;
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const what = files.length > 1 ? `These ${files.length} files hold` : `${files[0].name} holds`;
  if (size > MAX_BYTES) return tell(`${what} ${(size / 2 ** 30).toFixed(1)} GiB; the page takes 1 GiB at a time.`, true);
  const read = (file) =>
    file.arrayBuffer().then(
      (data) => ({ name: file.name, data }),
      () => Promise.reject(new Error(`${file.name} could not be read. If it is a folder, choose the files in it.`)),
    );
  try {
    send(kind, { value, files: await Promise.all(files.map(read)) });
  } catch (error) {
    tell(error.message, true);
  }
}

export function pickFiles(kind, value, multiple) {
  // Emptied first, or picking the same file again would be no change.
  Object.assign(picker, { value: "", multiple, onchange: () => sendFiles(kind, value, picker.files) }).click();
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
  sendFiles("open", null, event.dataTransfer.files);
});
addEventListener("paste", (event) => sendFiles("open", null, event.clipboardData.files));

on("download", ({ name, data }) => {
  const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
