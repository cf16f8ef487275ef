// The side panels: which of their sections are unfolded, and what of them is in view.
import { on, onDocument, send } from "../../boot/bridge.js";
import { $, hit } from "../dom.js";

// Python builds the controls of a section only once it is unfolded.
const sections = [...document.querySelectorAll("[data-fold]")];
const report = (section) => send("fold", { value: section.dataset.fold, folded: !section.open });
for (const section of sections) section.addEventListener("toggle", () => report(section));
onDocument((_, { restarted }) => restarted && sections.forEach(report));
on("stage", ({ unread }) => unread && ($('[data-fold="image"]').open = true)); // One of its settings can mend that.

// The scores and charts unfold while they are what the user came for, and fold again unless the user unfolded them.
const details = $('[data-fold="details"]');
const reasons = { result: false, lesson: false };
let unfoldedUnasked = false;

function offerDetails(change) {
  const before = reasons.result || reasons.lesson;
  const wanted = Object.values(Object.assign(reasons, change)).some(Boolean);
  if (wanted === before || details.open === wanted || !(wanted || unfoldedUnasked)) return;
  details.open = unfoldedUnasked = wanted;
}

details.firstElementChild.addEventListener("click", () => (unfoldedUnasked = false));
on("details", ({ wanted }) => offerDetails({ result: wanted }));
on("lesson", ({ step }) => offerDetails({ lesson: Boolean(step) }));

// What a press adds to a side panel, such as a filter's histogram or a sweep's chart, is scrolled into view.
let pressed = null;
addEventListener("click", (event) => (pressed = hit(event, "button, summary") && hit(event, "aside > *")), true);
const growth = new ResizeObserver((changes) => changes.some(({ target }) => target === pressed) && pressed.scrollIntoView({ block: "nearest" }));
for (const part of document.querySelectorAll('[data-slot="gates"], [data-fold="sweep"], #method > details')) growth.observe(part);

// Other work begins with its answer in view.
let subject = "";
on("stage", ({ work, workspace }) => subject !== (subject = `${[work, workspace]}`) && $("#results").scrollTo(0, 0));
