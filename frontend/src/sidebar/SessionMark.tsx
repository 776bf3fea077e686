import { CircleAlert, CirclePause, Hand, Wallet } from "lucide-react";
import type { ReactNode } from "react";

import type { Session } from "../api";
import { useStandstill } from "../phone/Standstill";
import { Spinner } from "../ui/Spinner";

const stateMarks: Record<string, { label: string; mark: ReactNode }> = {
  working: { label: "Working", mark: <Spinner /> },
  waiting: { label: "Waiting for you", mark: <Hand data-tone="warning" /> },
  interrupted: { label: "Interrupted", mark: <CirclePause data-tone="warning" /> },
  held: { label: "At a spend limit", mark: <Wallet data-tone="warning" /> },
  failed: { label: "Failed", mark: <CircleAlert data-tone="error" /> },
};
const unreadMark = { label: "Unread", mark: <span className="dot" /> };

/** What a session is doing, or nothing for one that is idle and read. */
export function SessionMark({ session }: { session: Session }) {
  const still = useStandstill(session);
  const status = still
    ? { label: still.label, mark: <still.icon data-tone="warning" /> }
    : (stateMarks[session.state] ?? (session.unread ? unreadMark : null));
  return (
    status && (
      <span className="row session-mark" role="img" aria-label={status.label}>
        {status.mark}
      </span>
    )
  );
}
