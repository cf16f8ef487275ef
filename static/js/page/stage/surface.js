// The surface of the result. Python draws it; this turns drags into angles, and shows the pictures that come back.
import { on, onDocument, send } from "../../boot/bridge.js";
import { $, button, element } from "../dom.js";
import { css, fill, layout, onView } from "./view.js";

const RADIANS_A_PIXEL = 0.011;
const KEYS = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] }; // As drags.
const MOST_PIXELS = { turning: 130_000, resting: 1_000_000 };
const FIRST_TURN = [-0.4, 0.3];
const COMPASS_RADIUS = 22;

const name = button("Surface", () => fill("surface"), { title: "Fill the stage with the surface" });
const saves = ["STL", "OBJ"].map((format) => {
  const save = button(`Save ${format}`, null, { className: "save" });
  Object.assign(save.dataset, { send: "export", value: `surface.${format.toLowerCase()}` });
  return save;
});
const canvas = element("canvas", { tabIndex: 0, role: "img", ariaLabel: "The surface of the result. Drag it, or press the arrow keys, to turn it" });
const compass = element("div", { className: "compass" });
const hint = element("p", {}, "The surface of the result appears here.");
const frame = element("div", { className: "pane", id: "surface" }, element("div", { className: "heading" }, name, ...saves), canvas, hint, compass);
$("#planes").prepend(frame);

let turn = FIRST_TURN;
let held = null; // Where the pointer was, during a drag.
let version = 0; // Of the surface, or 0 while there is none.
let count = 0;
let asked = null;
let waiting = false;

function refresh() {
  const box = layout.surface?.box;
  frame.hidden = !box;
  name.hidden = layout.alone !== null;
  hint.hidden = version > 0;
  for (const part of [canvas, compass, ...saves]) part.hidden = !version;
  if (box) frame.style.cssText = css(box);
  if (box?.height > 0 && box.width > 0 && version && !waiting) {
    const fineness = Math.min(Math.sqrt(MOST_PIXELS[held ? "turning" : "resting"] / (box.height * box.width)), 2);
    const wanted = { turn, version, shape: [box.height, box.width].map((n) => Math.ceil(n * fineness)) };
    waiting = JSON.stringify(wanted) !== asked;
    asked = JSON.stringify(wanted);
    if (waiting) send("surface", wanted);
  }
  frame.ariaBusy = waiting || !version;
}

function drag([right, down]) {
  turn = [turn[0] + right * RADIANS_A_PIXEL, Math.min(Math.max(turn[1] + down * RADIANS_A_PIXEL, -Math.PI / 2), Math.PI / 2)];
  refresh();
}

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  held = event;
});
canvas.addEventListener("pointermove", (event) => {
  if (held?.pointerId !== event.pointerId) return;
  drag([event.clientX - held.clientX, event.clientY - held.clientY]);
  held = event;
});
canvas.addEventListener("lostpointercapture", () => ((held = null), refresh()));
canvas.addEventListener("dblclick", () => ((turn = FIRST_TURN), refresh()));
canvas.addEventListener("keydown", (event) => {
  if (!(event.key in KEYS)) return;
  event.preventDefault();
  event.stopPropagation();
  drag(KEYS[event.key]);
});

on("surface-changed", ({ present }) => {
  version = present ? ++count : 0;
  if (!present) canvas.width = 0;
  refresh();
});

on("surface", ({ pixels, cols, compass: directions }) => {
  waiting = false;
  if (pixels && version) {
    const picture = new ImageData(new Uint8ClampedArray(pixels), cols);
    Object.assign(canvas, { width: picture.width, height: picture.height }).getContext("2d").putImageData(picture, 0, 0);
    const arm = ([letter, [x, y]]) => {
      const style = `${css({ "--x": x * COMPASS_RADIUS, "--y": y * COMPASS_RADIUS, "--length": Math.hypot(x, y) * COMPASS_RADIUS })}--angle:${Math.atan2(y, x)}rad`;
      return [element("i", { style }), element("b", { style }, letter)];
    };
    compass.replaceChildren(...Object.entries(directions).flatMap(arm));
  }
  refresh();
});
onDocument(() => ([version, waiting] = [0, false]));
onView(refresh);
