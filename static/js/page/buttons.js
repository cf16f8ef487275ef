// Any element with data-send sends that message, with its data-value. With data-pick it asks for files first.
import { on, onDocument, send } from "../boot/bridge.js";
import { $, hit, kept, root } from "./dom.js";
import { pickFiles } from "./files.js";

export function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) if (menu !== except) menu.open = false;
}

addEventListener("click", (event) => {
  closeMenus(hit(event, "button:not(.cross)") && !hit(event, "[data-stays]") ? null : hit(event, ".menu"));
  const { send: kind, value, pick } = hit(event, "[data-send]")?.dataset ?? {};
  // An action changes the result and the buttons, so a double click's second half would act on something else.
  if (kind === "act" && event.detail > 1) return;
  if (pick) pickFiles(kind, value, pick);
  else if (kind) send(kind, { value });
});

// Python builds the controls of a section only once it is unfolded.
const sections = [...document.querySelectorAll("[data-fold]")];
const report = (section) => send("fold", { value: section.dataset.fold, folded: !section.open });
for (const section of sections) section.addEventListener("toggle", () => report(section));
onDocument((_, { restarted }) => restarted && sections.forEach(report));
on("stage", ({ unread }) => unread && ($('[data-fold="image"]').open = true)); // One of its settings can mend that.

const theme = kept("localStorage", "theme");
if (theme.get()) root.dataset.theme = theme.get();
$("#theme").onclick = () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  theme.set((root.dataset.theme = dark ? "light" : "dark"));
};
