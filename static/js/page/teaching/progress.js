// Finds stored answers and recordings for Python, which keeps them through the autosave, and lists the lessons.
import { on, onDocument, send, sendAtOnce } from "../../boot/bridge.js";
import { $, button, hit } from "../dom.js";
import { recall, records, resume } from "../project/autosave.js";
import { reopen, when } from "../project/recent.js";
import { tell } from "../status.js";

const dialog = $("#lessons");
const followsLink = Boolean(location.hash);
let offer = null; // To begin afresh. Its message leaves with the work that it speaks of.

/** Newest first. The autosave reports storage that cannot be read. */
const recordsOf = async (kind) => (await records().catch(() => [])).filter((record) => record.kind === kind);

onDocument(async (_, { restarted, sendFirst }) => {
  for (const kind of restarted || !followsLink ? ["recording", "lesson"] : ["recording"]) {
    const saved = await resume(kind);
    if (saved) sendFirst(`reopen-${kind}`, saved);
  }
});

/** Python waits for the answer, so there always is one. */
async function answer(kind, pick) {
  const record = pick(await recordsOf(kind));
  sendAtOnce(`found-${kind}`, (record && (await recall(record.work).catch(() => null))) ?? {});
}

on("find-recording", () => answer("recording", ([newest]) => newest));
on("find-lesson", ({ title, digest }) =>
  answer("lesson", (all) => {
    const editions = all.filter(({ lesson }) => lesson === title);
    return editions.find(({ digests }) => digests.includes(digest)) ?? editions[0];
  }),
);

on("list-lesson", async () => {
  const all = await recordsOf("lesson");
  const newest = all.filter((record) => record === all.find(({ lesson }) => lesson === record.lesson));
  sendAtOnce("found-lesson", { records: newest.map(({ document, ...summary }) => ({ ...summary, when: when.format(summary.time) })) });
});

on("resumed", ({ text, afresh }) => tell(text, false, (offer = button("Begin afresh", () => send(afresh)))));
on("put-away", () => offer?.parentElement.remove());

addEventListener("click", (event) => {
  if (hit(event, "#lessons") && hit(event, ".ways button")) dialog.close();
  const { record } = hit(event, "[data-record]")?.dataset ?? {};
  if (record) reopen({ work: record, kind: "lesson" });
  if (!hit(event, '[data-dialog="lessons"]')) return;
  dialog.showModal();
  send("lessons");
});
