import type { Entry, Live, Page, Queue, View } from "../api";
import { textOf } from "../api/message";

/** An open session: its View, kept up to date. */
export interface Feed extends View {
  /** Entries announced while the page stops short of the end. They join it once paging gets there. */
  ahead: Entry[];
}

export type Update = { entry: Entry } | { live: Live } | { queue: Queue } | { older: Page } | { newer: Page };

export function startFeed(view: View): Feed {
  return { ...view, ahead: [] };
}

/** Applies an event or a page. Whatever the feed holds already is dropped, so an update may safely come twice. */
export function updateFeed(feed: Feed, update: Update): Feed {
  if ("entry" in update) return addEntry(feed, update.entry);
  if ("live" in update) return { ...feed, live: continueLive(feed.live, update.live) };
  if ("queue" in update) return { ...feed, queue: update.queue };
  if ("older" in update) {
    const { entries, hasOlder } = update.older;
    return { ...feed, page: { ...feed.page, hasOlder, entries: join(entries, feed.page.entries) } };
  }
  const { entries, hasNewer } = update.newer;
  const page = { ...feed.page, hasNewer, entries: join(feed.page.entries, entries) };
  return hasNewer
    ? { ...feed, page }
    : { ...feed, page: { ...page, entries: join(page.entries, feed.ahead) }, ahead: [] };
}

function addEntry(feed: Feed, entry: Entry): Feed {
  if (feed.page.hasNewer) return { ...feed, ahead: [...feed.ahead, entry] };
  const entries = join(feed.page.entries, [entry]);
  if (entries.length === feed.page.entries.length) return feed;
  // The event that clears the stream comes next. Without this, the answer could show twice for a frame.
  const streamed = entry.message.role === "assistant" && textOf(entry.message).trim() === feed.live.text.trim();
  const live = streamed ? { ...feed.live, thinking: "", text: "" } : feed.live;
  return { ...feed, page: { ...feed.page, entries }, live };
}

function join(earlier: Entry[], later: Entry[]): Entry[] {
  const last = earlier.at(-1)?.id ?? 0;
  return [...earlier, ...later.filter(({ id }) => id > last)];
}

function continueLive(live: Live, next: Live): Live {
  if (next.seq <= live.seq) return live;
  if (!next.append) return next;
  return {
    ...next,
    thinking: live.thinking + next.thinking,
    text: live.text + next.text,
    output: live.output + next.output,
  };
}
