// A slider's label, such as "Split: 0.5 px (auto)", is shown as a name, a field, a unit and a switch. See sliders.py.
import { on, send } from "../../boot/bridge.js";
import { button, element, hit } from "../dom.js";

const LABEL = /^(?<name>.*): (?<value>\S+) ?(?<unit>.*?) ?(?<auto>\(auto\))?$/;
const rows = new Map(); // The newest of each slider, by its number.
const rowsByTree = new WeakMap(); // After a restart, two trees have one number. They must not take a row from each other.

function makeRow(slider, canBeAutomatic) {
  const type = (text) => (send("gesture"), send("typed", { slider, text }));
  const [name, unit] = [element("span", { className: "name" }), element("span", { className: "unit" })];
  const field = element("input", { type: "text", inputMode: "decimal", placeholder: "–", autocomplete: "off", spellcheck: false });
  const auto = button("auto", () => type(auto.ariaPressed === "true" ? field.defaultValue : ""), { className: "auto", hidden: !canBeAutomatic });
  const refusal = element("p", { className: "notice error", role: "alert", hidden: true });
  field.onchange = () => type(field.value);
  field.onfocus = () => field.select();
  field.oninput = () => (refusal.hidden = true);
  field.onkeydown = ({ key }) => {
    if (key === "Escape") [field.value, refusal.hidden] = [field.defaultValue, true];
  };
  const head = element("div", { className: "slider-head" }, name, auto, element("label", { className: "amount" }, field, unit));
  return { head, name, field, unit, auto, refusal };
}

/** Bring the slider of a shadow tree, if there is one, up to date with the label that Bokeh wrote. */
export function dressSlider(tree) {
  const title = tree.querySelector(".bk-slider-title");
  if (!title) return;
  const label = title.textContent.replace(/: $/, "");
  for (const handle of tree.querySelectorAll(".noUi-handle")) handle.ariaLabel = label;
  const [number, parts] = [tree.host.className.match(/slider-(\d+)/)?.[1], label.match(LABEL)?.groups];
  if (!number || !parts) return;
  if (!rowsByTree.has(tree)) {
    rowsByTree.set(tree, makeRow(+number, tree.host.matches(".with-auto")));
    rows.set(+number, rowsByTree.get(tree));
  }
  const row = rowsByTree.get(tree);
  if (row.head.parentNode !== title.parentNode) title.after(row.head), title.parentNode.append(row.refusal);
  if (row.label === label) return;
  const isTyping = row.field.matches(":focus") && row.field.value !== row.field.defaultValue;
  row.label = label;
  row.name.textContent = row.name.title = parts.name;
  row.unit.textContent = parts.unit;
  Object.assign(row.field, { defaultValue: parts.value.replace("–", ""), ariaLabel: [parts.name, parts.unit].filter(Boolean).join(", ") });
  if (!isTyping) row.field.value = row.field.defaultValue;
  Object.assign(row.auto, { ariaPressed: Boolean(parts.auto), ariaLabel: `${parts.name}: auto` });
  row.refusal.hidden = true;
}

// The field shows the value that holds, also if the text was refused.
on("typed", ({ slider, refusal }) => {
  const row = rows.get(slider);
  row.field.value = row.field.defaultValue;
  Object.assign(row.refusal, { textContent: refusal, hidden: !refusal });
});

// A refusal is of one setting for one image, so it leaves with that.
let subject = "";
on("stage", ({ work, image, workspace }) => {
  if (subject !== (subject = `${[work, image, workspace]}`)) for (const row of rows.values()) row.refusal.hidden = true;
});

// On Home and End, Bokeh's slider goes to the ends that it was made with, not to those that it has now.
function jumpToEnd(event) {
  const end = { Home: "start", End: "end" }[event.key];
  const tree = end && hit(event, ".noUi-handle")?.getRootNode();
  const model = tree && window.Bokeh.index.query_one((view) => view.shadow_el === tree).model;
  if (typeof model?.value !== "number") return;
  event.preventDefault();
  event.stopPropagation();
  model.value = model[end];
}

addEventListener("keydown", jumpToEnd, true);
addEventListener("pointerdown", (event) => hit(event, ".noUi-target") && send("gesture"), true); // One drag, one undo.
