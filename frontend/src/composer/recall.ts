import { type Entry, Sessions } from "../api";
import { textOf } from "../api/message";
import { metaOf } from "../transcript/rows";
import { changeDraft } from "./drafts";

/** Puts the person's last message in the composer, unless they have begun another meanwhile. */
export async function recall(session: number) {
  const last = await lastMessage(session);
  changeDraft(session, ({ text }) => ({ text: text || last }));
}

async function lastMessage(session: number): Promise<string> {
  const view = await Sessions.Open(session, 0);
  const queued = view.queue.messages.findLast(({ from, text }) => !from && text);
  if (queued) return queued.text;
  // After a long run it lies pages back.
  let { page } = view;
  for (;;) {
    const [found, first] = [page.entries.findLast(wasTyped), page.entries[0]];
    if (found) return textOf(found.message);
    if (!page.hasOlder || !first) return "";
    page = await Sessions.Older(session, first.id);
  }
}

/** Not a guest's message, nor one that a schedule or an agent sent in the owner's name. */
function wasTyped(entry: Entry): boolean {
  const { role, via, sender = "owner" } = entry.message;
  const written = role === "note" ? metaOf(entry).bang !== undefined : role === "user" && !via;
  return written && sender === "owner" && textOf(entry.message) !== "";
}
