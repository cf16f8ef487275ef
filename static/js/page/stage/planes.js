// What frames each plane of a volume: its name, its slider, the sides of the patient, and the crosshair.
import { on, onDocument, send } from "../../boot/bridge.js";
import { $, button, element, hit } from "../dom.js";
import { css, currentPane, enter, fill, isSingle, layout, onView, toImage, toScreen } from "./view.js";

const WHEEL_A_SLICE = 40; // In pixels. A mouse's notch is more than this, and a touchpad's are many smaller ones.
const KEYS = { ArrowUp: 1, ArrowDown: -1 };
const stage = $("#stage");
const frames = [0, 1, 2].map(makeFrame);
const tabs = element("nav", { ariaLabel: "Planes" });
$("#planes").append(...frames.map(({ frame }) => frame), tabs);

let wanted = {}; // The indices, by axis, that are asked for and do not show yet.
let sent = null; // Those that Python is working on.
let turned = 0;

function makeFrame(axis) {
  const name = button("", () => fill(axis), { title: "Fill the stage with this plane" });
  const slider = element("input", { type: "range", min: 0, oninput: () => move({ [axis]: slider.valueAsNumber }) });
  const number = element("input", { type: "number", min: 0, required: true, onchange: () => number.reportValidity() && move({ [axis]: number.valueAsNumber }) });
  const amount = element("label", { className: "amount" }, number, element("span", { className: "unit" }));
  const marks = ["top", "bottom", "left", "right"].map((className) => element("b", { className }));
  const hairs = element("div", { className: "crosshair" });
  const frame = element("div", { className: "pane" }, element("div", { className: "heading" }, name, slider, amount), hairs, ...marks);
  return { frame, name, slider, number, marks, hairs };
}

/** Python is asked for one move at a time, so a fast wheel skips slices rather than falling behind. */
function move(indices) {
  for (const [axis, index] of Object.entries(indices)) wanted[axis] = Math.min(Math.max(index, 0), layout.volume.shape[axis] - 1);
  if (sent === null && Object.keys(wanted).length) send("crosshair", { indices: (sent = { ...wanted }) });
  $("#planes").ariaBusy = sent !== null;
}

on("crosshair", () => {
  for (const axis in sent) if (wanted[axis] === sent[axis]) delete wanted[axis];
  sent = null;
  if (!layout.volume) wanted = {};
  move({});
});
onDocument(() => ([wanted, sent] = [{}, null]));

function step(slices) {
  const { axis } = currentPane();
  move({ [axis]: (wanted[axis] ?? layout.volume.position[axis]) + slices });
}

function drawFrame({ frame, name, slider, number, marks, hairs }, axis) {
  const { volume, panes, alone } = layout;
  const pane = panes.find((each) => each.axis === axis);
  frame.hidden = !pane || alone === "surface";
  if (!pane) return;
  const [index, last] = [volume.position[axis], volume.shape[axis] - 1];
  const [y, x] = toScreen(volume.position.filter((_, other) => other !== axis).map((at) => at + 0.5), pane);
  frame.style.cssText = css({ ...pane.box, "--x": x - pane.box.left, "--y": y - pane.box.top });
  Object.assign(frame.dataset, { plane: pane.name, slice: index });
  Object.assign(name, { textContent: pane.name, hidden: alone !== null });
  Object.assign(slider, { max: last, value: wanted[axis] ?? index, ariaLabel: `${pane.name} slice` });
  Object.assign(number, { max: last, ariaLabel: `Number of the ${name.textContent} slice` });
  if (number.defaultValue !== `${index}` || !number.matches(":focus")) number.value = number.defaultValue = index;
  number.nextSibling.textContent = `/ ${last}`;
  marks.forEach((mark, side) => (mark.textContent = pane.marks[side] ?? ""));
  hairs.hidden = alone !== null;
}

/** While one thing fills the stage, tabs lead to the others. */
function drawTabs() {
  const { volume, alone } = layout;
  const choices = [...(isSingle() ? [] : [["All", null]]), ...volume.views.map(({ name, axis }) => [name, axis]), ...(volume.sliced ? [] : [["Surface", "surface"]])];
  if (tabs.dataset.choices !== `${choices}`) tabs.replaceChildren(...choices.map(([name, which]) => button(name, () => fill(which))));
  tabs.dataset.choices = choices;
  choices.forEach(([, which], place) => (tabs.children[place].ariaPressed = which === alone));
  tabs.hidden = alone === null;
  $("#planes").style.setProperty("--tabs", `${tabs.offsetWidth}px`);
}

onView(() => {
  $("#planes").hidden = !layout.volume;
  if (!layout.volume) return;
  drawTabs();
  frames.forEach(drawFrame);
});

function position({ clientX, clientY }) {
  const { top, left } = stage.getBoundingClientRect();
  return [clientY - top, clientX - left];
}

/** Enter the pane that an event is over, and say whether there is one. */
function follow(event) {
  const [y, x] = position(event);
  const under = layout.volume && layout.panes.findLast(({ box }) => y >= box.top && x >= box.left);
  if (under && event.target.id === "ink") enter(under);
  return Boolean(under) && event.target.id === "ink";
}

// These come before the pointer's own listeners. A drag stays in the pane where it began.
stage.addEventListener("pointerdown", (event) => event.isPrimary && follow(event), true);
stage.addEventListener(
  "pointermove",
  (event) => {
    if (event.buttons || !event.isPrimary || !follow(event) || !event.shiftKey) return;
    const [pixel, axes] = [toImage(position(event)), [...currentPane().axes].sort()];
    move(Object.fromEntries(axes.map((axis, side) => [axis, Math.floor(pixel[side])])));
  },
  true,
);
stage.addEventListener(
  "wheel",
  (event) => {
    if (event.ctrlKey || event.metaKey || !(event.buttons ? layout.volume : follow(event))) return;
    event.preventDefault();
    event.stopPropagation();
    turned += event.buttons ? 0 : event.deltaY * (event.deltaMode ? WHEEL_A_SLICE : 1);
    if (Math.abs(turned) < WHEEL_A_SLICE) return;
    step(-Math.sign(turned));
    turned = 0;
  },
  { capture: true, passive: false },
);
addEventListener("keydown", (event) => {
  if (!(layout.volume && event.key in KEYS && $("#ink").matches(":hover")) || hit(event, "input, select, textarea, dialog")) return;
  event.preventDefault();
  step(KEYS[event.key]);
});
