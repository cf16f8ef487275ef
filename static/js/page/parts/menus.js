// Menus and popovers: one is open at a time, and the keyboard gets in, through and out.
import { hit, root, within } from "../dom.js";

/** The focus goes back to the button of a menu that held it. */
export function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu === except) continue;
    if ("keyboard" in root.dataset && menu.contains(document.activeElement)) menu.firstElementChild.focus();
    menu.open = false;
  }
}

function step(event) {
  const [way, from, menu] = [{ ArrowDown: 1, ArrowUp: -1 }[event.key], hit(event, "button, summary, a"), hit(event, ".menu")];
  if (!(way && from && menu && (menu.open || "keyboard" in root.dataset))) return;
  event.preventDefault();
  event.stopPropagation();
  menu.open = true;
  const entries = within(menu, "button:enabled, summary, a").filter((entry) => entry.checkVisibility());
  entries.at((entries.indexOf(from) + way) % entries.length).focus();
}

addEventListener("click", (event) => closeMenus(hit(event, "button:not(.cross)") && !hit(event, "[data-stays]") ? null : hit(event, ".menu")));
addEventListener("keyup", ({ key }) => key === "Tab" && closeMenus(document.activeElement.closest(".menu")));
addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus(), true);
addEventListener("keydown", step, true);
