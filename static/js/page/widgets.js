// Panel draws each widget in a shadow tree. These are given the page's style sheet, and names for screen readers.
import { root } from "./dom.js";
import { dressSlider } from "./sliders.js";

const sheet = new CSSStyleSheet();
sheet.replaceSync([...document.styleSheets].flatMap(({ cssRules }) => [...cssRules].map((rule) => rule.cssText)).join(""));

let focused = null; // The button that had the focus, in case its pane is drawn again.

const observer = new MutationObserver((changes) => {
  for (const tree of new Set(changes.map(({ target }) => target.getRootNode()))) {
    dressSlider(tree);
    tree.querySelector(".bk-events")?.removeAttribute("tabindex"); // No plot takes keys.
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

addEventListener("keydown", (event) => event.key === "Tab" && (root.dataset.keyboard = ""), true);
addEventListener("pointerdown", () => (delete root.dataset.keyboard, (focused = null)), true);
