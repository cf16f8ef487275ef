/** The contents of a gzipped Blob, as a Response of the given media type. */
export function inflate(blob, type = "application/octet-stream") {
  return new Response(blob.stream().pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": type } });
}

/** An address from which the gzipped script can be run. */
export async function scriptAddress(blob) {
  return URL.createObjectURL(await inflate(blob, "text/javascript").blob());
}
