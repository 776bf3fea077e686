import { useQuery } from "@tanstack/react-query";

import { Approvals } from "../api";
import { queries } from "../api/queries";
import { Button } from "../ui/Button";
import { Exact } from "../ui/Exact";
import { useShortPath } from "../ui/paths";
import { Item, Section } from "../ui/Section";
import { Loaded } from "../ui/States";
import { attempt } from "../ui/toast";

export function Grants() {
  const grants = useQuery(queries.grants);
  const sessions = useQuery(queries.sessions).data;
  const shortPath = useShortPath();
  const reach = (session: number, folder: string) =>
    session
      ? `In the session “${sessions?.find(({ id }) => id === session)?.title ?? session}”`
      : `In every session in ${shortPath(folder)}`;

  return (
    <Section title="Allowed commands" description="These exact commands run without asking.">
      <Loaded query={grants}>
        {(all) => (
          <div className="card">
            {all.length === 0 && (
              <p className="muted">None yet. “Allow for session” and “Allow for folder” add them.</p>
            )}
            {all.map(({ id, command, session, folder }) => (
              <Item
                key={id}
                title={
                  <code className="grant-command selectable">
                    <Exact text={command} />
                  </code>
                }
                detail={reach(session, folder)}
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
