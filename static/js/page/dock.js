// The dock under the stage shows one of the list of images, the table and the plots, or none.
import { onDocument, send } from "../boot/bridge.js";
import { $ } from "./dom.js";

const tabs = [...document.querySelectorAll("[data-dock]")];
const isOpen = (tab) => tab.ariaExpanded === "true";

/** Python builds and updates a part only while it shows. */
const report = (tab) => send("fold", { value: tab.dataset.dock, folded: !isOpen(tab) });

export const docked = () => tabs.find(isOpen)?.dataset.dock ?? null;

/** Show the part of this name, or with null none. */
export function dock(name) {
  for (const tab of tabs.filter((tab) => isOpen(tab) !== (tab.dataset.dock === name))) {
    tab.ariaExpanded = String(!isOpen(tab));
    $(`#dock-${tab.dataset.dock}`).hidden = !isOpen(tab);
    report(tab);
  }
}

for (const tab of tabs) tab.onclick = () => dock(isOpen(tab) ? null : tab.dataset.dock);
onDocument((_, { restarted }) => restarted && tabs.filter(isOpen).forEach(report));
