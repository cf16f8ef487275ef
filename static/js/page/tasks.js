// The choice of a task. It works before Python has loaded, and makes way once the user has gone on to anything.
import { on, send } from "../boot/bridge.js";
import { startsOnFirstSample } from "./project/autosave.js";
import { dock } from "./parts/dock.js";
import { $, hit, root, within } from "./dom.js";
import { pickFiles } from "./project/files.js";
import { goToImage } from "./stage/cursor.js";
import { chooseClass, chooseTool } from "./stage/tools.js";

const [panel, chooser, toggle, awaited] = ["#tasks", "#task-chooser", "#show-tasks", "#task-awaited"].map($);
const lessonCard = $('[data-slot="lesson"]');
const source = (value) => chooser.querySelector(value ? `[value="${value}"]` : ":checked");
let shown = null; // The work and the workspace that are on the stage.
let wanted = null; // The tool that a task begins with, until its work is on the stage.
let hadFocus = false; // Whether the task on its way was chosen by keyboard. The focus then goes on to its first step.

function offer(open) {
  chooser.hidden = !open;
  toggle.ariaExpanded = String(open);
}

offer(startsOnFirstSample);
$("#hide-tasks").onclick = () => (offer(false), toggle.focus());
toggle.onclick = () => {
  offer(chooser.hidden);
  if (chooser.hidden) return;
  if (chooser.offsetHeight > $("#results").clientHeight && !phone.matches) dock(null); // So that all are in sight.
  chooser.scrollIntoView({ block: "start" });
  if ("keyboard" in root.dataset) source().focus();
};

/** Give the focus to a lesson's card or a task's open step. From there, or with neither, go to the choice of a task. */
export function goToTask() {
  root.dataset.keyboard = "";
  const steps = within($('[data-slot="task"]'), "li > button");
  const target = "lesson" in root.dataset ? lessonCard : (steps.find((step) => step.parentElement.ariaCurrent) ?? steps.at(-1));
  if (!chooser.hidden) source().focus();
  else if (target && !target.matches(":focus")) target.focus();
  else toggle.click();
}

// On a phone the results come last, so the tasks go under the image.
const phone = matchMedia("(max-width: 640px)");
(phone.onchange = () => (phone.matches ? $("#stage").after(panel) : $("#results").prepend(panel)))();

function begin(key, title, from) {
  hadFocus = "keyboard" in root.dataset;
  if (from === "many" || from === "folder") return pickFiles("task", key, from);
  send(from === "here" ? "task-here" : "task", { value: key });
  if (root.dataset.state !== "ready") Object.assign(awaited, { hidden: false, textContent: `${title} begins as soon as Python has loaded.` });
  offer(false);
}

addEventListener("click", (event) => {
  const { showDock } = hit(event, "[data-show-dock]")?.dataset ?? {};
  if (showDock) dock(showDock), $("#dock").scrollIntoView({ block: "nearest" });
  const choice = hit(event, "[data-begin]");
  if (choice && !choice.dataset.dialog) begin(choice.dataset.begin, choice.querySelector("b").textContent, source().value);
});

on("task", ({ key, own }) => {
  if (key) [root.dataset.task, awaited.hidden] = [key, true];
  else delete root.dataset.task;
  const label = source("here").parentElement;
  if (label.hidden === own) source(own ? "here" : "sample").checked = true;
  label.hidden = !own;
});
on("lesson", ({ step, recording }) => {
  if (step || recording) offer(false);
  if (!step || "lesson" in root.dataset) return; // What follows is for a lesson that has just opened.
  dock(null);
  if ("keyboard" in root.dataset) requestAnimationFrame(goToTask);
});
on("tell", () => (awaited.hidden = true));

function takeTool() {
  if (wanted && wanted.work === shown?.work) chooseTool(wanted.tool);
}

on("arrange", ({ work, tool, dock: part }) => {
  offer(false);
  dock(phone.matches ? null : part); // There it would open out of sight.
  wanted = tool && { work, tool };
  takeTool();
  $("#results").scrollTop = 0;
  if (hadFocus) requestAnimationFrame(tool ? goToImage : goToTask);
  hadFocus = false;
});
on("pen", ({ number }) => chooseClass(number));

on("stage", ({ work, workspace }) => {
  if (shown && (work !== shown.work || workspace !== shown.workspace)) offer(false);
  shown = { work, workspace };
  takeTool();
  if (wanted?.work === work) wanted = null;
});

on("download", ({ name }) => name && root.dataset.task && send("downloaded", { value: name }));
