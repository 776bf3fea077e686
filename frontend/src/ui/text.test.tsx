import { render } from "@testing-library/react";
import { expect, test } from "vitest";

import { Exact } from "./Exact";
import { formatCost } from "./format";
import { shortcutKey } from "./keys";

test("characters that hide or reorder text are shown, and others are left alone", () => {
  const { container } = render(<Exact text={"a\u202eb\u200b\u00a0\r\u{e0041} é日本😀\t\n"} />);
  expect(container.textContent).toBe("aU+202EbU+200BU+00A0U+000DU+E0041 é日本😀\t\n");
});

test.each([
  [0, true, "no price"],
  [0, false, "$0.00"],
  [0.004, false, "<$0.01"],
  [1.234, true, "$1.23 + unpriced"],
])("a cost of %d, unpriced %s, reads %s", (cost, unpriced, words) => {
  expect(formatCost({ cost, unpriced })).toBe(words);
});

test.each([
  ["а", "KeyF", "f"],
  ["f", "KeyY", "f"],
  ["+", "BracketRight", "+"],
])("Ctrl with %s at %s is the shortcut %s", (key, code, shortcut) => {
  expect(shortcutKey(new KeyboardEvent("keydown", { key, code, ctrlKey: true }))).toBe(shortcut);
});
