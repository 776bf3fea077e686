import { useQuery } from "@tanstack/react-query";
import { type LucideIcon, MessageSquare, User } from "lucide-react";

import type { spend } from "../api";
import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { queries } from "../api/queries";
import { type Allowance, personAllowance, sessionAllowance } from "./allowance";
import { LimitButton } from "./LimitButton";
import { formatUse } from "./money";
import { readings } from "./readings";

/** Every person, and the sessions that have a limit. shares tells whose requests have had no price of late. */
export function Limits({ payers, shares }: { payers: spend.Payer[]; shares: spend.Share[] }) {
  const sessions = useQuery(queries.sessions).data ?? [];
  useBackendEvent("limits", () => void refresh(readings.payers.queryKey));
  const unpriced = (person: string) => shares.some(({ id, sum }) => id === person && sum.unpriced > 0);
  const limited = sessions.filter(({ limit }) => limit !== undefined).sort((a, b) => b.id - a.id);
  return (
    <ul className="card limits">
      {payers.map(
        (payer) =>
          !payer.removed && <Limit key={payer.id} icon={User} allowance={personAllowance(payer, unpriced(payer.id))} />,
      )}
      {limited.map((session) => (
        <Limit key={session.id} icon={MessageSquare} allowance={sessionAllowance(session, sessions)} />
      ))}
    </ul>
  );
}

function Limit({ icon: Icon, allowance }: { icon: LucideIcon; allowance: Allowance }) {
  const { name, used, limit } = allowance;
  const action = limit === undefined ? "Set limit" : "Change limit";
  return (
    <li className="row">
      <Icon className="muted" />
      <span className="grow truncate">{name}</span>
      {limit !== undefined && used.cost >= limit && (
        <span className="badge" data-tone="warning">
          Reached
        </span>
      )}
      <span className="detail">
        {formatUse(used, limit)}
        {limit === undefined && " · no limit"}
      </span>
      {limit !== undefined && <progress aria-label="Limit used" value={limit === 0 ? 1 : used.cost / limit} />}
      <LimitButton allowance={allowance} aria-label={`${action} for ${name}`}>
        {action}
      </LimitButton>
    </li>
  );
}
