// The tool bar. It answers at once, even while Python is busy, so each stroke carries its own tool, class and size.
//
// index.html declares each tool: the `shape` that it draws, its `key`, and what it `does` if that is not to give seeds.
import { on } from "../../boot/bridge.js";
import { $ } from "../dom.js";

const LARGEST_BRUSH = 300;
const CLASSLESS = ["eraser", "mask-eraser", "delete", "merge", "split", "region-box", "region-polygon", "inspect", "contrast"];
const buttons = [...document.querySelectorAll("[data-tool]")];
const groups = [...document.querySelectorAll("[data-group]")];
const listeners = [];

/** `group` is "seeds", "edit", "region", or undefined for the select tool. `number` is that of the chosen class. */
export const pen = { tool: "brush", shape: "brush", does: undefined, group: "seeds", number: 1, size: 5 };
export const onPen = (listener) => listeners.push(listener);

let offered = ["labels", "brush", "box", "polygon", "eraser", "edit", "region"];
let shown = { workspace: "seeds", longest: 384 };
let beforeRegion = "brush";

const buttonOf = (tool) => buttons.find(({ dataset }) => dataset.tool === tool);
const groupOf = (tool) => buttonOf(tool)?.closest("[data-group]");

export function offers(name) {
  const group = groupOf(name)?.dataset.group;
  return name === "inspect" || name === "contrast" || offered.includes(group === "edit" || group === "region" ? group : name);
}

/** Whether what the pen draws has a class. A contour's start has none. */
export const takesClass = () => !CLASSLESS.includes(pen.tool) && (pen.group === "edit" || offers("labels"));

function draw() {
  for (const button of buttons) Object.assign(button, { hidden: !offers(button.dataset.tool), ariaPressed: button.dataset.tool === pen.tool });
  for (const group of groups) {
    const usable = [...group.querySelectorAll("[data-tool]:not([hidden])")].map(({ dataset }) => dataset.tool);
    if (usable.length && !usable.includes(group.dataset.last)) group.dataset.last = usable[0];
    group.hidden = !usable.length;
    group.classList.toggle("chosen", group.dataset.group === pen.group);
    group.querySelector("summary use").setAttribute("href", buttonOf(group.dataset.last).querySelector("use").getAttribute("href"));
  }
  $("#brush-size").hidden = !(offers("brush") || offers("edit"));
  $("#size-shown").value = $("#size-typed").value = pen.size;
  $("#size").ariaValueText = `${pen.size} pixels`;
  for (const listener of listeners) listener();
}

export function chooseTool(tool) {
  if (offers(tool)) {
    const [{ shape, does }, group] = [buttonOf(tool).dataset, groupOf(tool)];
    if (pen.group !== "region") beforeRegion = pen.tool;
    if (group) group.dataset.last = tool;
    Object.assign(pen, { tool, shape, does, group: group?.dataset.group });
  }
  draw();
}

/** The tool under a key, such as "b" or "B". Where there are no seeds, their keys serve the mask's tools too. */
export function toolFor(key) {
  const under = (wanted) => buttons.find(({ dataset }) => dataset.key === wanted && offers(dataset.tool))?.dataset.tool;
  return under(key) ?? under(key.toUpperCase());
}

export const leaveRegionTool = () => chooseTool(beforeRegion);

/** Choose a class, and a tool that can use it if the present one cannot. */
export function chooseClass(number) {
  pen.number = number;
  const fitting = pen.tool === "mask-eraser" ? "mask-brush" : offers("labels") && pen.group !== "edit" ? "brush" : "classify";
  chooseTool(takesClass() ? pen.tool : fitting);
}

export function chooseSize(size) {
  pen.size = Math.min(Math.max(Math.round(size), 1), LARGEST_BRUSH);
  $("#size").value = Math.log(pen.size) / Math.log(LARGEST_BRUSH);
  draw();
}

for (const button of buttons) button.onclick = () => chooseTool(button.dataset.tool);
for (const group of groups) {
  let inHand = pen.tool; // A menu that was opened only for one of its commands gives this tool back.
  group.querySelector("summary").onclick = () => ((inHand = pen.tool), chooseTool(group.dataset.last));
  for (const command of group.querySelectorAll("[data-send]")) command.onclick = () => chooseTool(inHand);
}
$("#size-typed").max = LARGEST_BRUSH;
$("#size-typed").onchange = ({ target }) => target.reportValidity() && chooseSize(target.valueAsNumber);
$("#size").oninput = ({ target }) => {
  pen.size = Math.round(LARGEST_BRUSH ** target.value);
  draw();
};

// The tool stays in hand from one image of a project to the next.
on("stage", ({ tools, marks, workspace, work, image, shape, region, undo, redo }) => {
  const [longest, newWork] = [Math.max(...shape), shown.work && work !== shown.work];
  offered = tools;
  $('[data-group="seeds"] summary span').textContent = marks;
  $('[data-group="region"]').classList.toggle("in-force", Boolean(region));
  if (newWork || workspace !== shown.workspace || !offers(pen.tool)) chooseTool(tools.find(buttonOf) ?? "inspect");
  if ((newWork || !shown.work || image !== shown.image) && longest !== shown.longest) chooseSize(longest / 75);
  shown = { workspace, work, image, longest };
  [$("#undo").disabled, $("#redo").disabled, $("#whole-image").hidden] = [!undo, !redo, !region];
  draw();
});

chooseSize(pen.size);
