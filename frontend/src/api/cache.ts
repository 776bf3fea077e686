import { QueryClient } from "@tanstack/react-query";

import type { Session } from ".";
import { listen } from "./events";
import { queries } from "./queries";

// The backend is in this process: being offline does not matter, and a failure would only repeat.
export const cache = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: false, refetchOnWindowFocus: false },
    mutations: { networkMode: "always" },
  },
});

/** Reads again everything whose key starts with queryKey. A reading in flight may be too old, so it is dropped. */
export async function refresh(queryKey: readonly unknown[]) {
  await cache.cancelQueries({ queryKey });
  await cache.invalidateQueries({ queryKey });
}

/** Reads again whatever depends on sign-ins and servers. */
export function refreshProviders() {
  return refresh(["providers"]);
}

/** Keeps the cache in step with the backend's events, for the life of the page. */
export function followBackend() {
  listen("session", (session) => changeSessions((all) => [session, ...all.filter(({ id }) => id !== session.id)]));
  listen("deleted", ({ session }) => changeSessions((all) => all.filter(({ id }) => id !== session)));
  listen("approvals", () => void refresh(queries.approvals.queryKey));
  listen("notice", () => void refresh(queries.notices.queryKey));
  listen("notices", () => void refresh(queries.notices.queryKey));
  listen("changes", ({ session }) => void refresh(queries.changes(session).queryKey));
  listen("devices", (devices) => cache.setQueryData(queries.devices.queryKey, devices));
  listen("phoneUse", () => void refresh(queries.phoneUses.queryKey));
  listen("providers", () => void refreshProviders());
  // Local only, the default model and Models for subagents are settings too.
  listen("setting", () => void Promise.all([refresh(queries.settings.queryKey), refreshProviders()]));
}

/** Applies an event to the session list, after its first reading if that is still in flight. */
function changeSessions(change: (sessions: Session[]) => Session[]) {
  // The sidebar shows a reading that failed.
  void Promise.allSettled([cache.query(queries.sessions)]).then(() => {
    cache.setQueryData(queries.sessions.queryKey, (sessions) => sessions && change(sessions));
  });
}
