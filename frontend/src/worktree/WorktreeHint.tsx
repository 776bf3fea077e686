import { useQuery } from "@tanstack/react-query";

import { queries } from "../api/queries";
import { focusComposer } from "../composer/focus";
import { isRunning } from "../session/state";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { useShortPath } from "../ui/paths";

interface WorktreeHintProps {
  folder: string;
  branch: string;
  chosen: boolean;
  onChoose: () => void;
}

/** Says what a chosen worktree begins from, or suggests one while another session is at work in the folder. */
export function WorktreeHint({ folder, branch, chosen, onChoose }: WorktreeHintProps) {
  const shortPath = useShortPath();
  const prefix = (path: string) => `${shortPath(path).replaceAll("\\", "/").replace(/\/$/, "")}/`;
  const overlaps = (other: string) =>
    prefix(other).startsWith(prefix(folder)) || prefix(folder).startsWith(prefix(other));
  const busy = useQuery(queries.sessions).data?.find(
    (each) => each.settings.kind === "folder" && isRunning(each) && overlaps(each.project ?? each.settings.folder),
  );
  if (chosen) {
    return (
      <p className="detail" role="status">
        It begins from the last commit{branch && ` of ${branch}`}, without your uncommitted changes. Your folder stays
        as it is until you bring the work back.
      </p>
    );
  }
  if (!busy) return null;
  return (
    <Callout level="info" message={`“${busy.title}” is at work in this project. A worktree keeps the two apart.`}>
      <Button
        onClick={() => {
          onChoose();
          focusComposer();
        }}
      >
        Use a worktree
      </Button>
    </Callout>
  );
}
