import { useQuery } from "@tanstack/react-query";

import { Worktrees } from "../api";
import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { fresh, list } from "../api/queries";
import { openSession } from "../navigation/navigation";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { baseName, useShortPath } from "../ui/paths";
import { Item, Section } from "../ui/Section";
import { attempt } from "../ui/toast";

const reading = fresh(["worktrees", "list"], () => list(Worktrees.List()));

/** The worktrees that have files on the disk, if any has. */
export function WorktreeList() {
  const all = useQuery(reading).data;
  const shortPath = useShortPath();
  useBackendEvent("worktrees", () => void refresh(reading.queryKey));
  if (!all?.length) return null;
  return (
    <Section
      title="Worktrees"
      description="One goes when its session is archived, unless it holds work that git does not have."
    >
      <div className="card">
        {all.map(({ path, project, branch, kept, session }) => (
          <Item
            key={path}
            title={`${baseName(project)} · ${branch}`}
            detail={kept ? `Its ignored files are in \`${shortPath(kept)}\`` : `\`${shortPath(path)}\``}
          >
            {session ? (
              <Button onClick={() => openSession(session)}>Open session</Button>
            ) : (
              <Confirm
                question="Delete its uncommitted and ignored files for good? Its commits stay on a branch."
                action="Delete them"
                onConfirm={() => attempt(Worktrees.Discard(path))}
              >
                <Button>Discard</Button>
              </Confirm>
            )}
          </Item>
        ))}
      </div>
    </Section>
  );
}
