// Keyboard shortcuts. The help dialog in index.html lists them, and each tool there names its own.
import { send } from "../boot/bridge.js";
import { travel } from "./project/edits.js";
import { classOf } from "./stage/classes.js";
import { $, hit, root } from "./dom.js";
import { cursorPoint, goToImage } from "./stage/cursor.js";
import { dropStroke, held } from "./stage/pointer.js";
import { dropCorner, finishStroke, isOpen } from "./stage/strokes.js";
import { chooseClass, chooseSize, chooseTool, pen, toolFor } from "./stage/tools.js";
import { fit, magnify, showOverlay } from "./stage/view.js";
import { goToTask } from "./tasks.js";

const PLAIN = {
  "[": () => chooseSize(Math.min(pen.size - 1, pen.size / 1.25)),
  "]": () => chooseSize(Math.max(pen.size + 1, pen.size * 1.25)),
  "+": () => magnify(1.25, cursorPoint()),
  "=": () => magnify(1.25, cursorPoint()),
  "-": () => magnify(0.8, cursorPoint()),
  ",": () => send("slice", { value: -1 }),
  ".": () => send("slice", { value: 1 }),
  "?": () => $("#help").click(),
  " ": () => (held.space = true),
  f: fit,
  h: () => showOverlay(false),
  i: goToImage,
  t: goToTask,
  escape: () => dropStroke(),
  enter: ({ repeat }) => (isOpen() ? finishStroke() : repeat || send("accept")),
  backspace: () => isOpen() && dropCorner(),
  ...Object.fromEntries([0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map((number) => [number, () => classOf(number) && chooseClass(number)])),
};

const WITH_CONTROL = {
  z: (event) => (isOpen() ? dropCorner() : travel(event.shiftKey ? "redo" : "undo")),
  y: () => travel("redo"),
  s: () => send("save"),
  o: () => $('[data-send="open"]').click(),
};

addEventListener("keydown", (event) => {
  if (hit(event, 'dialog, textarea, input:is([type="text"], [type="number"])')) return;
  const key = event.key?.toLowerCase();
  const control = (event.ctrlKey || event.metaKey) && !event.altKey;
  // Someone who reached a control by keyboard presses it with the space bar, and picks from a list by typing.
  if (!control && "keyboard" in root.dataset && hit(event, key === " " ? "button, summary, input, select" : "select")) return;
  if (key === "enter" && !isOpen() && hit(event, "a, button, summary, input, select, [tabindex]:not(#ink)")) return;
  const tool = key && !control && !event.altKey && toolFor(event.shiftKey ? key.toUpperCase() : key);
  const act = tool ? () => chooseTool(tool) : (control ? WITH_CONTROL : PLAIN)[key];
  if (!act) return;
  event.preventDefault();
  act(event);
});

$("#to-image").onclick = goToImage;
$("#to-task").onclick = goToTask;

function release(key) {
  if (key === " ") held.space = false;
  if (key === "h") showOverlay(true);
}

addEventListener("keyup", (event) => {
  if (event.key === " " && held.space) event.preventDefault(); // Or the last button clicked would be pressed.
  release(event.key?.toLowerCase());
});
addEventListener("blur", () => [" ", "h"].forEach(release));
