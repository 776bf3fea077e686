import { CircleAlert, CirclePause, CornerDownRight, Hand, MessageSquare, Smartphone } from "lucide-react";
import { memo, type ReactNode } from "react";

import type { Session } from "../api";
import { openSession, useNavigation } from "../navigation/navigation";
import { SessionMenu } from "../session/SessionMenu";
import { isTask } from "../session/state";
import { Spinner } from "../ui/Spinner";

const stateMarks: Record<string, { label: string; mark: ReactNode }> = {
  working: { label: "Working", mark: <Spinner /> },
  waiting: { label: "Waiting for you", mark: <Hand data-tone="warning" /> },
  interrupted: { label: "Interrupted", mark: <CirclePause data-tone="warning" /> },
  failed: { label: "Failed", mark: <CircleAlert data-tone="error" /> },
};
const unreadMark = { label: "Unread", mark: <span className="dot" /> };

export const SessionItem = memo(function SessionItem({ session, child }: { session: Session; child: boolean }) {
  const current = useNavigation((state) => state.session === session.id);
  const status = stateMarks[session.state] ?? (session.unread ? unreadMark : null);
  const Icon = child ? CornerDownRight : isTask(session) ? Smartphone : MessageSquare;
  return (
    <div className="session-item" data-child={child} data-unread={session.unread}>
      <button
        type="button"
        className="sidebar-line"
        aria-current={current}
        title={session.title}
        onClick={() => openSession(session.id)}
      >
        <Icon />
        <span className="grow truncate">{session.title}</span>
        {status && (
          <span className="row session-mark" role="img" aria-label={status.label}>
            {status.mark}
          </span>
        )}
      </button>
      <SessionMenu session={session} label={`Actions for ${session.title}`} align="start" />
    </div>
  );
});
