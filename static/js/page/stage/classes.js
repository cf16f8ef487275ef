// The classes in the tool bar: a chip for each, and a small form that renames, recolours or removes one.
import { on, send } from "../../boot/bridge.js";
import { $, button, element, hit } from "../dom.js";
import { chooseClass, offers, onPen, pen, takesClass } from "./tools.js";

const [row, form, name, colour] = [$("#classes > span"), $("#class-form"), $("#class-name"), $("#class-colour")];

/** As Python lists them, with the background last. `label` is that of a class's seeds. */
let classes = [
  { number: 1, label: 1, name: "object", colour: "#e69f00" },
  { number: 0, label: 2, name: "background", colour: "#56b4e9" },
];
let edited = null; // The number of the class in the form.
let work = null;

export const classOf = (number) => classes.find((each) => each.number === number);
export const classOfLabel = (label) => classes.find((each) => each.label === label);

function chip(each) {
  const dot = element("i");
  dot.dataset.shortcut = each.number < 10 ? each.number : "";
  const [red, green, blue] = each.colour.match(/\w\w/g).map((hex) => parseInt(hex, 16));
  Object.assign(dot.style, { background: each.colour, color: 0.3 * red + 0.59 * green + 0.11 * blue < 105 ? "#fff" : "#000" });
  const title = `${each.name}${each.number < 10 ? ` (${each.number})` : ""}. Click it again to change its name or colour.`;
  const made = button(dot, () => (made.ariaPressed === "true" && edited === null ? open(each) : (close(), chooseClass(each.number))), { ariaLabel: `Class ${each.name}`, title });
  Object.assign(made.dataset, { class: each.number, label: each.label });
  made.append(element("span", {}, each.name));
  return made;
}

/** Where the names do not fit, the background's goes first, and then all but the chosen one. */
function fitNames() {
  for (const room of ["ample", "tight", "scarce"]) {
    row.dataset.room = room;
    if (row.scrollWidth <= row.clientWidth) break;
  }
}

function draw() {
  $("#classes").hidden = !(offers("labels") || offers("edit"));
  for (const each of row.children) each.ariaPressed = takesClass() && Number(each.dataset.class) === pen.number;
  fitNames();
  const chosen = row.querySelector('[aria-pressed="true"]');
  if (chosen) row.scrollLeft = chosen.offsetLeft - row.offsetLeft + chosen.offsetWidth - row.clientWidth;
}

function open(each) {
  [edited, name.value, colour.value] = [each.number, each.name, each.colour];
  $("#class-remove").hidden = !each.number || classes.length < 3;
  form.hidden = false;
  name.select();
  name.focus();
}

function rename() {
  if (edited !== null && name.value.trim() && name.value !== classOf(edited)?.name) send("class-change", { number: edited, name: name.value });
}

function close({ keep = true } = {}) {
  if (keep) rename();
  if (form.contains(document.activeElement)) document.activeElement.blur(); // Or it would take the next key too.
  [edited, form.hidden] = [null, true];
}

function recolour(value) {
  colour.value = value;
  send("class-change", { number: edited, colour: value });
}

form.onsubmit = (event) => (event.preventDefault(), close());
form.addEventListener("keydown", ({ key }) => key === "Escape" && close({ keep: false }));
colour.onchange = () => edited !== null && recolour(colour.value);
$("#class-remove").onclick = () => (send("class-remove", { number: edited }), close({ keep: false }));
addEventListener("pointerdown", (event) => hit(event, "#class-form, [data-class]") || close(), true);

function list(listed) {
  if (JSON.stringify(listed) !== JSON.stringify(classes) || !row.children.length) row.replaceChildren(...listed.map(chip));
  classes = listed;
  if (!classOf(pen.number)) pen.number = classes[0].number;
  if (!classOf(edited)) close({ keep: false });
  draw();
}

on("classes", ({ listed, palette, added, ...sent }) => {
  const swatch = (value) => button("", () => recolour(value), { className: "swatch", ariaLabel: `Colour ${value}` });
  if (!$("#class-palette").children.length) $("#class-palette").append(...palette.map(swatch));
  palette.forEach((value, index) => ($("#class-palette").children[index].style.background = value));
  if (work && sent.work !== work) pen.number = listed[0].number;
  work = sent.work;
  list(listed);
  if (added) (chooseClass(added), open(classOf(added)));
});

list(classes);
onPen(draw);
new ResizeObserver(fitNames).observe($("#tools"));
