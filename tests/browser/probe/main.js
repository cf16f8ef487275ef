// Stands in for the app's page script, and lends the bridge to the tests.
import { on, onDocument, send } from "../boot/bridge.js";

const waiting = [];
on("result", ({ value }) => waiting.shift()(value));
onDocument((bokehDocument, { restarted, sendFirst }) => {
  window.bokehDocument = bokehDocument;
  if (restarted) sendFirst("note", { number: "restore" });
});
send("note", { number: "early" });

window.bridge = { on, send };
window.python = (code, more) =>
  new Promise((resolve) => {
    waiting.push(resolve);
    send("run", { code, ...more });
  });
