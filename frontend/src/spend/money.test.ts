import { expect, test } from "vitest";

import type { Session } from "../api";
import { familyCost, formatLimit, formatUse, limitedBy } from "./money";

const session = (id: number, parent: number, more: Partial<Session>) =>
  ({ id, parent, cost: 0, unpriced: false, ...more }) as Session;

test("a family's cost follows a child that is newer than its parent's sum, and keeps a deleted child's", () => {
  const parent = session(1, 0, { cost: 1, familyCost: 2 });
  const child = session(2, 1, { cost: 3, familyCost: 3, unpriced: true });
  expect(familyCost(parent, [parent, child])).toEqual({ cost: 4, unpriced: true });
  expect(familyCost(parent, [parent])).toEqual({ cost: 2, unpriced: false });
});

test("the limit to raise is the one that was reached", () => {
  const child = session(2, 1, { cost: 1, limit: 5 });
  const reached = session(1, 0, { limit: 1 });
  expect(limitedBy(child, [reached, child])).toBe(reached);
  expect(limitedBy(child, [session(1, 0, { limit: 2 }), child])).toBeUndefined();
  expect(limitedBy(session(3, 0, { limit: 0 }), [])?.id).toBe(3);
});

test("a limit is shown as it was set", () => {
  expect([5, 0.005, 1200.5].map(formatLimit)).toEqual(["$5.00", "$0.005", "$1,200.50"]);
});

test.each([
  [0, false, undefined, "$0.00"],
  [0.09, false, 2, "$0.09 of $2.00"],
  [0, true, 0.01, "no price · limit $0.01"],
  [1, true, 5, "$1.00 + unpriced · limit $5.00"],
])("a cost of %d, unpriced %s, under a limit of %s reads %s", (cost, unpriced, limit, words) => {
  expect(formatUse({ cost, unpriced }, limit)).toBe(words);
});
