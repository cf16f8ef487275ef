// What is drawn at once, over Bokeh's picture: strokes that Python has yet to show, the brush's ring, the swipe line.
import { on } from "../boot/bridge.js";
import { startsOnFirstSample } from "./autosave.js";
import { $, element, root } from "./dom.js";
import { notIn } from "./journal.js";
import { colourOf, onPen, pen } from "./tools.js";
import { currentPane, inEachPane, matrix, onView, outline, scale, scene } from "./view.js";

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
    for (const message of [...ink.pending, ink.drawing]) if (message && isShowing(message)) paintStroke(message);
    if (scene.swipe !== null) paintSwipe(currentPane().box);
  });
  if (ink.cursor && (pen.tool === "brush" || pen.tool === "eraser")) {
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
  const painted = tool === "brush" && !correction;
  if (painted) Object.assign(context, { lineWidth: size, strokeStyle: label ? colourOf(label) : "#fff9" }).stroke();
  context.restore();
  if (!painted) contrast(2);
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
  Object.assign(context, { font: `600 12px ${getComputedStyle(canvas).fontFamily}`, strokeStyle: "#000c", lineWidth: 3 });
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
  keep(ink.pending.filter(({ work }) => work === scene.work));
  requestAnimationFrame(() => requestAnimationFrame(() => keep(notIn({ stroke: drawn }, ink.pending))));
});
on("refused", (refused) => keep(ink.pending.filter(({ id }) => id !== refused.id)));
onView(repaint);
onPen(repaint);
