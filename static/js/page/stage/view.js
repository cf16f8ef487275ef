// Zoom and pan: which part of the image the stage shows. Bokeh's ranges follow it.
// A flat image has one pane, and a volume has one for each plane, with the same zoom and centre. `scene`, `scale`,
// `toImage` and `toScreen` describe the pane that the pointer was last over.
import { on, onDocument, send } from "../../boot/bridge.js";
import { $, hit } from "../dom.js";

const MARGIN = 14;
const RESTING_MS = 120;
const HEADING = 28; // Above each plane of a volume.
const FLAT = { axis: null, axes: [0, 1], flips: [false, false] };
const SLOTS = ["canvas", "canvas-1", "canvas-2"]; // Also the names of their plots, by the axis across the plane.
const [stage, poster] = [$("#stage"), $("#poster")];
const phone = matchMedia("(max-width: 640px)");
const listeners = [];

/** What Python last said is showing. Until it speaks, that is the first sample, as the poster pictures it. */
export const scene = { shape: [303, 384], steps: [1, 1], plane: null, workspace: "seeds", swipe: null };

/**
 * `volume` is as Python describes it, or null. `alone` is what fills the stage: the axis across a plane, "surface", or
 * null for all four. `panes` are the planes that show, each with its `box`, as has the `surface` if it shows.
 */
export const layout = { volume: null, alone: null, panes: [FLAT], surface: null };

let bokeh = null;
let whole = { shape: scene.shape, steps: scene.steps };
let pane = FLAT;
let chosen = null; // What the user has asked to fill the stage.
let framed = null;
let fitted = true;
let resting = null;
let centre = [0, 0]; // The position at the middle of every pane; pixel (r, c) spans from r to r + 1.
let zoom = 1; // Screen pixels to one unit of length.

const size = ({ box } = pane) => [box.height, box.width];
const middle = ({ box } = pane) => [box.top + box.height / 2, box.left + box.width / 2];
const inPlane = ({ axes } = pane) => [...axes].sort();
const length = (axis, shape = whole.shape) => shape[axis] * whole.steps[axis];
const fitZoom = (shape) => Math.min(...layout.panes.flatMap((each) => size(each).map((n, side) => Math.max(n - 2 * MARGIN, 1) / length(each.axes[side], shape))));

/** Screen pixels to one pixel of the image, down and across the screen; negative where the image is flipped. */
export const scale = (of = pane) => of.axes.map((axis, side) => zoom * whole.steps[axis] * (of.flips[side] ? -1 : 1));

export function toImage(point, of = pane) {
  const along = (side) => centre[of.axes[side]] + (point[side] - middle(of)[side]) / scale(of)[side];
  return inPlane(of).map((axis) => along(of.axes.indexOf(axis)));
}

export function toScreen(point, of = pane) {
  return of.axes.map((axis, side) => (point[inPlane(of).indexOf(axis)] - centre[axis]) * scale(of)[side] + middle(of)[side]);
}

/** The arguments of a canvas's `transform` that take (x, y) = (col, row) to the middle of that pixel on the screen. */
export function matrix() {
  const [origin, right, below] = [[0.5, 0.5], [0.5, 1.5], [1.5, 0.5]].map((point) => toScreen(point));
  return [right[1] - origin[1], right[0] - origin[0], below[1] - origin[1], below[0] - origin[0], origin[1], origin[0]];
}

/** Where the image lies on the screen, whichever way it is turned. */
export function outline(of = pane) {
  const ends = [toScreen([0, 0], of), toScreen(inPlane(of).map((axis) => whole.shape[axis]), of)];
  const [[top, height], [left, width]] = of.axes.map((axis, side) => [Math.min(ends[0][side], ends[1][side]), zoom * length(axis)]);
  return { top, left, height, width };
}

export const onView = (listener) => listeners.push(listener);
export const currentPane = () => pane;

function describe(next) {
  pane = next;
  if (!layout.volume) return;
  const [shape, steps] = [whole.shape, whole.steps].map((values) => inPlane().map((axis) => values[axis]));
  Object.assign(scene, { shape, steps, plane: [pane.axis, layout.volume.position[pane.axis]] });
}

/** Make `next` the pane that everything here describes, and that Python's read-out and steps refer to. */
export function enter(next) {
  if (next.axis !== null && next.axis !== pane.axis) send("pointed-plane", { axis: next.axis });
  describe(next);
}

/** Call `draw` for each pane in turn, with `context` clipped to it. */
export function inEachPane(context, draw) {
  const current = pane;
  for (const each of layout.surface && layout.alone ? [] : layout.panes) {
    describe(each);
    context.save();
    context.beginPath();
    context.rect(each.box.left, each.box.top, each.box.width, each.box.height);
    context.clip();
    draw();
    context.restore();
  }
  describe(current);
}

/** Let one plane or the "surface" fill the stage, or with null show all four. */
export function fill(which) {
  chosen = which;
  if (Number.isInteger(which)) send("main-plane", { axis: (layout.volume.axis = which) });
  fit();
}

/** A workspace that works on one slice shows only that, and so does a phone. */
export const isSingle = () => layout.volume.sliced || phone.matches;

function arrange() {
  const { volume } = layout;
  const [height, width] = [stage.clientHeight, stage.clientWidth];
  if (!volume) return Object.assign(layout, { alone: null, surface: null, panes: [{ ...FLAT, box: { top: 0, left: 0, height, width } }] });
  const alone = chosen === "surface" && !volume.sliced ? chosen : chosen !== null || isSingle() ? volume.axis : null;
  const [down, across] = [height, width].map((n) => Math.floor(alone === null ? n / 2 : n));
  const box = (place) => ({ top: (place >> 1) * down + HEADING, left: (place & 1) * across, height: down - HEADING, width: across });
  const views = volume.views.filter(({ axis }) => alone === null || axis === volume.axis);
  const surface = alone === null ? { box: box(3) } : alone === "surface" ? { box: box(0) } : null;
  return Object.assign(layout, { alone, surface, panes: views.map((view, place) => ({ ...view, box: box(place) })) });
}

const plotAt = (place) => bokeh?.get_model_by_name(SLOTS[place]);
export const css = (box) => Object.entries(box).map(([name, pixels]) => `${name}:${pixels}px;`).join("");

function place(shown, index) {
  const [slot, plot] = [$(`[data-slot="${SLOTS[index]}"]`), shown && plotAt(index)];
  slot.hidden = !shown || layout.alone === "surface";
  if (!shown) return;
  slot.style.cssText = layout.volume ? css(shown.box) : "";
  const [{ top, left }, { box }] = [outline(shown), shown];
  plot?.x_range.setv({ start: (box.left - left) / zoom, end: (box.left + box.width - left) / zoom }, { sync: false });
  plot?.y_range.setv({ start: (box.top + box.height - top) / zoom, end: (box.top - top) / zoom }, { sync: false });
  const context = plot && window.Bokeh.index.query_one((view) => view.model === plot)?.canvas_view.primary.ctx;
  if (context && !Object.hasOwn(context, "imageSmoothingEnabled")) smoothWhenFar(context);
}

function apply() {
  const { panes, volume } = arrange();
  enter(panes.find(({ axis }) => axis === pane.axis) ?? panes.find(({ axis }) => axis === volume?.axis) ?? panes[0]);
  if (fitted) [centre, zoom] = [whole.shape.map((n) => n / 2), fitZoom()];
  centre = centre.map((x, axis) => Math.min(Math.max(x, 0), whole.shape[axis]));
  SLOTS.forEach((_, index) => place(panes.find(({ axis }) => (axis ?? 0) === index), index));
  poster.style.cssText = css(outline());
  for (const listener of listeners) listener();
  clearTimeout(resting);
  if (scene.shape[0] * scene.shape[1] > 1e6) resting = setTimeout(askForDetail, RESTING_MS);
}

/** Once the view of a large image rests, Python computes the part on the screen first, and sends it more finely. */
function askForDetail(kind = "window") {
  const main = layout.panes.find(({ axis }) => axis === (layout.volume?.axis ?? null));
  const { top, left, height, width } = main.box;
  const [first, last] = [toImage([top, left], main), toImage([top + height, left + width], main)];
  send(kind, { visible: first.map((x, axis) => [x, last[axis]].sort((a, b) => a - b)) });
}

/** Show the whole image. If that is showing already, show its region, if it has one. */
export function fit() {
  const { start, stop } = (fitted && scene.region) || {};
  fitted = !start;
  if (start) [centre, zoom] = [start.map((x, axis) => (x + stop[axis]) / 2), fitZoom(start.map((x, axis) => stop[axis] - x))];
  apply();
}

export function pan(by) {
  fitted = false;
  pane.axes.forEach((axis, side) => (centre[axis] -= by[side] / scale()[side]));
  apply();
}

/** Pan just so far that what lies under the screen `point` is inside the pane's margin. */
export function keepInSight(point) {
  const beyond = point.map((x, side) => x - middle()[side]).map((x, side) => Math.sign(x) * Math.max(Math.abs(x) - size()[side] / 2 + MARGIN, 0));
  if (beyond.some((x) => Math.abs(x) >= 1)) pan(beyond.map((x) => -x));
}

/** Zoom by `factor`, holding still what lies under the screen `point`. */
export function magnify(factor, point = middle()) {
  const held = toImage(point);
  if (fitted && layout.volume) centre[pane.axis] = scene.plane[1] + 0.5; // The other planes close in on this one.
  zoom = Math.min(Math.max(zoom * factor, fitZoom() / 4), Math.max(fitZoom(), 80 / Math.min(...whole.steps)));
  pan(point.map((x, side) => x - toScreen(held)[side]));
}

/** Bokeh never smooths an image. That keeps pixels square up close, but from afar it would drop thin outlines. */
function smoothWhenFar(context) {
  const { get, set } = Object.getOwnPropertyDescriptor(CanvasRenderingContext2D.prototype, "imageSmoothingEnabled");
  const isFar = () => zoom * whole.steps.at(-1) * devicePixelRatio * (scene.reduced?.at(-1) ?? 1) < 1.5;
  const choose = () => {
    set.call(context, isFar());
    context.imageSmoothingQuality = "medium"; // The default still skips pixels below half size.
  };
  Object.defineProperty(context, "imageSmoothingEnabled", { get, set: choose });
}

/** Take in the image's size. Another image, or another size, is fitted afresh. */
function reframe({ shape, steps }) {
  const frame = JSON.stringify([shape, steps, scene.work]);
  fitted ||= frame !== framed;
  [whole, framed] = [{ shape, steps }, frame];
  apply();
}

onDocument((document) => {
  [bokeh, layout.volume] = [document, null]; // Python has started afresh, and will describe any volume again.
  pane = FLAT;
  reframe(scene);
});

on("planes", ({ volume }) => {
  if (!volume) chosen = null;
  layout.volume = volume;
  reframe(volume ?? scene);
});

on("stage", (described) => {
  Object.assign(scene, described);
  reframe(layout.volume ?? scene);
});

on("status", ({ live }) => live !== "running" && "title" in scene && poster.remove());

on("reveal", ({ pixel }) => {
  const off = toScreen(pixel).map((x, side) => middle()[side] - x);
  if (off.some((x, side) => Math.abs(x) > size()[side] / 2 - MARGIN)) pan(off);
});

/** Show or hide all that lies over the image. */
export function showOverlay(visible) {
  stage.toggleAttribute("data-bare", !visible);
  for (const renderer of SLOTS.flatMap((_, index) => plotAt(index)?.renderers.slice(2) ?? [])) renderer.setv({ visible }, { sync: false });
}

$("#fit").onclick = fit;
addEventListener("click", (event) => hit(event, "[data-visible]") && askForDetail(hit(event, "[data-visible]").dataset.visible));
arrange();
[pane] = layout.panes;
new ResizeObserver(apply).observe(stage);
