// Answers for the page when the server is gone. It is the same in every version: offline.js decides what is stored.

const scope = self.registration.scope;

async function answer(request) {
  const url = new URL(request.url);
  if (url.href === `${scope}index.html?latest`) {
    return fetch(request).catch(() => new Response(null, { status: 204 })); // Being offline is no error.
  }
  const path = url.origin + url.pathname;
  const isPage = [scope, `${scope}index.html`].includes(path);
  const stored = await caches.match(isPage ? `${scope}index.html` : path, { cacheName: `limner ${scope}` });
  if (isPage || !stored) return stored ?? fetch(request);
  // The manifest and the icons belong to no version, so the server's copies come first.
  const fresh = await fetch(path, { cache: "no-cache" }).catch(() => null);
  return fresh?.ok ? fresh : stored;
}

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  // Anything else under this path, such as another copy of Limner, is none of our business.
  const name = event.request.url.startsWith(scope) && event.request.url.slice(scope.length).split(/[?#]/)[0];
  if (["", "index.html", "manifest.json"].includes(name) || /^icon-\d+\.png$/.test(name)) {
    event.respondWith(answer(event.request));
  }
});
