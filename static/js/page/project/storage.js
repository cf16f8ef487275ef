// Saved work in IndexedDB: a record for each project. Its files, and the text of each image's entry, lie under
// [work, digest], so a save writes only those that are new. Each image's result lies under [work, "result", id].
import { database, done } from "./database.js";
import { writeJournal } from "./journal.js";

const transact = database("work", ["records", "files"], (made) => {
  made.createObjectStore("records", { keyPath: "work" });
  made.createObjectStore("files");
});

const under = (...key) => IDBKeyRange.bound(key, [...key, []]);

function without(all = [], some = []) {
  const unwanted = new Set(some);
  return all.filter((each) => !unwanted.has(each));
}

export const sizeOf = (contents) => Object.values(contents).reduce((sum, each) => sum + (each.size ?? each.length), 0);
export const listRecords = () => transact("readonly", (records) => done(records.getAll()));
export const loadResults = (work) => transact("readonly", (_, files) => done(files.getAll(under(work, "result"))));

/** `{record, files}` of a piece of work, or null. */
export const load = (work) =>
  transact("readonly", async (records, files) => {
    const record = await done(records.get(work));
    if (!record) return null;
    const contents = await Promise.all(record.digests.map((digest) => done(files.get([work, digest]))));
    return { record, files: Object.fromEntries(record.digests.map((digest, index) => [digest, contents[index]])) };
  });

/** Store `record`, if the stored one still has the revision `seen`. Otherwise it was since changed or removed. */
export const save = (record, contents, seen) =>
  transact("readwrite", async (records, files) => {
    const { work, digests, images } = record;
    const stored = await done(records.get(work));
    if (stored?.revision !== seen) return false;
    for (const digest of without(stored?.digests, digests)) files.delete([work, digest]);
    for (const id of without(stored?.images, images)) files.delete([work, "result", id]);
    for (const digest of without(digests, stored?.digests)) files.put(contents[digest], [work, digest]);
    records.put({ ...record, bytes: sizeOf(contents), worth: record.worth || Boolean(stored?.worth) });
    return true;
  });

/** Store the result of an image, unless its work has been cleared. */
export const saveResult = (work, id, result) =>
  transact("readwrite", async (records, files) => {
    if (await done(records.getKey(work))) files.put(result, [work, "result", id]);
  });

export const remove = (works) =>
  transact("readwrite", (records, files) => {
    for (const work of works) {
      records.delete(work);
      files.delete(under(work));
      writeJournal(work, []);
    }
  });
