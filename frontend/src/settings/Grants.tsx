import { useQuery } from "@tanstack/react-query";

import { Approvals, type guard } from "../api";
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

const kinds: Record<string, string> = {
  browse: "A site · ",
  network: "A host that commands may reach · ",
  remote: "An MCP tool · ",
  phone: "A phone · ",
};

export function Grants() {
  const grants = useQuery(queries.grants);
  const sessions = useQuery(queries.sessions).data;
  const shortPath = useShortPath();
  const reach = ({ kind, session, folder }: guard.Grant) => {
    const title = `“${sessions?.find(({ id }) => id === session)?.title ?? session}”`;
    if (!folder) return kind ? "Everywhere" : "Always allowed, with no confirmation";
    if (folder === onPhone) return session ? `On the phone, in ${title}` : "On any phone, in every session";
    return session ? `In the session ${title}` : `In every session in ${shortPath(folder)}`;
  };

  return (
    <Section
      title="Allowed without asking"
      description="Commands, hosts, sites, MCP tools, phones, and confirmations that you have given for good."
    >
      <Loaded query={grants}>
        {(all) => (
          <div className="card">
            {all.length === 0 && (
              <p className="muted">None yet. “Allow for session”, “Allow for folder” and “Always allow” add them.</p>
            )}
            {all.map((grant) => (
              <Item
                key={grant.id}
                title={<Covered grant={grant} />}
                detail={(kinds[grant.kind ?? ""] ?? "") + reach(grant) + terms(grant)}
              >
                <Button onClick={() => attempt(Approvals.Revoke(grant.id).then(() => grants.refetch()))}>Revoke</Button>
              </Item>
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}

function terms({ prefix, access }: guard.Grant): string {
  return (prefix ? " · With any arguments" : "") + (access ? ` · It may ${access}` : "");
}

function Covered({ grant: { command, prefix, kind, folder } }: { grant: guard.Grant }) {
  return folder || kind ? (
    <>
      <code className="grant-command selectable">
        <Exact text={command} />
      </code>
      {prefix && " …"}
    </>
  ) : (
    <span className="selectable">
      <Exact text={capitalise(command)} />
    </span>
  );
}
