// Lessons: typed answers, the page's layout for a step, and presenting.
import { on, onDocument, send } from "../../boot/bridge.js";
import { $, hit, root } from "../dom.js";
import { chooseTool } from "../stage/tools.js";

let shown = { step: null, controls: [] };
let work = null;

// A field with data-type sends that message at each change, and repeats its text in any data-echo of its data-value.
addEventListener("input", (event) => {
  const field = hit(event, "[data-type]");
  if (!field) return;
  send(field.dataset.type, { value: field.dataset.value, text: field.value });
  const echo = field.getRootNode().querySelector(`[data-echo="${field.dataset.value}"]`);
  if (echo) echo.textContent = field.value;
});

function show(lesson) {
  const turned = lesson.step !== shown.step;
  shown = { ...lesson, controls: lesson.controls ?? [] };
  if (lesson.step) root.dataset.lesson = [...shown.controls, ...(lesson.plot ? ["plot"] : [])].join(" ");
  else delete root.dataset.lesson;
  root.toggleAttribute("data-recording", lesson.recording);
  root.toggleAttribute("data-hides-truth", lesson.hidesTruth);
  if (turned && lesson.step) showCard();
}

on("lesson", show);
onDocument((_, { restarted }) => restarted && show({ step: null, recording: false, hidesTruth: false }));

/** On a phone the header scrolls away, which leaves the card right under the image. */
function showCard() {
  $("#method").scrollTop = 0;
  scrollTo(0, $("header").offsetHeight);
}

on("stage", (stage) => {
  if (stage.work !== work && shown.controls.includes("probe")) chooseTool("inspect");
  work = stage.work;
});

// Presenting

const isPresenting = () => "presenting" in root.dataset;

function present(wanted) {
  root.toggleAttribute("data-presenting", wanted);
  // A frame may refuse the whole screen. The large type still serves.
  if (wanted) root.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen().catch(() => {});
  if (shown.step) showCard();
}

addEventListener("click", (event) => hit(event, "[data-present]") && present(!isPresenting()));
// In full screen, Esc goes to the browser. So does a file dialog, which should not end the presentation.
document.addEventListener("fullscreenchange", () => document.fullscreenElement || (document.hasFocus() && present(false)));

const TURNS = { PageDown: "lesson-forward", PageUp: "lesson-backward" };
const ARROWS = { ArrowRight: "lesson-forward", ArrowLeft: "lesson-backward" };

/** It comes before the sliders and lists, which take these keys too. Some clickers send arrows, and F5 to begin. */
function clicker(event) {
  if (!isPresenting() || hit(event, "dialog")) return;
  if (event.key === "Escape") return present(false);
  const arrow = !hit(event, "input, select, textarea, .noUi-handle") && ARROWS[event.key];
  const turn = shown.step && (TURNS[event.key] ?? arrow);
  if (!turn && event.key !== "F5") return;
  event.preventDefault();
  event.stopPropagation();
  if (turn && !event.repeat) send(turn);
}

addEventListener("keydown", clicker, true);
