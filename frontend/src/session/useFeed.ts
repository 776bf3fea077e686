import { useEffect, useState } from "react";

import { Sessions } from "../api";
import { listen } from "../api/events";
import type { Jump } from "../navigation/navigation";
import { type Feed, startFeed, type Update, updateFeed } from "./feed";

/** One call of Sessions.Open, and all that has happened since. */
export interface Opened {
  /** Differs from one opening to the next. */
  key: number;
  feed: Feed;
  /** The entry that the page was opened around, or 0 for the newest page. */
  around: number;
  apply: (update: Update) => void;
}

let openings = 0;

/** Opens a session, around a message if there is a jump, and follows its events. */
export function useFeed(id: number, jump: Jump | null) {
  const [opened, setOpened] = useState<Opened | null>(null);
  const [error, setError] = useState<unknown>(null);
  const [attempts, setAttempts] = useState(0);

  useEffect(() => follow(id, jump?.entry ?? 0, setOpened, setError), [id, jump, attempts]);

  const retry = () => {
    setError(null);
    setAttempts(attempts + 1);
  };
  return { opened, error, retry };
}

function follow(id: number, around: number, onChange: (opened: Opened) => void, onError: (error: unknown) => void) {
  const key = ++openings;
  let feed: Feed | null = null;
  let stopped = false;
  // Events that come while Open is in flight may or may not be part of its answer.
  const early: Update[] = [];

  const publish = (next: Feed) => {
    feed = next;
    if (!stopped) onChange({ key, feed, around, apply });
  };
  const apply = (update: Update) => {
    if (feed) publish(updateFeed(feed, update));
    else early.push(update);
  };
  const applyOwn = (session: number, update: Update) => {
    if (session === id) apply(update);
  };

  const listeners = [
    listen("entry", (entry) => applyOwn(entry.session, { entry })),
    listen("live", (live) => applyOwn(live.session, { live })),
    listen("queue", (queue) => applyOwn(queue.session, { queue })),
  ];
  Sessions.Open(id, around).then(
    (view) => publish(early.reduce(updateFeed, startFeed(view))),
    (error: unknown) => {
      if (!stopped) onError(error);
    },
  );
  return () => {
    stopped = true;
    for (const stop of listeners) stop();
  };
}
