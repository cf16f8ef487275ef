// The help, an experiment's results, and text to copy: a script or a share link.
import { on, send } from "../../boot/bridge.js";
import { $ } from "../dom.js";

const dialog = $("#text");
const [area, copy] = [dialog.querySelector("textarea"), $("#copy")];

async function copyText() {
  try {
    await navigator.clipboard.writeText(area.value);
    copy.textContent = "Copied";
  } catch {
    area.select(); // The usual keys can still copy it.
    copy.textContent = "Copy";
  }
}

function offer(title, note, text, isScript) {
  $("#text-title").textContent = title;
  dialog.querySelector(".hint").textContent = note;
  dialog.querySelector("[data-send]").hidden = !isScript;
  Object.assign(area, { value: text, wrap: isScript ? "off" : "soft", rows: Math.min(22, text.split("\n").length + 3) });
  area.setSelectionRange(0, 0); // Or the focus would scroll to its end.
  dialog.showModal();
  area.scrollTop = 0;
  copyText();
}

copy.onclick = copyText;
$("#help").onclick = () => $("#shortcuts").showModal();

on("experiment", () => $("#experiment").showModal());

on("script", ({ text }) => offer("This result in Python", "Run it beside the files that it reads. It saves into limner-results.", text, true));

on("link", ({ fragment, leftOut }) => {
  const note = "The link holds the sample's name, your settings and your strokes. It never carries an image of yours.";
  const omitted = leftOut.length ? ` It leaves out ${leftOut.join(", ")}, so their result can differ; they will be told.` : "";
  if (location.protocol === "file:") {
    // The file's address would lead nowhere on another computer, and would give away the names of its folders.
    const how = "Limner is a file on this computer, so it has no address to share. Send this text, to be added to the end of the address of their own Limner. ";
    return offer("Share your settings", how + note.replace("The link", "It") + omitted, fragment, false);
  }
  const local = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  const reach = local ? " This address is on your own computer: others add the part from # onwards to the address of their Limner." : "";
  offer("Share a link", note + omitted + reach, new URL(fragment, location.href).href, false);
});

/** The fragment that the page was given. It is taken only once, so that a reload restores the work since. */
export function takeFragment() {
  const { hash } = location;
  if (hash) history.replaceState(null, "", location.href.split("#")[0]);
  return hash;
}

addEventListener("hashchange", () => location.hash && send("follow", { value: takeFragment() }));
