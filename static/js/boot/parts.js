// The files of this version, each compressed: from the offline store, from the site, or from the single file's own text.

export const describeVersion = (page) => JSON.parse(page.getElementById("limner-version").textContent);
export const version = describeVersion(document);
export const home = new URL(".", location.href).href;
export const STORE = `limner ${home}`;

const PATIENCE = 60_000; // Milliseconds with no byte before a download is given up.
const loading = new Map();

/** The named part as a Blob, still compressed. It is kept, so a restart needs no server. `onBytes` follows a download. */
export function part(name, onBytes = () => {}) {
  if (!Object.hasOwn(version.parts, name)) return Promise.reject(new Error(`Limner has no file called ${name}.`));
  const { url } = version.parts[name];
  if (!loading.has(url)) {
    loading.set(url, version.single ? embedded(name) : storedOrDownloaded(version.parts[name], onBytes));
    loading.get(url).catch(() => loading.delete(url));
  }
  return loading.get(url);
}

/** A part of any version, without a second download if this page has it already. */
export const anyPart = (entry) => loading.get(entry.url) ?? download(entry, () => {});

/** The stored response, if there is one. Insecure and sandboxed pages have no store. */
export async function stored(url) {
  try {
    return await caches.match(url, { cacheName: STORE });
  } catch {
    return undefined;
  }
}

async function storedOrDownloaded(entry, onBytes) {
  return (await stored(entry.url))?.blob() ?? download(entry, onBytes);
}

async function download({ url, size }, onBytes) {
  const [chunks, stalled] = [[], new AbortController()];
  let [problem, received, timer] = ["it is incomplete or damaged", 0];
  const wait = () => {
    clearTimeout(timer);
    timer = setTimeout(() => stalled.abort(), PATIENCE);
  };
  try {
    wait();
    const response = await fetch(url, { signal: stalled.signal });
    if (!response.ok) problem = `the server answered ${response.status}`;
    for (const reader = response.body.getReader(); response.ok; wait()) {
      const { done, value } = await reader.read();
      if (done) break;
      chunks.push(value);
      onBytes((received += value.length));
    }
  } catch {
    problem = "the connection failed";
  }
  clearTimeout(timer);
  const blob = new Blob(chunks);
  if (blob.size !== size) throw new Error(`The file ${url} could not be loaded: ${problem}.`);
  return blob;
}

async function embedded(name) {
  const { size } = version.parts[name];
  if (document.readyState === "loading") await new Promise((done) => addEventListener("DOMContentLoaded", done));
  const text = document.querySelector(`script[data-part="${CSS.escape(name)}"]`)?.textContent ?? "";
  if (text.length !== 4 * Math.ceil(size / 3)) throw new Error("This copy of limner.html is incomplete. Download it again.");
  return Uint8Array.fromBase64
    ? new Blob([Uint8Array.fromBase64(text)])
    : (await fetch(`data:application/octet-stream;base64,${text}`)).blob();
}
