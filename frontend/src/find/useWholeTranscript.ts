import { useEffect, useEffectEvent, useState } from "react";

import { type Page, Sessions } from "../api";
import type { Opened } from "../session/useFeed";

/** Pages in all of an open session. The list draws only what is in sight, so that costs little but memory. */
export function useWholeTranscript({ feed, apply }: Opened) {
  const { hasOlder, hasNewer } = feed.page;
  const [error, setError] = useState<unknown>(null);

  // One side at a time: the list keeps its place only if rows come at one end.
  const read = useEffectEvent(async (older: boolean, signal: AbortSignal) => {
    const pages: Page[] = [];
    for (let last = feed.page; older ? last.hasOlder : last.hasNewer; pages.push(last)) {
      const edge = last.entries.at(older ? 0 : -1)?.id ?? 0;
      last = await (older ? Sessions.Older : Sessions.Newer)(feed.session.id, edge);
      if (signal.aborted) return;
    }
    const added = (older ? pages.reverse() : pages).flatMap((page) => page.entries);
    const page = { entries: added, hasOlder: false, hasNewer: false };
    apply(older ? { older: page } : { newer: page });
  });
  useEffect(() => {
    if (!hasOlder && !hasNewer) return;
    const reading = new AbortController();
    read(hasOlder, reading.signal).catch(setError);
    return () => reading.abort();
  }, [hasOlder, hasNewer]);

  return { whole: !hasOlder && !hasNewer, error };
}
