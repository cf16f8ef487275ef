// Panel draws each widget in a shadow tree. These are given the page's style sheet, and names for screen readers.
import { hit, root } from "../dom.js";
import { dressSlider } from "./sliders.js";

const sheet = new CSSStyleSheet();
sheet.replaceSync([...document.styleSheets].flatMap(({ cssRules }) => [...cssRules].map((rule) => rule.cssText)).join(""));

let focused = null; // The button that had the focus, in case its pane is drawn again.

/** SlickGrid makes a tab stop of each of its frames. Only its rows stay one. */
function tidyTable(table) {
  for (const frame of table.querySelectorAll(".slick-pane[tabindex], .slick-viewport[tabindex]")) frame.removeAttribute("tabindex");
  for (const sink of table.querySelectorAll(":scope > [tabindex]")) Object.assign(sink, { tabIndex: -1, ariaHidden: true });
  for (const rows of table.querySelectorAll(".grid-canvas")) rows.role = "rowgroup";
}

/** In the table, Tab moves on rather than through every cell, and the first arrow chooses a row. */
function tableKeys(event) {
  const table = hit(event, ".bk-data-table");
  if (!table) return;
  if (event.key === "Tab") return event.stopPropagation();
  if (event.key !== "ArrowDown" || table.querySelector(".slick-cell.active")) return;
  event.preventDefault();
  event.stopPropagation();
  table.querySelector(".slick-cell")?.click();
}

/** The same button gets the focus back, or else its like, or else the nearest thing to do in its pane. */
function refocus({ tree, button }) {
  const { send: kind, value } = button.dataset;
  const enabled = [...tree.querySelectorAll("button:enabled")];
  const twins = enabled.filter(({ dataset }) => dataset.send === kind);
  (twins.find(({ dataset }) => dataset.value === value) ?? twins.at(-1) ?? tree.querySelector("[aria-current] > button") ?? enabled[0])?.focus();
}

const observer = new MutationObserver((changes) => {
  for (const tree of new Set(changes.map(({ target }) => target.getRootNode()))) {
    dressSlider(tree);
    tree.querySelector(".bk-events")?.removeAttribute("tabindex"); // No plot takes keys.
    tree.querySelectorAll(".bk-data-table").forEach(tidyTable);
    const box = tree.querySelector('input[type="checkbox"]');
    if (box?.nextElementSibling) {
      box.ariaLabel = box.nextElementSibling.textContent;
      box.nextElementSibling.onclick = () => box.click();
    }
  }
  if (focused && document.activeElement === document.body) refocus(focused);
});

const attachShadow = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  const tree = attachShadow.call(this, options);
  tree.adoptedStyleSheets = [sheet];
  observer.observe(tree, { childList: true, subtree: true });
  tree.addEventListener("focusin", ({ target }) => {
    if (target.shadowRoot) return; // An inner tree has seen to it.
    focused = target.dataset.send && "keyboard" in root.dataset ? { tree, button: target } : null;
  });
  return tree;
};

addEventListener("focusin", () => (focused = null), true);
addEventListener("keydown", tableKeys, true);
addEventListener("keydown", (event) => event.key === "Tab" && (root.dataset.keyboard = ""), true);
addEventListener("pointerdown", ({ isTrusted }) => isTrusted && (delete root.dataset.keyboard, (focused = null)), true);
