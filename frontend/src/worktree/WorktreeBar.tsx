import { useMutation } from "@tanstack/react-query";
import { GitBranch } from "lucide-react";

import { type Session, Worktrees } from "../api";
import { focusComposerAfter } from "../composer/focus";
import { bringBack } from "../session/actions";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { useShortPath } from "../ui/paths";
import { usePlace } from "./place";

/** The line above the composer of a session that has its own worktree. */
export function WorktreeBar({ session }: { session: Session }) {
  const { folder } = session.settings;
  const place = usePlace(folder);
  const shortPath = useShortPath();
  const restore = useMutation({ mutationFn: () => focusComposerAfter(Worktrees.Restore(folder)) });
  if (!place) return null;
  return (
    <>
      <Problem error={place.closed && restore.error} />
      <div className="dock-line row" role="group" aria-label="Worktree">
        <GitBranch />
        <span className="grow truncate detail" title={place.closed ? place.branch : shortPath(folder)}>
          {place.closed ? `Put away. The work is on ${place.branch}` : "Works in its own worktree"}
        </span>
        {place.closed ? (
          <Button variant="quiet" busy={restore.isPending} onClick={() => restore.mutate()}>
            Open it again
          </Button>
        ) : (
          <Button variant="quiet" onClick={() => bringBack(session)}>
            Bring back…
          </Button>
        )}
      </div>
    </>
  );
}
