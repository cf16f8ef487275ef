// The dock under the stage shows one of the list of images, the table and the plots, or none.
import { onDocument, send } from "../../boot/bridge.js";
import { $, kept } from "../dom.js";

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

// Its top edge is dragged, or moved with the arrow keys.
const [LOWEST, MOST_SHARE, KEY_STEP] = [120, 0.7, 24];
const [handle, height] = [$("#dock-handle"), kept("localStorage", "dock-height")];
const present = () => $(`#dock-${docked()}`).offsetHeight;

function resize(pixels) {
  handle.ariaValueNow = pixels = Math.round(Math.max(LOWEST, Math.min(pixels, MOST_SHARE * innerHeight)));
  $("#dock").style.setProperty("--dock-height", `${pixels}px`);
  height.set(pixels);
}

if (height.get()) resize(height.get());
handle.onpointerdown = ({ pointerId, clientY }) => {
  const foot = clientY + present();
  handle.setPointerCapture(pointerId);
  handle.onpointermove = ({ clientY }) => resize(foot - clientY);
};
handle.onlostpointercapture = () => (handle.onpointermove = null);
handle.onkeydown = (event) => {
  const step = { ArrowUp: KEY_STEP, ArrowDown: -KEY_STEP }[event.key];
  if (!step) return;
  event.stopPropagation();
  resize(present() + step);
};
