import { expect, test } from "vitest";

import type { Session } from "../api";
import { session } from "../testing/samples";
import { type Showing, sidebarItems, waitingSessions } from "./groups";

/** A higher id is more recent. */
function made(id: number, kind: string, folder: string, fields: Partial<Session> = {}) {
  return session({ id, updatedAt: id, settings: { ...session().settings, kind, folder }, ...fields });
}
const inFolder = (id: number, folder: string, fields?: Partial<Session>) => made(id, "folder", folder, fields);
const task = (id: number, fields?: Partial<Session>) => made(id, "task", "", fields);
const chat = made(100, "assistant", "", { creator: "owner" });
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

/** A child is marked with a dash, and a fold with a plus. */
function listed(sessions: Session[], showing: Partial<Showing> = {}): string {
  return sidebarItems(sessions, { archived: false, inView: 0, unfolded: new Set(), ...showing })
    .map((item) =>
      "heading" in item
        ? `[${item.heading}]`
        : "older" in item
          ? `+${item.older}`
          : `${item.child ? "-" : ""}${item.key}`,
    )
    .join(" ");
}

test("sessions go by project, with children under their parent and orphans by themselves", () => {
  const sessions = [
    inFolder(1, "/work/shop"),
    inFolder(2, "/work/blog"),
    inFolder(3, "/work/blog", { parent: 1 }),
    inFolder(4, "/work/shop", { parent: 99 }),
    task(5, { parent: 2 }),
    made(6, "assistant", "", { creator: "sam" }),
    task(7, { parent: 6 }),
  ];
  expect(listed(sessions)).toBe("[shop] 4 1 -3 [blog] 2 -5 [Other people] 6 -7");
});

test("projects of one name are told apart", () => {
  const folders = ["/", "/a/x/app", "/b/x/app", "C:\\y\\app", "/app"];
  expect(listed(folders.map((folder, index) => inFolder(9 - index, folder)))).toBe(
    "[/] 9 [a/x/app] 8 [b/x/app] 7 [y/app] 6 [app] 5",
  );
});

test("ten phone tasks take four lines, but one at work or in view is not folded away", () => {
  const tasks = upTo(10).map((id) => task(id, { parent: id % 2 ? chat.id : 0 }));
  const sessions = [chat, inFolder(20, "/shop"), ...tasks];
  expect(listed(sessions)).toBe("-10 -9 -8 +7 [shop] 20");
  expect(listed(sessions.with(2, task(1, { state: "working" })), { inView: 4 })).toBe("-10 -9 -8 +7 -4 -1 [shop] 20");
  expect(listed(sessions, { unfolded: new Set(["tasks"]) })).toBe("-10 -9 -8 +7 -7 -6 -5 -4 -3 -2 -1 [shop] 20");
});

test("a long project is folded only when there is another", () => {
  const shop = upTo(8).map((id) => inFolder(id, "/shop"));
  expect(listed(shop)).toBe("[shop] 8 7 6 5 4 3 2 1");
  const busyChild = inFolder(9, "/shop", { parent: 1, state: "working" });
  expect(listed([...shop, busyChild, inFolder(10, "/blog")])).toBe("[blog] 10 [shop] 8 7 6 5 4 3 +2 1 -9");
});

test("a pinned session leaves its group, and takes its children along", () => {
  const sessions = [
    inFolder(1, "/shop", { pinned: true }),
    inFolder(2, "/shop", { parent: 1 }),
    inFolder(3, "/shop"),
    task(4, { parent: 3, pinned: true }),
  ];
  expect(listed(sessions)).toBe("[Pinned] 1 -2 4 [shop] 3");
});

test("the archive lists only what is archived, and all of it", () => {
  const sessions = [...upTo(5).map((id) => task(id, { archived: true })), inFolder(6, "/shop")];
  expect(listed(sessions, { archived: true })).toBe("[Phone tasks] 5 4 3 2 1");
  expect(listed(sessions)).toBe("[shop] 6");
});

test("subagents keep their order, and resting ones are put away with their parent", () => {
  const subagent = (id: number, parent: number, state: string) =>
    inFolder(id, "/shop", { parent, state, bond: "subagent" });
  const sessions = [
    inFolder(1, "/shop", { updatedAt: 9 }),
    subagent(2, 1, "idle"),
    subagent(3, 1, "working"),
    subagent(4, 99, "idle"),
    subagent(5, 99, "working"),
  ];
  expect(listed(sessions)).toBe("[shop] 1 -2 -3 5");
});

test("whatever waits for the person is in sight, archived or not", () => {
  const sessions = [
    { ...chat, state: "waiting" },
    inFolder(1, "/shop", { state: "waiting", archived: true }),
    inFolder(2, "/shop", { state: "held" }),
    task(3, { state: "waiting", parent: 1 }),
    inFolder(4, "/shop", { state: "working" }),
  ];
  const waiting = (inView: number) => waitingSessions(sessions, inView).map(({ id }) => id);
  expect([waiting(0), waiting(1), waiting(2)]).toEqual([
    [1, 2, 3],
    [1, 2, 3],
    [1, 3],
  ]);
});
