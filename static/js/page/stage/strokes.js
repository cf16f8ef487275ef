// From the pen and the pointer's path to a stroke for Python: seeds, a correction or a region.
import { keepStroke } from "../project/autosave.js";
import { classOf } from "./classes.js";
import { ink, repaint } from "./ink.js";
import { leaveRegionTool, offers, onPen, pen } from "./tools.js";
import { scene, toScreen } from "./view.js";

const CLOSING_REACH = 8; // Screen pixels from a polygon's first or last corner, within which a click closes it.
let drawnWith = null;

/** Whether a polygon waits for more corners. */
export const isOpen = () => ink.drawing?.stroke.tool === "polygon";

/** What a stroke of the pen does, and its label. One that `takesAway` is of the background. */
function meaning(event, takesAway) {
  const number = takesAway ? 0 : pen.number;
  const erases = pen.does === "erase" || event.button === 5; // The far end of a pen.
  if (pen.group === "seeds") return [null, erases ? 0 : offers("labels") ? classOf(number).label : 1];
  if (pen.does === "classify") return number ? ["classify", number] : ["delete", 1];
  if (pen.does === "paint") return erases || !number ? ["erase", 0] : [event.shiftKey ? "add" : "paint", number];
  return [pen.does, pen.does === "erase" ? 0 : 1];
}

export function beginStroke(event, pixel, { takesAway = event.altKey, shape = pen.shape } = {}) {
  const [correction, label] = meaning(event, takesAway);
  const stroke = { label, size: shape === "brush" ? pen.size : 1, points: [pixel], tool: shape === "line" ? "brush" : shape, plane: scene.plane };
  const alone = !correction && !offers("labels") && shape !== "brush" && !event.shiftKey;
  [ink.drawing, drawnWith] = [{ work: scene.work, image: scene.image, workspace: scene.workspace, stroke, correction, alone }, pen.tool];
}

export function extendStroke(pixel) {
  if (!ink.drawing) return;
  const { points, tool } = ink.drawing.stroke;
  const [before, last] = [points.at(-2), points.at(-1)];
  const [down, across] = [pixel[0] - last[0], pixel[1] - last[1]];
  if (!down && !across) return;
  const [downBefore, acrossBefore] = before ? [last[0] - before[0], last[1] - before[1]] : [0, 0];
  const straightOn = down * acrossBefore === across * downBefore && down * downBefore + across * acrossBefore > 0;
  if (before && (straightOn || tool === "box" || tool === "ellipse")) points.pop();
  points.push(pixel);
}

/** Whether a click at this screen `point` would close the open polygon. */
export function closes(point) {
  const { points } = ink.drawing.stroke;
  const near = (corner) => Math.hypot(...toScreen(corner.map((x) => x + 0.5)).map((x, axis) => x - point[axis])) < CLOSING_REACH;
  return points.length > 2 && (near(points[0]) || near(points.at(-1)));
}

/** Take back the open polygon's last corner. */
export function dropCorner() {
  ink.drawing.stroke.points.pop();
  if (!ink.drawing.stroke.points.length) ink.drawing = null;
  repaint();
}

/** Among seeds, a box is a line of background around an object of the chosen class. It stays within what is analysed. */
function surround({ points }) {
  const [start, stop] = scene.region ? [scene.region.start, scene.region.stop].map((corner) => corner.filter((_, axis) => axis !== scene.plane?.[0])) : [[0, 0], scene.shape];
  const [[r0, c0], [r1, c1]] = [points[0], points.at(-1)].map((corner) => corner.map((x, axis) => Math.min(Math.max(x, start[axis]), stop[axis] - 1)));
  return { label: classOf(0).label, around: pen.number, size: Math.ceil(pen.size / 3), tool: "brush", points: [[r0, c0], [r0, c1], [r1, c1], [r1, c0], [r0, c0]] };
}

/** Send the stroke that is being drawn, unless it is a slip: a shape with no area. */
export function finishStroke() {
  const { stroke, correction } = ink.drawing;
  if (stroke.tool === "box" && !correction && offers("labels")) {
    Object.assign(stroke, stroke.points.length > 1 ? surround(stroke) : { tool: "brush", size: pen.size }); // A click is a seed.
  }
  const isSlip = stroke.points.length < { brush: 1, box: 2, ellipse: 2, polygon: 3 }[stroke.tool];
  if (!isSlip) ink.pending.push(keepStroke(ink.drawing));
  ink.drawing = null;
  if (!isSlip && correction === "region" && !stroke.plane) leaveRegionTool(); // A volume's may need a second box.
  repaint();
}

/** An open polygon belongs to the tool and the image that it was begun with. */
onPen(() => {
  if (isOpen() && (pen.tool !== drawnWith || ink.drawing.work !== scene.work || ink.drawing.image !== scene.image)) ink.drawing = null;
});
