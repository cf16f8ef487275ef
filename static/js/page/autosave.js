// Keeps this tab's work, and brings it back after a reload or when Python restarts.
import { on, onDocument, send } from "../boot/bridge.js";
import { takeFragment } from "./dialogs.js";
import { kept } from "./dom.js";
import { tell } from "./status.js";
import { load, save } from "./storage.js";

const newName = () => [...crypto.getRandomValues(new Uint32Array(3))].map((n) => n.toString(36)).join("");
const thisTab = kept("sessionStorage", "work");
const journalOf = (work) => kept("localStorage", `strokes:${work}`);
const revisions = new Map(); // The revision of each stored work as this tab last knew it.
const copies = new Map(); // Where a work is stored since another tab wrote over the original.

export const isReturning = thisTab.get() !== null;
let work = thisTab.get() ?? newName();
let latest = null; // {record, files}, in memory, so that a restart needs no storage.
let unsaved = journalOf(work).get() ?? []; // Strokes that no saved record holds yet.
let saving = Promise.resolve();
let warned = false;
let lastStroke = 0;
thisTab.set(work);

export const currentWork = () => work;
export const storedName = () => copies.get(work) ?? work;
const writeJournal = () => journalOf(storedName()).set(unsaved.length ? unsaved : null);

/** Number a finished stroke, note it where a crash cannot lose it, and send it. */
export function keepStroke(drawn) {
  const message = { ...drawn, id: (lastStroke = Math.max(lastStroke + 1, Date.now())) };
  unsaved.push(message);
  writeJournal();
  send("stroke", message);
  return message;
}

export async function loadWork(name) {
  const found = await load(name);
  if (found) {
    revisions.set(name, found.record.revision);
    copies.delete(name);
  }
  return found;
}

async function store({ record, files }) {
  const revision = newName();
  let name = copies.get(record.work) ?? record.work;
  const attempt = () => save({ ...record, work: name, revision, time: Date.now() }, files, revisions.get(name));
  const journal = journalOf(name);
  if (!(await attempt())) {
    copies.set(record.work, (name = newName()));
    await attempt();
  }
  revisions.set(name, revision);
  journal.set(null);
  unsaved = unsaved.filter(({ id }) => id > record.stroke);
  writeJournal();
  thisTab.set(storedName());
  warned = false;
}

function warn(error) {
  const cause = error?.name === "QuotaExceededError" ? "is full: clear some work under Recent" : "is not available";
  if (!warned) tell(`Your work is not being kept, because this browser's storage ${cause}. Use Save to keep it in a file.`, true);
  warned = true;
}

on("autosave", ({ record, files }) => {
  const known = { ...latest?.files, ...files };
  const version = { record, files: Object.fromEntries(record.digests.map((digest) => [digest, known[digest]])) };
  [latest, work] = [version, record.work];
  saving = saving.then(() => store(version)).catch(warn);
});

onDocument(async (_, { restarted, sendFirst }) => {
  const found = latest ?? (await loadWork(work).catch(warn));
  const hash = restarted ? "" : takeFragment();
  sendFirst("begin", { work, hash, record: found?.record ?? null, files: found?.files ?? {} });
  for (const message of unsaved) sendFirst("stroke", { ...message, work });
});
