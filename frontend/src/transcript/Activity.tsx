import { Hand, RefreshCw } from "lucide-react";

import type { Live, Session } from "../api";
import { Spinner } from "../ui/Spinner";
import { useNow } from "../ui/useNow";

/** The line under a running session that says what it is doing. */
export function Activity({ session, live }: { session: Session; live: Live }) {
  return (
    <div className="activity column row" role="status">
      {session.state === "waiting" ? (
        <>
          <Hand data-tone="warning" />
          Waiting for your approval
        </>
      ) : live.retryAt ? (
        <Retry key={live.retryAt} reason={live.retryReason} at={live.retryAt} />
      ) : (
        <>
          <Spinner />
          {live.status || (live.thinking && !live.text ? "Thinking…" : "Working…")}
        </>
      )}
    </div>
  );
}

function Retry({ reason, at }: { reason: string; at: number }) {
  const seconds = Math.ceil((at - useNow(250)) / 1000);
  return (
    <>
      <RefreshCw data-tone="warning" />
      <span className="selectable">
        {reason} <span role="timer">{seconds > 0 ? `Trying again in ${seconds} s.` : "Trying again…"}</span>
      </span>
    </>
  );
}
