import { expect, test } from "vitest";

import { complete, triggerAt } from "./completion";
import { levelInUse } from "./thinking";

test.each([
  ["/mo", { sign: "/", query: "mo", start: 0 }],
  ["see (@src/a", { sign: "@", query: "src/a", start: 5 }],
  ['@"my no', { sign: "@", query: "my no", start: 0 }],
  ["/etc/hosts", null],
  ["and /mo", null],
  ["me@host", null],
  ['@"my notes" next', null],
])("the trigger at the end of %s", (text, trigger) => {
  expect(triggerAt(text, text.length)).toEqual(trigger);
});

test.each([
  ["a.go", "fix @a.go now"],
  ["my notes.md", 'fix @"my notes.md" now'],
  ["copy(1)", 'fix @"copy(1)" now'],
])("completing to %s keeps the rest of the text", (path, text) => {
  const completed = complete("fix @a now", 6, { sign: "@", query: "a", start: 4 }, path);
  expect(completed).toEqual({ text, caret: text.indexOf("now") });
});

test("a thinking level is lowered to one that the model has", () => {
  expect(levelInUse("max", ["off", "low", "high"])).toBe("high");
  expect(levelInUse("off", ["low", "high"])).toBe("low");
});
