import { useQuery } from "@tanstack/react-query";

import type { Session } from "../api";
import { queries } from "../api/queries";
import { formatCost } from "../ui/format";
import { sessionAllowance } from "./allowance";
import { LimitButton } from "./LimitButton";
import { formatLimit } from "./money";

/** What a session has cost, with those under it. It opens the session's limit. */
export function SessionCost({ session }: { session: Session }) {
  const allowance = sessionAllowance(session, useQuery(queries.sessions).data ?? []);
  const { used, limit } = allowance;
  // Before the first reply, nothing says whether the model has a price.
  const unused = used.cost === 0 && !used.unpriced && session.contextTokens === 0;
  const of = limit === undefined ? "" : ` of ${formatLimit(limit)}`;
  const cost = unused && !of ? "No spend limit" : formatCost(used) + of;
  return (
    <LimitButton
      allowance={allowance}
      variant="quiet"
      className="session-cost"
      aria-label={`Cost: ${cost}`}
      title="What this session has cost, with those under it. Click to set a limit."
    >
      {cost}
    </LimitButton>
  );
}
