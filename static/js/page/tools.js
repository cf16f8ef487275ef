// The tool bar. It answers at once, even while Python is busy, so each stroke carries its own tool, label and size.
import { on } from "../boot/bridge.js";
import { $, button } from "./dom.js";

const LARGEST_BRUSH = 300;
const MOST_LABELS = 255;
export const CORRECTIONS = ["delete", "merge", "split"];

export const pen = { tool: "brush", label: 1, size: 5, colours: ["#e69f00", "#56b4e9", "#009e73", "#f0e442"] };
export const colourOf = (label) => pen.colours[(label - 1) % pen.colours.length];
export const offers = (name) => name === "inspect" || offered.includes(CORRECTIONS.includes(name) ? "corrections" : name);
export const onPen = (listener) => listeners.push(listener);

const listeners = [];
let offered = ["labels", "brush", "eraser"];
let labelCount = 4;
let shown = { workspace: "seeds", longest: 384 };

function draw() {
  for (const part of document.querySelectorAll("[data-needs]")) part.hidden = !offered.includes(part.dataset.needs);
  for (const tool of CORRECTIONS) $(`[data-tool="${tool}"]`).disabled = !offers(tool); // They keep their room meanwhile.
  for (const tool of document.querySelectorAll("[data-tool]")) tool.ariaPressed = tool.dataset.tool === pen.tool;
  const labels = $("#labels");
  if (labels.children.length !== labelCount + 1) {
    const swatch = (label) => button(label, () => chooseLabel(label), { className: "swatch", ariaLabel: `Label ${label}` });
    const more = button("+", () => chooseLabel(labelCount + 1), { className: "icon", ariaLabel: "Add a label", title: "Add a label" });
    labels.replaceChildren(...Array.from({ length: labelCount }, (_, index) => swatch(index + 1)), more);
  }
  labels.querySelectorAll(".swatch").forEach((swatch, index) => {
    swatch.style.background = colourOf(index + 1);
    swatch.ariaPressed = pen.tool === "brush" && pen.label === index + 1;
  });
  $("#size-shown").value = pen.size;
  $("#size").ariaValueText = `${pen.size} pixels`;
  for (const listener of listeners) listener();
}

export function chooseTool(tool) {
  if (offers(tool)) pen.tool = tool;
  draw();
}

export function chooseLabel(label) {
  if (!offers("labels") || label > MOST_LABELS) return;
  labelCount = Math.max(labelCount, (pen.label = label));
  chooseTool("brush");
}

export function chooseSize(size) {
  pen.size = Math.min(Math.max(Math.round(size), 1), LARGEST_BRUSH);
  $("#size").value = Math.log(pen.size) / Math.log(LARGEST_BRUSH);
  draw();
}

for (const tool of document.querySelectorAll("[data-tool]")) tool.onclick = () => chooseTool(tool.dataset.tool);
$("#size").oninput = ({ target }) => {
  pen.size = Math.round(LARGEST_BRUSH ** target.value);
  draw();
};

on("stage", ({ tools, colours, highest, workspace, work, shape, undo, redo }) => {
  const [longest, newWork] = [Math.max(...shape), shown.work && work !== shown.work];
  [offered, pen.colours] = [tools, colours];
  if (newWork) [pen.label, labelCount] = [1, 2];
  labelCount = Math.min(Math.max(labelCount, highest), MOST_LABELS);
  if (newWork || workspace !== shown.workspace || !offers(pen.tool)) pen.tool = tools.find((tool) => $(`[data-tool="${tool}"]`)) ?? "inspect";
  if ((newWork || !shown.work) && longest !== shown.longest) chooseSize(longest / 75);
  shown = { workspace, work, longest };
  [$("#undo").disabled, $("#redo").disabled] = [!undo, !redo];
  draw();
});

chooseSize(pen.size);
