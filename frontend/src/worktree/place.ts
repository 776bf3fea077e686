import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";

import { Worktrees } from "../api";
import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { fresh } from "../api/queries";

const readAgain = () => void refresh(["worktrees", "place"]);

/** Where a folder stands in git. The agent may switch branches in a run, and the person in another window. */
export function usePlace(folder: string) {
  useBackendEvent("worktrees", readAgain);
  useBackendEvent("ended", readAgain);
  useEffect(() => {
    const onFocus = () => readAgain();
    window.addEventListener("focus", onFocus);
    return () => window.removeEventListener("focus", onFocus);
  }, []);
  return useQuery({ ...fresh(["worktrees", "place", folder], () => Worktrees.Place(folder)), enabled: folder !== "" })
    .data;
}
