import { useQuery } from "@tanstack/react-query";

import type { Session } from "../api";
import { queries } from "../api/queries";
import { sessionAllowance } from "./allowance";
import { LimitButton } from "./LimitButton";
import { formatUse } from "./money";

/** What a session has cost, with those under it. It opens the session's limit. */
export function SessionCost({ session }: { session: Session }) {
  const allowance = sessionAllowance(session, useQuery(queries.sessions).data ?? []);
  const cost = formatUse(allowance.used, allowance.limit);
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
