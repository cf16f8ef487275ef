// Sliders, undo and redo go into the journal as strokes do, so they count even if the tab closes while Python is busy.
// Any other edit cannot be played again. While Python has not heard one, the page asks before it closes.
import { enqueue, letter, on, onDocument, send, unheard } from "../../boot/bridge.js";
import { journalled, openWork } from "./autosave.js";

const JOURNALLED = ["stroke", "slid", "travel", "gesture"];
const OF_THE_VIEW = ["hover", "click", "window", "swipe", "fold", "thumbnails", "image", "next-image", "slice", "crosshair", "pointed-plane", "main-plane", "surface"];
const sliders = new Set(); // The subjects of the letters that parameters' sliders have sent.
let [stage, onlyHere, beginsDrag] = [{}, false, true];

const isOtherEdit = ({ kind, subject, opening }) =>
  kind.startsWith("$") ? /\.(value|active)$/.test(subject) && !sliders.has(subject) : !(opening || JOURNALLED.includes(kind) || OF_THE_VIEW.includes(kind));

/** The work on the stage, unless its journal has a gap: after a lost edit, an undo would take back the wrong one. */
const keptWork = () => (unheard().some(isOtherEdit) ? null : openWork(stage.work));

/** Ask for "undo" or "redo". It is journalled as far as the stored record holds the steps that it leads to. */
export function travel(way) {
  const { record, entries } = keptWork() ?? {};
  const made = entries?.filter((entry) => (way === "undo" ? entry.stroke || entry.beginsDrag : entry.way === "undo")).length;
  const isHeld = record && entries.filter((entry) => entry.way === way).length < made + (record[way]?.length ?? 0);
  if (isHeld) send("travel", journalled({ work: stage.work, way }));
  else send(way);
}

/** The slider tells Python by itself. This only names the move, and like the slider leaves just its last letter. */
function slid({ model, attr, sync }) {
  if (attr !== "value" || sync === false || !model.tags.length) return;
  sliders.add(`${model.id}.value`);
  if (!keptWork()) return;
  const [step, name] = model.tags;
  enqueue(letter("slid", journalled({ work: stage.work, image: stage.image, step, name, position: model.value, onlyHere, beginsDrag }), "slid"));
  beginsDrag = false;
}

on("stage", (described) => (stage = described));
on("scope", (scope) => (onlyHere = scope.onlyHere));
onDocument((document) => ((onlyHere = false), document.on_change(slid)));
addEventListener("pointerdown", () => (beginsDrag = true), true);
addEventListener("beforeunload", (event) => openWork(stage.work)?.record.worth && unheard().some(isOtherEdit) && event.preventDefault());
