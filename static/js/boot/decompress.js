// The worker's parts: Zstandard for Python and its libraries, gzip for the project's own files.
import { ZSTDDecoder } from "zstddec/stream";
import { inflate } from "./inflate.js";

const GZIP = 0x1f; // Its first byte.
const decoder = new ZSTDDecoder();

const decoderReady = decoder.init();

/** The contents of a Zstandard ArrayBuffer, at once. Streaming keeps the decoder's memory, which never shrinks, small. */
export function unzstd(packed) {
  const chunks = [];
  for (const chunk of decoder.decodeStreaming([new Uint8Array(packed)])) {
    if (!chunk.length) throw new Error("One of its files is damaged.");
    chunks.push(chunk);
  }
  const contents = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  chunks.reduce((offset, chunk) => (contents.set(chunk, offset), offset + chunk.length), 0);
  return contents;
}

export async function decompress(packed) {
  if (new Uint8Array(packed)[0] === GZIP) return new Uint8Array(await inflate(packed).arrayBuffer());
  await decoderReady;
  return unzstd(packed);
}
