// Input for the channels and their contrast, whose markup Python writes: the popover's fields, and drags on the image.
import { on, onDocument, send } from "../../boot/bridge.js";
import { $, element, hit, root } from "../dom.js";
import { pen } from "./tools.js";

const popover = $("#contrast .sheet");
const waiting = []; // Changes not yet sent. Python is asked one at a time, so a drag never falls behind.
let edited = null; // The control that the user is in the middle of changing.
let start = null;

/** Make `old` like `fresh` in place, so that the control in use keeps the focus and the pointer. */
function patch(old, fresh) {
  const [mine, theirs] = [old, fresh].map((node) => [...node.childNodes]);
  if (`${mine.map((node) => node.nodeName)}` !== `${theirs.map((node) => node.nodeName)}`) return old.replaceChildren(...theirs);
  mine.forEach((node, index) => {
    const model = theirs[index];
    if (node.nodeType === Node.TEXT_NODE) return void (node.data = model.data);
    for (const name of node.getAttributeNames()) if (!model.hasAttribute(name)) node.removeAttribute(name);
    for (const { name, value } of model.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
    patch(node, model);
  });
}

function showValues() {
  if ("adjusting" in root.dataset) return;
  for (const input of popover.querySelectorAll("input")) {
    if (input === edited) continue;
    if (input.type === "checkbox") input.checked = input.defaultChecked;
    else if (input.value !== input.defaultValue) input.value = input.defaultValue;
  }
}

on("channels", (parts) => {
  patch($("#channels"), element("div", { innerHTML: parts.bar }));
  if (parts.popover) patch(popover, element("div", { innerHTML: parts.popover }));
  showValues();
});

function sendNext() {
  root.toggleAttribute("data-adjusting", waiting.length > 0);
  if (waiting.length) send("adjust", waiting.shift());
  else showValues();
}

function adjust(change) {
  if (waiting.at(-1)?.lasting === false) waiting.pop();
  waiting.push(change);
  if (!("adjusting" in root.dataset)) sendNext();
}

on("adjusted", sendNext);
onDocument(sendNext);

for (const type of ["input", "change"]) {
  popover.addEventListener(type, ({ target }) => {
    const lasting = type === "change";
    edited = lasting ? null : target;
    if (!lasting && target.type !== "range" && target.type !== "color") return;
    const value = target.type === "checkbox" ? target.checked : target.value;
    adjust({ how: target.type, key: target.closest("[data-key]")?.dataset.key ?? "", name: target.name, value, lasting });
  });
}
popover.addEventListener("focusout", () => (edited = null));

$("#bar").addEventListener("click", (event) => {
  const channel = hit(event, "[data-channel]")?.dataset.channel;
  if (!channel) return;
  event.stopPropagation(); // So that the popover stays open.
  send("toggle-channel", { value: channel, alone: event.shiftKey });
});

// With the tool in hand, a drag sets the window and the level.
function follow(event, lasting) {
  const { width, height } = $("#stage").getBoundingClientRect();
  const value = [(event.clientX - start.clientX) / width, (event.clientY - start.clientY) / height];
  start.moved ||= value.some(Boolean);
  if (start.moved) adjust({ how: "drag", name: "", value, lasting });
  if (lasting) start = null;
}

export function beginWindowing(event) {
  if (pen.tool !== "contrast" || event.button !== 0) return false;
  start = { clientX: event.clientX, clientY: event.clientY };
  return true;
}

$("#stage").addEventListener("pointermove", (event) => start && follow(event, false));
for (const type of ["pointerup", "pointercancel"]) $("#stage").addEventListener(type, (event) => start && follow(event, true));
