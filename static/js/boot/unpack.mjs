// Shared by the worker and by the build's snapshot step, which must see the same file system.

export const LIBRARY = "/lib/python3.14";

/** A bundle is the length of an index, the index (JSON: [[name, size], ...]), then the files end to end. */
export function unbundle(bundle) {
  let offset = 4 + new DataView(bundle.buffer, bundle.byteOffset).getUint32(0, true);
  const index = JSON.parse(new TextDecoder().decode(bundle.subarray(4, offset)));
  return index.map(([name, size]) => [name, bundle.subarray(offset, (offset += size))]);
}

export function unpack(files, bundle) {
  const made = new Set();
  for (const [name, bytes] of unbundle(bundle)) {
    const path = `${LIBRARY}/${name}`;
    const folder = path.slice(0, path.lastIndexOf("/"));
    if (!made.has(folder)) files.mkdirTree(folder);
    made.add(folder);
    files.writeFile(path, bytes, { canOwn: true });
  }
}

/** Saved function pointers are slots of this table. A function's name is its number in its module, in any engine. */
export function tableChecksum(table, firstSlot) {
  let sum = table.length;
  for (let slot = firstSlot; slot < table.length; slot++) sum = (Math.imul(sum, 31) + Number(table.get(slot)?.name ?? -1)) | 0;
  return sum;
}

/** Stands in for the zipped standard library, whose files come in bundles like any others. */
export const EMPTY_ZIP = Uint8Array.of(80, 75, 5, 6, ...Array(18).fill(0));

/** The interpreter's constants lie in its memory from the start. XOR takes them out of a snapshot, or puts them back. */
export function toggleConstants(snapshot, freshMemory) {
  const heapOffset = new Uint32Array(snapshot.buffer, 0, 2)[1];
  const [saved, fresh] = [new Int32Array(snapshot.buffer, heapOffset), new Int32Array(freshMemory, 0, 1 << 21)];
  for (let i = 0; i < fresh.length; i++) saved[i] ^= fresh[i];
}
