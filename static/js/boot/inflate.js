/** The contents of a gzipped Blob or ArrayBuffer, as a Response of the given media type. */
export function inflate(packed, type = "application/octet-stream") {
  const contents = new Response(packed).body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(contents, { headers: { "Content-Type": type } });
}
