// A cursor on the image for the keyboard. It sends the events that a mouse would, so each tool works as it does under one.
import { $, root } from "../dom.js";
import { dropStroke } from "./pointer.js";
import { pen } from "./tools.js";
import { currentPane, enter, fill, keepInSight, layout, onView, scale, scene, toImage, toScreen } from "./view.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const STEP = 5; // In screen pixels, rounded up to whole pixels of the image.
const WITH_SHIFT = 6;
const POINTER_ID = -2; // No device has it.
const [canvas, mark, help] = [$("#ink"), $("#cursor"), $("#cursor-help")];
const arrowsHeld = new Set();

let pixel = null;
let axis = null; // Across the plane that the cursor is on, in a volume.
let subject = ""; // The plane and the shape that `pixel` is of.
let press = null; // While it is pressed, whether it has `moved` since.

const isShowing = () => !mark.hidden;
const pane = () => layout.panes.find((each) => each.axis === axis) ?? currentPane();
const point = () => toScreen(pixel.map((x) => x + 0.5), pane());

/** Where the cursor is on the stage, if it shows. */
export const cursorPoint = () => (isShowing() ? point() : undefined);

function emit(type, { shiftKey, altKey } = {}) {
  const [[y, x], { top, left }] = [point(), canvas.getBoundingClientRect()];
  const place = { clientX: left + x, clientY: top + y, buttons: press ? 1 : 0 };
  canvas.dispatchEvent(new PointerEvent(type, { pointerId: POINTER_ID, bubbles: true, shiftKey, altKey, ...place }));
  mark.toggleAttribute("data-pressed", Boolean(press));
}

/** On another plane the cursor begins at the crosshair, and on an image of another shape in the middle of the view. */
function show() {
  enter(pane());
  ({ axis } = pane());
  if (subject !== (subject = `${[axis, scene.shape]}`)) {
    const { top, left, height, width } = pane().box;
    pixel = layout.volume?.position.filter((_, other) => other !== axis) ?? toImage([top + height / 2, left + width / 2]);
  }
  pixel = pixel.map((x, along) => Math.min(Math.max(Math.floor(x), 0), scene.shape[along] - 1));
  const [y, x] = point();
  mark.style.translate = `${x}px ${y}px`;
  emit("pointermove");
}

/** Two arrows that are held together go diagonally. */
function move({ key, repeat, shiftKey }) {
  arrowsHeld.add(key);
  enter(pane());
  const steps = scale().map((n) => Math.ceil((STEP * (shiftKey ? WITH_SHIFT : 1)) / Math.abs(n)) * Math.abs(n));
  const arrows = repeat ? [...arrowsHeld] : [key];
  pixel = toImage(point().map((x, side) => arrows.reduce((sum, arrow) => sum + ARROWS[arrow][side] * steps[side], x)));
  if (press) press.moved = true;
  show();
  keepInSight(point());
}

function release() {
  if (!press) return;
  press = null;
  help.hidden = true; // It has served.
  emit("pointerup");
}

/** A selection, or a polygon's corner, is a whole click. */
function pressOrRelease(event) {
  if (event.repeat) return;
  if (press) return release();
  show();
  press = { moved: false };
  emit("pointerdown", event);
  if (pen.tool === "inspect" || pen.shape === "polygon") release();
}

/** Drop the stroke that is being drawn, or else leave the image. */
function escape() {
  if (!dropStroke()) canvas.blur();
  release();
}

/** Put the cursor on the image, or if it is there, on a volume's next plane. */
export function goToImage() {
  root.dataset.keyboard = "";
  if (layout.alone === "surface") fill(layout.volume.axis);
  if (!isShowing()) return canvas.focus();
  release();
  axis = layout.panes[(layout.panes.indexOf(pane()) + 1) % layout.panes.length].axis;
  show();
}

// A click gives the image the focus too, but leaves the arrows and the space bar their other uses.
canvas.addEventListener("focus", () => {
  if (!("keyboard" in root.dataset)) return canvas.blur();
  mark.hidden = help.hidden = false;
  $("#readout").ariaLive = "polite";
  show();
  keepInSight(point());
});

canvas.addEventListener("blur", () => {
  if (!isShowing()) return;
  release();
  arrowsHeld.clear();
  mark.hidden = help.hidden = true;
  $("#readout").ariaLive = null;
  emit("pointerleave");
});

// This comes before all else that takes these keys: the list of images, the slices and a presentation.
addEventListener(
  "keydown",
  (event) => {
    const act = event.key in ARROWS ? move : { " ": pressOrRelease, Escape: escape }[event.key];
    if (!act || !isShowing() || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    act(event);
  },
  true,
);

// The space bar may also be held, as a mouse's button is.
canvas.addEventListener("keyup", ({ key }) => {
  arrowsHeld.delete(key);
  if (key === " " && press?.moved) release();
});

// A mouse that rests over another plane must not take the stroke there.
addEventListener("pointermove", (event) => press && event.isTrusted && event.stopPropagation(), true);
onView(() => {
  canvas.tabIndex = layout.alone === "surface" ? -1 : 0;
  if (isShowing()) show();
});
