import { useQuery } from "@tanstack/react-query";
import { Hand, RefreshCw } from "lucide-react";

import type { Live, Session } from "../api";
import { queries } from "../api/queries";
import { ResumeButton, useStandstill } from "../phone/Standstill";
import { Spinner } from "../ui/Spinner";
import { useNow } from "../ui/useNow";

/** The line under a running session that says what it is doing. */
export function Activity({ session, live }: { session: Session; live: Live }) {
  const still = useStandstill(session);
  return (
    <div className="activity column row" role="status">
      {session.state === "waiting" ? (
        <Waiting session={session.id} />
      ) : still ? (
        <>
          <still.icon data-tone="warning" />
          {/* The status of a phone that is away has its remedy. */}
          {(!still.paused && live.status) || still.words}
          {still.paused && <ResumeButton serial={still.paused} />}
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

const awaited: Record<string, string> = { question: "answer", auth: "authorisation" };

function Waiting({ session }: { session: number }) {
  const asked = useQuery(queries.approvals).data?.find((approval) => approval.session === session);
  return (
    <>
      <Hand data-tone="warning" />
      {asked ? `Waiting for your ${awaited[asked.effect.question?.kind ?? ""] ?? "approval"}` : "Waiting for you"}
    </>
  );
}

function Retry({ reason, at }: { reason: string; at: number }) {
  const seconds = Math.ceil((at - useNow(250)) / 1000);
  const wait = seconds > 90 ? `${Math.ceil(seconds / 60)} min` : `${seconds} s`;
  return (
    <>
      <RefreshCw data-tone="warning" />
      <span className="selectable">
        {reason} <span role="timer">{seconds > 0 ? `Trying again in ${wait}.` : "Trying again…"}</span>
      </span>
    </>
  );
}
