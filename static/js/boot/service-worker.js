// Answers for the page when the server is gone. It is the same in every version: offline.js decides what is stored.

import { unbundle } from "./unpack.mjs";

const scope = self.registration.scope;
const stored = (url) => caches.match(url, { cacheName: `limner ${scope}` });
const TYPES = { html: "text/html", css: "text/css", js: "text/javascript", svg: "image/svg+xml", webp: "image/webp" };
let manual = {};

async function answer(request) {
  const url = new URL(request.url);
  if (url.href === `${scope}index.html?latest`) {
    return fetch(request).catch(() => new Response(null, { status: 204 })); // Being offline is no error.
  }
  const path = url.origin + url.pathname;
  const isPage = [scope, `${scope}index.html`].includes(path);
  const kept = await stored(isPage ? `${scope}index.html` : path);
  if (isPage || !kept) return kept ?? fetch(request);
  // The manifest and the icons belong to no version, so the server's copies come first.
  const fresh = await fetch(path, { cache: "no-cache" }).catch(() => null);
  return fresh?.ok ? fresh : kept;
}

/** The files of the stored version's manual, by name. */
async function storedManual() {
  const page = await (await stored(`${scope}index.html`))?.text();
  const url = page?.match(/"manual": {"url": "([^"]+)"/)?.[1];
  const part = url && url !== manual.url && (await stored(scope + url));
  if (part) {
    const bytes = new Response(part.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    manual = { url, files: bytes.then((buffer) => new Map(unbundle(new Uint8Array(buffer)))) };
  }
  return url === manual.url ? manual.files : undefined;
}

async function answerForManual(request, name) {
  const file = (await storedManual())?.get(name);
  if (!file) return fetch(request);
  return new Response(file, { headers: { "Content-Type": TYPES[name.split(".").pop()] ?? "text/plain" } });
}

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  // Anything else under this path, such as another copy of Limner, is none of our business.
  const name = event.request.url.startsWith(scope) && event.request.url.slice(scope.length).split(/[?#]/)[0];
  if (["", "index.html", "manifest.json"].includes(name) || /^icon-\d+\.png$/.test(name)) {
    event.respondWith(answer(event.request));
  } else if (name && name.startsWith("manual/")) {
    event.respondWith(answerForManual(event.request, name.replace(/\/$/, "/index.html")));
  }
});
