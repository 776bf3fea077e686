import { useQuery } from "@tanstack/react-query";

import type { Session, Settings } from "../api";
import { queries } from "../api/queries";

export function isRunning(session: Session): boolean {
  return session.state === "working" || (session.state === "waiting" && !session.runEnded);
}

export function isTask({ settings }: Pick<Session, "settings">): boolean {
  return settings.kind === "task";
}

export function isAssistant({ settings }: Pick<Session, "settings">): boolean {
  return settings.kind === "assistant";
}

/** The owner's Assistant, as opposed to a guest's. */
export function isOwnChat(session: Session): boolean {
  return isAssistant(session) && session.creator === "owner";
}

/** A session as it is now. It is undefined once deleted. */
export function useSession(id: number): Session | undefined {
  return useQuery({ ...queries.sessions, select: (all) => all.find((session) => session.id === id) }).data;
}

/** The person's folder, also for a session that works in a worktree of it. */
export function projectOf({ project, settings }: Session): string {
  return project ?? settings.folder;
}

/** The most recently active first. */
export function byRecency(sessions: Session[]): Session[] {
  return sessions.toSorted((a, b) => b.updatedAt - a.updatedAt || b.id - a.id);
}

/** Empty fields stay as they are. */
export const noChange: Settings = { kind: "", folder: "", phone: "", model: "", thinking: "", mode: "" };
