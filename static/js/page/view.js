// Zoom and pan: which part of the image the stage shows. Bokeh's ranges follow it.
import { on, onDocument, send } from "../boot/bridge.js";
import { $ } from "./dom.js";

const MARGIN = 14;
const RESTING_MS = 120;
const [stage, poster] = [$("#stage"), $("#poster")];
const listeners = [];

/** What Python last said is showing. Until it speaks, that is the first sample, as the poster pictures it. */
export const scene = { shape: [303, 384], steps: [1, 1], upwards: false, plane: null, workspace: "seeds", swipe: null };

let plot = null;
let fitted = true;
let resting = null;
let centre = [0, 0]; // The pixel at the middle of the stage; pixel (r, c) spans from r to r + 1.
let zoom = 1; // Screen pixels to one unit of length.

const size = () => [stage.clientHeight, stage.clientWidth];
const fitZoom = () => Math.min(...size().map((n, axis) => Math.max(n - 2 * MARGIN, 1) / (scene.shape[axis] * scene.steps[axis])));

/** Screen pixels to one pixel of the image, down and across; negative down if its rows run upwards. */
export const scale = () => [zoom * scene.steps[0] * (scene.upwards ? -1 : 1), zoom * scene.steps[1]];
export const toImage = (point) => point.map((x, axis) => centre[axis] + (x - size()[axis] / 2) / scale()[axis]);
export const toScreen = (point) => point.map((x, axis) => (x - centre[axis]) * scale()[axis] + size()[axis] / 2);
export const onView = (listener) => listeners.push(listener);

function apply() {
  if (fitted) [centre, zoom] = [scene.shape.map((n) => n / 2), fitZoom()];
  centre = centre.map((x, axis) => Math.min(Math.max(x, 0), scene.shape[axis]));
  const [first, last] = [toImage([0, 0]), toImage(size())].map((point) => point.map((x, axis) => x * scene.steps[axis]));
  plot?.x_range.setv({ start: first[1], end: last[1] }, { sync: false });
  plot?.y_range.setv({ start: last[0], end: first[0] }, { sync: false });
  const [[top, left], [height, width]] = [toScreen([0, 0]), scene.shape.map((n, axis) => n * scale()[axis])];
  poster.style.cssText = `top:${top}px;left:${left}px;width:${width}px;height:${height}px`;
  for (const listener of listeners) listener();
  clearTimeout(resting);
  if (scene.shape[0] * scene.shape[1] > 1e6) resting = setTimeout(askForDetail, RESTING_MS);
}

/** Once the view of a large image rests, Python computes the part on the screen first, and sends it more finely. */
function askForDetail() {
  const [first, last] = [toImage([0, 0]), toImage(size())];
  send("window", { visible: first.map((x, axis) => [x, last[axis]].sort((a, b) => a - b)) });
}

export function fit() {
  fitted = true;
  apply();
}

export function pan(by) {
  fitted = false;
  centre = centre.map((x, axis) => x - by[axis] / scale()[axis]);
  apply();
}

/** Zoom by `factor`, holding still what lies under the screen `point`. */
export function magnify(factor, point = size().map((n) => n / 2)) {
  const held = toImage(point);
  zoom = Math.min(Math.max(zoom * factor, fitZoom() / 4), Math.max(fitZoom(), 80 / Math.min(...scene.steps)));
  pan(point.map((x, axis) => x - toScreen(held)[axis]));
}

/** Bokeh never smooths an image. That keeps pixels square up close, but from afar it would drop thin outlines. */
function smoothWhenFar(context) {
  const { get, set } = Object.getOwnPropertyDescriptor(CanvasRenderingContext2D.prototype, "imageSmoothingEnabled");
  const isFar = () => (scale()[1] * devicePixelRatio * (scene.reduced?.at(-1) ?? 1)) < 1.5;
  Object.defineProperty(context, "imageSmoothingEnabled", { get, set: () => set.call(context, isFar()) });
}

onDocument((document) => {
  plot = document.get_model_by_name("canvas");
  smoothWhenFar(window.Bokeh.index.find_one(plot).canvas_view.primary.ctx);
  apply();
});

on("stage", (described) => {
  const frame = ({ shape, steps, upwards, work }) => JSON.stringify([shape, steps, upwards, work]);
  fitted ||= frame(described) !== frame(scene);
  Object.assign(scene, described);
  apply();
});

on("status", ({ live }) => live !== "running" && "title" in scene && poster.remove());

on("reveal", ({ pixel }) => {
  const point = toScreen(pixel);
  if (point.some((x, axis) => x < MARGIN || x > size()[axis] - MARGIN)) pan(point.map((x, axis) => size()[axis] / 2 - x));
});

/** Show or hide all that lies over the image. */
export function showOverlay(visible) {
  for (const renderer of plot?.renderers.slice(2) ?? []) renderer.setv({ visible }, { sync: false });
}

$("#fit").onclick = fit;
new ResizeObserver(apply).observe(stage);
