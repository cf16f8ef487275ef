// Strokes, and the other edits of edits.js, that no stored record holds yet, under the record's name. localStorage is
// written at once, so they survive a tab that closes the next moment. Their order is the list's: no clock has a say.
import { kept } from "../dom.js";

const journal = (name) => kept("localStorage", `strokes:${name}`);

export const readJournal = (name) => journal(name).get() ?? [];
export const writeJournal = (name, strokes) => journal(name).set(strokes.length ? strokes : null);

/** The strokes that a record lacks. It names the last one that it holds. */
export const notIn = (record, strokes) => strokes.slice(strokes.findIndex(({ id }) => id === record?.stroke) + 1);
