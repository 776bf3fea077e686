import { useQuery } from "@tanstack/react-query";

import { Background } from "../api";
import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { fresh } from "../api/queries";
import { deferred } from "../app/deferred";

const CommandList = deferred(async () => (await import("./CommandList")).CommandList);

/** A session's background commands, when it has any. */
export function BackgroundBar({ session }: { session: number }) {
  const commands = useQuery({
    ...fresh(["background", "list", session], () => Background.List(session)),
    // The system has no event for a port that opens.
    refetchInterval: ({ state }) => {
      const running = state.data?.filter((each) => each.state === "running") ?? [];
      return running.length > 0 && (running.every((each) => each.addresses.length > 0) ? 10_000 : 2000);
    },
  }).data;
  useBackendEvent("background", () => void refresh(["background"]));
  return commands?.length ? <CommandList commands={commands} /> : null;
}
