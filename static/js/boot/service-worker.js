// Answers for the page when the server is gone. It is the same in every version: offline.js decides what is stored.

const scope = self.registration.scope;

async function answer(request) {
  const url = new URL(request.url);
  if (url.href === `${scope}index.html?latest`) {
    return fetch(request).catch(() => new Response(null, { status: 204 })); // Being offline is no error.
  }
  const path = url.origin + url.pathname;
  const stored = await caches.match(path === scope ? `${scope}index.html` : path, { cacheName: `limner ${scope}` });
  return stored ?? fetch(request);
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
