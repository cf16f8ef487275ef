// The files of this version, each gzipped: fetched from the site, or read from the single file's own text.

export const version = JSON.parse(document.getElementById("limner-version").textContent);
const loading = new Map();

/** The named part as a Blob, still compressed. It is kept, so a restart needs no server. */
export function part(name, onBytes = () => {}) {
  if (!loading.has(name)) {
    const blob = version.single ? embedded(name, onBytes) : download(name, onBytes);
    blob.catch(() => loading.delete(name));
    loading.set(name, blob);
  }
  return loading.get(name);
}

function describe(name) {
  if (!Object.hasOwn(version.parts, name)) throw new Error(`Limner has no file called ${name}.`);
  return version.parts[name];
}

async function download(name, onBytes) {
  const { url, size } = describe(name);
  const chunks = [];
  let problem = "it is incomplete or damaged";
  try {
    const response = await fetch(url);
    if (!response.ok) problem = `the server answered ${response.status}`;
    for (const reader = response.body.getReader(); response.ok; ) {
      const { done, value } = await reader.read();
      if (done) break;
      chunks.push(value);
      onBytes(value.length);
    }
  } catch {
    problem = "the connection failed";
  }
  const blob = new Blob(chunks);
  if (blob.size !== size) throw new Error(`The file ${url} could not be loaded: ${problem}.`);
  return blob;
}

async function embedded(name, onBytes) {
  const { size } = describe(name);
  if (document.readyState === "loading") await new Promise((done) => addEventListener("DOMContentLoaded", done));
  const text = document.querySelector(`script[data-part="${CSS.escape(name)}"]`)?.textContent ?? "";
  if (text.length !== 4 * Math.ceil(size / 3)) throw new Error("This copy of limner.html is incomplete. Download it again.");
  const blob = Uint8Array.fromBase64
    ? new Blob([Uint8Array.fromBase64(text)])
    : await (await fetch(`data:application/octet-stream;base64,${text}`)).blob();
  onBytes(size);
  return blob;
}
