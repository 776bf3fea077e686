import { CornerDownRight, GitBranch, Link2, MessageSquare, Smartphone } from "lucide-react";
import { memo, useEffect, useState } from "react";

import type { Session } from "../api";
import { openSession, useInView } from "../navigation/navigation";
import { SessionMenu } from "../session/SessionMenu";
import { isTask } from "../session/state";
import { SessionMark } from "./SessionMark";

/** A line's menu shows only under the pointer, and takes longer to draw than all the rest of it. */
const menuDelay = 250;

export const SessionItem = memo(function SessionItem({ session, child }: { session: Session; child: boolean }) {
  const current = useInView(session.id);
  const [withMenu, setWithMenu] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setWithMenu(true), menuDelay);
    return () => clearTimeout(timer);
  }, []);
  const own = session.project ? GitBranch : MessageSquare;
  const Icon = session.bond === "linked" ? Link2 : isTask(session) ? Smartphone : child ? CornerDownRight : own;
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
        <SessionMark session={session} />
      </button>
      {withMenu && <SessionMenu session={session} label={`Actions for ${session.title}`} align="start" />}
    </div>
  );
});
