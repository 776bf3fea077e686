import type { Session } from "../api";
import { useSessionInView } from "../navigation/navigation";
import { waitingSessions } from "./groups";
import { SessionItem } from "./SessionItem";

/** It stands below the list, where it neither scrolls away nor moves a line from under the pointer. */
export function Waiting({ sessions }: { sessions: Session[] }) {
  const waiting = waitingSessions(sessions, useSessionInView());
  if (waiting.length === 0) return null;
  return (
    <div className="sidebar-waiting">
      <h2>Waiting for you{waiting.length > 1 && ` · ${waiting.length}`}</h2>
      <div>
        {waiting.map((session) => (
          <SessionItem key={session.id} session={session} child={false} />
        ))}
      </div>
    </div>
  );
}
