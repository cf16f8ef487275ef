// What is drawn at once, over Bokeh's picture: strokes that Python has yet to show, the brush's ring, the swipe line,
// and a veil over what lies outside the region.
import { on } from "../../boot/bridge.js";
import { startsOnFirstSample } from "../project/autosave.js";
import { classOf, classOfLabel } from "./classes.js";
import { $, element, root } from "../dom.js";
import { notIn } from "../project/journal.js";
import { onPen, pen } from "./tools.js";
import { currentPane, inEachPane, matrix, onView, outline, scale, scene, toScreen } from "./view.js";

const canvas = $("#ink");
const context = canvas.getContext("2d");

/** `pending` holds stroke messages, `drawing` the one under the pointer, and `cursor` the pointer's screen position. */
export const ink = { pending: [], drawing: null, cursor: null };
let due = false;

export function repaint() {
  root.toggleAttribute("data-pending", ink.pending.length > 0);
  if (!due) requestAnimationFrame(paint);
  due = true;
}

function paint() {
  due = false;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineCap = context.lineJoin = "round";
  inEachPane(context, () => {
    if (scene.region) paintVeil(scene.region);
    for (const message of [...ink.pending, ink.drawing]) if (message && isShowing(message)) paintStroke(message);
    if (scene.swipe !== null) paintSwipe(currentPane().box);
  });
  if (ink.cursor && pen.shape === "brush") {
    context.beginPath();
    context.ellipse(ink.cursor[1], ink.cursor[0], ...scale().map((n) => (Math.abs(n) * pen.size) / 2).reverse(), 0, 0, 7);
    contrast(1);
  }
}

const isShowing = ({ workspace, stroke }) => workspace === scene.workspace && `${stroke.plane}` === `${scene.plane}`;

/** Stroke the path in white on black, which shows on any image. */
function contrast(width) {
  for (const [strokeStyle, lineWidth] of [["#000a", width + 2], ["#fff", width]]) Object.assign(context, { strokeStyle, lineWidth }).stroke();
}

function paintStroke({ stroke: { points, tool, label, size }, correction }) {
  const [[r0, c0], [r1, c1]] = [points[0], points.at(-1)];
  context.save();
  context.transform(...matrix());
  context.beginPath();
  if (tool === "box") context.rect(c0, r0, c1 - c0, r1 - r0);
  else if (tool === "ellipse") context.ellipse((c0 + c1) / 2, (r0 + r1) / 2, Math.abs(c1 - c0) / 2, Math.abs(r1 - r0) / 2, 0, 0, 7);
  else for (const [row, col] of [[r0, c0 - 0.001], ...points]) context.lineTo(col, row);
  const colour = !label ? "#ffffff" : ((correction ? classOf : classOfLabel)(label)?.colour ?? "#ffffff");
  const paints = !correction || ["paint", "add", "erase"].includes(correction);
  const faded = colour + (label && !correction ? "" : "99");
  if (paints && tool === "brush") Object.assign(context, { lineWidth: size, strokeStyle: faded }).stroke();
  context.restore();
  if (tool === "polygon") paintPolygon(points, paints && `${colour}55`);
  else if (!paints || tool !== "brush") contrast(2);
}

/** The path so far is that of the `points`. One that is still open leads on to the pointer, and rings its first corner. */
function paintPolygon(points, fillStyle) {
  const open = points === ink.drawing?.stroke.points;
  if (open && ink.cursor) context.lineTo(ink.cursor[1], ink.cursor[0]);
  if (!open) context.closePath();
  if (fillStyle) Object.assign(context, { fillStyle }).fill();
  const [y, x] = toScreen(points[0].map((at) => at + 0.5));
  if (open) (context.moveTo(x + 4, y), context.arc(x, y, 4, 0, 7));
  contrast(1.5);
}

/** Darken the image, but for the region's part of the plane that is showing. */
function paintVeil({ start, stop, outline: corners, axis }) {
  const [across, index] = scene.plane ?? [];
  const [[top, left], [bottom, right]] = [start, stop].map((corner) => corner.filter((_, at) => at !== across));
  const trace = (points, offset) => {
    context.beginPath();
    for (const point of points) context.lineTo(...toScreen(point.map((x) => x + offset)).reverse());
    context.closePath();
  };
  const box = (r0, c0, r1, c1) => trace([[r0, c0], [r0, c1], [r1, c1], [r1, c0]], 0);
  box(0, 0, ...scene.shape);
  Object.assign(context, { fillStyle: "#0008" }).fill();
  if (scene.plane && !(start[across] <= index && index < stop[across])) return;
  if (corners.length && (!scene.plane || axis === across)) trace(corners, 0.5);
  else box(top, left, bottom, right);
  Object.assign(context, { fillStyle: "#000", globalCompositeOperation: "destination-out" }).fill();
  context.globalCompositeOperation = "source-over";
  context.setLineDash([5, 5]);
  contrast(1);
  context.setLineDash([]);
}

export const swipePosition = () => outline().left + scene.swipe * outline().width;

function paintSwipe({ top, height }) {
  const x = swipePosition();
  context.beginPath();
  context.moveTo(x, top);
  context.lineTo(x, top + height);
  context.moveTo(x + 7, top + height / 2);
  context.arc(x, top + height / 2, 7, 0, 7);
  contrast(2);
  Object.assign(context, { fillStyle: "#fff" }).fill();
  Object.assign(context, { font: `600 0.92rem ${getComputedStyle(canvas).fontFamily}`, strokeStyle: "#000c", lineWidth: 3 });
  scene.sides.forEach((name, right) => {
    context.textAlign = right ? "left" : "right";
    for (const draw of [context.strokeText, context.fillText]) draw.call(context, name ?? "", x + (right ? 9 : -9), top + 18);
  });
}

function keep(pending) {
  ink.pending = pending;
  repaint();
}

// Work that is on its way is not the poster's image, so there is nothing to paint on until it shows.
if (!startsOnFirstSample) {
  canvas.inert = true;
  $("#poster").remove();
  $('[data-slot="hint"]').replaceChildren(element("p", { className: "hint" }, "Your work opens once Python has loaded."));
}

// Two frames pass first, so that Bokeh has drawn a stroke before it goes from here.
on("stage", ({ drawn }) => {
  canvas.inert = false;
  keep(ink.pending.filter(({ work, image = scene.image }) => work === scene.work && image === scene.image));
  requestAnimationFrame(() => requestAnimationFrame(() => keep(notIn({ stroke: drawn }, ink.pending))));
});
on("refused", (refused) => keep(ink.pending.filter(({ id }) => id !== refused.id)));
onView(repaint);
onPen(repaint);
