// The status line, the badges on the image, and messages to the user.
import { on, send } from "../boot/bridge.js";
import { $, button, element, hit, root } from "./dom.js";

const READING_MS = 7000;
const [GAP, BELOW_STROKE] = [10, 44];
const [words, progress, cancel] = $("#status").children;
let lateBadge = null;
let lastTime = "";
let shownWork = null;

let cause = null; // The control that was used last, or the box of a place just below where the last stroke ended.
for (const type of ["pointerdown", "keydown", "drop"]) addEventListener(type, (event) => (cause = hit(event, "button, input, select")), true);
$("#ink").addEventListener("pointerup", ({ clientX, clientY }) => (cause = new DOMRect(clientX, clientY + BELOW_STROKE, 1, 1)));

/** A message lies on the stage, where it hides no control: as near to its cause as it can, or else at the top. */
function place(box) {
  const [stage, from] = [$("#stage"), cause].map((part) => part?.getBoundingClientRect?.() ?? part);
  box.style.cssText = `max-width: min(62ch, ${stage.width - 2 * GAP}px)`;
  const isBeside = from?.width && from.top >= stage.top;
  const [x, y] = isBeside ? [from.left + from.width / 2, from.top + from.height / 2] : [stage.left + stage.width / 2, 0];
  const clamp = (at, size, low, high) => `${Math.max(low + GAP, Math.min(at - size / 2, high - GAP - size), GAP)}px`;
  const [left, top] = [clamp(x, box.offsetWidth, stage.left, stage.right), clamp(y, box.offsetHeight, stage.top, stage.bottom)];
  Object.assign(box.style, { left, top });
}

addEventListener("resize", () => place($("#messages")));

/** Show a sentence. An error stays until it is dismissed, or the next message takes its place. */
export function tell(text, error = false, ...offers) {
  const close = button("×", () => message.remove(), { className: "cross", ariaLabel: "Dismiss" });
  const message = element("p", { className: error ? "error" : "" }, element("span", {}, text), ...offers, close);
  for (const offer of offers) offer.addEventListener("click", () => message.remove());
  $("#messages").replaceChildren(message);
  place($("#messages"));
  if (!error) setTimeout(() => message.remove(), offers.length ? 20_000 : READING_MS);
}

addEventListener("keydown", ({ key }) => key === "Escape" && !$("#messages button:not(.cross)") && $("#messages").replaceChildren(), true);

// Python's errors leave once the user has moved on: with another image, or with an edit and time to read them.
let passing = null;
for (const type of ["click", "drop", "keydown", "paste"]) addEventListener(type, () => passing && (passing.passed = true), true);
on("stage", ({ work }) => {
  const { passed, asks, message, time } = passing ?? {};
  const left = work === passing?.work ? time + READING_MS - performance.now() : 0;
  if (passed && left <= 0) message.remove();
  else if (passed && !asks) setTimeout(() => message.remove(), left);
  shownWork = work;
});

on("tell", ({ text, error, answers }) => {
  tell(text, error, ...answers.map((value) => button(value, () => send("answer", { value }))));
  passing = { message: $("#messages").firstChild, work: shownWork, time: performance.now(), asks: answers.length > 0 };
  if (passing.asks && "keyboard" in root.dataset) passing.message.querySelector("button").focus();
  root.dataset.told = Number(root.dataset.told ?? 0) + 1;
});

function badge(text, resumable) {
  const [label, resume] = $("#stale").children;
  $("#stale").hidden = !text;
  label.textContent = text;
  resume.hidden = !resumable;
}

on("status", ({ state, text, fraction, seconds, live, error }) => {
  const busy = state === "running";
  if (state === "done" && seconds >= 0.05) lastTime = `${seconds.toFixed(2)} s`;
  words.textContent = busy ? text : state === "done" ? lastTime : "";
  progress.hidden = cancel.hidden = !busy;
  progress.value = fraction;
  Object.assign($("#failure"), { hidden: !error, textContent: error });
  if (live !== root.dataset.live) {
    clearTimeout(lateBadge);
    badge(live === "cancelled" ? "Stopped: this result is not up to date." : "", true);
    if (live === "running") lateBadge = setTimeout(() => badge("Updating…", false), 300);
  }
  root.dataset.live = live;
  root.toggleAttribute("data-busy", busy);
  if (!busy) root.dataset.settled = Number(root.dataset.settled ?? 0) + 1;
});

on("stage", ({ title, reduced }) => {
  $("#title").textContent = title;
  const text = reduced && `Preview, on a copy reduced by ${reduced.join(" × ")}`;
  Object.assign($("#reduced"), { hidden: !reduced, textContent: text });
});
