// Saved work in IndexedDB: a record for each piece of work, and its files under [work, digest].
import { database, done } from "./database.js";
import { writeJournal } from "./journal.js";

const transact = database("work", ["records", "files"], (made) => {
  made.createObjectStore("records", { keyPath: "work" });
  made.createObjectStore("files");
});

const filesOf = (work) => IDBKeyRange.bound([work], [work, []]);

export const listRecords = () => transact("readonly", (records) => done(records.getAll()));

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
    const stored = await done(records.get(record.work));
    if (stored?.revision !== seen) return false;
    const had = stored?.digests ?? [];
    for (const digest of had) if (!record.digests.includes(digest)) files.delete([record.work, digest]);
    for (const digest of record.digests) if (!had.includes(digest)) files.put(contents[digest], [record.work, digest]);
    const bytes = record.digests.reduce((sum, digest) => sum + contents[digest].byteLength, 0);
    records.put({ ...record, bytes, worth: record.worth || Boolean(stored?.worth) });
    return true;
  });

export const remove = (works) =>
  transact("readwrite", (records, files) => {
    for (const work of works) {
      records.delete(work);
      files.delete(filesOf(work));
      writeJournal(work, []);
    }
  });
