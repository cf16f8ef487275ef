// What #site offers: the offline note, an update, installation, the single file and the licences.
import { inflate } from "./inflate.js";
import { canKeep, hold, keep } from "./offline.js";
import { part, version } from "./parts.js";
import { button, element } from "./status.js";

const note = element("span", { role: "status" });
const update = button("A new version is ready: update");
const install = button("Install");
const single = element("a", { href: "limner.html", download: "limner.html", textContent: "Download as one file" });
const licences = element("a", { href: "licences.txt", textContent: "Licences", onclick: saveLicences });

async function saveLicences(event) {
  event.preventDefault();
  const href = URL.createObjectURL(await inflate(await part("licences"), "text/plain").blob());
  element("a", { href, download: "limner-licences.txt" }).click();
}

function say(state, text, title = "") {
  document.documentElement.dataset.offline = state;
  Object.assign(note, { textContent: text, title });
}

export function showFooter() {
  update.hidden = install.hidden = true;
  single.hidden = !version.offersSingle || version.single;
  document.getElementById("site").append(note, update, install, single, licences);
  addEventListener("beforeinstallprompt", (offer) => {
    offer.preventDefault();
    install.hidden = false;
    install.onclick = () => {
      install.hidden = true;
      offer.prompt();
    };
  });
  if (canKeep()) hold(version).catch(() => {}); // keepOffline reports a store that cannot be used.
}

/** Store this version, and look for a newer one now and whenever the user comes back. `settle` lets work be saved. */
export function keepOffline(settle) {
  if (!canKeep()) return;
  let turn = Promise.resolve();
  const kept = () => say("ready", "Ready to work offline");
  const offer = (accept) => {
    update.hidden = false;
    update.onclick = async () => {
      update.disabled = true;
      await Promise.all([accept(), settle()]).finally(() => (update.disabled = false));
      location.reload();
    };
  };
  const failed = (error) => {
    console.warn(error);
    if (document.documentElement.dataset.offline !== "ready") say("failed", "Not saved for offline use", error.message);
  };
  const check = () => (turn = turn.then(() => keep(kept, offer)).catch(failed));
  say("saving", "Saving for offline use");
  check();
  addEventListener("online", check);
  document.addEventListener("visibilitychange", () => document.hidden || check());
}
