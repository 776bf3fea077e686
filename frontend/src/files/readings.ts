import { queryOptions } from "@tanstack/react-query";
import { useEffect } from "react";

import { Files } from "../api";
import { cache } from "../api/cache";
import { listen } from "../api/events";

const lookEvery = 1500;

export function listing(session: number, dir: string) {
  return queryOptions({ queryKey: ["folder", session, dir], queryFn: () => Files.List(session, dir), gcTime: 0 });
}

export function viewing(session: number, path: string, sheet: number) {
  return queryOptions({
    queryKey: ["folder", session, path, sheet],
    queryFn: () => Files.View(session, path, sheet),
    gcTime: 0,
  });
}

/** Reads again whatever is shown and has changed. Looking works on every disk, and holds nothing open, as watching would. */
export function useStayCurrent(session: number) {
  useEffect(() => {
    let looking = false;
    const look = async () => {
      const shown = cache
        .getQueryCache()
        .findAll({ queryKey: ["folder", session], type: "active", fetchStatus: "idle" });
      const paths = shown.map(({ queryKey }) => String(queryKey[2]));
      const stamps = await Files.Stamps(session, paths);
      shown.forEach(({ queryKey, state }, index) => {
        const known = state.status === "error" ? "" : (state.data as { stamp: string }).stamp;
        if (stamps[index] !== known) void cache.invalidateQueries({ queryKey, exact: true });
      });
    };
    const tick = () => {
      if (looking || document.hidden) return;
      looking = true;
      // What fails here fails in the readings too, which show it.
      void Promise.allSettled([look()]).then(() => (looking = false));
    };
    const timer = setInterval(tick, lookEvery);
    const stop = listen("changes", tick);
    return () => {
      clearInterval(timer);
      stop();
    };
  }, [session]);
}
