// Any element with data-send sends that message, with its data-value. With data-pick it asks for files first.
import { send } from "../../boot/bridge.js";
import { hit } from "../dom.js";
import { travel } from "../project/edits.js";
import { pickFiles } from "../project/files.js";

addEventListener("click", (event) => {
  const { send: kind, value, pick } = hit(event, "[data-send]")?.dataset ?? {};
  // An action changes the result and the buttons, so a double click's second half would act on something else.
  if (kind === "act" && event.detail > 1) return;
  if (pick) pickFiles(kind, value, pick);
  else if (kind === "undo" || kind === "redo") travel(kind);
  else if (kind) send(kind, { value });
});
