import type { Session } from "../api";
import { byRecency } from "../session/state";

type SidebarItem = { heading: string } | { session: Session; child: boolean };

/** Lists sessions by recency under a heading for their age, each followed by the sessions that it started. */
export function sidebarItems(sessions: Session[], now: number): SidebarItem[] {
  const sorted = byRecency(sessions);
  const listed = new Set(sorted.map(({ id }) => id));
  const children = new Map<number, Session[]>();
  for (const session of sorted) {
    // A child whose parent is archived or deleted stands by itself.
    const parent = listed.has(session.parent) ? session.parent : 0;
    // But a subagent that has nothing left to do is put away with its parent.
    if (!parent && session.bond === "subagent" && !session.archived && ["idle", "failed"].includes(session.state))
      continue;
    const siblings = children.get(parent) ?? [];
    siblings.push(session);
    children.set(parent, siblings);
  }
  const family = (session: Session, child: boolean): SidebarItem[] => [
    { session, child },
    ...(children.get(session.id) ?? []).sort(subagentsInOrder).flatMap((each) => family(each, true)),
  ];

  const ageOf = ageNamer(now);
  let heading = "";
  return (children.get(0) ?? []).flatMap((session) => {
    const age = ageOf(session.updatedAt);
    if (age === heading) return family(session, false);
    heading = age;
    return [{ heading }, ...family(session, false)];
  });
}

/** Subagents come first and keep their places, however their work interleaves. */
function subagentsInOrder(a: Session, b: Session): number {
  const place = ({ bond, id }: Session) => (bond === "subagent" ? id : Number.MAX_SAFE_INTEGER);
  return place(a) - place(b);
}

/** Makes a function that names a time's age. It only compares, since a local date is slow to work out. */
function ageNamer(now: number): (at: number) => string {
  const daysAgo = (days: number) => new Date(now).setHours(-24 * days, 0, 0, 0);
  const [today, yesterday, week] = [daysAgo(0), daysAgo(1), daysAgo(6)];
  return (at) => (at >= today ? "Today" : at >= yesterday ? "Yesterday" : at >= week ? "This week" : "Earlier");
}
