import { useRef, useState } from "react";

import { Sessions } from "../api";
import type { Opened } from "../session/useFeed";
import { attempt } from "../ui/toast";

/** Loads the pages on either side of an open session's, one at a time. */
export function usePaging({ feed, apply }: Opened) {
  const { entries, hasOlder, hasNewer } = feed.page;
  const loading = useRef(false);
  const first = entries[0]?.id ?? 0;
  const last = entries.at(-1)?.id ?? 0;

  // The list must be told, in the very render that prepends rows, to keep its place counting from the end.
  const [seen, setSeen] = useState({ feed, first, prepended: false });
  if (seen.feed !== feed) setSeen({ feed, first, prepended: first < seen.first });

  const load = (wanted: boolean, read: () => Promise<void>) => {
    if (!wanted || loading.current) return;
    loading.current = true;
    attempt(read().finally(() => (loading.current = false)));
  };
  return {
    prepended: seen.prepended,
    loadOlder: () => load(hasOlder, async () => apply({ older: await Sessions.Older(feed.session.id, first) })),
    loadNewer: () => load(hasNewer, async () => apply({ newer: await Sessions.Newer(feed.session.id, last) })),
  };
}
