import type { Session } from "../api";
import { byRecency, isAssistant, isOwnChat, isTask, projectOf } from "../session/state";

export type SidebarItem =
  | { key: string; heading: string; folder?: string }
  | { key: string; session: Session; child: boolean }
  /** The line that folds the rest of a group. */
  | { key: string; older: number; open: boolean; child: boolean };

export interface Showing {
  archived: boolean;
  inView: number;
  /** The keys of the folds that the person has opened. */
  unfolded: ReadonlySet<string>;
}

const tasksShown = 3;
const sessionsShown = 6;

/** Lists phone tasks, pins, projects and guests' chats, each session followed by those that it started. */
export function sidebarItems(sessions: Session[], { archived, inView, unfolded }: Showing): SidebarItem[] {
  const children = byParent(sessions.filter((session) => session.archived === archived && !isOwnChat(session)));
  const under = ({ id }: Session) => children.get(id) ?? [];
  const mustShow = (session: Session): boolean =>
    session.id === inView || !atRest(session) || under(session).some(mustShow);

  const family = (session: Session, child: boolean): SidebarItem[] => {
    const line = { key: `${session.id}`, session, child };
    if (!children.has(session.id)) return [line];
    const others = under(session).filter((each) => !isTask(each));
    return [
      line,
      ...others.sort(subagentsInOrder).flatMap((each) => family(each, true)),
      ...folded(`tasks of ${session.id}`, under(session).filter(isTask), tasksShown, true),
    ];
  };
  // The fold's line stands above what it hides, so that it stays under the pointer and keeps the focus.
  const folded = (key: string, members: Session[], limit: number, child: boolean): SidebarItem[] => {
    const lines = (some: Session[]) => some.flatMap((each) => family(each, child));
    if (archived || members.length <= limit + 1) return lines(members);
    const [rest, open] = [members.slice(limit), unfolded.has(key)];
    const fold = { key, older: rest.length, open, child };
    return [...lines(members.slice(0, limit)), fold, ...lines(open ? rest : rest.filter(mustShow))];
  };
  const group = (heading: string, members: Session[], limit = Infinity, folder?: string): SidebarItem[] => {
    const key = `group ${folder ?? heading}`;
    return members.length === 0 ? [] : [{ key, heading, folder }, ...folded(`older ${key}`, members, limit, false)];
  };

  const roots = children.get(0) ?? [];
  // Pins keep their places, whichever was at work last.
  const pinned = roots.filter((session) => session.pinned).sort((a, b) => a.id - b.id);
  const loose = roots.filter((session) => !session.pinned);
  const tasks = loose.filter(isTask);
  const projects = groupBy(
    loose.filter((session) => !isTask(session) && !isAssistant(session)),
    projectOf,
  );
  const guests = loose.filter(isAssistant);
  const names = projectNames([...projects.keys()]);
  // A project that is alone buries nothing.
  const limit = projects.size > 1 || guests.length > 0 ? sessionsShown : Infinity;
  return [
    ...(archived ? group("Phone tasks", tasks) : folded("tasks", tasks, tasksShown, true)),
    ...group("Pinned", pinned),
    ...[...projects].flatMap(([folder, members]) => group(names.get(folder) ?? folder, members, limit, folder)),
    ...group("Other people", guests),
  ];
}

/** The sessions that go no further without the person, and that they may not have before them. */
export function waitingSessions(sessions: Session[], inView: number): Session[] {
  return sessions
    .filter(({ state }) => state === "waiting" || state === "held")
    .filter((session) => !isOwnChat(session) && (session.id !== inView || session.archived))
    .sort((a, b) => a.id - b.id);
}

function atRest({ state }: Session): boolean {
  return state === "idle" || state === "failed";
}

/** Sessions by recency under their parent's id, or under 0 when they are pinned or their parent is not listed. */
function byParent(sessions: Session[]): Map<number, Session[]> {
  const listed = new Set(sessions.map(({ id }) => id));
  // A subagent that has nothing left to do is put away with its parent.
  const putAway = (session: Session) =>
    session.bond === "subagent" &&
    !listed.has(session.parent) &&
    !session.archived &&
    !session.pinned &&
    atRest(session);
  return groupBy(byRecency(sessions.filter((session) => !putAway(session))), ({ parent, pinned }) =>
    listed.has(parent) && !pinned ? parent : 0,
  );
}

/** Subagents come first and keep their places, however their work interleaves. */
function subagentsInOrder(a: Session, b: Session): number {
  const place = ({ bond, id }: Session) => (bond === "subagent" ? id : Number.MAX_SAFE_INTEGER);
  return place(a) - place(b);
}

/** Names each folder by as much of its path's end as tells it from the others. */
function projectNames(folders: string[], depth = 1): Map<string, string> {
  const partsOf = (folder: string) => folder.split(/[\\/]/).filter(Boolean);
  const alike = groupBy(folders, (folder) => partsOf(folder).slice(-depth).join("/"));
  return new Map(
    [...alike].flatMap(([name, same]): [string, string][] =>
      same.length > 1 && same.some((folder) => partsOf(folder).length > depth)
        ? [...projectNames(same, depth + 1)]
        : same.map((folder) => [folder, name || folder]),
    ),
  );
}

/** Map.groupBy, which older webviews lack. */
function groupBy<Key, Item>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const members = groups.get(key) ?? [];
    members.push(item);
    groups.set(key, members);
  }
  return groups;
}
