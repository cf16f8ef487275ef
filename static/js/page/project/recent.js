// The Recent menu: the work that this browser keeps, to reopen or to clear.
import { send } from "../../boot/bridge.js";
import { recall, startsOnFirstSample, storedName } from "./autosave.js";
import { $, button, element } from "../dom.js";
import { readJournal } from "./journal.js";
import { tell } from "../status.js";
import { listRecords, remove } from "./storage.js";

const DAY = 86_400_000;
export const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const megabytes = (bytes) => `${Math.max(bytes / 1e6, 0.1).toFixed(1)} MB`;
const hint = (text) => element("p", { className: "hint" }, text);

/** The user's own work, newest first. A sample that was only looked at is kept for a day, for reloads alone. */
async function ownWork() {
  const records = (await listRecords()).map((each) => ({ ...each, worth: each.worth || readJournal(each.work).length > 0 }));
  const spent = records.filter(({ worth, time }) => !worth && Date.now() - time > DAY);
  if (spent.length) await remove(spent.map(({ work }) => work));
  return records.filter(({ worth }) => worth).sort((a, b) => b.time - a.time);
}

export async function reopen({ work, kind }) {
  const found = work !== storedName(kind) && (await recall(work));
  if (found) send(kind ? `reopen-${kind}` : "reopen", found);
}

async function clear(records, question) {
  if (!confirm(`${question} This cannot be undone.`)) return;
  await remove(records.map(({ work }) => work));
  list();
}

function row(record) {
  const { work, kind, title, time, bytes, images = [] } = record;
  const count = images.length > 1 ? ` · ${images.length} images` : "";
  const open = button(title, () => reopen(record));
  open.append(element("small", {}, `${work === storedName(kind) ? "Open now" : when.format(time)}${count} · ${megabytes(bytes)}`));
  const forget = () => clear([record], `Remove the stored work on ${title}?`);
  return element("div", { className: "formats" }, open, button("×", forget, { className: "cross", ariaLabel: `Remove ${title}` }));
}

async function list() {
  try {
    const records = (await ownWork()).map(row);
    const clearAll = button("Clear all", async () => clear(await listRecords(), "Remove all the work that this browser keeps?"));
    const foot = records.length ? [element("div", { className: "buttons" }, clearAll)] : [];
    const words = records.length ? "Kept in this browser, on this device only." : "Your work will be kept here as you go, on this device only.";
    $("#stored").replaceChildren(...records, hint(words), ...foot);
  } catch {
    $("#stored").replaceChildren(hint("This browser's storage is not available. Use Save to keep your work in a file."));
  }
}

$("#recent").addEventListener("toggle", ({ target }) => target.open && list());

if (startsOnFirstSample) {
  ownWork().then(
    ([last]) => last && tell(`You last worked on ${last.title}.`, false, button("Continue", () => reopen(last))),
    () => {}, // Autosave reports it.
  );
}
