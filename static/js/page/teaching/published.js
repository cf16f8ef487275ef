// Lessons that are published beside the site. The server's copy comes first, and the last one is kept for offline use.
import { on, send } from "../../boot/bridge.js";
import { home, STORE } from "../../boot/parts.js";
import { forPython } from "../project/files.js";
import { tell } from "../status.js";

const PATIENCE = 5000; // Milliseconds that a server has to answer in, if there is a kept copy to fall back on.
const WITHDRAWN = [404, 410];

async function lessonAt(address) {
  const store = await globalThis.caches?.open(STORE).catch(() => null);
  const kept = await store?.match(address);
  const asking = fetch(address, { mode: "same-origin", cache: "no-cache" }).catch(() => null);
  const response = await (kept ? Promise.race([asking, new Promise((late) => setTimeout(late, PATIENCE))]) : asking);
  const isPage = response?.headers.get("Content-Type")?.startsWith("text/html"); // As a captive portal answers.
  const fresh = response?.ok && !isPage && (await response.blob().catch(() => null));
  if (fresh) {
    await store?.put(address, new Response(fresh)).catch(console.warn);
    return fresh;
  }
  if (WITHDRAWN.includes(response?.status)) await store?.delete(address);
  else if (kept) return kept.blob();
  throw new Error(response && !response.ok ? `The server answered ${response.status}.` : "Check the link and the connection.");
}

on("lesson-fetch", async ({ path }) => {
  if (location.protocol === "file:") return tell("A link to a lesson needs a hosted Limner. Download the lesson, and use Open.", true);
  let name = path;
  try {
    const address = new URL(path, home);
    if (address.origin !== location.origin) return tell("A link opens only lessons on Limner's own site. Download this one, and use Open.", true);
    name = decodeURIComponent(address.pathname.split("/").at(-1));
    send("lesson-file", { files: [{ name, folder: "", digest: "", data: await forPython(await lessonAt(address)) }] });
  } catch (error) {
    tell(`The lesson ${name} could not be loaded. ${error.message}`, true);
  }
});
