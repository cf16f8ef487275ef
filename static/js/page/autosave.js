// Keeps this tab's work, and brings it back after a reload, from Recent, or when Python restarts.
//
// Each opening of a document is a `work` with a name of its own, even if it comes from a record that was opened before.
// It may write only over the revision that it read or wrote itself; if that has gone, an edit begins a new record.
import { on, onDocument, send } from "../boot/bridge.js";
import { takeFragment } from "./dialogs.js";
import { kept } from "./dom.js";
import { notIn, readJournal, writeJournal } from "./journal.js";
import { tell } from "./status.js";
import { load, save } from "./storage.js";

const FIRST_SCREEN = "first"; // The journal of the first sample, on which one can paint before there is any record.
const newName = () => [...crypto.getRandomValues(new Uint32Array(3))].map((n) => n.toString(36)).join("");
const thisTab = kept("sessionStorage", "work");
const places = new Map(); // For each work: its record's `name` and `revision`, and the `strokes` and edits that it lacks.

const first = takeUp(FIRST_SCREEN, null);
let latest = null; // {record, files}, in memory, so that a restart needs no storage.
let link = null;
let saving = Promise.resolve();
let warned = false;
let persisting = null;

export const startsOnFirstSample = thisTab.get() === null && !location.hash;
export const storedName = () => (latest ? placeOf(latest.record.work).name : thisTab.get());

function placeOf(work) {
  if (!places.has(work)) places.set(work, { work, name: work, strokes: [], edited: true });
  return places.get(work);
}

/** Begin a work from a record, with the strokes that any tab left in its journal. */
function takeUp(name, record) {
  const work = newName();
  const strokes = notIn(record, readJournal(name)).map((stroke) => ({ ...stroke, work }));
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

/** Name a finished stroke, note it where a crash cannot lose it, and send it. */
export function keepStroke(drawn) {
  const place = drawn.work ? placeOf(drawn.work) : first;
  const message = { ...drawn, work: place.work, id: newName() };
  note(place, [...place.strokes, message]);
  send("stroke", message);
  return message;
}

on("refused", ({ work, id }) => note(placeOf(work), placeOf(work).strokes.filter((stroke) => stroke.id !== id)));

/** What Python needs to go on with a work. */
const resumption = ({ work, strokes }, { record, files }) => ({ work, record, files, strokes: notIn(record, strokes) });

/** The resumption of the stored record of this name, or null. */
export async function recall(name) {
  await saving;
  const found = name && (await load(name));
  return found && resumption(takeUp(name, found.record), found);
}

/** A change of view is stored only in passing: it begins no record, and no other tab need take it for a change. */
async function store(place, { record, files }, edited) {
  place.edited ||= edited;
  const revision = place.edited ? newName() : place.revision;
  const attempt = () => save({ ...record, work: place.name, revision, time: Date.now() }, files, place.revision);
  if (place.name === FIRST_SCREEN) moveToNewRecord(place);
  if (!(await attempt()) && place.edited) {
    moveToNewRecord(place);
    await attempt();
  }
  Object.assign(place, { revision, edited: false });
  note(place, notIn(record, place.strokes));
  thisTab.set(place.name);
  warned = false;
  if (record.worth) persisting ??= navigator.storage?.persist?.().catch(() => {}); // Asks the browser not to evict it.
}

function warn(error) {
  const cause = error?.name === "QuotaExceededError" ? "is full: clear some work under Recent" : "is not available";
  if (!warned) tell(`Your work is not being kept, because this browser's storage ${cause}. Use Save to keep it in a file.`, true);
  warned = true;
}

on("autosave", ({ record, files, edited }) => {
  const known = { ...latest?.files, ...files };
  const version = { record, files: Object.fromEntries(record.digests.map((digest) => [digest, known[digest]])) };
  latest = version;
  saving = saving.then(() => store(placeOf(record.work), version, edited)).catch(warn);
});

onDocument(async (_, { sendFirst }) => {
  if (latest) return sendFirst("begin", { hash: "", saved: resumption(placeOf(latest.record.work), latest), strokes: [] });
  const saved = await recall(thisTab.get()).catch(warn);
  sendFirst("begin", { hash: (link ??= takeFragment()), saved, work: first.work, strokes: first.strokes });
});
