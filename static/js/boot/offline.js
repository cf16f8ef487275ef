// Keeps one whole version for offline use, and fetches the next.
//
// Parts are named for their contents, and a page names all of its parts. So the stored index.html *is* the version:
// replacing it, once every part is in the store, is the only step that changes what the next visit runs.
import { anyPart, describeVersion, home, STORE, version } from "./parts.js";

const INDEX = `${home}index.html`;
const APP_FILES = ["manifest.json", "icon-192.png", "icon-512.png"];
const IN_USE = `${STORE} uses `;
const held = new Set();

export const canKeep = () => !version.single && isSecureContext && "serviceWorker" in navigator && "locks" in navigator;

/** Tell other tabs, for as long as this one lives, not to delete a version's parts. */
export function hold({ id, parts }) {
  if (held.has(id)) return undefined;
  held.add(id);
  const name = IN_USE + Object.values(parts).map(({ url }) => url).join(" ");
  return new Promise((granted, refused) => {
    navigator.locks.request(name, { mode: "shared" }, () => new Promise(() => granted())).catch(refused);
  });
}

async function readPage(response) {
  if (response?.status !== 200) return null;
  const html = await response.text();
  const page = new DOMParser().parseFromString(html, "text/html");
  // A captive portal's page, or one that was cut short, is no version.
  return page.getElementById("limner-end") ? { html, ...describeVersion(page) } : null;
}

async function storeParts(cache, page) {
  await hold(page);
  for (const entry of Object.values(page.parts)) {
    if (await cache.match(entry.url)) continue;
    const blob = await anyPart(entry);
    const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", await blob.arrayBuffer()));
    const hex = [...hash.subarray(0, 6)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
    if (!entry.url.includes(hex)) throw new Error(`The file ${entry.url} is damaged.`);
    await cache.put(entry.url, new Response(blob));
  }
}

async function adopt(cache, page) {
  await cache.put(INDEX, new Response(page.html, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
}

async function prune(cache) {
  const requests = await cache.keys();
  const { held: locks } = await navigator.locks.query();
  const current = await readPage(await cache.match(INDEX));
  const wanted = locks.filter(({ name }) => name.startsWith(IN_USE)).map(({ name }) => name) + JSON.stringify(current.parts);
  for (const { url } of requests) {
    if (url.startsWith(`${home}parts/`) && !wanted.includes(url.slice(home.length))) await cache.delete(url);
  }
}

async function startServiceWorker() {
  const own = `${home}service-worker.js`;
  if (navigator.serviceWorker.controller?.scriptURL === own) return;
  const registration = await navigator.serviceWorker.register(own);
  const worker = registration.installing ?? registration.waiting ?? registration.active;
  while (worker.state !== "activated") {
    if (worker.state === "redundant") throw new Error("The service worker could not be installed.");
    await new Promise((changed) => worker.addEventListener("statechange", changed, { once: true }));
  }
}

/**
 * Bring the store up to date. Calls `onKept()` when it holds a whole version, and `onUpdate(accept)` when a version
 * other than the running one is whole too; `accept()` makes that the one which the next visit runs.
 */
export async function keep(onKept, onUpdate) {
  await startServiceWorker();
  const cache = await caches.open(STORE);
  const latest = await readPage(await fetch(`${INDEX}?latest`, { cache: "no-cache" }).catch(() => null));
  let current = await readPage(await cache.match(INDEX));
  if (latest && (!current || (latest.id === version.id && current.id !== version.id))) {
    await storeParts(cache, latest);
    await adopt(cache, (current = latest));
  }
  if (latest) await cache.addAll(APP_FILES).catch(console.warn); // Without them Limner runs, but cannot be installed.
  if (!current) throw new Error("The site could not be reached.");
  if (current.id === version.id) await storeParts(cache, current).then(onKept, console.warn);
  else onKept();
  const next = latest ?? current; // Another tab may have accepted an update.
  if (next.id !== version.id) {
    await storeParts(cache, next);
    onUpdate(() => adopt(cache, next));
  }
  if (latest) await prune(cache);
}
