// Mouse, pen and touch on the image: drawing, moving, zooming, swiping, and the read-out under the pointer.
import { on, onDocument, send } from "../../boot/bridge.js";
import { closeMenus } from "../parts/menus.js";
import { beginWindowing } from "./channels.js";
import { $ } from "../dom.js";
import { ink, repaint, swipePosition } from "./ink.js";
import { beginStroke, closes, extendStroke, finishStroke, isOpen } from "./strokes.js";
import { pen, takesClass } from "./tools.js";
import { magnify, outline, pan, scene, toImage } from "./view.js";

const CLICK_REACH = 4;
const SWIPE_REACH = 10;
const canvas = $("#ink");
const pointers = new Map(); // The screen position of each pointer that is down.

export const held = { space: false };
let gesture = null; // {kind: "draw" | "move" | "pinch" | "swipe", ...}
let hovered = null;
let asking = false;

function position(event) {
  const { top, left } = canvas.getBoundingClientRect();
  return [event.clientY - top, event.clientX - left];
}

const pixelAt = (point) => toImage(point).map(Math.floor);
const onSwipe = (point) => scene.swipe !== null && Math.abs(point[1] - swipePosition()) < SWIPE_REACH;

/** A polygon gains a corner with each click, and a free line with each drag. If it begins with a drag, it is a lasso. */
function press(event, point) {
  gesture.continues = isOpen() && `${ink.drawing.stroke.plane}` === `${scene.plane}`;
  gesture.still = true;
  if (!gesture.continues) beginStroke(event, pixelAt(point));
  else if (!(gesture.closes = closes(point))) extendStroke(pixelAt(point));
}

/** Say whether there was a stroke, or another gesture, to drop. */
export function dropStroke() {
  const wasUnderWay = Boolean(gesture ?? ink.drawing);
  gesture = ink.drawing = null;
  repaint();
  return wasUnderWay;
}

canvas.addEventListener("pointerdown", (event) => {
  const point = position(event);
  if (event.pointerType === "touch" && gesture?.type === "pen") return; // A palm beside the pen.
  if (event.isTrusted) { // Otherwise it is the keyboard's cursor.
    canvas.setPointerCapture(event.pointerId);
    document.activeElement.blur();
  }
  closeMenus();
  pointers.set(event.pointerId, point);
  const moves = held.space || event.button === 1 || event.button === 2 || pen.tool === "inspect";
  if (pointers.size > 1) dropStroke();
  const kind = pointers.size > 1 ? "pinch" : onSwipe(point) ? "swipe" : moves ? "move" : beginWindowing(event) ? "window" : "draw";
  gesture = { kind, start: point, type: event.pointerType, clicks: kind === "move" && event.button !== 1 && !held.space, button: event.button };
  if (kind === "draw") press(event, point);
  repaint();
});

canvas.addEventListener("pointermove", (event) => {
  const [point, before] = [position(event), pointers.get(event.pointerId)];
  const kind = before && gesture?.kind;
  if (kind === "draw") {
    gesture.still &&= isOpen() && Math.hypot(...point.map((x, axis) => x - gesture.start[axis])) < CLICK_REACH;
    if (!gesture.still) for (const each of [...(event.getCoalescedEvents?.() ?? []), event]) extendStroke(pixelAt(position(each)));
  } else if (kind === "move") {
    gesture.clicks &&= Math.hypot(...point.map((x, axis) => x - gesture.start[axis])) < CLICK_REACH;
    if (!gesture.clicks) pan(point.map((x, axis) => x - before[axis]));
  } else if (kind === "pinch" && pointers.size === 2) {
    const [, other] = [...pointers].find(([id]) => id !== event.pointerId);
    const apart = (from) => Math.hypot(from[0] - other[0], from[1] - other[1]) || 1;
    pan(point.map((x, axis) => (x - before[axis]) / 2));
    magnify(apart(point) / apart(before), point.map((x, axis) => (x + other[axis]) / 2));
  } else if (kind === "swipe") {
    scene.swipe = Math.min(Math.max((point[1] - outline().left) / outline().width, 0), 1);
  }
  if (before) pointers.set(event.pointerId, point);
  const grabs = held.space || kind === "move";
  canvas.style.cursor = kind === "swipe" || onSwipe(point) ? "ew-resize" : grabs ? "grab" : pen.tool === "inspect" ? "default" : pen.tool === "contrast" ? "move" : "";
  ink.cursor = event.pointerType === "touch" || canvas.style.cursor ? null : point;
  hover(pixelAt(point));
  repaint();
});

// A stroke that the browser cuts short counts as far as it went.
for (const type of ["pointerup", "pointercancel"]) {
  canvas.addEventListener(type, (event) => {
    if (!pointers.delete(event.pointerId)) return;
    // A right click that goes nowhere takes away.
    const takesAway = gesture?.clicks && gesture.button === 2 && !isOpen() && takesClass();
    if (takesAway) beginStroke(event, pixelAt(gesture.start), { takesAway, shape: pen.shape === "line" ? "line" : "brush" });
    const staysOpen = isOpen() && !(gesture?.closes || (gesture?.kind === "draw" && !gesture.still && !gesture.continues));
    if (ink.drawing && !staysOpen) finishStroke();
    else if (gesture?.clicks && gesture.button === 0) send("click", { pixel: pixelAt(gesture.start) });
    else if (gesture?.kind === "swipe") send("swipe", { value: scene.swipe });
    gesture = null;
    repaint();
  });
}

canvas.addEventListener("pointerleave", () => {
  ink.cursor = hovered = null;
  $("#readout").textContent = "";
  repaint();
});
canvas.addEventListener("contextmenu", (event) => event.preventDefault());
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const rate = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
    magnify(Math.exp(-Math.max(Math.min(event.deltaY * rate, 0.5), -0.5)), position(event));
  },
  { passive: false },
);

// The position shows at once. Python adds the values there, and is asked one question at a time.
const where = ([row, col]) => `row ${row}, col ${col}`;

function hover(pixel) {
  if (`${pixel}` === `${hovered}` && gesture?.kind !== "swipe") return;
  hovered = pixel;
  const inside = pixel.every((x, axis) => x >= 0 && x < scene.shape[axis]);
  const values = $("#readout").textContent.replace(/^[^:]*/, "");
  $("#readout").textContent = inside ? where(pixel) + ("busy" in document.documentElement.dataset ? "" : values) : "";
  $("#readout").ariaBusy = "true"; // The last pixel's values stay, so that the line does not flicker.
  if (asking || !("title" in scene)) return;
  asking = true;
  if (gesture?.kind === "swipe") send("swipe", { value: scene.swipe });
  send("hover", { pixel });
}

on("readout", ({ pixel, text }) => {
  const now = hovered;
  asking = false;
  if (`${pixel}` === `${now}`) {
    if (text) $("#readout").textContent = `${where(pixel)}: ${text}`;
    $("#readout").ariaBusy = "false";
  } else if (now) {
    hovered = null;
    hover(now);
  }
});
onDocument(() => (asking = false));
