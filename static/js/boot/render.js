// Shows Python's Bokeh document in the page's slots, and carries changes both ways.
import { enqueue, letter } from "./bridge.js";
import { inflate } from "./inflate.js";
import { part } from "./parts.js";

let bokeh = null;
let shown = null;
let applying = false;

export function loadBokeh() {
  return (bokeh ??= part("bokehjs").then(async (blob) => {
    const src = URL.createObjectURL(await inflate(blob, "text/javascript").blob());
    const script = Object.assign(document.createElement("script"), { src });
    await new Promise((resolve, reject) => {
      script.onload = resolve;
      script.onerror = () => reject(new Error("The plotting library could not be run."));
      document.head.append(script);
    });
    window.Bokeh.set_log_level("warn");
  }));
}

function changed(event) {
  if (applying || event.document !== shown.document || event.sync === false) return;
  const patch = shown.document.create_json_patch([event]);
  const plain = event.kind === "ModelChanged" && (typeof event.value !== "object" || event.value === null);
  enqueue(letter("$patch", patch, plain ? `${event.model.id}.${event.attr}` : ""));
}

/** Render each root into its slot, in place of what the slot held. */
export async function render({ slots, document: json }) {
  await loadBokeh();
  const elements = slots.map((name) => {
    const element = document.querySelector(`[data-slot="${name}"]`);
    if (!element) throw new Error(`The page has no slot called ${name}.`);
    return element;
  });
  const [old, early] = [shown, []];
  const { Document } = window.Bokeh.require("document");
  shown = { document: Document.from_json(json, early) };
  early.forEach(changed);
  shown.document.on_change(changed);
  old?.views?.clear();
  for (const element of elements) element.replaceChildren();
  const places = shown.document.all_roots.map((root) => elements[shown.document.roots().indexOf(root)]);
  shown.views = await window.Bokeh.embed.add_document_standalone(shown.document, document.body, places);
  await Promise.all([...shown.views].map((view) => view.ready));
  return shown.document;
}

export function applyPatch(patch) {
  applying = true;
  try {
    shown.document.apply_json_patch(patch);
  } finally {
    applying = false;
  }
}
