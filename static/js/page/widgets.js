// Panel draws each widget in a shadow tree. These are given the page's style sheet, and names for screen readers.
import { send } from "../boot/bridge.js";
import { hit, root } from "./dom.js";

const sheet = new CSSStyleSheet();
sheet.replaceSync([...document.styleSheets].flatMap(({ cssRules }) => [...cssRules].map((rule) => rule.cssText)).join(""));

let focused = null; // The button that had the focus, in case its pane is drawn again.

const observer = new MutationObserver((changes) => {
  for (const tree of new Set(changes.map(({ target }) => target.getRootNode()))) {
    const title = tree.querySelector(".bk-slider-title");
    // A slider's label holds its value already, so the colon that Bokeh adds leads to nothing.
    if (title?.textContent.endsWith(": ")) title.textContent = title.textContent.slice(0, -2);
    for (const handle of tree.querySelectorAll(".noUi-handle")) handle.ariaLabel = title?.textContent;
    const box = tree.querySelector('input[type="checkbox"]');
    if (box?.nextElementSibling) {
      box.ariaLabel = box.nextElementSibling.textContent;
      box.nextElementSibling.onclick = () => box.click();
    }
    if (focused?.tree === tree && !focused.button.isConnected && document.activeElement === document.body) {
      const { send: kind, value } = focused.button.dataset;
      const twins = [...tree.querySelectorAll("button:enabled")].filter(({ dataset }) => dataset.send === kind);
      (twins.find(({ dataset }) => dataset.value === value) ?? twins.at(-1))?.focus();
    }
  }
});

const attachShadow = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  const tree = attachShadow.call(this, options);
  tree.adoptedStyleSheets = [sheet];
  observer.observe(tree, { childList: true, subtree: true });
  tree.addEventListener("focusin", ({ target }) => {
    if (target.dataset.send && "keyboard" in root.dataset) focused = { tree, button: target };
  });
  return tree;
};

// On Home and End, Bokeh's slider goes to the ends that it was made with, not to those that it has now.
function jumpToEnd(event) {
  const end = { Home: "start", End: "end" }[event.key];
  const tree = end && hit(event, ".noUi-handle")?.getRootNode();
  const model = tree && window.Bokeh.index.query_one((view) => view.shadow_el === tree).model;
  if (typeof model?.value !== "number") return;
  event.preventDefault();
  event.stopPropagation();
  model.value = model[end];
}

addEventListener("keydown", jumpToEnd, true);
addEventListener("keydown", (event) => event.key === "Tab" && (root.dataset.keyboard = ""), true);
addEventListener("pointerdown", () => (delete root.dataset.keyboard, (focused = null)), true);
addEventListener("pointerdown", (event) => hit(event, ".noUi-target") && send("gesture"), true); // One drag, one undo.
