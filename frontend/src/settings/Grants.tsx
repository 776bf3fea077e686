import { useQuery } from "@tanstack/react-query";

import { Approvals } from "../api";
import { queries } from "../api/queries";
import { Button } from "../ui/Button";
import { Exact } from "../ui/Exact";
import { capitalise } from "../ui/format";
import { useShortPath } from "../ui/paths";
import { Item, Section } from "../ui/Section";
import { Loaded } from "../ui/States";
import { attempt } from "../ui/toast";

/** What a grant has in place of a folder when its command is for a phone's shell. */
const onPhone = "the phone";

const kinds: Record<string, string> = { browse: "A site · ", remote: "An MCP tool · " };

export function Grants() {
  const grants = useQuery(queries.grants);
  const sessions = useQuery(queries.sessions).data;
  const shortPath = useShortPath();
  const reach = (session: number, folder: string) => {
    const title = `“${sessions?.find(({ id }) => id === session)?.title ?? session}”`;
    if (!folder) return "Always allowed, with no confirmation";
    if (folder === onPhone) return session ? `On the phone, in the task ${title}` : "On any phone, in every task";
    return session ? `In the session ${title}` : `In every session in ${shortPath(folder)}`;
  };

  return (
    <Section
      title="Allowed without asking"
      description="Exact commands, sites, MCP tools, and confirmations that you have given for good."
    >
      <Loaded query={grants}>
        {(all) => (
          <div className="card">
            {all.length === 0 && (
              <p className="muted">None yet. “Allow for session”, “Allow for folder” and “Always allow” add them.</p>
            )}
            {all.map(({ id, kind, command, session, folder }) => (
              <Item
                key={id}
                title={
                  folder ? (
                    <code className="grant-command selectable">
                      <Exact text={command} />
                    </code>
                  ) : (
                    <span className="selectable">
                      <Exact text={capitalise(command)} />
                    </span>
                  )
                }
                detail={(kinds[kind ?? ""] ?? "") + reach(session, folder)}
              >
                <Button onClick={() => attempt(Approvals.Revoke(id).then(() => grants.refetch()))}>Revoke</Button>
              </Item>
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
