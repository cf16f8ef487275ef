// Keeps this tab's work, and brings it back after a reload, from Recent, or when Python restarts.
//
// Each opening of a document is a `work` with a name of its own, even if it comes from a record that was opened before.
// It may write only over the revision that it read or wrote itself; if that has gone, an edit begins a new record.
// A record is of a project, unless it names another `kind` of work. A tab has one work of each kind open, at most.
import { on, onDocument, send } from "../../boot/bridge.js";
import { version } from "../../boot/parts.js";
import { takeFragment } from "../parts/dialogs.js";
import { $, kept, root } from "../dom.js";
import { forPython } from "./files.js";
import { notIn, readJournal, writeJournal } from "./journal.js";
import { tell } from "../status.js";
import { listRecords, load, loadResults, save, saveResult, sizeOf } from "./storage.js";

const FIRST_SCREEN = "first"; // The journal of the first sample, on which one can paint before there is any record.
const MOST_AS_BYTES = 2 ** 27; // A private window may refuse Blobs. Work up to this size is then stored as bytes.
const SLOW_TO_STORE = 2 ** 25;
const newName = () => [...crypto.getRandomValues(new Uint32Array(3))].map((n) => n.toString(36)).join("");
const PROJECT = "work";
const thisTab = (kind = PROJECT) => kept("sessionStorage", kind); // The name of the record that a reload returns to.
const places = new Map(); // For each work: its record's `name` and `revision`, and the `strokes` and edits that it lacks.

const first = takeUp(FIRST_SCREEN, null);
const latest = new Map(); // By kind: {record, files}, in memory, so that a restart needs no storage.
let link = null;
let saving = Promise.resolve();
let warned = false;
let unstored = 0; // The bytes of new files that are on their way into storage.
let persisting = null;

export const startsOnFirstSample = thisTab().get() === null && !location.hash;
export const storedName = (kind = PROJECT) => (latest.has(kind) ? placeOf(latest.get(kind).record.work).name : thisTab(kind).get());

function placeOf(work) {
  if (!places.has(work)) places.set(work, { work, name: work, strokes: [], edited: true });
  return places.get(work);
}

/** Begin a work from a record, with what any tab left in its journal, but for an undo or redo that meant other steps. */
function takeUp(name, record) {
  const work = newName();
  const left = notIn(record, readJournal(name)).filter((entry) => !entry.way || entry.work === record?.writer);
  const strokes = left.map((entry) => ({ ...entry, work }));
  writeJournal(name, strokes);
  return Object.assign(placeOf(work), { name, strokes, revision: record?.revision, edited: !record });
}

/** Replace a work's own strokes in its journal, which other tabs may share. */
function note(place, strokes) {
  place.strokes = strokes;
  writeJournal(place.name, [...readJournal(place.name).filter(({ work }) => work !== place.work), ...strokes]);
}

function moveToNewRecord(place) {
  const { strokes } = place;
  note(place, []);
  note(Object.assign(place, { name: newName(), revision: undefined }), strokes);
}

/** Name an edit, and note it where a crash cannot lose it. */
export function journalled(edit) {
  const place = edit.work ? placeOf(edit.work) : first;
  const entry = { ...edit, work: place.work, id: newName() };
  if (entry.image !== place.work) note(place, [...place.strokes, entry]); // A lesson's step has no record of its own.
  return entry;
}

export function keepStroke(drawn) {
  const entry = journalled(drawn);
  send("stroke", entry);
  return entry;
}

/** The newest `record` of a project's work, with the journal's `entries` since, or null if another is open. */
export function openWork(work) {
  const record = latest.get(PROJECT)?.record;
  return record && record.work === work ? { record, entries: notIn(record, placeOf(work).strokes) } : null;
}

on("refused", ({ work, id }) => note(placeOf(work), placeOf(work).strokes.filter((stroke) => stroke.id !== id)));

/** `files` with each of their contents changed, which may take a while. The text of an entry stays as it is. */
async function converted(files, change) {
  const changing = Object.entries(files).map(async ([digest, each]) => [digest, typeof each === "string" ? each : await change(each)]);
  return Object.fromEntries(await Promise.all(changing));
}

/** What Python needs to go on with a work. Another release may compute otherwise, so its results are left out. */
async function resumption({ work, name, strokes }, { record, files }) {
  const current = (await loadResults(name).catch(() => [])).filter((result) => result.version === version.id);
  const results = await converted(Object.fromEntries(current.map(({ key, data }) => [key, data])), forPython);
  return { work, record, files: await converted(files, forPython), results, strokes: notIn(record, strokes) };
}

/** The resumption of the stored record of this name, or null. */
export async function recall(name) {
  await saving;
  const found = name && (await load(name));
  return found && resumption(takeUp(name, found.record), found);
}

/** The resumption of the work of this kind that the tab had open before a reload or a restart, or null. */
export function resume(kind = PROJECT) {
  const open = latest.get(kind);
  return open ? resumption(placeOf(open.record.work), open) : recall(thisTab(kind).get()).catch(warn);
}

/** The stored records, newest first, once all that was asked for is written. */
export const records = async () => (await saving.then(listRecords)).sort((a, b) => b.time - a.time);

/** A change of view is stored only in passing: it begins no record, and no other tab need take it for a change. */
async function store(place, { record, files }, edited) {
  place.edited ||= edited;
  const revision = place.edited ? newName() : place.revision;
  const write = (contents) => save({ ...record, work: place.name, writer: place.work, revision, time: Date.now() }, contents, place.revision);
  const attempt = () =>
    write(files).catch(async (error) => {
      if (error?.name === "QuotaExceededError" || sizeOf(files) > MOST_AS_BYTES) throw error;
      return write(await converted(files, async (blob) => new Uint8Array(await blob.arrayBuffer())));
    });
  if (place.name === FIRST_SCREEN) moveToNewRecord(place);
  if (!(await attempt()) && place.edited) {
    moveToNewRecord(place);
    await attempt();
  }
  Object.assign(place, { revision, edited: false });
  note(place, notIn(record, place.strokes));
  thisTab(record.kind).set(place.name);
  [warned, $("#unkept").hidden] = [false, true];
  if (record.worth) persisting ??= navigator.storage?.persist?.().catch(() => {}); // Asks the browser not to evict it.
}

async function warn(error, files = {}) {
  if (warned) return;
  warned = true;
  $("#unkept").hidden = false;
  send("unkept");
  const size = sizeOf(files);
  const { quota = 0, usage = 0 } = (await navigator.storage?.estimate?.().catch(() => null)) ?? {};
  const full = error?.name === "QuotaExceededError" || size > MOST_AS_BYTES || (quota > 0 && size > quota - usage);
  const cause = full ? `is full: this project needs ${Math.ceil(size / 1e6)} MB. Clear other work under Recent, or use` : "is not available. Use";
  tell(`Your work is open, but is not being kept, because this browser's storage ${cause} Save to keep it in a file.`, true);
}

addEventListener("beforeunload", (event) => (unstored > SLOW_TO_STORE || (warned && [...latest.values()].some(({ record }) => record.worth))) && event.preventDefault());

/** Write after all that was asked for before. */
function inTurn(write) {
  root.dataset.storing = "";
  const turn = (saving = saving.then(write).then(() => {
    if (saving !== turn) return;
    unstored = 0;
    delete root.dataset.storing;
  }));
}

on("autosave", ({ record, files, edited }) => {
  const fresh = Object.entries(files).map(([digest, each]) => [digest, ArrayBuffer.isView(each) ? new Blob([each]) : each]);
  const { kind = PROJECT } = record;
  const known = { ...latest.get(kind)?.files, ...Object.fromEntries(fresh) };
  const next = { record, files: Object.fromEntries(record.digests.map((digest) => [digest, known[digest]])) };
  const [place, size] = [placeOf(record.work), sizeOf(files)];
  latest.set(kind, next);
  unstored += size;
  const outdated = () => latest.get(kind) !== next && latest.get(kind)?.record.work === record.work;
  inTurn(() => (outdated() ? (place.edited ||= edited) : store(place, next, edited).catch((error) => warn(error, next.files))));
});

// Its record stays, but a reload does not return to it.
on("put-away", ({ kind }) => {
  latest.delete(kind);
  inTurn(() => thisTab(kind).set(null));
});

// A result that cannot be kept is only computed again.
on("keep", ({ work, image, key, data }) => {
  inTurn(() => saveResult(placeOf(work).name, image, { key, data, version: version.id }).catch(() => {}));
});

onDocument(async (_, { sendFirst }) => {
  const saved = await resume();
  if (latest.has(PROJECT)) return sendFirst("begin", { hash: "", saved, strokes: [] });
  sendFirst("begin", { hash: (link ??= takeFragment()), saved, work: first.work, strokes: first.strokes });
});
