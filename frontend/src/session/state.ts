import type { Session } from "../api";

export function isRunning(session: Session): boolean {
  return session.state === "working" || session.state === "waiting";
}

export function isTask({ settings }: Pick<Session, "settings">): boolean {
  return settings.kind === "task";
}

/** The most recently active first. */
export function byRecency(sessions: Session[]): Session[] {
  return sessions.toSorted((a, b) => b.updatedAt - a.updatedAt || b.id - a.id);
}
