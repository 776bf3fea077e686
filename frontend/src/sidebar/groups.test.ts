import { expect, test } from "vitest";

import { session } from "../testing/samples";
import { sidebarItems } from "./groups";

test("sessions go by day, with children under their parent and orphans by themselves", () => {
  const at = (day: number, hour: number) => new Date(2026, 5, day, hour).getTime();
  const sessions = [
    session({ id: 1, title: "old", updatedAt: at(1, 9) }),
    session({ id: 2, title: "parent", updatedAt: at(19, 23) }),
    session({ id: 3, title: "child", updatedAt: at(20, 1), parent: 2 }),
    session({ id: 4, title: "orphan", updatedAt: at(20, 0), parent: 99 }),
  ];
  const lines = sidebarItems(sessions, at(20, 2)).map((item) =>
    "heading" in item ? item.heading : (item.child ? "  " : "") + item.session.title,
  );
  expect(lines).toEqual(["Today", "orphan", "Yesterday", "parent", "  child", "Earlier", "old"]);
});
