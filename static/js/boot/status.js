// What #boot says while Limner starts, and when it cannot.

export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const bar = element("progress", { max: 1, ariaLabel: "Loading" });
const words = element("span");

function show(state, ...children) {
  document.documentElement.dataset.state = state;
  const boot = document.getElementById("boot");
  if (boot.firstChild !== children[0]) boot.replaceChildren(...children);
  boot.hidden = state === "ready";
  boot.role = state === "failed" ? "alert" : "status";
}

/** Say what is going on. With no `fraction`, the bar claims no measure. */
export function loading(text, fraction) {
  words.textContent = text;
  if (fraction === undefined) bar.removeAttribute("value");
  else bar.value = fraction;
  show("loading", words, bar);
}

export function ready() {
  performance.mark("limner-ready");
  show("ready");
}

export function failed(...message) {
  const paragraph = element("span");
  paragraph.append(...message);
  show("failed", paragraph);
}

/** The cause of a failure in a sentence. The console has the whole of it. */
export function explain({ message }) {
  if (/out of memory|MemoryError|allocat/i.test(message)) return "There is too little memory. Close other tabs or programs.";
  if (/CompileError/.test(message)) return "This browser cannot run its WebAssembly. Use a current Chrome, Edge, Firefox or Safari.";
  return message.trim().split("\n").at(-1).replace(/^(\w*Error: )+/, "");
}

export const button = (textContent, onclick) => element("button", { type: "button", textContent, onclick });
